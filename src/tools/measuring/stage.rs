//! The measuring of objects, as a stage.

use crate::features::{Recipe, Set, Table, Wanted, measure, with_directions};
use crate::gdal::Resampling;
use crate::grid::{Encoded, Raster, Reuse};
use crate::job::{Error, Job, Result};
use crate::terrain::{Index, Terrain};
use crate::tools::Run;
use crate::tools::declare::{RasterIn, choice, options};
use crate::tools::shared::{Area, Elevation, Frame, counted};

choice!(Set {
    Spectral: "spectral",
    Indices: "indices",
    Terrain: "terrain",
    Shape: "shape",
    Texture: "texture",
    Context: "context",
});

/// The terrain factors, unless the user names others.
pub const FACTORS: [Index; 7] = [
    Index::Elevation,
    Index::Slope,
    Index::Curvature,
    Index::Aspect,
    Index::Twi,
    Index::SlopeLength,
    Index::DrainageDensity,
];

options! {
    /// Which features objects get.
    pub struct Measuring {
        /// Elevation model. Adds terrain features.
        pub dem: Option<RasterIn>,
        /// Feature sets. By default, all that the inputs allow.
        pub set: Vec<Set>,
        /// Terrain factors. What the elevation model gives; by default elevation, slope, curvature, aspect, twi, slope-length and drainage-density, of which detect leaves out elevation and aspect.
        pub terrain: Vec<Index> [advanced()],
        /// Texture bands. The numbers of the bands that give texture; by default brightness does.
        pub texture: Vec<u32> [at_least(1), advanced()],
        elevation: Elevation,
    }
}

impl Measuring {
    /// Fits a recipe to `whole`, the image before clipping, whose roles are assigned.
    pub fn fit(&self, job: &Job, whole: &Raster<f32>, levels: usize) -> Result<Recipe> {
        let sets = if self.set.is_empty() { &Set::ALL[..] } else { &self.set };
        let texture: Vec<_> = self.texture.iter().map(|&number| number as usize - 1).collect();
        if self.dem.is_none() && self.set.contains(&Set::Terrain) {
            return Err(Error::Usage("terrain features need --dem".into()));
        }
        let factors = if self.terrain.is_empty() { &FACTORS[..] } else { &self.terrain };
        let mut terrain = Vec::new();
        for band in self.dem.iter().flat_map(|_| factors).map(|index| index.band()) {
            if !terrain.contains(&band) {
                terrain.push(band);
            }
        }
        let recipe = Recipe::fit(
            job,
            whole,
            &Wanted { sets, levels, texture: &texture, terrain: &terrain },
        )?;
        if sets.contains(&Set::Indices) && !recipe.has(Set::Indices) {
            let advice = "say which bands they are, as in --bands red=3,nir=4";
            if !self.set.is_empty() {
                return Err(Error::Usage(format!("indices need red and near infrared; {advice}")));
            } else if whole.bands.len() > 2 {
                job.note(format!(
                    "Indices are left out: they need red and near infrared; {advice}."
                ));
            }
        }
        Ok(recipe)
    }

    /// Applies a recipe, which may be another scene's, to `labels` that were clipped to `frame`.
    pub fn measure(
        &self,
        run: &mut Run,
        recipe: &Recipe,
        frame: &Frame,
        labels: &Raster<u32>,
        whole: &Raster<f32>,
    ) -> Result<Table> {
        let terrain = self.factors(run, recipe, frame)?;
        let table = measure(run.job, recipe, labels, &whole.crop(frame.window), terrain.as_ref())?;
        let incomplete = table.incomplete()?;
        if incomplete > 0 {
            let objects = counted(incomplete, "object");
            run.job
                .note(format!("Some features are empty for {objects} where an input has no data."));
        }
        Ok(table)
    }

    /// The recipe's terrain factors within the frame's window, if it has any and there is a DEM.
    fn factors(
        &self,
        run: &mut Run,
        recipe: &Recipe,
        frame: &Frame,
    ) -> Result<Option<Raster<f32>>> {
        let Some(input) = self.dem.as_ref().filter(|_| recipe.has(Set::Terrain)) else {
            return Ok(None);
        };
        let index = |name: &String| {
            let known = Index::NAMES.iter().find(|(word, _)| word.replace('-', "_") == *name);
            let unknown = || Error::Input(format!("there is no terrain factor '{name}'"));
            known.map(|&(_, index)| index).ok_or_else(unknown)
        };
        let indices = recipe.terrain().iter().map(index).collect::<Result<Vec<_>>>()?;
        let everywhere = Area { extent: None, mask: None, cell: None };
        let dem = self.elevation.open(run, input, &everywhere, Reuse::Often)?;
        // Passes of the measuring follow those of the routing.
        run.job.expect_passes(16);
        let factors = with_directions(&Terrain::new(dem.metres).indices(run.job, &indices)?);
        let factors = Encoded { name: dem.frame.name, ..factors.keep(run.job)? };
        Ok(Some(frame.aligned(&factors, Resampling::Smooth)?.crop(frame.window)))
    }
}
