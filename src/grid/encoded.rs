//! Rasters as files and hosts store them, and the one place that turns their samples into cells.

use super::{Band, Cell, Grid, Raster, SampleType, Window};
use crate::job::{Error, Job, Result};
use bytemuck::Pod;
use multiversion::multiversion;
use std::sync::Arc;

/// Samples in memory. Strides are in bytes, and may be zero or negative.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub bytes: &'a [u8],
    pub start: usize,
    pub pixel: isize,
    pub line: isize,
}

/// Takes a plane's number, a part of the window asked for, and that part's samples.
pub type Visitor<'a> = dyn FnMut(usize, Window, View) + 'a;

/// Stored samples: a plane per band, then the masks.
pub trait Planes: Send + Sync {
    /// Shows every plane of `window`, in parts. Within a part, planes come in order.
    fn visit(&self, job: &Job, window: Window, visitor: &mut Visitor) -> Result<()>;
}

/// How one band's samples stand for values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Encoding {
    pub nodata: Option<f64>,
    pub scale: f64,
    pub offset: f64,
    /// The plane that is zero where this band has no data.
    pub mask: Option<usize>,
}

impl Encoding {
    pub fn plain(nodata: Option<f64>) -> Self {
        Self { nodata, scale: 1.0, offset: 0.0, mask: None }
    }
}

/// A raster of any sample type: an opened file, a host's buffer, or a result.
#[derive(Clone)]
pub struct Encoded {
    /// What messages call it.
    pub name: String,
    pub grid: Arc<Grid>,
    pub bands: Vec<Band>,
    pub sample: SampleType,
    pub encodings: Vec<Encoding>,
    pub planes: Arc<dyn Planes>,
}

impl Encoded {
    /// Whether the samples are cells of type `T` as they stand, as in our own results.
    pub fn is_plain<T: Cell>(&self) -> bool {
        self.sample == T::TYPE
            && self.encodings.iter().all(|band| *band == Encoding::plain(Some(T::NODATA.into())))
    }

    /// The values as cells of type `T`, with nodata, masks, scale and offset applied.
    pub fn decode<T: Cell>(&self) -> Raster<T> {
        let this = self.clone();
        Raster::computed(self.grid.clone(), self.bands.clone(), move |job, window, out| {
            let mut exact = true;
            let (mut mask, cells) = (Vec::new(), window.cells());
            this.planes.visit(job, window, &mut |plane, part, view| {
                let line = |y: usize| View {
                    start: view.start.wrapping_add_signed(y as isize * view.line),
                    ..view
                };
                for (y, row) in window.rows_of(part).enumerate() {
                    if let Some(encoding) = this.encodings.get(plane) {
                        exact &= decode_row(
                            this.sample,
                            line(y),
                            encoding,
                            &mut out[plane * cells..][row],
                        );
                        continue;
                    }
                    mask.resize(row.len(), 0f32);
                    decode_row(this.sample, line(y), &Encoding::plain(None), &mut mask);
                    let bands = out.chunks_mut(cells).zip(&this.encodings);
                    for (band, _) in bands.filter(|(_, encoding)| encoding.mask == Some(plane)) {
                        for (cell, &shown) in band[row.clone()].iter_mut().zip(&mask) {
                            *cell = if shown == 0.0 { T::NODATA } else { *cell };
                        }
                    }
                }
            })?;
            if exact {
                Ok(())
            } else {
                Err(Error::Input(format!("{} must hold {}", this.name, T::HOLDS)))
            }
        })
    }
}

/// Returns whether `T` can hold every value.
fn decode_row<T: Cell>(sample: SampleType, view: View, encoding: &Encoding, out: &mut [T]) -> bool {
    if sample == T::TYPE
        && !sample.is_float()
        && *encoding == Encoding::plain(Some(T::NODATA.into()))
        && view.pixel == size_of::<T>() as isize
    {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(out);
        bytes.copy_from_slice(&view.bytes[view.start..][..bytes.len()]);
        return true;
    }
    match sample {
        SampleType::U8 => convert::<u8, T>(view, encoding, out),
        SampleType::I8 => convert::<i8, T>(view, encoding, out),
        SampleType::U16 => convert::<u16, T>(view, encoding, out),
        SampleType::I16 => convert::<i16, T>(view, encoding, out),
        SampleType::U32 => convert::<u32, T>(view, encoding, out),
        SampleType::I32 => convert::<i32, T>(view, encoding, out),
        SampleType::F64 => convert::<f64, T>(view, encoding, out),
        SampleType::F32 => {
            let nodata = encoding.nodata.map(|value| f64::from(value as f32));
            convert::<f32, T>(view, &Encoding { nodata, ..*encoding }, out)
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn convert<S: Pod + Into<f64>, T: Cell>(view: View, encoding: &Encoding, out: &mut [T]) -> bool {
    let (nodata, scale, offset) =
        (encoding.nodata.unwrap_or(f64::NAN), encoding.scale, encoding.offset);
    let size = size_of::<S>();
    let mut exact = true;
    let mut put = |cell: &mut T, bytes: &[u8]| {
        let stored: f64 = bytemuck::pod_read_unaligned::<S>(bytes).into();
        let (value, fits) =
            T::from_value(if stored == nodata { f64::NAN } else { stored * scale + offset });
        *cell = value;
        exact &= fits;
    };
    if view.pixel == size as isize {
        for (cell, bytes) in out.iter_mut().zip(view.bytes[view.start..].chunks_exact(size)) {
            put(cell, bytes);
        }
    } else if view.pixel == 0 {
        put(&mut out[0], &view.bytes[view.start..][..size]);
        out.fill(out[0]);
    } else {
        for (x, cell) in out.iter_mut().enumerate() {
            put(
                cell,
                &view.bytes[view.start.wrapping_add_signed(x as isize * view.pixel)..][..size],
            );
        }
    }
    exact
}

/// Samples that someone else laid out in memory, used where they lie.
pub struct Buffer<B> {
    pub bytes: B,
    /// Where the first band's top left sample is.
    pub start: usize,
    /// Bytes from one column, row and band to the next.
    pub strides: [isize; 3],
    pub bands: usize,
}

impl<B: AsRef<[u8]> + Send + Sync> Planes for Buffer<B> {
    fn visit(&self, _: &Job, window: Window, visitor: &mut Visitor) -> Result<()> {
        let [pixel, line, plane] = self.strides;
        for band in 0..self.bands {
            let offset =
                window.x as isize * pixel + window.y as isize * line + band as isize * plane;
            let start = self.start.wrapping_add_signed(offset);
            visitor(band, window, View { bytes: self.bytes.as_ref(), start, pixel, line });
        }
        Ok(())
    }
}
