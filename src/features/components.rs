//! The first principal components of an image with many bands.

use super::channels::add_scaled;
use crate::grid::Raster;
use crate::job::{Job, Result};
use crate::learn::{Keep, Moments, Pca, sample_cells};
use serde::{Deserialize, Serialize};

const KEPT: usize = 8;
const SAMPLE: usize = 20_000;

/// Each is `Σ factor·(band - origin)`, with a variance of 1 in the scene that it was fitted to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Components {
    origin: Vec<f32>,
    factors: Vec<Vec<f32>>,
}

impl Components {
    /// There are none if every band is constant.
    pub fn fit(job: &Job, image: &Raster<f32>) -> Result<Self> {
        // A fixed seed, so that `--seed` changes no feature.
        let moments = Moments::of_rows(&sample_cells(job, image, SAMPLE, 0)?, None);
        let deviations = moments.deviation();
        if !deviations.iter().any(|&deviation| deviation > 0.0) {
            return Ok(Self::default());
        }
        let pca = Pca::fit(job, moments, Keep::Count(KEPT), false)?;
        let factors =
            pca.loadings.columns().into_iter().zip(&pca.eigenvalues).map(|(column, value)| {
                let factor = |(loading, &deviation): (&f64, &f64)| {
                    if deviation > 0.0 { (loading / value / deviation) as f32 } else { 0.0 }
                };
                column.iter().zip(&deviations).map(factor).collect()
            });
        let origin = pca.moments.mean.iter().map(|&mean| mean as f32).collect();
        Ok(Self { origin, factors: factors.collect() })
    }

    pub fn count(&self) -> usize {
        self.factors.len()
    }

    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        (1..=self.count()).map(|number| format!("pc{number}"))
    }

    pub fn fits(&self, bands: usize) -> bool {
        self.factors.iter().all(|factors| factors.len() == bands && self.origin.len() == bands)
    }

    /// Sets a plane of `out` for each component. Planes have `cells` values.
    pub fn project(&self, bands: &[f32], cells: usize, out: &mut [f32]) {
        out.fill(0.0);
        for (band, (plane, &origin)) in bands.chunks(cells).zip(&self.origin).enumerate() {
            for (out, factors) in out.chunks_mut(cells).zip(&self.factors) {
                add_scaled(out, plane, origin, factors[band]);
            }
        }
    }
}
