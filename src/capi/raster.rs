//! Raster handles: making them from files and datasets, asking about them, and writing them.

use super::args::ArgsHandle;
use super::buffer::Type;
use super::context::{Context, State};
use super::guard::{Status, answer, create, guard, offer, release, required, within};
use super::text::{self, Lent, Text};
use crate::gdal::{self, Content, HostDataset, Wanted};
use crate::grid::{Encoded, Grid, Reuse, SampleType};
use crate::job::{Error, Job, Result};
use crate::tools::Arg;
use std::ffi::c_void;
use std::sync::Arc;

/// A raster: a file, the host's open dataset, the host's buffer, or a tool's output.
pub struct RasterHandle {
    pub source: Arg,
    pub grid: Arc<Grid>,
    pub sample: SampleType,
    pub bands: Vec<BandFacts>,
    crs: Option<Lent>,
}

pub struct BandFacts {
    name: Lent,
    nodata: Option<f64>,
}

impl RasterHandle {
    /// Reads the header of `source`, and leaves no file open.
    pub fn open(state: &mut State, source: Arg) -> Result<Self> {
        match source {
            Arg::Data(Content::Raster(raster)) => Ok(Self::in_memory(raster)),
            _ => state.glance(|job| Ok(Self::new(source.clone(), &encoded(job, &source)?))),
        }
    }

    pub fn in_memory(raster: Encoded) -> Self {
        Self::new(Arg::Data(Content::Raster(raster.clone())), &raster)
    }

    fn new(source: Arg, raster: &Encoded) -> Self {
        let bands = (raster.bands.iter().zip(&raster.encodings))
            .map(|(band, stored)| BandFacts { name: Lent::new(&band.name), nodata: stored.nodata })
            .collect();
        let crs = raster.grid.crs.as_deref().map(Lent::new);
        Self { source, grid: raster.grid.clone(), sample: raster.sample, bands, crs }
    }

    fn band(&self, band: usize) -> Result<&BandFacts> {
        Ok(&self.bands[within(band, self.bands.len(), "band")?])
    }
}

/// The raster behind a handle, to be read once during `job`.
pub fn encoded(job: &Job, source: &Arg) -> Result<Encoded> {
    let content = match source {
        Arg::Text(path) => gdal::open(job, path, Wanted::Raster, Reuse::Once)?.content,
        Arg::Dataset(dataset) => Content::Raster(dataset.open(job, Reuse::Once)?.0),
        Arg::Data(content) => content.clone(),
        Arg::Bytes(_) | Arg::Keep => unreachable!("no raster handle holds these"),
    };
    match content {
        Content::Raster(raster) => Ok(raster),
        Content::Layer(_) => Err(Error::Usage("this is a layer, and a raster is needed".into())),
    }
}

/// A raster in any file that GDAL reads. Its header is read now, and its cells by each call that
/// needs them; between calls the file is closed.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_from_path(
    context: Option<&Context>,
    path: Text,
    out: Option<&mut *mut RasterHandle>,
) -> Status {
    create(context, out, |state| {
        RasterHandle::open(state, Arg::Text(text::read(path, "path")?.into()))
    })
}

/// A raster over the host's open GDALDatasetH, which the host still owns. It is read only during
/// calls, and only on the calling thread, so it may be in memory or hold unsaved edits.
///
/// `gdal_function` is the address of any function of the GDAL that opened it, such as
/// `(const void *)GDALAllRegister`. It tells Arpent which GDAL to call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_raster_from_dataset(
    context: Option<&Context>,
    dataset: *mut c_void,
    gdal_function: *const c_void,
    out: Option<&mut *mut RasterHandle>,
) -> Status {
    create(context, out, |state| {
        required((!dataset.is_null()).then_some(()), "dataset")?;
        required((!gdal_function.is_null()).then_some(()), "gdal_function")?;
        // SAFETY: the header asks the same of the host.
        let dataset = unsafe { HostDataset::new(dataset, gdal_function)? };
        RasterHandle::open(state, Arg::Dataset(dataset))
    })
}

/// Frees the handle, but not the host's buffer or dataset.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_free(raster: Option<Box<RasterHandle>>) {
    release(raster);
}

/// The numbers of columns, rows and bands. An alpha band is a mask, and does not count.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_size(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    width: Option<&mut usize>,
    height: Option<&mut usize>,
    bands: Option<&mut usize>,
) -> Status {
    guard(context, |_| {
        let raster = required(raster, "raster")?;
        offer(width, raster.grid.width);
        offer(height, raster.grid.height);
        offer(bands, raster.bands.len());
        Ok(())
    })
}

/// The type in which the cells are stored. Object labels are ARPENT_UINT32, with 0 for no data.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_type(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    out: Option<&mut Type>,
) -> Status {
    answer(context, out, |_| Ok(Type::of(required(raster, "raster")?.sample)))
}

/// The geotransform, in GDAL's order: x = t[0] + column t[1] + row t[2], and
/// y = t[3] + column t[4] + row t[5].
///
/// cbindgen:ptrs-as-arrays=[[transform; 6]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_raster_geotransform(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    transform: *mut f64,
) -> Status {
    guard(context, |_| {
        // SAFETY: the host passes six numbers.
        let out = required(unsafe { transform.cast::<[f64; 6]>().as_mut() }, "transform")?;
        *out = required(raster, "raster")?.grid.transform;
        Ok(())
    })
}

/// The coordinate reference system as WKT, or NULL if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_crs<'a>(
    context: Option<&Context>,
    raster: Option<&'a RasterHandle>,
    out: Option<&mut Text<'a>>,
) -> Status {
    answer(context, out, |_| Ok(required(raster, "raster")?.crs.as_ref().and_then(Lent::text)))
}

/// A band's name, or "" if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_band_name<'a>(
    context: Option<&Context>,
    raster: Option<&'a RasterHandle>,
    band: usize,
    out: Option<&mut Text<'a>>,
) -> Status {
    answer(context, out, |_| Ok(required(raster, "raster")?.band(band)?.name.text()))
}

/// The stored value that means "no data" in a band, or NaN if no number does.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_nodata(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    band: usize,
    out: Option<&mut f64>,
) -> Status {
    answer(context, out, |_| Ok(required(raster, "raster")?.band(band)?.nodata.unwrap_or(f64::NAN)))
}

/// Writes the raster to a file, whose extension chooses the format. Outputs of tools keep their
/// type; other rasters are written as floats. `args` may be NULL, or hold "overwrite" and "co".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_write(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    path: Text,
    args: Option<&ArgsHandle>,
) -> Status {
    guard(context, |state| state.save(&required(raster, "raster")?.source, path, args))
}
