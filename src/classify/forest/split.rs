//! The best Gini split of a node, for eight features at once: one in each vector lane.

use super::bins::BINS;
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use std::array::from_fn;

pub const LANES: usize = 8;
type Lanes = [f32; LANES];

/// A sample in a tree's bootstrap.
#[derive(Clone, Copy, Default)]
pub struct Member {
    pub row: u32,
    pub weight: f32,
}

/// The members of one class, which lie side by side in a node.
#[derive(Clone, Copy)]
pub struct Part {
    pub class: u32,
    pub start: usize,
    pub end: usize,
    pub weight: f32,
}

/// For each lane, the last bin that goes left, and the sum over both sides and all classes of
/// weight² / the side's weight, which is greatest where the Gini impurity is least.
/// The score is 0 for a feature that is constant in the node.
pub struct Best<V = Lanes> {
    pub score: V,
    pub bin: V,
}

/// Memory that the nodes of a tree use in turn.
#[derive(Default)]
pub struct Scratch {
    /// One for each class in the node, all zero between calls.
    histograms: Vec<Histogram>,
    values: Vec<Lanes>,
}

#[derive(Clone)]
#[repr(align(64))]
struct Histogram([Lanes; BINS]);

/// Weights on both sides of one threshold, gathered class by class.
#[derive(Clone, Copy)]
struct Sides<S: Simd> {
    weights: [f32x8<S>; 2],
    squares: [f32x8<S>; 2],
}

impl<S: Simd> Sides<S> {
    #[inline(always)]
    fn new(zero: f32x8<S>) -> Self {
        Self { weights: [zero; 2], squares: [zero; 2] }
    }

    #[inline(always)]
    fn add(&mut self, left: f32x8<S>, right: f32x8<S>) {
        self.weights = [self.weights[0] + left, self.weights[1] + right];
        self.squares = [self.squares[0] + left * left, self.squares[1] + right * right];
    }

    /// An empty side must weigh exactly 0: its score is then NaN, and never the best.
    #[inline(always)]
    fn offer(&self, bin: f32x8<S>, best: &mut Best<f32x8<S>>) {
        let [left, right] = self.weights;
        let score = (self.squares[0] * right + self.squares[1] * left) / (left * right);
        let better = score.simd_gt(best.score);
        *best = Best { score: better.select(score, best.score), bin: better.select(bin, best.bin) };
    }
}

/// `columns` holds the bins of up to eight features.
pub fn search(
    columns: &[&[u8]],
    members: &[Member],
    parts: &[Part],
    scratch: &mut Scratch,
) -> Best {
    dispatch!(Level::new(), simd => {
        let zero = f32x8::splat(simd, 0.0);
        let mut best = Best { score: zero, bin: zero };
        if members.len().pow(2) < BINS * (4 + 4 * parts.len()) {
            by_comparing(simd, columns, members, parts, &mut scratch.values, &mut best);
        } else {
            by_counting(simd, columns, members, parts, &mut scratch.histograms, &mut best);
        }
        Best { score: best.score.to_array(), bin: best.bin.to_array() }
    })
}

/// Tries each member's value as the threshold. Quadratic, but without branches or fixed costs.
#[inline(always)]
fn by_comparing<S: Simd>(
    simd: S,
    columns: &[&[u8]],
    members: &[Member],
    parts: &[Part],
    values: &mut Vec<Lanes>,
    best: &mut Best<f32x8<S>>,
) {
    const TOGETHER: usize = 4;
    let zero = f32x8::splat(simd, 0.0);
    values.clear();
    values.resize(members.len().next_multiple_of(TOGETHER), [BINS as f32; LANES]);
    for (lane, column) in columns.iter().enumerate().take(LANES) {
        for (value, member) in values.iter_mut().zip(members) {
            value[lane] = f32::from(column[member.row as usize]);
        }
    }
    for thresholds in values.as_chunks::<TOGETHER>().0 {
        let mut sides = [Sides::new(zero); TOGETHER];
        for part in parts {
            let mut left = [zero; TOGETHER];
            let range = part.start..part.end;
            for (value, member) in values[range.clone()].iter().zip(&members[range]) {
                let value = f32x8::load_array_ref(simd, value);
                for at in 0..TOGETHER {
                    let goes_left = value.simd_le(f32x8::load_array_ref(simd, &thresholds[at]));
                    left[at] += goes_left.select(f32x8::splat(simd, member.weight), zero);
                }
            }
            // The part's weight was summed in the same order, so rounding leaves nothing over.
            for at in 0..TOGETHER {
                sides[at].add(left[at], f32x8::splat(simd, part.weight) - left[at]);
            }
        }
        for at in 0..TOGETHER {
            sides[at].offer(f32x8::load_array_ref(simd, &thresholds[at]), best);
        }
    }
}

#[inline(always)]
fn by_counting<S: Simd>(
    simd: S,
    columns: &[&[u8]],
    members: &[Member],
    parts: &[Part],
    histograms: &mut Vec<Histogram>,
    best: &mut Best<f32x8<S>>,
) {
    let zero = f32x8::splat(simd, 0.0);
    if histograms.len() < parts.len() {
        histograms.resize(parts.len(), Histogram([[0.0; LANES]; BINS]));
    }
    let histograms = &mut histograms[..parts.len()];
    for (Histogram(histogram), part) in histograms.iter_mut().zip(parts) {
        let members = &members[part.start..part.end];
        count(columns, members, histogram);
        let mut sum = zero;
        for bin in histogram {
            sum += f32x8::load_array_ref(simd, bin);
            sum.store_array(bin);
        }
    }
    for bin in 0..BINS - 1 {
        let mut sides = Sides::new(zero);
        for Histogram(histogram) in histograms.iter_mut() {
            let left = f32x8::load_array_ref(simd, &histogram[bin]);
            sides.add(left, f32x8::load_array_ref(simd, &histogram[BINS - 1]) - left);
            zero.store_array(&mut histogram[bin]);
        }
        sides.offer(f32x8::splat(simd, bin as f32), best);
    }
    histograms.iter_mut().for_each(|histogram| histogram.0[BINS - 1] = [0.0; LANES]);
}

/// Eight bins are read before any is counted, so that the reads need not wait for the writes.
#[inline(always)]
fn count(columns: &[&[u8]], members: &[Member], histogram: &mut [Lanes; BINS]) {
    if let Ok(columns) = <&[&[u8]; LANES]>::try_from(columns) {
        let columns = columns.map(|column| &column[..columns[0].len()]);
        for member in members {
            let bins: [u8; LANES] = from_fn(|lane| columns[lane][member.row as usize]);
            (0..LANES).for_each(|lane| histogram[usize::from(bins[lane])][lane] += member.weight);
        }
        return;
    }
    let (eights, rest) = members.as_chunks::<8>();
    for (lane, column) in columns.iter().enumerate().take(LANES) {
        let mut add = |bin: u8, member: &Member| histogram[usize::from(bin)][lane] += member.weight;
        for members in eights {
            let bins: [u8; 8] = from_fn(|at| column[members[at].row as usize]);
            (0..8).for_each(|at| add(bins[at], &members[at]));
        }
        rest.iter().for_each(|member| add(column[member.row as usize], member));
    }
}
