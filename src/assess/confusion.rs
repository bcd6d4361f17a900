//! The confusion matrix, and the measures of accuracy that follow from it.

use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// How much of each reference class was mapped as each class. A ratio of nothing is NaN.
///
/// ```
/// use arpent::assess::Confusion;
/// let confusion = Confusion::of([(1, 1, 20.0), (1, 2, 5.0), (2, 1, 10.0), (2, 2, 15.0)]);
/// assert_eq!(confusion.overall_accuracy(), 0.7);
/// assert!((confusion.kappa() - 0.4).abs() < 1e-12);
/// assert_eq!(confusion.class(0).recall, 0.8);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Confusion {
    /// The classes that occur on either side, in rising order.
    pub codes: Vec<i32>,
    /// A row for each reference class, and in it a column for each mapped class.
    pub rows: Vec<Vec<f64>>,
}

/// One class against all others.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct ClassAccuracy {
    /// In the class on both sides.
    pub true_positive: f64,
    /// In the class only on the map.
    pub false_positive: f64,
    /// In the class only in the reference.
    pub false_negative: f64,
    /// Also called user's accuracy.
    pub precision: f64,
    /// Also called producer's accuracy.
    pub recall: f64,
    pub f1: f64,
    /// Intersection over union.
    pub iou: f64,
}

impl Confusion {
    /// Sums samples, each a reference class, a mapped class, and an amount such as 1 or an area.
    pub fn of(samples: impl IntoIterator<Item = (i32, i32, f64)>) -> Self {
        let mut sums = BTreeMap::new();
        for (reference, mapped, amount) in samples {
            *sums.entry([reference, mapped]).or_insert(0.0) += amount;
        }
        let codes = Vec::from_iter(BTreeSet::from_iter(sums.keys().flatten().copied()));
        let sum = |reference, mapped| sums.get(&[reference, mapped]).copied().unwrap_or(0.0);
        let row = |&reference: &i32| codes.iter().map(|&mapped| sum(reference, mapped)).collect();
        Self { rows: codes.iter().map(row).collect(), codes }
    }

    pub fn total(&self) -> f64 {
        self.rows.iter().flatten().sum()
    }

    /// The reference's total for the class at `index` of `codes`.
    pub fn in_reference(&self, index: usize) -> f64 {
        self.rows[index].iter().sum()
    }

    /// The map's total for the class at `index` of `codes`.
    pub fn in_map(&self, index: usize) -> f64 {
        self.rows.iter().map(|row| row[index]).sum()
    }

    pub fn overall_accuracy(&self) -> f64 {
        self.rows.iter().enumerate().map(|(index, row)| row[index]).sum::<f64>() / self.total()
    }

    /// Cohen's kappa.
    pub fn kappa(&self) -> f64 {
        let products =
            (0..self.codes.len()).map(|index| self.in_reference(index) * self.in_map(index));
        let chance = products.sum::<f64>() / self.total().powi(2);
        (self.overall_accuracy() - chance) / (1.0 - chance)
    }

    /// The mean F1 over the classes that occur on either side.
    pub fn mean_f1(&self) -> f64 {
        (0..self.codes.len()).map(|index| self.class(index).f1).sum::<f64>()
            / self.codes.len() as f64
    }

    /// The measures of the class at `index` of `codes`.
    pub fn class(&self, index: usize) -> ClassAccuracy {
        let (both, reference, mapped) =
            (self.rows[index][index], self.in_reference(index), self.in_map(index));
        ClassAccuracy {
            true_positive: both,
            false_positive: mapped - both,
            false_negative: reference - both,
            precision: both / mapped,
            recall: both / reference,
            f1: 2.0 * both / (reference + mapped),
            iou: both / (reference + mapped - both),
        }
    }
}
