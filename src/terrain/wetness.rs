//! Indices of slope and the ground upstream.

use super::local::{Local, local};
use super::math::{exp, ln};
use crate::grid::{Band, Raster};
use crate::hydrology::Accumulation;
use multiversion::multiversion;

/// Level ground would have an infinite wetness index.
const LEAST_GRADIENT: f32 = 0.001;

#[derive(Clone, Copy)]
pub enum Upslope {
    Ls,
    Cti,
    Twi,
}

pub fn upslope(index: Upslope, dem: &Raster<f32>, accumulation: &Accumulation) -> Raster<f32> {
    let (gradient, upstream) = (local(dem, &[Local::Gradient]), accumulation.upstream::<f32>());
    Raster::computed(dem.grid.clone(), vec![Band::default()], move |job, window, out| {
        gradient.read_into(job, window, out)?;
        let cells = upstream.read(job, window)?;
        for (y, (out, cells)) in
            out.chunks_mut(window.width).zip(cells.chunks(window.width)).enumerate()
        {
            combine(index, gradient.grid.cell_area(window.y + y).sqrt() as f32, cells, out);
        }
        Ok(())
    })
}

/// Replaces each gradient by the index.
#[multiversion(targets("x86_64+avx2"))]
fn combine(index: Upslope, cell_size: f32, upstream: &[f32], gradients: &mut [f32]) {
    let pairs = gradients.iter_mut().zip(upstream);
    match index {
        Upslope::Ls => pairs.for_each(|(value, cells)| {
            let sine = *value / (1.0 + *value * *value).sqrt();
            *value = (cells * cell_size + 1.0).sqrt() * exp(10.6 * sine - 8.15);
        }),
        Upslope::Cti => {
            pairs.for_each(|(value, cells)| *value = ln((1.0 + cells) / (1.0 + *value)))
        }
        Upslope::Twi => pairs.for_each(|(value, cells)| {
            *value = ln((cells + 1.0) * cell_size / value.max(LEAST_GRADIENT))
        }),
    }
}
