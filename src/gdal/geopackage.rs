//! Shares a GeoPackage with the user's own layers, which must come to no harm.

use super::handle::{Dataset, RASTER, UPDATE, VECTOR, metadata, texts};
use super::outputs::{MADE_BY, Writing};
use super::trap::{Trap, unwritable};
use super::{read_layer, write_layer};
use crate::grid::{Layer, Shape};
use crate::job::{Job, Result};
use std::ffi::c_int;
use std::path::Path;

/// A layer or a raster in a GeoPackage.
pub struct Entry {
    pub name: String,
    /// Whether Arpent wrote it.
    pub ours: bool,
    pub raster: bool,
}

/// What the file holds, or `None` if it is no GeoPackage with content.
pub fn entries(path: &Path) -> Result<Option<Vec<Entry>>> {
    if path.metadata().map_or(true, |file| file.len() == 0) {
        return Ok(None);
    }
    let (gdal, path) = (Trap::new()?, path.to_string_lossy());
    // One that is locked or damaged may still hold the user's work, so it is never just replaced.
    // Nor is one with tables that GDAL would hide, such as the projects that QGIS saves.
    let all = ["LIST_ALL_TABLES=YES".into()];
    let dataset = Dataset::open(&path, RASTER | VECTOR | UPDATE, &all, unwritable(&path))?;
    // SAFETY: getters of a live dataset and its layers.
    unsafe {
        let entry = |name, object, raster| Entry {
            name,
            ours: !metadata(&gdal, object, MADE_BY).is_empty(),
            raster,
        };
        let mut entries: Vec<_> = dataset
            .layers(&gdal)
            .into_iter()
            .map(|(name, layer)| entry(name, layer, false))
            .collect();
        if gdal.GDALGetRasterCount(dataset.raw()) > 0 {
            entries.push(entry(metadata(&gdal, dataset.raw(), "IDENTIFIER"), dataset.raw(), true));
        }
        for item in texts(gdal.GDALGetMetadata(dataset.raw(), c"SUBDATASETS".as_ptr())) {
            if let Some((_, name)) = item.split_once("_NAME=") {
                let raster = Dataset::open(name, RASTER, &[], unwritable(&path))?;
                entries.push(entry(
                    name.rsplit(':').next().unwrap_or(name).into(),
                    raster.raw(),
                    true,
                ));
            }
        }
        Ok(Some(entries))
    }
}

/// In one transaction on `target`, deletes the layers named in `old` and copies the `new` ones
/// from their staged file.
pub fn replace_layers(
    job: &Job,
    target: &Path,
    old: &[String],
    new: &[(Writing, Shape)],
) -> Result<()> {
    let path = target.to_string_lossy();
    // While the changes fit SQLite's cache, the file is not touched before the commit.
    let cache =
        format!("PRELUDE_STATEMENTS=PRAGMA cache_size=-{}", job.budget().limit() / 4 / 1024);
    let dataset = Dataset::open(&path, VECTOR | UPDATE, &[cache], unwritable(&path))?;
    write_layer::in_transaction(&dataset, &path, || {
        for name in old {
            let gdal = Trap::new()?;
            if let Some(index) = dataset.layers(&gdal).iter().position(|(other, _)| other == name) {
                // SAFETY: an index below the count.
                let status = unsafe { gdal.GDALDatasetDeleteLayer(dataset.raw(), index as c_int) };
                gdal.check(status == 0, unwritable(&path))?;
            }
        }
        new.iter().try_for_each(|(to, shape)| {
            let staged = to.staged.to_string_lossy();
            let source = Dataset::open(&staged, VECTOR, &[], unwritable(&path))?;
            let mut layer: Layer = read_layer::from_file(&source, &staged, Some(&to.layer))?.1;
            layer.shape = *shape;
            write_layer::add(job, &dataset, &layer, to)
        })
    })?;
    dataset.close(unwritable(&path))
}
