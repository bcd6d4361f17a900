//! The measuring of objects, as a stage.

use crate::features::{Recipe, Set, Table, Wanted, measure};
use crate::grid::Raster;
use crate::job::{Error, Job, Result};
use crate::tools::Run;
use crate::tools::declare::{choice, options};
use crate::tools::shared::{Frame, counted};

choice!(Set {
    Spectral: "spectral",
    Indices: "indices",
    Terrain: "terrain",
    Shape: "shape",
    Texture: "texture",
    Context: "context",
});

options! {
    /// Which features objects get.
    pub struct Measuring {
        /// Feature sets. By default, all that the inputs allow.
        pub set: Vec<Set>,
        /// Texture bands. The numbers of the bands that give texture; by default brightness does.
        pub texture: Vec<u32> [at_least(1), advanced()],
    }
}

impl Measuring {
    /// Fits a recipe to `whole`, the image before clipping, whose roles are assigned.
    pub fn fit(&self, job: &Job, whole: &Raster<f32>, levels: usize) -> Result<Recipe> {
        let sets = if self.set.is_empty() { &Set::ALL[..] } else { &self.set };
        let texture: Vec<_> = self.texture.iter().map(|&number| number as usize - 1).collect();
        let terrain = Vec::new();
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
        let terrain = None;
        let table = measure(run.job, recipe, labels, &whole.crop(frame.window), terrain.as_ref())?;
        let incomplete = table.incomplete()?;
        if incomplete > 0 {
            let objects = counted(incomplete, "object");
            run.job
                .note(format!("Some features are empty for {objects} where an input has no data."));
        }
        Ok(table)
    }
}
