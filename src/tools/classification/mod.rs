//! Supervised learning on tables, and its stages, which the workflows share:
//! [`labelled::Labelled`] picks the samples, [`learning::Learning`] fits and validates a model,
//! and [`verdicts::Verdicts`] turns its probabilities into columns.

mod blocks;
mod feature_table;
pub(super) mod labelled;
pub(super) mod learning;
mod predict;
mod sampling;
mod select_features;
mod train;
pub(super) mod trained;
pub(super) mod verdicts;

use super::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<select_features::SelectFeatures>(),
    Entry::of::<train::Train>(),
    Entry::of::<predict::Predict>(),
];
