//! Support vector machines, one for each pair of classes, with Platt's probabilities.

mod kernel;
mod pair;
mod platt;
mod smo;
mod solve;

use super::samples::{Samples, random, take_rows};
use super::scaling::Scaling;
use super::{Fault, Settings, all_finite, packed, require};
use crate::job::{Job, Result};
use kernel::Similarity;
use ndarray::{Array2, ArrayView2};
use pair::{Machine, TICKS, Trainer};
use platt::{Sigmoid, couple};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use solve::Solver;
use std::collections::BTreeMap;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Svm {
    scaling: Scaling,
    similarity: Similarity,
    /// One for each class that had samples.
    sides: Vec<Side>,
    /// In the order of [`pairs`].
    pairs: Vec<Pair>,
}

/// The support vectors of one class, which all its pairs share.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Side {
    class: usize,
    #[serde(with = "packed")]
    vectors: Vec<f32>,
    /// For each vector, its signed weight against every side.
    #[serde(with = "packed")]
    weights: Vec<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Pair {
    bias: f32,
    sigmoid: Sigmoid,
}

/// The positive and the negative side of every machine.
fn pairs(sides: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..sides).flat_map(move |first| (first + 1..sides).map(move |second| [first, second]))
}

impl Svm {
    /// Takes one pass.
    pub fn fit(job: &Job, samples: &Samples, settings: &Settings) -> Result<Self> {
        let scaling = Scaling::fit(samples.features.view());
        let table = &scaling.apply(samples.features.view());
        let gamma = settings.gamma.unwrap_or(1.0 / scaling.varying().max(1) as f32);
        let similarity = Similarity { kernel: settings.kernel, gamma };
        let trainer = Trainer {
            solver: Solver { job, table, similarity },
            weights: &samples.fitting_weights(settings.balance),
            cost: settings.cost,
        };
        let mut present: Vec<_> = samples.rows_by_class().into_iter().enumerate().collect();
        present.retain(|(_, rows)| !rows.is_empty());
        present
            .iter_mut()
            .for_each(|(class, rows)| rows.shuffle(&mut random(settings.seed, *class as u64)));

        let order: Vec<_> = pairs(present.len()).collect();
        let pass = job.pass(order.len() * TICKS);
        let fit = |pair: &[usize; 2]| trainer.fit(pair.map(|side| &present[side].1[..]), &pass);
        let fitted: Vec<(Machine, Sigmoid)> =
            order.par_iter().with_max_len(1).map(fit).collect::<Result<_>>()?;
        if fitted.iter().any(|(machine, _)| !machine.converged) {
            job.note(
                "The SVM was stopped short of its optimum; a lower --cost would let it get there.",
            );
        }

        let mut support = vec![BTreeMap::new(); present.len()];
        for (&[first, second], (machine, _)) in order.iter().zip(&fitted) {
            for &(row, weight) in &machine.support {
                let (own, other) = if weight > 0.0 { (first, second) } else { (second, first) };
                support[own].entry(row).or_insert_with(|| vec![0.0; present.len()])[other] = weight;
            }
        }
        let side = |(support, &(class, _)): (BTreeMap<usize, Vec<f32>>, &(usize, _))| {
            let (rows, weights): (Vec<_>, Vec<_>) = support.into_iter().unzip();
            let weights = matrix(&weights.concat(), present.len()).to_owned();
            let (vectors, weights) = similarity.condense(take_rows(table, &rows), weights);
            Side {
                class,
                vectors: vectors.iter().copied().collect(),
                weights: weights.iter().copied().collect(),
            }
        };
        Ok(Self {
            scaling,
            similarity,
            sides: support.into_iter().zip(&present).map(side).collect(),
            pairs: fitted
                .iter()
                .map(|&(Machine { bias, .. }, sigmoid)| Pair { bias, sigmoid })
                .collect(),
        })
    }

    pub fn predict(&self, rows: ArrayView2<f32>, classes: usize) -> Array2<f32> {
        let (points, count) = (self.scaling.apply(rows), self.sides.len());
        let sums = |side: &Side| {
            let (vectors, weights) =
                (matrix(&side.vectors, rows.ncols()), matrix(&side.weights, count));
            self.similarity.sums(vectors, weights, points.view())
        };
        let sums: Vec<_> = self.sides.iter().map(sums).collect();
        let mut probabilities = Array2::zeros((rows.nrows(), classes));
        let mut wins = vec![0.0; count * count];
        for row in 0..rows.nrows() {
            for ([first, second], pair) in pairs(count).zip(&self.pairs) {
                let decision = sums[first][[second, row]] + sums[second][[first, row]] + pair.bias;
                let chance = pair.sigmoid.probability(decision);
                (wins[first * count + second], wins[second * count + first]) =
                    (chance, 1.0 - chance);
            }
            for (side, chance) in self.sides.iter().zip(couple(&wins, count)) {
                probabilities[[row, side.class]] = chance as f32;
            }
        }
        probabilities
    }

    pub(super) fn check(&self, width: usize, classes: usize) -> std::result::Result<(), Fault> {
        self.scaling.check(width)?;
        let count = self.sides.len();
        let paired = (2..=classes).contains(&count) && self.pairs.len() == count * (count - 1) / 2;
        require(paired, "the SVM does not have a machine for each pair of classes")?;
        let sound = |Side { class, vectors, weights }: &Side| {
            let shaped =
                vectors.len() % width == 0 && vectors.len() / width * count == weights.len();
            *class < classes && shaped && all_finite(vectors) && all_finite(weights)
        };
        require(
            self.sides.iter().all(sound),
            "the SVM's support vectors do not fit their weights",
        )?;
        let finite = |Pair { bias, sigmoid }: &Pair| {
            all_finite(&[*bias, sigmoid.slope, sigmoid.offset, self.similarity.gamma])
        };
        require(self.pairs.iter().all(finite), "the SVM has a constant that is no number")
    }
}

fn matrix(values: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / width, width), values).expect("the rows are whole")
}
