//! The best Gini split of a node, for eight features at once: one in each vector lane.

use super::bins::BINS;
use multiversion::multiversion;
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
#[derive(Default)]
pub struct Best {
    pub score: Lanes,
    pub bin: Lanes,
}

/// Memory that the nodes of a tree use in turn.
#[derive(Default)]
pub struct Scratch {
    /// All zero between calls.
    histogram: Vec<Lanes>,
    lanes: Vec<Lanes>,
}

/// Weights on both sides of one threshold, gathered class by class.
#[derive(Default)]
struct Sides {
    left: Lanes,
    right: Lanes,
    left_squares: Lanes,
    right_squares: Lanes,
}

impl Sides {
    #[inline(always)]
    fn add(&mut self, left: Lanes, right: Lanes) {
        self.left = from_fn(|i| self.left[i] + left[i]);
        self.right = from_fn(|i| self.right[i] + right[i]);
        self.left_squares = from_fn(|i| self.left_squares[i] + left[i] * left[i]);
        self.right_squares = from_fn(|i| self.right_squares[i] + right[i] * right[i]);
    }

    /// An empty side must weigh exactly 0: its score is then NaN, and never the best.
    #[inline(always)]
    fn offer(&self, bin: Lanes, best: &mut Best) {
        let Self { left, right, left_squares, right_squares } = self;
        let score: Lanes = from_fn(|i| {
            (left_squares[i] * right[i] + right_squares[i] * left[i]) / (left[i] * right[i])
        });
        best.bin = from_fn(|i| if score[i] > best.score[i] { bin[i] } else { best.bin[i] });
        best.score = from_fn(|i| if score[i] > best.score[i] { score[i] } else { best.score[i] });
    }
}

/// `columns` holds the bins of up to eight features.
pub fn search(
    columns: &[&[u8]],
    members: &[Member],
    parts: &[Part],
    scratch: &mut Scratch,
) -> Best {
    if members.len().pow(2) < BINS * (2 + 2 * parts.len()) {
        by_comparing(columns, members, parts, &mut scratch.lanes)
    } else {
        by_counting(columns, members, parts, scratch)
    }
}

/// Tries each member's value as the threshold. Quadratic, but without branches or fixed costs.
#[multiversion(targets("x86_64+avx2"))]
fn by_comparing(
    columns: &[&[u8]],
    members: &[Member],
    parts: &[Part],
    values: &mut Vec<Lanes>,
) -> Best {
    values.clear();
    values.resize(members.len(), [0.0; LANES]);
    for (lane, column) in columns.iter().enumerate().take(LANES) {
        for (value, member) in values.iter_mut().zip(members) {
            value[lane] = f32::from(column[member.row as usize]);
        }
    }
    let mut best = Best::default();
    for threshold in values.iter() {
        let mut sides = Sides::default();
        for part in parts {
            let mut left = [0.0; LANES];
            let range = part.start..part.end;
            for (value, member) in values[range.clone()].iter().zip(&members[range]) {
                let weight = member.weight;
                left = from_fn(|i| left[i] + if value[i] <= threshold[i] { weight } else { 0.0 });
            }
            // The part's weight was summed in the same order, so nothing is left of it by rounding.
            sides.add(left, from_fn(|i| part.weight - left[i]));
        }
        sides.offer(*threshold, &mut best);
    }
    best
}

#[multiversion(targets("x86_64+avx2"))]
fn by_counting(
    columns: &[&[u8]],
    members: &[Member],
    parts: &[Part],
    scratch: &mut Scratch,
) -> Best {
    let size = BINS * parts.len();
    if scratch.histogram.len() < size {
        scratch.histogram.resize(size, [0.0; LANES]);
    }
    let histograms = scratch.histogram[..size].as_chunks_mut::<BINS>().0;
    for (histogram, part) in histograms.iter_mut().zip(parts) {
        let members = &members[part.start..part.end];
        if let Ok(columns) = <[&[u8]; LANES]>::try_from(columns) {
            let columns = columns.map(|column| &column[..columns[0].len()]);
            for member in members {
                for (lane, column) in columns.iter().enumerate() {
                    histogram[usize::from(column[member.row as usize])][lane] += member.weight;
                }
            }
        } else {
            for (lane, column) in columns.iter().enumerate().take(LANES) {
                for member in members {
                    histogram[usize::from(column[member.row as usize])][lane] += member.weight;
                }
            }
        }
        let mut sum = [0.0; LANES];
        for bin in histogram {
            sum = from_fn(|i| sum[i] + bin[i]);
            *bin = sum;
        }
    }
    let mut best = Best::default();
    for bin in 0..BINS - 1 {
        let mut sides = Sides::default();
        for histogram in histograms.iter() {
            let (left, total) = (histogram[bin], histogram[BINS - 1]);
            sides.add(left, from_fn(|i| total[i] - left[i]));
        }
        sides.offer([bin as f32; LANES], &mut best);
    }
    scratch.histogram[..size].fill([0.0; LANES]);
    best
}
