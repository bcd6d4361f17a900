//! The workflows that map a scene from examples. Both are made of the same stages:
//! a [`scene::Scene`] is cut into objects by [`cutting::Cutting`], [`workflow::Workflow`] measures
//! them and fits or loads a model, [`mapped::Mapped`] holds what it says of each, and a
//! [`score::Score`] compares that with the truth.

mod blending;
mod classify;
mod colours;
mod cutoff;
mod cutting;
mod detect;
mod findings;
mod inventory;
mod mapped;
mod published;
mod recipe;
mod scale;
mod scene;
mod score;
mod workflow;

use super::Entry;

pub const TOOLS: &[Entry] = &[Entry::of::<classify::Classify>(), Entry::of::<detect::Detect>()];
