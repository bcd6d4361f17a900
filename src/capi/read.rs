//! Copies a raster's cells into the host's memory.

use super::buffer::{Type, TypeCode};
use super::context::Context;
use super::guard::{Status, guard, required, room};
use super::raster::{RasterHandle, encoded};
use crate::grid::{Cell, Encoded, Grid, Raster, SampleType, TILE, Window};
use crate::job::{Error, Job, Result};
use bytemuck::Pod;
use std::ffi::c_void;
use std::sync::Mutex;

/// Copies cells to `data`: band after band, row after row, with no gaps. `capacity` is the size of
/// `data` in bytes. `window` is {column, row, width, height}, or NULL for the whole raster.
///
/// A file's scale, offset and mask are applied. Cells without data become NaN in the float types;
/// in the others, the band's arpent_raster_nodata(), or 0 if it has none. A value that an integer
/// type cannot hold exactly is an error. After a failure, `data` may be partly written.
///
/// cbindgen:ptrs-as-arrays=[[window; 4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_raster_read(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    window: *const usize,
    cell_type: TypeCode,
    data: *mut c_void,
    capacity: usize,
) -> Status {
    guard(context, |state| {
        let (handle, sample) = (required(raster, "raster")?, Type::sample(cell_type)?);
        // SAFETY: the host passes four numbers, or NULL.
        let window = checked(unsafe { window.cast::<[usize; 4]>().as_ref() }, &handle.grid)?;
        let bytes = window.cells() * handle.bands.len() * sample.bytes();
        // SAFETY: the host's statement of its capacity.
        let out = unsafe { room(data.cast::<u8>(), capacity, bytes)? };
        state.run(|job| {
            let raster = encoded(job, &handle.source)?;
            let size = |grid: &Grid, bands: usize| (grid.window(), bands);
            if size(&raster.grid, raster.bands.len()) != size(&handle.grid, handle.bands.len()) {
                return Err(Error::Input(format!(
                    "{} has changed since it was opened",
                    raster.name
                )));
            }
            job.stage("Reading", 1.0);
            Transfer { job, window, out }.run(&raster, sample)
        })
    })
}

fn checked(window: Option<&[usize; 4]>, grid: &Grid) -> Result<Window> {
    let Some(&[x, y, width, height]) = window else { return Ok(grid.window()) };
    let fits = |start: usize, count, side| count > 0 && start.saturating_add(count) <= side;
    if fits(x, width, grid.width) && fits(y, height, grid.height) {
        return Ok(Window::new(x, y, width, height));
    }
    Err(Error::Usage(format!(
        "the window of {width} × {height} cells at ({x}, {y}) is empty or leaves the raster of {} × {}",
        grid.width, grid.height
    )))
}

struct Transfer<'a> {
    job: &'a Job,
    window: Window,
    out: &'a mut [u8],
}

impl Transfer<'_> {
    fn run(self, raster: &Encoded, sample: SampleType) -> Result<()> {
        match sample {
            SampleType::F32 => self.plain::<f32>(raster),
            SampleType::F64 => self.plain::<f64>(raster),
            SampleType::U8 if raster.is_plain::<u8>() => self.plain::<u8>(raster),
            SampleType::U32 if raster.is_plain::<u32>() => self.plain::<u32>(raster),
            SampleType::I32 if raster.is_plain::<i32>() => self.plain::<i32>(raster),
            SampleType::U8 => self.narrowed(raster, |value| value as u8),
            SampleType::I8 => self.narrowed(raster, |value| value as i8),
            SampleType::U16 => self.narrowed(raster, |value| value as u16),
            SampleType::I16 => self.narrowed(raster, |value| value as i16),
            SampleType::U32 => self.narrowed(raster, |value| value as u32),
            SampleType::I32 => self.narrowed(raster, |value| value as i32),
        }
    }

    fn plain<T: Cell>(self, raster: &Encoded) -> Result<()> {
        self.rows(&raster.decode::<T>(), |_, values, out| {
            out.copy_from_slice(bytemuck::cast_slice(values));
            Ok(())
        })
    }

    fn narrowed<T: Pod + Into<f64>>(
        self,
        raster: &Encoded,
        cast: impl Fn(f64) -> T + Sync,
    ) -> Result<()> {
        self.rows(&raster.decode::<f64>(), |band, values, out| {
            let fill = raster.encodings[band].nodata.filter(|fill| !fill.is_nan()).unwrap_or(0.0);
            for (&value, out) in values.iter().zip(out.chunks_exact_mut(size_of::<T>())) {
                let value = if value.is_nan() { fill } else { value };
                if cast(value).into() != value {
                    return Err(Error::Input(format!(
                        "{} holds {value}, which the type asked for cannot hold",
                        raster.name
                    )));
                }
                out.copy_from_slice(bytemuck::bytes_of(&cast(value)));
            }
            Ok(())
        })
    }

    /// Gives `put` each row of each tile with its band and its place in the host's memory.
    /// A thread takes a strip of tiles, because its rows are one piece of each band.
    fn rows<T: Cell>(
        self,
        raster: &Raster<T>,
        put: impl Fn(usize, &[T], &mut [u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        let Self { job, window, out } = self;
        let plane = out.len() / raster.bands.len();
        let cell = plane / window.cells();
        let mut planes: Vec<_> = out.chunks_mut(plane).collect();
        let mut cut = |strip: Window| {
            let parts =
                planes.iter_mut().flat_map(|rest| rest.split_off_mut(..strip.cells() * cell));
            (strip, Mutex::new(parts.collect::<Vec<_>>()))
        };
        let strips: Vec<_> = window.split(window.right(), TILE).into_iter().map(&mut cut).collect();
        let copy = |(strip, parts): &(Window, Mutex<Vec<&mut [u8]>>)| {
            let mut parts = parts.lock().unwrap();
            for tile in strip.split(TILE, TILE) {
                job.check()?;
                let values = raster.read(job, tile)?;
                for (band, plane) in values.chunks(tile.cells()).enumerate() {
                    for (row, place) in plane.chunks(tile.width).zip(strip.rows_of(tile)) {
                        put(band, row, &mut parts[band][place.start * cell..place.end * cell])?;
                    }
                }
            }
            Ok(())
        };
        // In order, since a file's slabs are dropped once the readers have passed them.
        job.stream(&strips, 2, copy, Ok)
    }
}
