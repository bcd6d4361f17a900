//! One way to fit and to apply every learner.

use super::samples::{Samples, bounded_rows};
use super::{Fault, Forest, require};
use crate::job::{Error, Job, Result};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Rows are predicted in blocks of this many.
const BLOCK: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Forest,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub kind: Kind,
    pub trees: usize,
    /// Gives every class the same total weight.
    pub balance: bool,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { kind: Kind::Forest, trees: 80, balance: false, seed: 0 }
    }
}

impl Settings {
    /// The passes that one fit takes, for [`Job::expect_passes`].
    pub fn passes(&self) -> usize {
        1
    }

    /// A learner fits on about this many samples at most.
    pub fn most_samples(&self) -> usize {
        100_000
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Learner {
    Forest(Forest),
}

/// A fitted learner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    features: usize,
    classes: usize,
    learner: Learner,
}

impl Model {
    pub fn fit(samples: &Samples, settings: &Settings, job: &Job) -> Result<Self> {
        Self::fit_rows(samples, &(0..samples.len()).collect::<Vec<_>>(), settings, job)
    }

    /// Fits on `rows` alone.
    pub(super) fn fit_rows(
        samples: &Samples,
        rows: &[usize],
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let (features, classes) = (samples.features.ncols(), samples.class_count);
        let labels: Vec<u32> = rows.iter().map(|&row| samples.classes[row]).collect();
        if features == 0 || labels.iter().all(|&class| class == labels[0]) {
            return Err(Error::Input("a model needs a feature, and samples of two classes".into()));
        }
        job.expect_passes(settings.passes());
        let kept = bounded_rows(&labels, classes, settings.most_samples(), settings.seed);
        let need = kept.len() * features * size_of::<f32>() * 2;
        let _memory = job.budget().reserve(need, "fitting the model", "use fewer features")?;
        let mut samples = samples.subset(&kept.iter().map(|&at| rows[at]).collect::<Vec<_>>());
        samples.weights = samples.fitting_weights(settings.balance);
        let learner = match settings.kind {
            Kind::Forest => {
                Learner::Forest(Forest::fit(&samples, settings.trees, settings.seed, job)?)
            }
        };
        Ok(Self { features, classes, learner })
    }

    /// The probability of each class for each row, in parallel. It counts no pass, and a row's
    /// result does not depend on the others, so a table can be given chunk by chunk.
    pub fn predict(&self, rows: ArrayView2<f32>, job: &Job) -> Result<Array2<f32>> {
        assert_eq!(rows.ncols(), self.features, "the model is for other features");
        let mut all = Array2::zeros((rows.nrows(), self.classes));
        let outputs = all.axis_chunks_iter_mut(Axis(0), BLOCK);
        let blocks: Vec<_> = rows.axis_chunks_iter(Axis(0), BLOCK).zip(outputs).collect();
        blocks.into_par_iter().try_for_each(|(rows, mut out)| {
            job.check().map(|()| out.assign(&self.predict_block(rows)))
        })?;
        Ok(all)
    }

    fn predict_block(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        match &self.learner {
            Learner::Forest(forest) => forest.predict(rows, self.classes),
        }
    }

    /// The learner's name, as `--model` spells it.
    pub fn name(&self) -> &'static str {
        match self.learner {
            Learner::Forest(_) => "forest",
        }
    }

    fn forest(&self) -> Option<&Forest> {
        match &self.learner {
            Learner::Forest(forest) => Some(forest),
        }
    }

    /// Each feature's importance, if the model has a forest.
    pub fn importances(&self) -> Option<Vec<f32>> {
        Some(self.forest()?.importances.clone())
    }

    /// See [`Forest::out_of_bag`].
    pub fn out_of_bag(&self) -> Option<f64> {
        self.forest()?.out_of_bag
    }

    /// Makes sure that a model from a file can be applied, whatever the file held.
    pub(super) fn check(&self, features: usize, classes: usize) -> std::result::Result<(), Fault> {
        let fits = (self.features, self.classes) == (features, classes);
        require(fits && features > 0 && classes > 1, "the learner does not match its header")?;
        match &self.learner {
            Learner::Forest(forest) => forest.check(features, classes),
        }
    }
}
