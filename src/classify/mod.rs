//! Supervised learners on plain tables of numbers, their validation, and the file that keeps them.
//!
//! [`Model::fit`] learns from [`Samples`] as [`Settings`] say, and [`Model::predict`] gives class
//! probabilities. [`validate`] tests the same settings on samples held out by group, and
//! [`ModelFile`] saves a model with the names that it needs.

mod file;
mod folds;
mod forest;
mod mlp;
mod model;
pub mod network;
mod packed;
mod samples;
mod scaling;
mod select;
mod settings;
mod stack;
mod svm;
mod validate;

pub use file::ModelFile;
pub use model::Model;
pub use network::Epoch;
pub use samples::{Random, Samples, bounded_rows, random};
pub use select::{Step, select_features};
pub use settings::{Kernel, Kind, MlpForm, Settings};
pub use validate::{HeldOut, Validation, validate};

use ndarray::ArrayView1;

/// Rows are predicted in blocks of this many.
const BLOCK: usize = 512;

/// The likeliest class and the next. Of equals, the first wins.
pub fn ranking(probabilities: ArrayView1<f32>) -> (usize, usize) {
    let best_but = |taken: Option<usize>| {
        let others = (0..probabilities.len()).filter(|&class| Some(class) != taken);
        others.reduce(
            |best, class| if probabilities[class] > probabilities[best] { class } else { best },
        )
    };
    let first = best_but(None).unwrap_or(0);
    (first, best_but(Some(first)).unwrap_or(first))
}

/// What is wrong with a model that was read from a file.
type Fault = &'static str;

fn all_finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn require(sound: bool, fault: Fault) -> Result<(), Fault> {
    sound.then_some(()).ok_or(fault)
}
