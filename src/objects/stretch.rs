//! The linear map that puts each band's 2nd to 98th percentile on 0-255.

use crate::grid::{Raster, Window};
use crate::job::{Job, Result};
use rayon::prelude::*;

/// Larger images are sampled from this many tiles, spread over the whole.
const TILES: usize = 256;
/// About this many cells are sampled.
const CELLS: usize = 1 << 17;

/// Band `b` becomes `(value - low[b]) * gain[b]`, without clipping.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    pub low: Vec<f64>,
    pub gain: Vec<f64>,
}

/// Some values of one band, and the extremes of all that were seen.
#[derive(Clone)]
struct Sample {
    values: Vec<f32>,
    extremes: [f32; 2],
    /// The sampled cells that were left out where this band has no data but others do.
    gaps: usize,
}

impl Stretch {
    /// Leaves values as they are.
    pub fn none(bands: usize) -> Self {
        Self { low: vec![0.0; bands], gain: vec![1.0; bands] }
    }

    /// Only shifts values towards 0, which changes no difference and keeps more of their digits.
    pub fn without_gain(self) -> Self {
        Self { gain: vec![1.0; self.low.len()], ..self }
    }

    /// The values that become 0 and 255, per band.
    pub fn ranges(&self) -> Vec<[f64; 2]> {
        self.low.iter().zip(&self.gain).map(|(&low, gain)| [low, low + 255.0 / gain]).collect()
    }

    /// From a fixed sample of the cells that have data in every band.
    pub fn fit(job: &Job, image: &Raster<f32>) -> Result<Self> {
        let mut tiles = image.grid.tiles();
        // Steps of the golden ratio spread any first part of the order evenly.
        let across = image.grid.width;
        tiles.sort_by_key(|tile| {
            ((tile.y / 256 * across.div_ceil(256) + tile.x / 256) as u32).wrapping_mul(0x9E37_79B9)
        });
        let step = (tiles.iter().take(TILES).map(Window::cells).sum::<usize>() / CELLS) | 1;
        let empty =
            Sample { values: Vec::new(), extremes: [f32::INFINITY, f32::NEG_INFINITY], gaps: 0 };
        let mut bands = vec![empty; image.bands.len()];
        for tiles in tiles.chunks(TILES) {
            for samples in
                job.map(tiles, |&tile| Ok(sample(&image.read(job, tile)?, tile.cells(), step)))?
            {
                for (band, Sample { values, extremes: [min, max], gaps }) in
                    bands.iter_mut().zip(samples)
                {
                    band.values.extend(values);
                    band.gaps += gaps;
                    band.extremes = [band.extremes[0].min(min), band.extremes[1].max(max)];
                }
            }
            // An image that is mostly nodata needs more tiles.
            if bands[0].values.len() >= CELLS / 8 {
                break;
            }
        }
        let (number, band) = (1..).zip(&bands).max_by_key(|(_, band)| band.gaps).expect("a band");
        if band.gaps * 100 > band.values.len() {
            let share = 100.0 * band.gaps as f64 / (band.gaps + band.values.len()) as f64;
            job.note(format!("About {share:.0}% of the image is left out, because band {number} has no data there."));
        }
        let (low, gain) = bands.into_par_iter().map(Sample::stretch).unzip();
        Ok(Self { low, gain })
    }
}

fn sample(values: &[f32], cells: usize, stride: usize) -> Vec<Sample> {
    let valid = Raster::valid_cells(values, cells);
    // Every cell counts in a tile with so little data that a sample could miss it.
    let step = if valid.iter().filter(|&&valid| valid).count() < stride { 1 } else { stride };
    let in_some_band =
        |cell: usize| values[cell..].iter().step_by(cells).any(|value| !value.is_nan());
    let partial: Vec<_> =
        (0..cells).step_by(stride).filter(|&cell| !valid[cell] && in_some_band(cell)).collect();
    let band = |plane: &[f32]| {
        let mut lanes = [[f32::INFINITY; 16], [f32::NEG_INFINITY; 16]];
        for chunk in plane.chunks(16) {
            for (lane, &value) in chunk.iter().enumerate() {
                lanes[0][lane] = if value < lanes[0][lane] { value } else { lanes[0][lane] };
                lanes[1][lane] = if value > lanes[1][lane] { value } else { lanes[1][lane] };
            }
        }
        let extremes = [
            lanes[0].into_iter().fold(f32::INFINITY, f32::min),
            lanes[1].into_iter().fold(f32::NEG_INFINITY, f32::max),
        ];
        let values =
            (0..cells).step_by(step).filter(|&cell| valid[cell]).map(|cell| plane[cell]).collect();
        Sample {
            values,
            extremes,
            gaps: partial.iter().filter(|&&cell| plane[cell].is_nan()).count(),
        }
    };
    values.chunks(cells).map(band).collect()
}

impl Sample {
    fn stretch(mut self) -> (f64, f64) {
        let Some(last) = self.values.len().checked_sub(1) else { return (0.0, 1.0) };
        let mut percentile = |share: f64| {
            *self
                .values
                .select_nth_unstable_by((last as f64 * share).round() as usize, f32::total_cmp)
                .1
        };
        let range = [percentile(0.02), percentile(0.98)];
        let [low, high] = if range[0] < range[1] { range } else { self.extremes }.map(f64::from);
        (low, if high > low { 255.0 / (high - low) } else { 1.0 })
    }
}
