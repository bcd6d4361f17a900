//! Feature space optimisation: a forward search for the features that keep the classes apart.

use super::samples::{Samples, random, take_rows};
use super::scaling::Scaling;
use crate::job::{Error, Job, Result};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::ops::Range;

/// Distances are taken among about this many samples, an equal number from each class.
const SAMPLES: usize = 1000;
/// Candidates are tried together, one in each vector lane.
const LANES: usize = 16;
type Lanes = [f32; LANES];

/// One feature more. With those of the earlier steps, it is the best subset found of its size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub feature: usize,
    /// For the two classes that are hardest to tell apart: the mean distance, in standard
    /// deviations, from each of their samples to the nearest one of the other class.
    pub separation: f32,
    pub hardest: [usize; 2],
}

/// Chooses `count` features, or all if there are fewer. Takes one pass.
pub fn select_features(job: &Job, samples: &Samples, count: usize, seed: u64) -> Result<Vec<Step>> {
    let (rows, classes) = draw(samples, seed);
    if classes.len() < 2 {
        return Err(Error::Input("selecting features needs samples of two classes".into()));
    }
    let table =
        Scaling::fit(samples.features.view()).apply(take_rows(&samples.features, &rows).view());
    let width = table.ncols();
    let strip = |first: usize| {
        let lanes = |row| std::array::from_fn(|lane| table[[row, (first + lane).min(width - 1)]]);
        (0..rows.len()).map(lanes).collect()
    };
    let strips: Vec<Vec<Lanes>> = (0..width).step_by(LANES).map(strip).collect();

    let need = rows.len().pow(2) * size_of::<f32>();
    let _memory = job.budget().reserve(need, "selecting features", "use fewer classes")?;
    // The squared distances between the samples, over the features chosen so far.
    let mut squares = vec![0.0; rows.len().pow(2)];
    let mut steps: Vec<Step> = Vec::new();
    let pass = job.pass(count.min(width));
    while steps.len() < count.min(width) {
        let score =
            |strip: &Vec<Lanes>| job.check().map(|()| worst_pairs(strip, &squares, &classes));
        let scores: Vec<_> = strips.par_iter().map(score).collect::<Result<_>>()?;
        let step = |(feature, (separation, hardest))| Step { feature, separation, hardest };
        let best = (scores.into_iter().flatten().take(width).enumerate().map(step))
            .filter(|step| steps.iter().all(|taken| taken.feature != step.feature))
            .reduce(|best, step| if step.separation > best.separation { step } else { best })
            .expect("a feature is left");
        let values = table.column(best.feature).to_vec();
        for (squares, own) in squares.chunks_mut(rows.len()).zip(&values) {
            squares.iter_mut().zip(&values).for_each(|(sum, other)| *sum += (own - other).powi(2));
        }
        steps.push(best);
        pass.tick()?;
    }
    Ok(steps)
}

/// Some rows of each class that has any, and where each class lies among them.
fn draw(samples: &Samples, seed: u64) -> (Vec<usize>, Vec<(usize, Range<usize>)>) {
    let each = (SAMPLES / samples.class_count.max(1)).max(20);
    let (mut rows, mut classes) = (Vec::new(), Vec::new());
    for (class, mut all) in samples.rows_by_class().into_iter().enumerate() {
        let start = rows.len();
        rows.extend_from_slice(all.partial_shuffle(&mut random(seed, class as u64), each).0);
        classes.extend((start < rows.len()).then_some((class, start..rows.len())));
    }
    (rows, classes)
}

/// The least separation, and its pair of classes, if each feature of `strip` were added.
fn worst_pairs(
    strip: &[Lanes],
    squares: &[f32],
    classes: &[(usize, Range<usize>)],
) -> [(f32, [usize; 2]); LANES] {
    let mut worst = [(f32::INFINITY, [0, 0]); LANES];
    for (at, (first, ours)) in classes.iter().enumerate() {
        for (second, theirs) in &classes[at + 1..] {
            let sums = dispatch!(Level::new(), simd => {
                let there = nearest(simd, strip, squares, ours.clone(), theirs.clone());
                (there + nearest(simd, strip, squares, theirs.clone(), ours.clone())).to_array()
            });
            for (worst, sum) in worst.iter_mut().zip(sums) {
                let separation = sum / (ours.len() + theirs.len()) as f32;
                if separation < worst.0 {
                    *worst = (separation, [*first, *second]);
                }
            }
        }
    }
    worst
}

/// The sum of the distances from each sample in `from` to the nearest in `to`.
#[inline(always)]
fn nearest<S: Simd>(
    simd: S,
    strip: &[Lanes],
    squares: &[f32],
    from: Range<usize>,
    to: Range<usize>,
) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for sample in from {
        let own = f32x16::load_array_ref(simd, &strip[sample]);
        let mut least = f32x16::splat(simd, f32::INFINITY);
        for (other, &square) in
            strip[to.clone()].iter().zip(&squares[sample * strip.len() + to.start..])
        {
            let gap = own - f32x16::load_array_ref(simd, other);
            least = least.min(gap * gap + square);
        }
        sum += least.sqrt();
    }
    sum
}
