//! The machine that tells one class from another.

use super::platt::{Decision, Sigmoid};
use super::solve::{Solver, TOLERANCE, Variable};
use crate::classify::samples::take_rows;
use crate::job::{Pass, Result};
use ndarray::Array2;

/// The steps of progress that a pair counts.
pub const TICKS: usize = 20;
/// The sigmoid is fitted to the decisions of this many folds, among about so many samples.
const FOLDS: usize = 3;
const CALIBRATING: usize = 1500;
/// With fewer samples of a class, folds say more of chance than of the machine.
const LEAST_FOR_FOLDS: usize = 10;

pub struct Machine {
    /// The rows of the support vectors, with their signed weights.
    pub support: Vec<(usize, f32)>,
    pub bias: f32,
    pub converged: bool,
}

pub struct Trainer<'a> {
    pub solver: Solver<'a>,
    pub weights: &'a [f32],
    pub cost: f32,
}

impl Trainer<'_> {
    /// `rows` are those of the positive class and of the negative, each in random order.
    pub fn fit(&self, rows: [&[usize]; 2], pass: &Pass) -> Result<(Machine, Sigmoid)> {
        let mut ticks = 0;
        let mut advance = |share: f32| {
            while (ticks as f32) < share.min(1.0) * TICKS as f32 {
                // The solver notices a cancel by itself.
                let _ = pass.tick();
                ticks += 1;
            }
        };
        let machine =
            self.machine(rows, &mut |gap| advance(0.9 * (gap / 2.0).log(TOLERANCE / 2.0)))?;
        let sigmoid = Sigmoid::fit(&self.decisions(rows, &machine)?);
        advance(1.0);
        Ok((machine, sigmoid))
    }

    fn machine(&self, rows: [&[usize]; 2], report: &mut dyn FnMut(f32)) -> Result<Machine> {
        let variable = |(row, positive)| {
            Variable::new(row, positive, f64::from(self.cost * self.weights[row]))
        };
        let mut variables: Vec<_> = labelled(rows).map(variable).collect();
        let (bias, converged) = self.solver.solve(&mut variables, report)?;
        let support =
            variables.iter().filter(|it| it.value != 0.0).map(|it| (it.row, it.value as f32));
        Ok(Machine { support: support.collect(), bias, converged })
    }

    /// Decision values like those that `whole` will give for new samples.
    fn decisions(&self, rows: [&[usize]; 2], whole: &Machine) -> Result<Vec<Decision>> {
        let total = rows[0].len() + rows[1].len();
        let some =
            rows.map(|rows| &rows[..(rows.len() * CALIBRATING / total).max(60).min(rows.len())]);
        // A class that was drawn from more sparingly counts for more.
        let stands_for = [0, 1].map(|side| rows[side].len() as f32 / some[side].len() as f32);
        if rows.iter().any(|rows| rows.len() < LEAST_FOR_FOLDS) {
            return Ok(self.decide(whole, some, stands_for));
        }
        let mut decisions = Vec::new();
        for fold in 0..FOLDS {
            let ends = |rows: &[usize]| [fold, fold + 1].map(|end| rows.len() * end / FOLDS);
            let tested = some.map(|rows| &rows[ends(rows)[0]..ends(rows)[1]]);
            let fitted = some.map(|rows| [&rows[..ends(rows)[0]], &rows[ends(rows)[1]..]].concat());
            let machine = self.machine([&fitted[0], &fitted[1]], &mut |_| {})?;
            decisions.extend(self.decide(&machine, tested, stands_for));
        }
        Ok(decisions)
    }

    fn decide(
        &self,
        machine: &Machine,
        rows: [&[usize]; 2],
        stands_for: [f32; 2],
    ) -> Vec<Decision> {
        let Solver { table, similarity, .. } = self.solver;
        let (support, weights): (Vec<_>, Vec<_>) =
            machine.support.iter().map(|&(row, weight)| (row, [weight])).unzip();
        let (vectors, points) = (take_rows(table, &support), take_rows(table, &rows.concat()));
        let sums = similarity.sums(vectors.view(), Array2::from(weights).view(), points.view());
        let decision = |((row, positive), sum): ((usize, bool), &f32)| {
            let weight = self.weights[row] * stands_for[usize::from(!positive)];
            Decision { value: sum + machine.bias, positive, weight }
        };
        labelled(rows).zip(&sums).map(decision).collect()
    }
}

fn labelled([positive, negative]: [&[usize]; 2]) -> impl Iterator<Item = (usize, bool)> {
    positive.iter().map(|&row| (row, true)).chain(negative.iter().map(|&row| (row, false)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classify::Kernel;
    use crate::classify::svm::kernel::Similarity;
    use crate::job::Job;

    /// The figures are those of scikit-learn's `SVC(gamma=2, C=3, tol=1e-6)`, which is LIBSVM.
    #[test]
    fn the_solution_is_libsvms() {
        let place = |(row, axis): (usize, usize)| {
            let (step, span) = [(37, 101), (53, 103)][axis];
            (2 * (row * step % span)) as f32 / span as f32 - 1.0
        };
        let table = &Array2::from_shape_fn((1500, 2), place);
        let (inside, outside): (Vec<_>, Vec<_>) = (0..1500)
            .partition(|&row| (table.row(row).dot(&table.row(row)) < 0.6) ^ (row % 11 == 0));
        let decisions = Job::run(|job| {
            let solver =
                Solver { job, table, similarity: Similarity { kernel: Kernel::Rbf, gamma: 2.0 } };
            let trainer = Trainer { solver, weights: &[1.0; 1500], cost: 3.0 };
            let machine = trainer.machine([&inside, &outside], &mut |_| {})?;
            Ok(trainer.decide(&machine, [&[0, 1, 2, 3, 4], &[]], [1.0; 2]))
        });
        for (ours, theirs) in
            decisions.unwrap().iter().zip([-0.5671, 1.4827, -1.9622, -0.176, -1.3385])
        {
            assert!((ours.value - theirs).abs() < 0.01, "{} {theirs}", ours.value);
        }
    }
}
