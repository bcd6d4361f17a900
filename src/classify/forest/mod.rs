//! Breiman's random forest: full trees on bootstrap samples, with √features tried at each split.

mod bins;
mod grow;
mod split;
mod tree;

use super::samples::{Samples, cells, random};
use super::{BLOCK, Fault, Settings, packed, ranking, require};
use crate::job::{Job, Result};
use grow::{Ground, Grown};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tree::Tree;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    trees: Vec<Tree>,
    /// What stands for a missing value of each feature.
    #[serde(with = "packed")]
    fills: Vec<f32>,
    /// Each feature's share of the fall in Gini impurity.
    #[serde(with = "packed")]
    pub importances: Vec<f32>,
    /// The share of samples that the trees grown without them get right. Neighbouring samples of
    /// one group vouch for each other here, so it is higher than the grouped accuracy.
    pub out_of_bag: Option<f64>,
}

impl Forest {
    /// Takes one pass.
    pub fn fit(job: &Job, samples: &Samples, settings: &Settings) -> Result<Self> {
        let &Settings { trees, balance, seed, .. } = settings;
        // A tree has about a node for every four samples, and a flag for each.
        let _memory =
            job.budget().reserve(4 * trees * samples.len(), "the forest", "use fewer --trees")?;
        let columns = bins::columns(job, samples.features.view())?;
        let ground = Ground {
            columns: &columns,
            classes: &samples.classes,
            rows_by_class: &samples.rows_by_class(),
            weights: &samples.fitting_weights(false),
            balance,
        };
        let numbers: Vec<u64> = (0..trees as u64).collect();
        let grown = job.map(&numbers, |&tree| Ok(ground.grow(random(seed, tree))))?;

        let mut importances = vec![0.0; columns.len()];
        for Grown { gains, .. } in &grown {
            importances.iter_mut().zip(shares(gains)).for_each(|(sum, share)| *sum += share);
        }
        let (trees, bags): (_, Vec<_>) = grown.into_iter().map(|it| (it.tree, it.in_bag)).unzip();
        let mut forest = Self {
            trees,
            fills: columns.iter().map(|column| column.fill).collect(),
            importances: shares(&importances).collect(),
            out_of_bag: None,
        };
        forest.out_of_bag = forest.score_out_of_bag(job, samples, &bags)?;
        Ok(forest)
    }

    pub fn predict(&self, rows: ArrayView2<f32>, classes: usize) -> Array2<f32> {
        self.votes(rows, classes, |_, _| true) / self.trees.len() as f32
    }

    /// The votes of the trees for which `counts(tree, row)`.
    fn votes(
        &self,
        rows: ArrayView2<f32>,
        classes: usize,
        counts: impl Fn(usize, usize) -> bool,
    ) -> Array2<f32> {
        let mut table = Vec::with_capacity(rows.len());
        for row in rows.rows() {
            let known =
                |(&value, &fill): (&f32, &f32)| if value.is_finite() { value } else { fill };
            table.extend(cells(row).iter().zip(&self.fills).map(known));
        }
        let mut votes = vec![0.0; rows.nrows() * classes];
        for (number, tree) in self.trees.iter().enumerate() {
            let chosen = (0..rows.nrows()).filter(|&row| counts(number, row));
            tree.vote((&table, rows.ncols()), chosen, (&mut votes, classes));
        }
        Array2::from_shape_vec((rows.nrows(), classes), votes).expect("a row of votes for each row")
    }

    fn score_out_of_bag(
        &self,
        job: &Job,
        samples: &Samples,
        bags: &[Vec<bool>],
    ) -> Result<Option<f64>> {
        let blocks: Vec<_> = samples.features.axis_chunks_iter(Axis(0), BLOCK).collect();
        let score = |(block, rows): (usize, &ArrayView2<f32>)| {
            job.check()?;
            let first = block * BLOCK;
            let votes =
                self.votes(*rows, samples.class_count, |tree, row| !bags[tree][first + row]);
            let judged = votes.rows().into_iter().zip(&samples.classes[first..]);
            let judged = judged.filter(|(votes, _)| votes.sum() > 0.0);
            Ok(judged.fold((0, 0), |(right, all), (votes, &class)| {
                (right + usize::from(ranking(votes).0 == class as usize), all + 1)
            }))
        };
        let add = |a: (usize, usize), b: (usize, usize)| Ok((a.0 + b.0, a.1 + b.1));
        let (right, all) = blocks.par_iter().enumerate().map(score).try_reduce(|| (0, 0), add)?;
        Ok((all > 0).then(|| right as f64 / all as f64))
    }

    pub(super) fn check(&self, width: usize, classes: usize) -> std::result::Result<(), Fault> {
        require(!self.trees.is_empty(), "the forest has no trees")?;
        let fits = self.fills.len() == width && self.importances.len() == width;
        require(fits, "the forest is for another number of features")?;
        self.trees.iter().try_for_each(|tree| tree.check(width, classes))
    }
}

fn shares(amounts: &[f32]) -> impl Iterator<Item = f32> {
    let total = amounts.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    amounts.iter().map(move |amount| amount / total)
}
