//! Accuracy without a leak: everything is fitted again without the groups that are tested.

use super::folds::{Fold, Groups};
use super::samples::take_rows;
use super::{Kind, Model, Samples, Settings, ranking};
use crate::job::{Job, Result};
use ndarray::Array2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Validation {
    /// Cross-validation. Fewer than two folds mean none.
    Folds(usize),
    /// One split that tests this share of the samples, such as 0.3.
    Split(f64),
}

impl Validation {
    /// The most passes that [`validate`] takes.
    pub fn passes(self, settings: &Settings) -> usize {
        settings.passes() * self.fits(settings)
    }

    fn fits(self, settings: &Settings) -> usize {
        match self {
            Self::Folds(..2) => 0,
            // A stack has folds of its own, and nesting them would take too long.
            Self::Folds(_) if settings.kind == Kind::Stack => 1,
            Self::Folds(folds) => folds,
            Self::Split(_) => 1,
        }
    }
}

/// Predictions for samples by models that never saw their groups.
#[derive(Debug, Clone, PartialEq)]
pub struct HeldOut {
    /// The samples that were tested, in order.
    pub rows: Vec<usize>,
    /// A row for each of those.
    pub probabilities: Array2<f32>,
    /// How many models were fitted: 1 for a single split.
    pub folds: usize,
}

impl HeldOut {
    /// The true and the predicted class of each tested sample.
    pub fn outcomes(&self, samples: &Samples) -> impl Iterator<Item = (usize, usize)> {
        let tested = self.rows.iter().zip(self.probabilities.rows());
        tested
            .map(|(&row, probabilities)| (samples.classes[row] as usize, ranking(probabilities).0))
    }

    pub fn accuracy(&self, samples: &Samples) -> f64 {
        let right = self.outcomes(samples).filter(|(truth, predicted)| truth == predicted);
        right.count() as f64 / self.rows.len() as f64
    }

    /// Fits and tests on each fold.
    pub(super) fn of(
        job: &Job,
        samples: &Samples,
        folds: &[Fold],
        settings: &Settings,
    ) -> Result<Self> {
        let mut all = Array2::zeros((samples.len(), samples.class_count));
        for Fold { fitted, tested } in folds {
            let model = Model::fit_rows(job, samples, fitted, settings)?;
            let predicted = model.predict(job, take_rows(&samples.features, tested).view())?;
            tested
                .iter()
                .zip(predicted.rows())
                .for_each(|(&row, its)| all.row_mut(row).assign(&its));
        }
        let mut rows: Vec<usize> = folds.iter().flat_map(|fold| &fold.tested).copied().collect();
        rows.sort_unstable();
        Ok(Self { probabilities: take_rows(&all, &rows), rows, folds: folds.len() })
    }
}

/// Tests `settings` on held-out groups. `names` are the classes', for the notes that say what
/// could not be tested. There is no result when none is asked for, or none is possible.
pub fn validate(
    job: &Job,
    samples: &Samples,
    names: &[&str],
    settings: &Settings,
    validation: Validation,
) -> Result<Option<HeldOut>> {
    if validation.fits(settings) == 0 {
        return Ok(None);
    }
    let groups = Groups::new(samples);
    let with_groups = |count: usize| {
        let classes = names.iter().zip(&groups.of_class).filter(|&(_, &groups)| groups == count);
        classes.map(|(name, _)| format!("'{name}'")).collect::<Vec<_>>().join(", ")
    };
    let shares = match validation {
        Validation::Split(share) => vec![share, 1.0 - share],
        Validation::Folds(asked) => {
            let folds = asked.min(groups.most_folds().max(2));
            if folds < asked && groups.most_folds() > 0 {
                let scarce = with_groups(folds);
                job.note(format!(
                    "Validating with {folds} folds instead of {asked}: there are only {folds} separate samples of {scarce}."
                ));
            }
            vec![1.0; folds]
        }
    };
    let mut folds = groups.deal(&shares, settings.seed);
    folds.truncate(if matches!(validation, Validation::Split(_)) { 1 } else { usize::MAX });
    folds.retain(|fold| fold.is_usable(samples));
    folds.truncate(validation.fits(settings));
    if folds.is_empty() {
        job.note("The accuracy cannot be estimated: that takes two separate samples of a class.");
        return Ok(None);
    }
    if groups.of_class.contains(&1) {
        let lone = with_groups(1);
        job.note(format!(
            "The accuracy leaves out {lone}: testing a class takes two separate samples."
        ));
    }
    job.expect_passes(folds.len() * settings.passes());
    HeldOut::of(job, samples, &folds, settings).map(Some)
}
