//! Gives rows and cells the number of their nearest centre: from 1, and 0 where a value is missing.

use super::Clusters;
use super::points::{Points, padded};
use crate::grid::{Band, Raster};
use crate::job::{Job, Result};
use crate::learn::blocks::{lanes_at, put_lanes};
use multiversion::multiversion;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

impl Clusters {
    pub fn assign_rows(&self, job: &Job, table: &Array2<f64>) -> Result<Vec<u32>> {
        let centres = padded(&self.space.place(&self.centres));
        let chunks: Vec<_> = table.axis_chunks_iter(Axis(0), 4096).collect();
        let assign = |chunk: ndarray::ArrayView2<f64>| {
            job.check()?;
            let nearest = Points::new(&self.space.place(&chunk.to_owned())).nearest_two(&centres);
            let whole = chunk.rows().into_iter().map(|row| row.iter().all(|v| v.is_finite()));
            Ok(whole.zip(nearest).map(|(whole, [at, _])| if whole { at + 1 } else { 0 }).collect())
        };
        Ok(chunks.into_par_iter().map(assign).collect::<Result<Vec<Vec<u32>>>>()?.concat())
    }

    /// A raster that is computed when it is read.
    pub fn assign_cells(&self, raster: &Raster<f32>) -> Raster<u32> {
        assert_eq!(raster.bands.len(), self.centres.ncols(), "a band per variable");
        // One more factor for all bands keeps squares within the range of f32, whatever the units.
        let mut space = self.space.clone();
        space.gains /= if self.total > 0.0 { self.total.sqrt() } else { 1.0 };
        space.origin.mapv_inplace(|origin| f64::from(origin as f32));
        let centres = Vec::from_iter(space.place(&self.centres).iter().map(|&value| value as f32));
        let scales = space.origin.iter().zip(&space.gains);
        let scales = Vec::from_iter(scales.map(|(&origin, &gain)| [origin as f32, gain as f32]));
        raster.derive(vec![Band::named("cluster")], move |values, _, out| {
            nearest(values, &scales, &centres, out);
        })
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn nearest(values: &[f32], scales: &[[f32; 2]], centres: &[f32], out: &mut [u32]) {
    const LANES: usize = 64;
    let cells = out.len();
    let mut placed = vec![[0.0; LANES]; scales.len()];
    for start in (0..cells).step_by(LANES) {
        for ((lanes, plane), scale) in placed.iter_mut().zip(values.chunks(cells)).zip(scales) {
            *lanes = lanes_at(plane, start);
            lanes.iter_mut().for_each(|value| *value = (*value - scale[0]) * scale[1]);
        }
        let (mut least, mut numbers) = ([f32::INFINITY; LANES], [0; LANES]);
        if placed[0].iter().any(|value| !value.is_nan()) {
            // Last first, so that the first of equals wins. NaN never does.
            for (index, centre) in centres.chunks_exact(scales.len()).enumerate().rev() {
                let mut sums = [0.0; LANES];
                for (lanes, centre) in placed.iter().zip(centre) {
                    for (sum, value) in sums.iter_mut().zip(lanes) {
                        *sum += (value - centre) * (value - centre);
                    }
                }
                for lane in 0..LANES {
                    let wins = sums[lane] <= least[lane];
                    numbers[lane] = if wins { index as u32 + 1 } else { numbers[lane] };
                    least[lane] = if wins { sums[lane] } else { least[lane] };
                }
            }
        }
        put_lanes(out, start, numbers);
    }
}
