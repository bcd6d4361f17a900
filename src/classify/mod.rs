//! Supervised learners on plain tables of numbers, their validation, and the file that keeps them.
//!
//! [`Model::fit`] learns from [`Samples`] as [`Settings`] say, and [`Model::predict`] gives class
//! probabilities. [`validate`] tests the same settings on samples held out by group, and
//! [`ModelFile`] saves a model with the names that it needs.

mod file;
mod folds;
mod forest;
mod model;
mod packed;
mod samples;
mod validate;

pub use file::{Class, ModelFile};
pub use forest::Forest;
pub use model::{Kind, Model, Settings};
pub use samples::{Random, Samples, bounded_rows, random};
pub use validate::{HeldOut, Validation, validate};

use ndarray::ArrayView1;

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

fn require(sound: bool, fault: Fault) -> Result<(), Fault> {
    sound.then_some(()).ok_or(fault)
}
