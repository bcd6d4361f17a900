//! A map against the truth, and how far the comparison can be trusted.

use super::mapped::Mapped;
use super::workflow::Ready;
use crate::assess::{Confusion, Crossing, Meeting};
use crate::grid::{Class, Raster};
use crate::job::{Job, Result};
use crate::report::{Accuracy, Amount, format};
use crate::tools::shared::{LabelSource, Labels};
use serde::Serialize;

/// Where a score comes from, the most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Reference,
    CrossValidation,
    Holdout,
    /// The labels that the model was fitted to.
    Training,
}

pub struct Score {
    pub basis: Basis,
    /// How it came about, as in "by 3-fold cross-validation".
    pub method: String,
    pub confusion: Confusion,
    legend: Vec<Class>,
    amount: Amount,
    /// The two class rasters that were compared.
    pub mapped: Raster<i32>,
    pub truth: Raster<i32>,
}

impl Score {
    /// Points count alike, and other labels by their area.
    pub fn of(
        job: &Job,
        mapped: &Mapped,
        truth: &Labels,
        basis: Basis,
        method: String,
    ) -> Result<Self> {
        let mapped = mapped.classes();
        let amount = match (truth.source, &mapped.grid.crs) {
            (LabelSource::Points, _) => Amount::Count("points"),
            (_, Some(_)) => Amount::SquareMetres,
            (_, None) => Amount::Count("map units²"),
        };
        let outcome = |part: &Meeting<i32>| {
            let size =
                if truth.source == LabelSource::Points { part.cells.into() } else { part.area };
            (truth.classes[part.feature as usize], part.value, size)
        };
        let crossing = Crossing::of(job, &truth.features, &mapped)?;
        let confusion = Confusion::of(crossing.features().flatten().map(outcome));
        let (legend, truth) = (truth.legend.clone(), truth.class_raster());
        Ok(Self { basis, method, confusion, legend, amount, mapped, truth })
    }

    /// Each tested object as the model that had not seen it mapped it.
    pub fn validated(job: &Job, ready: &Ready, labels: &Labels) -> Result<Option<Self>> {
        let Some((held_out, folds)) = Mapped::held_out(job, ready)? else { return Ok(None) };
        let (basis, method) = match folds {
            1 => (Basis::Holdout, "on the labels held out".into()),
            folds => (Basis::CrossValidation, format!("by {folds}-fold cross-validation")),
        };
        Self::of(job, &held_out, labels, basis, method).map(Some)
    }

    /// The map against a `reference`. The user is told if the model has seen some of that as `labels`.
    pub fn against(
        job: &Job,
        mapped: &Mapped,
        reference: &Labels,
        labels: Option<&Labels>,
    ) -> Result<Self> {
        if let Some(labels) = labels {
            let parts = Crossing::of(job, &labels.features, &reference.features)?.meetings;
            let (unseen, seen) = parts.split_at(parts.partition_point(|part| part.feature == 0));
            let [unseen, seen] =
                [unseen, seen].map(|parts| parts.iter().map(|it| it.area).sum::<f64>());
            let share = seen / (seen + unseen);
            if share >= 0.01 {
                job.note(format!(
                    "{} of the reference was also used for training, so the accuracy against it flatters.",
                    format::percent(share)
                ));
            }
        }
        Self::of(job, mapped, reference, Basis::Reference, format!("against {}", reference.name))
    }

    pub fn accuracy(&self) -> Accuracy<'_> {
        Accuracy { confusion: &self.confusion, legend: &self.legend, amount: self.amount }
    }

    /// What a report says before the figures.
    pub fn explanation(&self) -> String {
        let counted = if self.amount == Amount::Count("points") { "by points" } else { "by area" };
        let caution = match self.basis {
            Basis::Reference => "",
            Basis::Training => " The model has seen these labels, so this is no test of it.",
            _ => {
                " Each object was judged by a model that had seen nothing of its polygon or block. \
                 The figures hold for ground like that which was labelled; clear examples flatter a map."
            }
        };
        format!("Measured {}, {counted}.{caution}", self.method)
    }
}
