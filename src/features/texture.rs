//! Grey-level co-occurrence (Haralick 1973): one symmetric matrix for all four directions.

use multiversion::multiversion;
use std::sync::LazyLock;

pub const NAMES: [&str; 7] =
    ["contrast", "dissimilarity", "homogeneity", "energy", "asm", "entropy", "correlation"];

pub const GREYS: usize = 32;
pub const NO_GREY: u8 = u8::MAX;
/// The matrix is symmetric, so only its lower triangle is counted, row by row.
const BINS: usize = GREYS * (GREYS + 1) / 2;

/// The two grey levels of each bin.
static LEVELS: LazyLock<Vec<[f64; 2]>> = LazyLock::new(|| {
    (0..GREYS).flat_map(|high| (0..=high).map(move |low| [low as f64, high as f64])).collect()
});
static LOGARITHMS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..2048).map(|count| f64::from(count).ln()).collect());

/// The bins of one object that are not empty, rising, with their counts.
#[derive(Clone, Default)]
pub struct Pairs(Vec<(u16, u64)>);

impl Pairs {
    pub fn absorb(&mut self, other: &Self) {
        self.0.extend(&other.0);
        self.0.sort();
        self.0.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0 };
            later.0 == first.0
        });
    }

    /// In the order of [`NAMES`]. An object without a pair of cells counts as uniform.
    pub fn features(&self) -> [f64; 7] {
        if self.0.is_empty() {
            return [0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0];
        }
        let (levels, logarithms) = (&**LEVELS, &**LOGARITHMS);
        let ln = |count: u64| {
            logarithms.get(count as usize).copied().unwrap_or_else(|| (count as f64).ln())
        };
        let [mut pairs, mut contrast, mut dissimilarity, mut homogeneity] = [0.0; 4];
        let [mut squares, mut logs, mut greys, mut grey_squares] = [0.0; 4];
        for &(bin, count) in &self.0 {
            let ([low, high], weight) = (levels[usize::from(bin)], count as i64 as f64);
            let step = high - low;
            // A pair counts once on each side of the diagonal, or twice on it.
            let entry = count << u32::from(step == 0.0);
            pairs += weight;
            contrast += weight * step * step;
            dissimilarity += weight * step;
            homogeneity += weight / (1.0 + step * step);
            squares += weight * entry as i64 as f64;
            logs += weight * ln(entry);
            greys += weight * (low + high);
            grey_squares += weight * (low * low + high * high);
        }
        let asm = squares / (2.0 * pairs * pairs);
        let (contrast, mean) = (contrast / pairs, greys / (2.0 * pairs));
        let variance = grey_squares / (2.0 * pairs) - mean * mean;
        let correlation = if contrast == 0.0 { 1.0 } else { 1.0 - contrast / (2.0 * variance) };
        let entropy = if asm == 1.0 { 0.0 } else { (2.0 * pairs).ln() - logs / pairs };
        [
            contrast,
            dissimilarity / pairs,
            homogeneity / pairs,
            asm.sqrt(),
            asm,
            entropy,
            correlation,
        ]
    }
}

/// Counts a tile's pairs for one object per level at a time. A pair goes to the finest level at
/// which one object holds both cells, and coarser levels get it with that object's other counts.
pub struct Counter {
    /// For each direction and cell, the pair's place in `counts`.
    places: [Vec<u16>; 4],
    /// A triangle per level, and one more for pairs that no object holds.
    counts: Vec<u32>,
}

impl Counter {
    /// `depths` gives that finest level, for the neighbour at each of `steps`.
    pub fn new(greys: &[u8], steps: [usize; 4], depths: &[Vec<u8>; 4], levels: usize) -> Self {
        let places = |i: usize| places(greys, &greys[steps[i]..], &depths[i], levels);
        Self { places: std::array::from_fn(places), counts: vec![0; (levels + 1) * BINS] }
    }

    pub fn add(&mut self, cells: &[u32]) {
        let counts = &mut self.counts[..];
        let places = self.places.each_ref().map(|places| &places[..self.places[0].len()]);
        for &cell in cells {
            places.iter().for_each(|places| counts[usize::from(places[cell as usize])] += 1);
        }
    }

    /// Ends the object at `level`: its counts go to `pairs`, and to its parent.
    pub fn close(&mut self, level: usize, pairs: &mut Pairs) {
        let (own, coarser) = self.counts[level * BINS..].split_at_mut(BINS);
        pairs.0.clear();
        for (start, chunk) in (0..).step_by(16).zip(own.as_chunks_mut::<16>().0) {
            let mut filled = (0..16).fold(0u32, |bits, i| bits | u32::from(chunk[i] > 0) << i);
            while filled > 0 {
                let index = filled.trailing_zeros() as usize % 16;
                let count = std::mem::take(&mut chunk[index]);
                pairs.0.push(((start + index) as u16, count.into()));
                coarser[start + index] += count;
                filled &= filled - 1;
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn places(own: &[u8], others: &[u8], depths: &[u8], levels: usize) -> Vec<u16> {
    let mut places = vec![0; own.len()];
    for (((place, &a), &b), &depth) in places.iter_mut().zip(own).zip(others).zip(depths) {
        let (low, high) = (u16::from(a.min(b)), u16::from(a.max(b)));
        let bin = u16::from(depth) * BINS as u16 + high * (high + 1) / 2 + low;
        *place = if high == u16::from(NO_GREY) { (levels * BINS) as u16 } else { bin };
    }
    places
}
