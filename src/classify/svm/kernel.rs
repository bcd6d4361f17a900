//! Kernel values, many at a time, as matrix products.

use crate::classify::Kernel;
use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};
use std::f32::consts::LOG2_E;

pub const LANES: usize = 16;
/// So many vectors meet the points at a time, so that their products stay in the cache.
const STRIP: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Similarity {
    pub kernel: Kernel,
    pub gamma: f32,
}

impl Similarity {
    /// A row for each of `vectors` and a column for each of `points`, padded to whole lanes.
    pub fn matrix(self, vectors: ArrayView2<f32>, points: ArrayView2<f32>) -> Array2<f32> {
        let mut matrix = Array2::zeros((vectors.nrows(), points.nrows().next_multiple_of(LANES)));
        self.fill(&mut matrix, vectors, points, &self.halves(points));
        matrix
    }

    /// For each column of `weights`, a row with each point's weighted sum of its kernel values.
    pub fn sums(
        self,
        vectors: ArrayView2<f32>,
        weights: ArrayView2<f32>,
        points: ArrayView2<f32>,
    ) -> Array2<f32> {
        let halves = self.halves(points);
        let mut sums = Array2::zeros((weights.ncols(), halves.len()));
        let mut values = Array2::zeros((STRIP.min(vectors.nrows()), halves.len()));
        let strips = vectors.axis_chunks_iter(Axis(0), STRIP);
        for (vectors, weights) in strips.zip(weights.axis_chunks_iter(Axis(0), STRIP)) {
            self.fill(&mut values, vectors, points, &halves);
            dispatch!(Level::new(), simd => add_weighted(simd, &mut sums, &values, weights));
        }
        sums.slice_move(s![.., ..points.nrows()])
    }

    /// The same sums from as few vectors as can give them: for a linear kernel, one per column.
    pub fn condense(
        self,
        vectors: Array2<f32>,
        weights: Array2<f32>,
    ) -> (Array2<f32>, Array2<f32>) {
        match self.kernel {
            Kernel::Rbf => (vectors, weights),
            Kernel::Linear => (weights.t().dot(&vectors), Array2::eye(weights.ncols())),
        }
    }

    /// -γ|x|² in powers of two, padded to whole lanes.
    fn halves(self, points: ArrayView2<f32>) -> Vec<f32> {
        let squares =
            points.rows().into_iter().map(|point| -self.gamma * LOG2_E * point.dot(&point));
        let mut halves: Vec<f32> = squares.collect();
        halves.resize(points.nrows().next_multiple_of(LANES), 0.0);
        halves
    }

    fn fill(
        self,
        matrix: &mut Array2<f32>,
        vectors: ArrayView2<f32>,
        points: ArrayView2<f32>,
        of_points: &[f32],
    ) {
        let mut products = matrix.slice_mut(s![..vectors.nrows(), ..points.nrows()]);
        general_mat_mul(1.0, &vectors, &points.t(), 0.0, &mut products);
        if self.kernel == Kernel::Linear {
            return;
        }
        let factor = 2.0 * LOG2_E * self.gamma;
        let of_vectors = &self.halves(vectors)[..vectors.nrows()];
        dispatch!(Level::new(), simd => {
            for (row, &of_vector) in flat(matrix).chunks_mut(of_points.len()).zip(of_vectors) {
                for (cell, of_point) in row.as_chunks_mut().0.iter_mut().zip(of_points.as_chunks().0) {
                    let rest = f32x16::load_array_ref(simd, of_point) + of_vector;
                    exp2(f32x16::load_array_ref(simd, cell).mul_add(factor, rest)).store_array(cell);
                }
            }
        });
    }
}

fn flat(matrix: &mut Array2<f32>) -> &mut [f32] {
    matrix.as_slice_mut().expect("made in standard layout")
}

#[inline(always)]
fn add_weighted<S: Simd>(
    simd: S,
    sums: &mut Array2<f32>,
    values: &Array2<f32>,
    weights: ArrayView2<f32>,
) {
    let width = values.ncols();
    let values = values.as_slice().expect("made in standard layout");
    for (values, weights) in values.chunks(width).zip(weights.rows()) {
        for (sums, &weight) in flat(sums).chunks_mut(width).zip(weights) {
            // Most vectors support only some of their class's pairs.
            if weight != 0.0 {
                for (sum, value) in sums.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0) {
                    let so_far = f32x16::load_array_ref(simd, sum);
                    f32x16::load_array_ref(simd, value).mul_add(weight, so_far).store_array(sum);
                }
            }
        }
    }
}

/// 2 to a power that is held between -60 and 0, within a few units of the last place.
#[inline(always)]
fn exp2<S: Simd>(power: f32x16<S>) -> f32x16<S> {
    /// Taylor's series: (ln 2)ⁿ / n!, from n = 6 down.
    const SERIES: [f32; 7] = [
        1.540_353e-4,
        1.333_355_8e-3,
        9.618_129e-3,
        5.550_411e-2,
        0.240_226_5,
        std::f32::consts::LN_2,
        1.0,
    ];
    let power = power.max(-60.0).min(0.0);
    let whole = power.round_ties_even();
    let mut sum = f32x16::splat(power.simd, SERIES[0]);
    for &term in &SERIES[1..] {
        sum = sum.mul_add(power - whole, term);
    }
    let exponent: i32x16<S> = whole.to_int();
    (sum.bitcast::<i32x16<S>>() + (exponent << 23u32)).bitcast()
}
