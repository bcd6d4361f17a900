//! One way to fit and to apply every learner.

use super::forest::Forest;
use super::mlp::Mlp;
use super::network::Epoch;
use super::samples::{Samples, bounded_rows};
use super::stack::Stack;
use super::svm::Svm;
use super::{BLOCK, Fault, Kind, Settings, require, select_features};
use crate::job::{Error, Job, Result};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Learner {
    Forest(Forest),
    Svm(Svm),
    Mlp(Mlp),
    Stack(Stack),
}

/// A fitted learner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    features: usize,
    classes: usize,
    /// The features that the learner sees, if not all.
    #[serde(default)]
    selected: Option<Vec<usize>>,
    learner: Learner,
}

impl Model {
    pub fn fit(job: &Job, samples: &Samples, settings: &Settings) -> Result<Self> {
        Self::fit_rows(job, samples, &Vec::from_iter(0..samples.len()), settings)
    }

    /// Fits on `rows` alone: nothing, not even scaling or selection, sees the others.
    pub(super) fn fit_rows(
        job: &Job,
        samples: &Samples,
        rows: &[usize],
        settings: &Settings,
    ) -> Result<Self> {
        let (features, classes) = (samples.features.ncols(), samples.class_count);
        let thinned = settings.background.map(|most| samples.thinned(rows, most, settings.seed));
        let rows = thinned.as_deref().unwrap_or(rows);
        let labels: Vec<u32> = rows.iter().map(|&row| samples.classes[row]).collect();
        if features == 0 || labels.iter().all(|&class| class == labels[0]) {
            return Err(Error::Input("a model needs a feature, and samples of two classes".into()));
        }
        job.expect_passes(settings.passes());
        let kept = bounded_rows(&labels, classes, settings.most_samples(), settings.seed);
        let copies = if settings.kind == Kind::Forest { 2 } else { 4 };
        let need = kept.len() * features * size_of::<f32>() * copies;
        let _memory = job.budget().reserve(need, "fitting the model", "use fewer features")?;

        let mut own = (kept.len() < samples.len())
            .then(|| samples.subset(&kept.iter().map(|&at| rows[at]).collect::<Vec<_>>()));
        let mut selected = None;
        if let Some(count) = settings.select.filter(|&count| count < features) {
            let samples = own.as_ref().unwrap_or(samples);
            let steps = select_features(job, samples, count, settings.seed)?;
            let columns = selected.insert(Vec::from_iter(steps.iter().map(|step| step.feature)));
            own = Some(samples.with_features(take_columns(samples.features.view(), columns)));
        }
        let samples = own.as_ref().unwrap_or(samples);
        let learner = match settings.kind {
            Kind::Forest => Learner::Forest(Forest::fit(job, samples, settings)?),
            Kind::Svm => Learner::Svm(Svm::fit(job, samples, settings)?),
            Kind::Mlp => Learner::Mlp(Mlp::fit(job, samples, settings)?),
            Kind::Stack => Learner::Stack(Stack::fit(job, samples, settings)?),
        };
        Ok(Self { features, classes, selected, learner })
    }

    /// The probability of each class for each row, in parallel. It counts no pass, and a row's
    /// result does not depend on the others, so a table can be given chunk by chunk.
    pub fn predict(&self, job: &Job, rows: ArrayView2<f32>) -> Result<Array2<f32>> {
        assert_eq!(rows.ncols(), self.features, "the model is for other features");
        let mut all = Array2::zeros((rows.nrows(), self.classes));
        let outputs = all.axis_chunks_iter_mut(Axis(0), BLOCK);
        let blocks: Vec<_> = rows.axis_chunks_iter(Axis(0), BLOCK).zip(outputs).collect();
        blocks.into_par_iter().try_for_each(|(rows, mut out)| {
            job.check().map(|()| out.assign(&self.predict_block(rows)))
        })?;
        Ok(all)
    }

    pub(super) fn predict_block(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        let narrowed = self.selected.as_ref().map(|columns| take_columns(rows, columns));
        let rows = narrowed.as_ref().map_or(rows.view(), Array2::view);
        match &self.learner {
            Learner::Forest(forest) => forest.predict(rows, self.classes),
            Learner::Svm(svm) => svm.predict(rows, self.classes),
            Learner::Mlp(mlp) => mlp.predict(rows),
            Learner::Stack(stack) => stack.predict(rows),
        }
    }

    /// The learner's name, as `--model` spells it.
    pub fn name(&self) -> &'static str {
        match self.learner {
            Learner::Forest(_) => "forest",
            Learner::Svm(_) => "svm",
            Learner::Mlp(_) => "mlp",
            Learner::Stack(_) => "stack",
        }
    }

    /// The features that were selected, in the order of their choice.
    pub fn selected(&self) -> Option<&[usize]> {
        self.selected.as_deref()
    }

    /// Each feature's share of the fall in Gini impurity, if the model is or holds a forest.
    pub fn importances(&self) -> Option<Vec<f32>> {
        let seen = match &self.learner {
            Learner::Forest(forest) => forest.importances.clone(),
            Learner::Stack(stack) => stack.members.iter().find_map(Self::importances)?,
            _ => return None,
        };
        let Some(selected) = &self.selected else { return Some(seen) };
        let mut all = vec![0.0; self.features];
        selected.iter().zip(seen).for_each(|(&feature, importance)| all[feature] = importance);
        Some(all)
    }

    /// For a forest, the share of samples that the trees grown without them get right. Samples of
    /// one group vouch for each other here, so it is higher than the validated accuracy.
    pub fn out_of_bag(&self) -> Option<f64> {
        if let Learner::Forest(forest) = &self.learner { forest.out_of_bag } else { None }
    }

    /// The losses of each epoch, if the model is or holds a network.
    pub fn learning_curve(&self) -> Option<&[Epoch]> {
        match &self.learner {
            Learner::Mlp(mlp) => Some(&mlp.curve),
            Learner::Stack(stack) => stack.members.iter().find_map(Self::learning_curve),
            _ => None,
        }
    }

    /// Makes sure that a model from a file can be applied, whatever the file held.
    pub(super) fn check(&self, features: usize, classes: usize) -> std::result::Result<(), Fault> {
        let width = self.selected.as_ref().map_or(features, Vec::len);
        let fits = (self.features, self.classes) == (features, classes);
        require(fits && width > 0 && classes > 1, "the learner does not match its header")?;
        let known = self.selected.iter().flatten().all(|&feature| feature < features);
        require(known, "a selected feature does not exist")?;
        match &self.learner {
            Learner::Forest(forest) => forest.check(width, classes),
            Learner::Svm(svm) => svm.check(width, classes),
            Learner::Mlp(mlp) => mlp.check(width, classes),
            Learner::Stack(stack) => stack.check(width, classes),
        }
    }
}

fn take_columns(table: ArrayView2<f32>, columns: &[usize]) -> Array2<f32> {
    Array2::from_shape_fn((table.nrows(), columns.len()), |(row, at)| table[[row, columns[at]]])
}
