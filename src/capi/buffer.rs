//! Rasters over the host's memory, and what the host may say about them.

use super::context::Context;
use super::guard::{Status, create, guard, required, within};
use super::raster::RasterHandle;
use super::text::{self, Text};
use crate::gdal::{Content, crs};
use crate::grid::{Band, Buffer, Crs, Encoded, Encoding, Grid, Role, SampleType};
use crate::job::{Error, Result};
use crate::tools::Arg;
use std::ffi::{c_int, c_void};
use std::sync::Arc;

const NAME: &str = "the buffer";
/// As in TIFF.
const MAX_BANDS: usize = 65_535;

/// The type of a raster's cells, in the machine's byte order.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Type {
    Uint8 = 1,
    Int8 = 2,
    Uint16 = 3,
    Int16 = 4,
    Uint32 = 5,
    Int32 = 6,
    Float32 = 7,
    Float64 = 8,
}

/// A `Type` as the host passes it, which may be any number.
pub type TypeCode = c_int;

impl Type {
    const ALL: [(Self, SampleType); 8] = [
        (Self::Uint8, SampleType::U8),
        (Self::Int8, SampleType::I8),
        (Self::Uint16, SampleType::U16),
        (Self::Int16, SampleType::I16),
        (Self::Uint32, SampleType::U32),
        (Self::Int32, SampleType::I32),
        (Self::Float32, SampleType::F32),
        (Self::Float64, SampleType::F64),
    ];

    pub fn of(sample: SampleType) -> Self {
        Self::ALL.iter().find(|(_, known)| *known == sample).expect("every type is listed").0
    }

    pub fn sample(code: TypeCode) -> Result<SampleType> {
        let found = Self::ALL.iter().find(|(known, _)| *known as TypeCode == code);
        found.map(|found| found.1).ok_or_else(|| Error::Usage(format!("{code} is no arpent_type")))
    }
}

/// How many bytes lie before the first cell, and how many there are from the lowest cell to the
/// end of the highest; `None` if no allocation could hold them.
fn span(counts: [usize; 3], strides: [isize; 3], cell: usize) -> Option<(usize, usize)> {
    let (mut before, mut length) = (0isize, cell as isize);
    for (count, stride) in counts.into_iter().zip(strides) {
        let reach = stride.checked_mul(count as isize - 1)?;
        length = length.checked_add(reach.checked_abs()?)?;
        before -= reach.min(0);
    }
    Some((before as usize, length as usize))
}

/// A raster over the host's memory, which is neither copied nor changed, and need not be aligned.
///
/// `data` points to the top left cell of the first band. `strides` gives the bytes from a cell to
/// the next column, to the next row and to the next band; each may be negative or 0. NULL means
/// band after band, row after row, with no gaps. Interleaved RGB bytes have {3, 3 * width, 1}.
///
/// It starts with cells of size 1, its top left corner at (0, 0), no CRS, and only NaN as no data.
///
/// cbindgen:ptrs-as-arrays=[[strides; 3]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_raster_from_buffer(
    context: Option<&Context>,
    data: *const c_void,
    cell_type: TypeCode,
    width: usize,
    height: usize,
    bands: usize,
    strides: *const isize,
    out: Option<&mut *mut RasterHandle>,
) -> Status {
    create(context, out, |_| {
        required((!data.is_null()).then_some(()), "data")?;
        let (sample, grid) = (Type::sample(cell_type)?, Grid::plain(width, height));
        grid.check(NAME)?;
        if !(1..=MAX_BANDS).contains(&bands) {
            return Err(Error::Input(format!("{NAME} must have 1 to {MAX_BANDS} bands")));
        }
        let packed = [1, width, width * height].map(|cells| (cells * sample.bytes()) as isize);
        // SAFETY: the host passes three numbers, or NULL.
        let strides =
            unsafe { strides.cast::<[isize; 3]>().as_ref() }.map_or(packed, |given| *given);
        let addressable = |&(start, length): &(usize, usize)| {
            data.addr()
                .checked_sub(start)
                .is_some_and(|low| low > 0 && low.checked_add(length).is_some())
        };
        let (start, length) = span([width, height, bands], strides, sample.bytes())
            .filter(addressable)
            .ok_or_else(|| Error::Usage(format!("the strides {strides:?} reach beyond memory")))?;
        // SAFETY: the host keeps these bytes alive and unchanged while a call reads them.
        let bytes = unsafe { std::slice::from_raw_parts(data.cast::<u8>().sub(start), length) };
        Ok(RasterHandle::in_memory(Encoded {
            name: NAME.into(),
            grid: grid.into(),
            bands: vec![Band::default(); bands],
            sample,
            encodings: vec![Encoding::plain(None); bands],
            planes: Arc::new(Buffer { bytes, start, strides, bands }),
        }))
    })
}

/// Changes what is known of a raster in memory, or nothing if `change` fails.
fn edit(
    context: Option<&Context>,
    handle: Option<&mut RasterHandle>,
    change: impl FnOnce(&mut Encoded) -> Result<()>,
) -> Status {
    guard(context, |_| {
        let handle = required(handle, "raster")?;
        let Arg::Data(Content::Raster(mut raster)) = handle.source.clone() else {
            return Err(Error::Usage(
                "a file or a dataset cannot be changed through Arpent".into(),
            ));
        };
        change(&mut raster)?;
        *handle = RasterHandle::in_memory(raster);
        Ok(())
    })
}

fn place(raster: &mut Encoded, transform: [f64; 6], crs: Option<Crs>) -> Result<()> {
    let size = [raster.grid.width, raster.grid.height];
    raster.grid = crs::grid(&raster.name, size, transform, crs)?.into();
    Ok(())
}

/// Places a buffer on the map; see arpent_raster_geotransform(). Set this before the CRS.
///
/// cbindgen:ptrs-as-arrays=[[transform; 6]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_raster_set_geotransform(
    context: Option<&Context>,
    raster: Option<&mut RasterHandle>,
    transform: *const f64,
) -> Status {
    edit(context, raster, |raster| {
        // SAFETY: the host passes six numbers.
        let transform = required(unsafe { transform.cast::<[f64; 6]>().as_ref() }, "transform")?;
        place(raster, *transform, raster.grid.crs.clone())
    })
}

/// Gives a buffer a CRS: WKT, a PROJ string, or a code such as "EPSG:32611". This needs GDAL.
/// Without a CRS, map units are taken as metres.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_set_crs(
    context: Option<&Context>,
    raster: Option<&mut RasterHandle>,
    crs: Text,
) -> Status {
    edit(context, raster, |raster| {
        place(raster, raster.grid.transform, crs::parse(text::read(crs, "crs")?)?)
    })
}

/// Sets the value that means "no data" in every band of a buffer.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_set_nodata(
    context: Option<&Context>,
    raster: Option<&mut RasterHandle>,
    nodata: f64,
) -> Status {
    edit(context, raster, |raster| {
        raster.encodings.fill(Encoding::plain(Some(nodata)));
        Ok(())
    })
}

/// Names a band of a buffer. Fields of outputs are named after it, and spectral indices find the
/// bands called "blue", "green", "red", "rededge" and "nir".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_raster_set_band_name(
    context: Option<&Context>,
    raster: Option<&mut RasterHandle>,
    band: usize,
    name: Text,
) -> Status {
    edit(context, raster, |raster| {
        let (band, name) = (within(band, raster.bands.len(), "band")?, text::read(name, "name")?);
        let band = &mut raster.bands[band];
        (band.name, band.role) = (name.into(), Role::from_name(name));
        Ok(())
    })
}
