//! The rows that are clustered, and what is computed for all of them at once.

use crate::learn::blocks::{Blocks, lesser};
use multiversion::multiversion;
use ndarray::Array2;
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

const LANES: usize = 16;

pub(super) struct Points {
    pub count: usize,
    /// The coordinates of each, made up with zeros to a multiple of four.
    pub dims: usize,
    pub rows: Vec<f64>,
    blocks: Blocks<LANES>,
}

/// The rows of `table` one after another, as [`Points`] holds them.
pub(super) fn padded(table: &Array2<f64>) -> Vec<f64> {
    let dims = table.ncols().next_multiple_of(4);
    let mut rows = vec![0.0; table.nrows() * dims];
    for (to, from) in rows.chunks_mut(dims).zip(table.rows()) {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    }
    rows
}

impl Points {
    pub fn new(table: &Array2<f64>) -> Self {
        let (rows, dims) = (padded(table), table.ncols().next_multiple_of(4));
        Self { count: table.nrows(), dims, blocks: Blocks::new(&rows, dims), rows }
    }

    /// k-means++ (Arthur and Vassilvitskii 2007): each further centre is a point, drawn with odds
    /// of its squared distance from the nearest centre so far.
    pub fn spread_centres(&self, k: usize, random: &mut Xoshiro256PlusPlus) -> Vec<f64> {
        let row = |index: usize| &self.rows[index * self.dims..][..self.dims];
        let mut odds = vec![[f64::INFINITY; LANES]; self.blocks.count()];
        odds.as_flattened_mut()[self.count..].fill(0.0);
        let mut centres = row(random.random_range(0..self.count)).to_vec();
        for last in 0..k - 1 {
            let totals = lower_odds(&self.blocks, &centres[last * self.dims..], &mut odds);
            let mut left = random.random::<f64>() * totals.iter().sum::<f64>();
            let lane = draw(totals.into_iter(), &mut left);
            let block = draw(odds.iter().map(|lanes| lanes[lane]), &mut left);
            centres.extend_from_slice(row(block * LANES + lane));
        }
        centres
    }

    /// The nearest and the second nearest of `centres` to each point; of equals, the first.
    pub fn nearest_two(&self, centres: &[f64]) -> Vec<[u32; 2]> {
        let mut nearest = nearest_two(&self.blocks, centres, self.dims);
        nearest.truncate(self.count);
        nearest
    }
}

/// Takes `odds` off `left` until one exceeds it. Rounding never gives one without odds.
fn draw(odds: impl Iterator<Item = f64>, left: &mut f64) -> usize {
    let mut drawn = 0;
    for (index, odds) in odds.enumerate().filter(|&(_, odds)| odds > 0.0) {
        drawn = index;
        if *left < odds {
            break;
        }
        *left -= odds;
    }
    drawn
}

/// Lowers the odds for a new centre, and sums them by lane.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn lower_odds(blocks: &Blocks<LANES>, centre: &[f64], odds: &mut [[f64; LANES]]) -> [f64; LANES] {
    let mut totals = [0.0; LANES];
    for (block, odds) in odds.iter_mut().enumerate() {
        let mut lowered = blocks.distances(block, centre);
        for lane in 0..LANES {
            lowered[lane] = lowered[lane].min(odds[lane]);
            totals[lane] += lowered[lane];
        }
        *odds = lowered;
    }
    totals
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn nearest_two(blocks: &Blocks<LANES>, centres: &[f64], dims: usize) -> Vec<[u32; 2]> {
    let mut nearest = Vec::with_capacity(blocks.count() * LANES);
    for block in 0..blocks.count() {
        let (mut least, mut next) = ([f64::INFINITY; LANES], [f64::INFINITY; LANES]);
        let (mut first, mut second) = ([0u64; LANES], [0u64; LANES]);
        for (index, centre) in (0..).zip(centres.chunks_exact(dims)) {
            let distances = blocks.distances(block, centre);
            for lane in 0..LANES {
                let distance = distances[lane];
                let wins = distance < least[lane];
                let loser = if wins { first[lane] } else { index };
                let farther = if wins { least[lane] } else { distance };
                second[lane] = if distance < next[lane] { loser } else { second[lane] };
                next[lane] = lesser(farther, next[lane]);
                first[lane] = if wins { index } else { first[lane] };
                least[lane] = if wins { distance } else { least[lane] };
            }
        }
        nearest.extend(first.into_iter().zip(second).map(|(a, b)| [a as u32, b as u32]));
    }
    nearest
}
