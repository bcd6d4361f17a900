//! The objects of a workflow: the user's own, or levels of segments.

use super::scene::Scene;
use crate::grid::Raster;
use crate::job::{Error, Job, Result};
use crate::objects::{Segmentation, Segmenter, SpectralIndex, segment};
use crate::tools::Run;
use crate::tools::declare::{GeoIn, options};
use crate::tools::shared::{Level, Roles, Weighting};

options! {
    /// Where the objects come from.
    pub struct Cutting {
        /// Objects. Your own, as a label raster or polygons, in place of the segmentation.
        pub objects: Option<GeoIn>,
        /// Scale. A rising list, such as 30,80,200: the first is that of the objects that get a class, and the others give them context. By default it suits the labels.
        pub scale: Vec<f64> [above(0), at_most(1e9)],
        /// Shape weight. How much shape counts against colour; by default 0.1.
        pub shape: Option<f64> [at_least(0), at_most(0.9), advanced()],
        /// Compactness. Within shape, how much compactness counts against smooth borders; by default 0.5.
        pub compactness: Option<f64> [at_least(0), at_most(1), advanced()],
        /// Minimum size. Smaller objects join their most similar neighbour.
        pub min_size: u32 = "1" [at_least(1), unit("cells"), advanced()],
        pub weighting: Weighting,
    }
}

/// Segments one scene, at any scales.
pub struct Cutter {
    /// The clipped bands, and then the `indices`.
    pub image: Raster<f32>,
    pub indices: Vec<SpectralIndex>,
    pub segmenter: Segmenter,
}

impl Cutting {
    /// Call it early, so that a wrong option is told before any work.
    pub fn check(&self) -> Result<()> {
        let cause = if !self.scale.is_sorted_by(|a, b| a < b) {
            "--scale must rise from level to level; decimals are written with a point"
        } else if self.objects.is_some() && !self.scale.is_empty() {
            "--objects takes the place of the segmentation, so there is no --scale"
        } else {
            return Ok(());
        };
        Err(Error::Usage(cause.into()))
    }

    /// Fits the stretch to `scene`. The scales are still to be chosen.
    pub fn cutter(&self, run: &mut Run, scene: &Scene) -> Result<Cutter> {
        let whole = self.weighting.with_indices(scene.whole.clone())?;
        let (stretch, weights) = self.weighting.stretch(run, &whole, 3.0)?;
        let segmenter = Segmenter {
            scales: Vec::new(),
            shape: self.shape.unwrap_or(0.1),
            compactness: self.compactness.unwrap_or(0.5),
            min_size: self.min_size,
            stretch,
            weights,
        };
        Cutter::new(scene, self.weighting.index.clone(), segmenter)
    }
}

impl Cutter {
    pub fn new(scene: &Scene, indices: Vec<SpectralIndex>, segmenter: Segmenter) -> Result<Self> {
        let mut parts = vec![scene.image.clone()];
        if !indices.is_empty() {
            parts.push(Roles::indices(&indices, &scene.image)?);
        }
        Ok(Self { image: Raster::stack(parts), indices, segmenter })
    }

    /// A band per scale. The scales are kept, for the model's recipe.
    pub fn cut(&mut self, job: &Job, scales: Vec<f64>) -> Result<Segmentation> {
        self.segmenter.scales = scales;
        segment(job, &self.image, None, &self.segmenter)
    }

    /// The objects of the last cut, of which the user is told.
    pub fn accept(
        &self,
        job: &Job,
        Segmentation { labels, mut sizes }: Segmentation,
    ) -> Raster<u32> {
        let (scales, level) = (&self.segmenter.scales, Level::of_sizes(sizes.swap_remove(0)));
        let listed = Vec::from_iter(scales.iter().map(f64::to_string)).join(",");
        job.note(format!("Segmented with --scale {listed}: {level}."));
        labels
    }
}
