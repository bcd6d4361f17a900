//! Deals groups of samples into folds that each hold their share of every class.

use super::samples::{Samples, random};
use rand::seq::SliceRandom;
use std::cmp::Reverse;
use std::collections::BTreeMap;

struct Group {
    rows: Vec<usize>,
    /// The classes present, with their counts of samples.
    classes: Vec<(usize, usize)>,
}

pub struct Groups {
    groups: Vec<Group>,
    samples_of_class: Vec<usize>,
    /// How many groups each class occurs in.
    pub of_class: Vec<usize>,
}

/// Samples to fit on, and samples to test on.
pub struct Fold {
    pub fitted: Vec<usize>,
    pub tested: Vec<usize>,
}

impl Groups {
    pub fn new(samples: &Samples) -> Self {
        Self::by(samples, |row| samples.groups[row] as usize)
    }

    /// Each sample alone: for a learner's own tuning, which no reported figure rests on.
    pub fn singly(samples: &Samples) -> Self {
        Self::by(samples, |row| row)
    }

    fn by(samples: &Samples, group: impl Fn(usize) -> usize) -> Self {
        let mut rows: Vec<usize> = (0..samples.len()).collect();
        rows.sort_by_key(|&row| group(row));
        let mut all = Self {
            groups: Vec::new(),
            samples_of_class: vec![0; samples.class_count],
            of_class: vec![0; samples.class_count],
        };
        for rows in rows.chunk_by(|&a, &b| group(a) == group(b)) {
            let mut classes = BTreeMap::new();
            rows.iter()
                .for_each(|&row| *classes.entry(samples.classes[row] as usize).or_insert(0) += 1);
            for (&class, &count) in &classes {
                all.samples_of_class[class] += count;
                all.of_class[class] += 1;
            }
            all.groups.push(Group { rows: rows.to_vec(), classes: classes.into_iter().collect() });
        }
        all
    }

    /// The most folds in which every class that can be tested at all is tested.
    pub fn most_folds(&self) -> usize {
        self.of_class.iter().copied().filter(|&groups| groups > 1).min().unwrap_or(0)
    }

    /// A fold for each of `shares`, which tests about that share of each class. A group that holds
    /// all there is of a class is never tested, for no model without it could know the class.
    pub fn deal(&self, shares: &[f64], seed: u64) -> Vec<Fold> {
        let testable =
            |group: &&Group| group.classes.iter().all(|&(class, _)| self.of_class[class] > 1);
        let mut order: Vec<&Group> = self.groups.iter().filter(testable).collect();
        order.shuffle(&mut random(seed, u64::MAX));
        // Large groups go first, so that the small ones can even out what they leave.
        order.sort_by_key(|group| Reverse(group.rows.len().ilog2()));

        let mut held = vec![vec![0.0; self.of_class.len()]; shares.len()];
        let mut fold_of = vec![usize::MAX; self.samples_of_class.iter().sum()];
        for group in order {
            let parts = || {
                let part = |&(class, count): &(usize, usize)| {
                    (class, count as f64 / self.samples_of_class[class] as f64)
                };
                group.classes.iter().map(part)
            };
            let fullness = |fold: usize| {
                let halfway = |(class, part): (usize, f64)| part * (held[fold][class] + part / 2.0);
                parts().map(halfway).sum::<f64>() / shares[fold]
            };
            let emptiest = (0..shares.len()).min_by(|&a, &b| fullness(a).total_cmp(&fullness(b)));
            let fold = emptiest.expect("there is a fold");
            parts().for_each(|(class, part)| held[fold][class] += part);
            group.rows.iter().for_each(|&row| fold_of[row] = fold);
        }
        let fold = |fold| {
            let (tested, fitted) = (0..fold_of.len()).partition(|&row| fold_of[row] == fold);
            Fold { fitted, tested }
        };
        (0..shares.len()).map(fold).collect()
    }
}

impl Fold {
    /// Whether there is something to test, and two classes to learn.
    pub fn is_usable(&self, samples: &Samples) -> bool {
        let differs = |&row: &usize| samples.classes[row] != samples.classes[self.fitted[0]];
        !self.tested.is_empty() && self.fitted.iter().any(differs)
    }
}
