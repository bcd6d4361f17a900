//! Sequential minimal optimisation of a problem whose kernel matrix is at hand, with the
//! second-order choice of pairs of Fan, Chen and Lin (2005).

use super::kernel::LANES;
use super::solve::Variable;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ndarray::Array2;

/// The curvature assumed between two samples that are the same.
const FLAT: f32 = 1e-6;
const BARRED: f32 = f32::NEG_INFINITY;

/// The variables' state as whole lanes.
struct Lanes {
    slopes: Vec<f32>,
    diagonal: Vec<f32>,
    /// 0 where the variable can move that way, and [`BARRED`] where not.
    rise: Vec<f32>,
    fall: Vec<f32>,
}

impl Lanes {
    fn set_room(&mut self, at: usize, variable: &Variable) {
        self.rise[at] = if variable.can_rise() { 0.0 } else { BARRED };
        self.fall[at] = if variable.can_fall() { 0.0 } else { BARRED };
    }
}

/// Moves pairs of variables until no two slopes differ by `tolerance`, or for `steps`.
pub fn smo(variables: &mut [Variable], kernel: &Array2<f32>, tolerance: f32, steps: usize) {
    let width = kernel.ncols();
    let zeros = vec![0.0; width];
    let (rise, fall) = (vec![BARRED; width], vec![BARRED; width]);
    let mut lanes = Lanes { slopes: zeros.clone(), diagonal: zeros.clone(), rise, fall };
    for (at, variable) in variables.iter().enumerate() {
        (lanes.slopes[at], lanes.diagonal[at]) = (variable.slope, kernel[[at, at]]);
        lanes.set_room(at, variable);
    }
    let kernel = kernel.as_slice().expect("made in standard layout");
    let row = |at: usize| &kernel[at * width..][..width];
    dispatch!(Level::new(), simd => {
        let mut steepest = shift(simd, &mut lanes, [&zeros, &zeros], 0.0);
        for _ in 0..steps {
            let Some(up) = steepest else { break };
            let Some(down) = partner(simd, &lanes, up, row(up), tolerance) else { break };
            let curvature = (lanes.diagonal[up] + lanes.diagonal[down] - 2.0 * row(up)[down]).max(FLAT);
            let free = f64::from((lanes.slopes[up] - lanes.slopes[down]) / curvature);
            let (rising, falling) = (variables[up], variables[down]);
            let (above, below) = (rising.high - rising.value, falling.value - falling.low);
            let step = free.min(above).min(below);
            // A variable that reaches its bound must land on it exactly.
            variables[up].value = if step < above { rising.value + step } else { rising.high };
            variables[down].value = if step < below { falling.value - step } else { falling.low };
            lanes.set_room(up, &variables[up]);
            lanes.set_room(down, &variables[down]);
            steepest = shift(simd, &mut lanes, [row(up), row(down)], step as f32);
        }
    });
    variables.iter_mut().zip(lanes.slopes).for_each(|(variable, slope)| variable.slope = slope);
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..at + LANES])
}

/// The greatest value seen in each lane, and where its group of lanes starts.
struct Greatest<S: Simd> {
    value: f32x16<S>,
    start: f32x16<S>,
}

impl<S: Simd> Greatest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { value: f32x16::splat(simd, BARRED), start: f32x16::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn offer(&mut self, value: f32x16<S>, start: usize) {
        let start = f32x16::splat(value.simd, start as i32 as f32);
        self.start = value.simd_gt(self.value).select(start, self.start);
        self.value = self.value.max(value);
    }

    #[inline(always)]
    fn index(&self) -> Option<usize> {
        let top = self.value.reduce_max();
        let lane = self.value.simd_eq(top).to_bitmask().trailing_zeros() as usize;
        (top > BARRED).then(|| self.start.to_array()[lane] as usize + lane)
    }
}

/// Updates the slopes after a step, and finds the steepest that can rise.
#[inline(always)]
fn shift<S: Simd>(simd: S, lanes: &mut Lanes, [up, down]: [&[f32]; 2], step: f32) -> Option<usize> {
    let mut steepest = Greatest::new(simd);
    for at in (0..up.len()).step_by(LANES) {
        let change = load(simd, down, at) - load(simd, up, at);
        let slopes = change.mul_add(step, load(simd, &lanes.slopes, at));
        slopes.store_slice(&mut lanes.slopes[at..at + LANES]);
        steepest.offer(slopes + load(simd, &lanes.rise, at), at);
    }
    steepest.index()
}

/// The variable whose fall, as `up` rises, gains most; none if the problem is solved.
#[inline(always)]
fn partner<S: Simd>(
    simd: S,
    lanes: &Lanes,
    up: usize,
    row: &[f32],
    tolerance: f32,
) -> Option<usize> {
    let (slope, barred) = (f32x16::splat(simd, lanes.slopes[up]), f32x16::splat(simd, BARRED));
    let (mut best, mut widest) = (Greatest::new(simd), barred);
    for at in (0..row.len()).step_by(LANES) {
        let gap = slope - load(simd, &lanes.slopes, at) + load(simd, &lanes.fall, at);
        let ends = load(simd, &lanes.diagonal, at) + lanes.diagonal[up];
        let curvature = load(simd, row, at).mul_add(-2.0, ends).max(FLAT);
        best.offer(gap.simd_gt(0.0).select(gap * gap / curvature, barred), at);
        widest = widest.max(gap);
    }
    if widest.reduce_max() < tolerance { None } else { best.index() }
}
