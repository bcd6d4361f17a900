//! Solves the dual problem of a two-class SVM.
//!
//! It maximises Σ yᵢβᵢ - ½ ΣΣ βᵢβⱼKᵢⱼ, with Σ βᵢ = 0 and each βᵢ between 0 and yᵢCᵢ. Only the
//! kernel matrix of a working set is kept. SMO solves that set, and one matrix product then brings
//! the others up to date, which is several times faster than making their kernel rows one by one.
//! Variables that have settled on a bound are set aside (shrinking), and checked again at the end.

use super::kernel::Similarity;
use super::smo::smo;
use crate::classify::BLOCK;
use crate::classify::samples::take_rows;
use crate::job::{Job, Result};
use ndarray::Array2;
use rayon::prelude::*;

/// The size of a working set. Its kernel matrix takes 1 MB.
const WORKING: usize = 512;
/// The problem is solved when no two slopes that could still move differ by this much.
pub const TOLERANCE: f32 = 1e-3;
/// A problem that needs more working sets than this is given up; a huge cost can do that.
const MOST_SETS: usize = 20_000;

#[derive(Debug, Clone, Copy)]
pub struct Variable {
    /// Its sample's row in the table.
    pub row: usize,
    pub value: f64,
    pub low: f64,
    pub high: f64,
    /// The objective's derivative: y less the decision value without its bias.
    pub slope: f32,
    /// The round in which it last entered a working set.
    round: usize,
}

impl Variable {
    pub fn new(row: usize, positive: bool, cost: f64) -> Self {
        let (low, high, slope) = if positive { (0.0, cost, 1.0) } else { (-cost, 0.0, -1.0) };
        Self { row, value: 0.0, low, high, slope, round: usize::MAX }
    }

    pub fn can_rise(&self) -> bool {
        self.value < self.high
    }

    pub fn can_fall(&self) -> bool {
        self.value > self.low
    }
}

/// The steepest slope that can rise, and the least that can fall. At the optimum they meet.
fn extremes(variables: &[Variable]) -> (f32, f32) {
    variables.iter().fold((f32::MIN, f32::MAX), |(top, bottom), it| {
        (
            if it.can_rise() { top.max(it.slope) } else { top },
            if it.can_fall() { bottom.min(it.slope) } else { bottom },
        )
    })
}

pub struct Solver<'a> {
    pub job: &'a Job,
    pub table: &'a Array2<f32>,
    pub similarity: Similarity,
}

impl Solver<'_> {
    /// Gives the bias, and whether the optimum was reached. `report` hears each remaining gap.
    pub fn solve(
        &self,
        variables: &mut [Variable],
        report: &mut dyn FnMut(f32),
    ) -> Result<(f32, bool)> {
        let mut sets = 0;
        self.narrow(variables, TOLERANCE, &mut sets, report)?;
        let (top, bottom) = extremes(variables);
        Ok(((top + bottom) / 2.0, sets < MOST_SETS))
    }

    fn narrow(
        &self,
        variables: &mut [Variable],
        tolerance: f32,
        sets: &mut usize,
        report: &mut dyn FnMut(f32),
    ) -> Result<()> {
        while *sets < MOST_SETS {
            self.job.check()?;
            let (top, bottom) = extremes(variables);
            let gap = top - bottom;
            if gap < tolerance {
                break;
            }
            report(gap);
            let unsettled = |&at: &usize| {
                let it = &variables[at];
                (it.can_rise() && it.slope >= bottom) || (it.can_fall() && it.slope <= top)
            };
            let mut chosen: Vec<usize> = (0..variables.len()).filter(unsettled).collect();
            let shrinks = variables.len() > WORKING && chosen.len() <= variables.len() / 2;
            if !shrinks {
                chosen = working_set(variables, *sets);
            }
            let mut part: Vec<Variable> = chosen.iter().map(|&at| variables[at]).collect();
            if shrinks {
                self.narrow(&mut part, tolerance.max(gap / 30.0), sets, &mut |_| {})?;
            } else {
                let rows = self.rows(&part);
                let aim = if part.len() == variables.len() {
                    tolerance
                } else {
                    tolerance.max(gap / 10.0)
                };
                smo(
                    &mut part,
                    &self.similarity.matrix(rows.view(), rows.view()),
                    aim,
                    100 * WORKING,
                );
                *sets += 1;
            }
            self.adopt(variables, &chosen, &part)?;
        }
        Ok(())
    }

    fn rows(&self, variables: &[Variable]) -> Array2<f32> {
        take_rows(self.table, &variables.iter().map(|it| it.row).collect::<Vec<_>>())
    }

    /// Puts `part` in the places `chosen`, and corrects the slopes of the others.
    fn adopt(&self, variables: &mut [Variable], chosen: &[usize], part: &[Variable]) -> Result<()> {
        let mut outside = vec![true; variables.len()];
        let (mut moved, mut changes) = (Vec::new(), Vec::new());
        for (&at, new) in chosen.iter().zip(part) {
            if new.value != variables[at].value {
                moved.push(*new);
                changes.push([(new.value - variables[at].value) as f32]);
            }
            (variables[at], outside[at]) = (*new, false);
        }
        let (vectors, changes) = self.similarity.condense(self.rows(&moved), changes.into());
        let others =
            variables.iter_mut().zip(outside).filter_map(|(it, outside)| outside.then_some(it));
        others.collect::<Vec<_>>().par_chunks_mut(BLOCK).try_for_each(|block| {
            let points = take_rows(self.table, &block.iter().map(|it| it.row).collect::<Vec<_>>());
            let sums = self.similarity.sums(vectors.view(), changes.view(), points.view());
            block.iter_mut().zip(&sums).for_each(|(it, sum)| it.slope -= sum);
            self.job.check()
        })
    }
}

/// The variables that are furthest from the optimum in each direction. The newcomers of the last
/// set stay if they are between their bounds, which keeps the sets from undoing each other's work.
fn working_set(variables: &mut [Variable], round: usize) -> Vec<usize> {
    let all = 0..variables.len();
    if variables.len() <= WORKING {
        return all.collect();
    }
    let stays = |it: &Variable| it.round.wrapping_add(1) == round && it.can_rise() && it.can_fall();
    let mut chosen: Vec<usize> =
        all.clone().filter(|&at| stays(&variables[at])).take(WORKING / 2).collect();
    let mut taken = vec![false; variables.len()];
    chosen.iter().for_each(|&at| taken[at] = true);
    let each = (WORKING - chosen.len()) / 2;
    for (sign, can_move) in
        [(-1.0, Variable::can_rise as fn(&Variable) -> bool), (1.0, Variable::can_fall)]
    {
        let open = all.clone().filter(|&at| !taken[at] && can_move(&variables[at]));
        let mut ranked: Vec<(f32, usize)> =
            open.map(|at| (sign * variables[at].slope, at)).collect();
        if ranked.len() > each {
            ranked.select_nth_unstable_by(each, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        for &(_, at) in ranked.iter().take(each) {
            (variables[at].round, taken[at]) = (round, true);
            chosen.push(at);
        }
    }
    chosen.sort_unstable();
    chosen
}
