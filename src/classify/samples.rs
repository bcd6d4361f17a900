//! The labelled rows that a learner fits.

use ndarray::{Array2, ArrayView1};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::borrow::Cow;

pub type Random = Xoshiro256PlusPlus;

/// The generator of one task, such as a tree. It depends on nothing but its arguments.
pub fn random(seed: u64, task: u64) -> Random {
    Random::seed_from_u64(seed.wrapping_mul(0xd134_2543_de82_ef95) ^ task.rotate_left(17))
}

#[derive(Debug, Clone, PartialEq)]
pub struct Samples {
    /// One row per sample. A value that is not finite is missing.
    pub features: Array2<f32>,
    /// Each sample's class, below `class_count`.
    pub classes: Vec<u32>,
    pub class_count: usize,
    /// How much each sample counts. All are above 0; their unit does not matter.
    pub weights: Vec<f32>,
    /// Samples of one group, such as a label polygon, are never split between fitting and testing.
    pub groups: Vec<u32>,
}

impl Samples {
    /// Samples of equal weight, each a group of its own.
    pub fn new(features: Array2<f32>, classes: Vec<u32>, class_count: usize) -> Self {
        assert_eq!(features.nrows(), classes.len());
        let (weights, groups) = (vec![1.0; classes.len()], (0..classes.len() as u32).collect());
        Self { features, classes, class_count, weights, groups }
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    pub fn subset(&self, rows: &[usize]) -> Self {
        Self {
            features: take_rows(&self.features, rows),
            classes: rows.iter().map(|&row| self.classes[row]).collect(),
            class_count: self.class_count,
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
            groups: rows.iter().map(|&row| self.groups[row]).collect(),
        }
    }

    /// The same samples, described by other features.
    pub fn with_features(&self, features: Array2<f32>) -> Self {
        let (weights, groups) = (self.weights.clone(), self.groups.clone());
        Self { weights, groups, ..Self::new(features, self.classes.clone(), self.class_count) }
    }

    /// `rows`, with at most `most` of the first class.
    pub(super) fn thinned(&self, rows: &[usize], most: usize, seed: u64) -> Vec<usize> {
        let (mut first, mut kept): (Vec<_>, Vec<_>) =
            rows.iter().partition(|&&row| self.classes[row] == 0);
        kept.extend_from_slice(first.partial_shuffle(&mut random(seed, 0), most).0);
        kept.sort_unstable();
        kept
    }

    pub fn rows_by_class(&self) -> Vec<Vec<usize>> {
        rows_by_class(&self.classes, self.class_count)
    }

    /// The weights scaled to a mean of 1; if `balanced`, also to the same sum in every class.
    pub(super) fn fitting_weights(&self, balanced: bool) -> Vec<f32> {
        let mut sums = vec![0.0; self.class_count];
        for (&class, &weight) in self.classes.iter().zip(&self.weights) {
            sums[class as usize] += f64::from(weight);
        }
        let present = sums.iter().filter(|&&sum| sum > 0.0).count() as f64;
        let total: f64 = sums.iter().sum();
        let scaled = |(&class, &weight): (&u32, &f32)| {
            let whole = if balanced { sums[class as usize] * present } else { total };
            (f64::from(weight) * self.len() as f64 / whole) as f32
        };
        self.classes.iter().zip(&self.weights).map(scaled).collect()
    }
}

fn rows_by_class(classes: &[u32], class_count: usize) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); class_count];
    for (row, &class) in classes.iter().enumerate() {
        rows[class as usize].push(row);
    }
    rows
}

/// About `most` rows drawn at random, in order. Classes keep their shares, but rare ones are spared.
pub fn bounded_rows(classes: &[u32], class_count: usize, most: usize, seed: u64) -> Vec<usize> {
    let spared = most / (10 * class_count).max(1) + 1;
    let mut kept = Vec::new();
    for (class, mut rows) in rows_by_class(classes, class_count).into_iter().enumerate() {
        let share = (rows.len() * most / classes.len().max(1)).max(spared).min(rows.len());
        kept.extend_from_slice(rows.partial_shuffle(&mut random(seed, class as u64), share).0);
    }
    kept.sort_unstable();
    kept
}

pub(super) fn take_rows(table: &Array2<f32>, rows: &[usize]) -> Array2<f32> {
    let mut taken = Vec::with_capacity(rows.len() * table.ncols());
    rows.iter().for_each(|&row| taken.extend_from_slice(&cells(table.row(row))));
    Array2::from_shape_vec((rows.len(), table.ncols()), taken).expect("the rows are whole")
}

/// A row as a slice, over which loops are vectorised.
pub(super) fn cells(row: ArrayView1<'_, f32>) -> Cow<'_, [f32]> {
    row.to_slice().map_or_else(|| row.to_vec().into(), Cow::from)
}
