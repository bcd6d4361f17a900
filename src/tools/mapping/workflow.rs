//! From a scene to its measured objects and a model, whether that is fitted or loaded.

use super::cutting::{Cutter, Cutting};
use super::recipe::{Recipe, damaged};
use super::scene::Scene;
use crate::classify::{ModelFile, Settings};
use crate::features::Table;
use crate::grid::Raster;
use crate::job::{Error, Job, Result};
use crate::objects::Segmentation;
use crate::report::Report;
use crate::tools::Run;
use crate::tools::classification::labelled::Labelled;
use crate::tools::classification::learning::Learning;
use crate::tools::classification::trained::{self, Trained};
use crate::tools::declare::{FileIn, FileOut, RasterIn, options};
use crate::tools::measuring::stage::Measuring;
use crate::tools::shared::{Area, Labels, counted};
use serde::Serialize;
use std::sync::Arc;

options! {
    /// How objects are made, measured and learned.
    pub struct Workflow {
        /// Saved model. Maps this scene as it mapped the one that it was trained on, with no labels.
        pub load_model: Option<FileIn> [extension("arpent")],
        pub measuring: Measuring,
        pub cutting: Cutting,
        pub learning: Learning,
        pub area: Area,
    }
}

/// A scene's objects, and a model that takes their features.
pub struct Ready {
    /// The finest level, whose objects get a class.
    pub objects: Raster<u32>,
    pub table: Arc<Table>,
    pub recipe: Recipe,
    pub origin: Origin,
}

pub enum Origin {
    /// With the object of each sample.
    Fitted(Box<Trained>, Vec<u32>),
    /// With what messages call the file.
    Loaded(Box<ModelFile>, String),
}

#[derive(Serialize)]
pub struct Summary {
    model: &'static str,
    objects: usize,
    /// Empty for the user's own objects.
    scales: Vec<f64>,
    features: usize,
    /// Its accuracies count samples, whatever their size. Null for a loaded model.
    training: Option<trained::Summary>,
}

impl Workflow {
    pub fn open(&self, run: &mut Run, images: &[RasterIn]) -> Result<Scene> {
        self.cutting.check()?;
        self.learning.validation()?;
        if self.load_model.is_some() && !self.cutting.scale.is_empty() {
            return Err(Error::Usage("--load-model brings its own --scale".into()));
        }
        run.job.stage("Reading", 0.08);
        let Cutting { objects, weighting, .. } = &self.cutting;
        Scene::open(run, images, objects.as_ref(), &weighting.roles, &self.area)
    }

    /// The objects at every level, and what segmented them. Without `--scale`, `search` finds them.
    pub fn objects(
        &self,
        run: &mut Run,
        scene: &Scene,
        search: impl FnOnce(&Job, &mut Cutter) -> Result<Segmentation>,
    ) -> Result<(Raster<u32>, Option<Cutter>)> {
        if let Some(objects) = &scene.objects {
            return Ok((objects.clone(), None));
        }
        let mut cutter = self.cutting.cutter(run, scene)?;
        run.job.stage("Segmenting", 0.3);
        let found = match self.cutting.scale[..] {
            [] => search(run.job, &mut cutter),
            _ => cutter.cut(run.job, self.cutting.scale.clone()),
        }?;
        Ok((cutter.accept(run.job, found), Some(cutter)))
    }

    /// Measures the objects, validates a model on `labels`, and fits it to them all.
    pub fn fit(
        &self,
        run: &mut Run,
        scene: &Scene,
        (levels, cutter): (Raster<u32>, Option<Cutter>),
        labels: &Labels,
        settings: &Settings,
    ) -> Result<Ready> {
        run.job.stage("Sampling", 0.33);
        let labelled = Labelled::of_objects(run.job, labels, &levels)?;
        let features = self.measuring.fit(run.job, &scene.whole, levels.bands.len())?;
        let recipe = Recipe::new(run.job, scene, cutter.as_ref(), features)?;
        let table = self.measure(run, scene, &levels, &recipe)?;

        run.job.stage("Training", 0.82);
        let mut keys = Vec::new();
        let training = labelled.describe(run.job, table.names().to_vec(), run.seed, |kept| {
            keys = kept.to_vec();
            table.rows(kept.iter().map(|&label| table.row(label).expect("a measured object")))
        })?;
        let trained = Trained::fit(run.job, training, settings, self.learning.validation()?)?;
        let origin = Origin::Fitted(trained.into(), keys);
        Ok(Ready { objects: levels.select(&[0]), table, recipe, origin })
    }

    /// Follows the recipe of a saved model, which `suits` the tool.
    pub fn load(
        &self,
        run: &mut Run,
        scene: &mut Scene,
        input: &FileIn,
        suits: impl FnOnce(&Recipe, &str) -> Result<()>,
    ) -> Result<Ready> {
        let (file, name) = run.model(input)?;
        let recipe = Recipe::read(&file, &name)?;
        suits(&recipe, &name)?;
        recipe.admit(run.job, &name, scene, self.measuring.dem.is_some())?;
        run.job.stage("Segmenting", 0.3);
        let levels = match recipe.cutter(scene)? {
            Some(mut cutter) => {
                let found = cutter.cut(run.job, recipe.scales().to_vec())?;
                cutter.accept(run.job, found)
            }
            None => scene.objects.clone().expect("the scene was admitted"),
        };
        let table = self.measure(run, scene, &levels, &recipe)?;
        if table.names() != file.features {
            return Err(damaged(&name));
        }
        let origin = Origin::Loaded(file.into(), name);
        Ok(Ready { objects: levels.select(&[0]), table, recipe, origin })
    }

    fn measure(
        &self,
        run: &mut Run,
        scene: &Scene,
        levels: &Raster<u32>,
        recipe: &Recipe,
    ) -> Result<Arc<Table>> {
        run.job.stage("Measuring", 0.45);
        self.measuring
            .measure(run, &recipe.features, &scene.frame, levels, &scene.whole)
            .map(Arc::new)
    }
}

impl Ready {
    pub fn file(&self) -> &ModelFile {
        match &self.origin {
            Origin::Fitted(trained, _) => &trained.file,
            Origin::Loaded(file, _) => file,
        }
    }

    pub fn trained(&self) -> Option<&Trained> {
        if let Origin::Fitted(trained, _) = &self.origin { Some(trained) } else { None }
    }

    pub fn save(&self, run: &mut Run, output: &FileOut) -> Result<()> {
        run.put_file(output, || {
            let recipe = serde_json::to_value(&self.recipe).expect("a recipe is plain data");
            Ok(ModelFile { recipe, ..self.file().clone() }.to_bytes())
        })
    }

    pub fn summary(&self) -> Summary {
        Summary {
            model: self.file().model.name(),
            objects: self.table.objects(),
            scales: self.recipe.scales().to_vec(),
            features: self.table.names().len(),
            training: self.trained().map(Trained::summary),
        }
    }

    /// A report's first sentence. `labels` is what messages call those that the model was fitted to.
    pub fn lead(&self, scene: &Scene, labels: Option<&Labels>) -> String {
        let (objects, place) = (counted(self.table.objects(), "object"), scene.frame.place());
        let source = match &self.origin {
            Origin::Fitted(..) => format!("trained on {}", labels.map_or("", |it| &it.name)),
            Origin::Loaded(_, name) => format!("saved in {name}"),
        };
        format!("The {objects} of {place}, judged by the {} {source}.", self.file().model.name())
    }

    /// Adds the sections on the samples and the model, if it was fitted here.
    pub fn write(&self, report: &mut Report) {
        self.trained().into_iter().for_each(|trained| trained.write_model(report));
    }
}
