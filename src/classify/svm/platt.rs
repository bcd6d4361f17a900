//! From decision values to probabilities.

use serde::{Deserialize, Serialize};

/// The probability of the positive class is the logistic of `slope · decision + offset`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sigmoid {
    pub slope: f32,
    pub offset: f32,
}

pub struct Decision {
    pub value: f32,
    pub positive: bool,
    pub weight: f32,
}

fn logistic(score: f64) -> f64 {
    1.0 / (1.0 + (-score).exp())
}

impl Sigmoid {
    /// Platt's (1999) fit to softened labels, by Newton's method with step halving.
    pub fn fit(decisions: &[Decision]) -> Self {
        let positives = decisions.iter().filter(|it| it.positive).count() as f64;
        let negatives = decisions.len() as f64 - positives;
        let soft = [1.0 / (negatives + 2.0), (positives + 1.0) / (positives + 2.0)];
        let points = || {
            decisions.iter().map(|it| {
                (f64::from(it.value), soft[usize::from(it.positive)], f64::from(it.weight))
            })
        };
        let loss = |[slope, offset]: [f64; 2]| -> f64 {
            let each = |(value, target, weight): (f64, f64, f64)| {
                let score = slope * value + offset;
                weight * (score.max(0.0) + (-score.abs()).exp().ln_1p() - target * score)
            };
            points().map(each).sum()
        };
        let mut best = [0.0, 0.0];
        for _ in 0..100 {
            let ([mut by_slope, mut by_offset], [mut a, mut b, mut c]) =
                ([0.0; 2], [1e-9, 0.0, 1e-9]);
            for (value, target, weight) in points() {
                let chance = logistic(best[0] * value + best[1]);
                let (miss, bend) = (weight * (chance - target), weight * chance * (1.0 - chance));
                (by_slope, by_offset) = (by_slope + miss * value, by_offset + miss);
                (a, b, c) = (a + bend * value * value, b + bend * value, c + bend);
            }
            let step = [c * by_slope - b * by_offset, a * by_offset - b * by_slope]
                .map(|it| it / (a * c - b * b));
            if step[0] * by_slope + step[1] * by_offset < 1e-8 {
                break;
            }
            let now = loss(best);
            let tries = (0..20)
                .map(|halvings| [0, 1].map(|at| best[at] - step[at] / f64::from(1 << halvings)));
            match tries.into_iter().find(|&next| loss(next) < now) {
                Some(next) => best = next,
                None => break,
            }
        }
        Self { slope: best[0] as f32, offset: best[1] as f32 }
    }

    /// Never quite 0 or 1.
    pub fn probability(self, decision: f32) -> f64 {
        logistic(f64::from(self.slope * decision + self.offset)).clamp(1e-7, 1.0 - 1e-7)
    }
}

/// The class probabilities that best agree with those of the pairs: the second method of Wu, Lin
/// and Weng (2004). `wins[i * count + j]` is the probability of i, given i or j, and 0 for i = j.
pub fn couple(wins: &[f64], count: usize) -> Vec<f64> {
    // Minimises pᵀQp for Σp = 1. Adding 1 to all of Q moves no minimum, and makes it definite,
    // so that Q p ∝ 1 can be solved by elimination without pivoting.
    let entry = |at: usize| {
        let (i, j) = (at / count, at % count);
        let own = || (0..count).map(|other| wins[other * count + i].powi(2)).sum::<f64>();
        1.0 + if i == j { own() } else { -wins[at] * wins[j * count + i] }
    };
    let mut q: Vec<f64> = (0..count * count).map(entry).collect();
    let mut p = vec![1.0; count];
    for pivot in 0..count {
        let (done, rest) = q.split_at_mut((pivot + 1) * count);
        let top = &done[pivot * count..];
        for (below, row) in rest.chunks_mut(count).enumerate() {
            let factor = row[pivot] / top[pivot];
            row.iter_mut().zip(top).skip(pivot).for_each(|(cell, above)| *cell -= factor * above);
            p[pivot + 1 + below] -= factor * p[pivot];
        }
    }
    for i in (0..count).rev() {
        let known: f64 = (i + 1..count).map(|j| q[i * count + j] * p[j]).sum();
        p[i] = (p[i] - known) / q[i * count + i];
    }
    let total: f64 = p.iter().map(|share| share.max(0.0)).sum();
    p.iter().map(|share| share.max(0.0) / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coupling_recovers_the_probabilities_behind_consistent_pairs() {
        let truth = [0.5, 0.05, 0.3, 0.15];
        let win = |at: usize| {
            f64::from(at / 4 != at % 4) * truth[at / 4] / (truth[at / 4] + truth[at % 4])
        };
        let found = couple(&Vec::from_iter((0..16).map(win)), 4);
        assert!(found.iter().zip(truth).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    }

    /// With two distinct values, the curve can pass through both softened labels: 4/5 and 1/3.
    #[test]
    fn the_sigmoid_meets_platts_targets() {
        let decision = |value: f32| Decision { value, positive: value > 0.0, weight: 1.0 };
        let sigmoid = Sigmoid::fit(&[2.0, 2.0, 2.0, -1.0].map(decision));
        assert!((sigmoid.probability(2.0) - 0.8).abs() < 1e-4);
        assert!((sigmoid.probability(-1.0) - 1.0 / 3.0).abs() < 1e-4);
    }
}
