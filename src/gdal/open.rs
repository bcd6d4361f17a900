//! Opens a user's path as a raster or a layer.

use super::api::Handle;
use super::handle::{Dataset, RASTER, VECTOR, texts};
use super::trap::{Trap, unreadable};
use super::{read_layer, read_raster};
use crate::grid::{Encoded, Layer, Reuse};
use crate::job::{Error, Job, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wanted {
    Raster,
    Layer,
    Either,
}

#[derive(Clone)]
pub enum Content {
    Raster(Encoded),
    Layer(Layer),
}

pub struct Opened {
    pub content: Content,
    /// Every file that it is read from, so that no output replaces one.
    pub files: Vec<PathBuf>,
    /// The name of the layer, if it is one.
    pub layer: Option<String>,
}

/// Splits `file.gpkg|layername=roads`, which is how QGIS names a layer.
pub(super) fn split_layer(path: &str) -> (&str, Option<&str>) {
    path.split_once("|layername=").map_or((path, None), |(file, layer)| (file, Some(layer)))
}

/// Reads only the header; cells and rows are read when they are needed.
pub fn open(job: &Job, path: &str, wanted: Wanted, reuse: Reuse) -> Result<Opened> {
    let gdal = Trap::new()?;
    let (file, layer) = split_layer(path);
    // For a raster both kinds are tried, so that a vector file gets a better error than "not
    // recognised". Not so for a layer: a table of numbers would pass for an XYZ raster.
    let kinds = if wanted == Wanted::Layer { VECTOR } else { RASTER | VECTOR };
    let dataset = Dataset::open(file, kinds, &[], |cause| {
        if kinds == VECTOR && Dataset::open(file, RASTER, &[], Error::Input).is_ok() {
            return Error::Input(format!("{file} holds no vector layer"));
        }
        unreadable(file)(cause.strip_prefix(&format!("{file}: ")).unwrap_or(&cause).into())
    })?;
    // SAFETY: getters of a live dataset.
    let (bands, files, subdatasets) = unsafe {
        let subdatasets = texts(gdal.GDALGetMetadata(dataset.raw(), c"SUBDATASETS".as_ptr()));
        (gdal.GDALGetRasterCount(dataset.raw()), files(&gdal, dataset.raw()), subdatasets)
    };
    if bands > 0 && wanted != Wanted::Layer && layer.is_none() {
        let content = Content::Raster(read_raster::from_file(job, dataset, file, reuse)?);
        return Ok(Opened { content, files, layer: None });
    }
    let has_layers = !dataset.layers(&gdal).is_empty();
    if has_layers && wanted != Wanted::Raster {
        let (name, layer) = read_layer::from_file(&dataset, file, layer)?;
        return Ok(Opened { content: Content::Layer(layer), files, layer: Some(name) });
    }
    let names: Vec<_> =
        subdatasets.iter().filter_map(|item| Some(item.split_once("_NAME=")?.1)).collect();
    Err(Error::Input(match wanted {
        Wanted::Layer => format!("{file} holds no vector layer"),
        _ if !names.is_empty() => {
            format!("{file} holds several rasters; name one of: {}", names.join(", "))
        }
        _ if has_layers => format!("{file} is a vector file, and a raster is needed"),
        _ => format!("{file} holds no raster"),
    }))
}

/// The files that a dataset reads, also by way of virtual rasters within it.
///
/// # Safety
/// `dataset` is live.
pub(super) unsafe fn files(gdal: &Trap, dataset: Handle) -> Vec<PathBuf> {
    // SAFETY: live datasets; the list is ours to free.
    let listed = |dataset| unsafe {
        let list = gdal.GDALGetFileList(dataset);
        let files = texts(list);
        gdal.CSLDestroy(list);
        files
    };
    let (mut waiting, mut files) = (listed(dataset), BTreeSet::new());
    while let Some(file) = waiting.pop() {
        let path = Path::new(&file).canonicalize().unwrap_or_else(|_| file.clone().into());
        if files.insert(path)
            && file.to_lowercase().ends_with(".vrt")
            && let Ok(inner) = Dataset::open(&file, RASTER, &[], Error::Input)
        {
            waiting.extend(listed(inner.raw()));
        }
    }
    files.into_iter().collect()
}
