//! Features as bytes, so that a split is found by counting rather than by sorting.

use crate::job::{Job, Result};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

pub const BINS: usize = 256;
/// Bins are at quantiles, and at this many even steps, which keep a rare class in a tail apart.
const EVEN_CUTS: usize = 48;
/// Bin 0 holds the missing values, and the last bin has no upper end.
const CUTS: usize = BINS - 2;
/// The quantiles come from at most this many values.
const SORTED: usize = 4096;

pub struct Column {
    /// Each sample's bin.
    pub bins: Vec<u8>,
    /// The least and greatest value in each bin.
    ranges: [[f32; 2]; BINS],
    /// What stands for a missing value: less than any value if some samples lack one, so that
    /// trees learn what the lack means, and otherwise the median.
    pub fill: f32,
}

pub fn columns(job: &Job, table: ArrayView2<f32>) -> Result<Vec<Column>> {
    // Sixteen columns share a cache line.
    let strips: Vec<_> = table.axis_chunks_iter(Axis(1), 16).collect();
    let bin_strip = |strip: &ArrayView2<f32>| {
        job.check()?;
        let mut columns = vec![Vec::with_capacity(strip.nrows()); strip.ncols()];
        for row in strip.rows() {
            columns.iter_mut().zip(row).for_each(|(column, &value)| column.push(value));
        }
        Ok(columns.iter().map(|values| Column::new(values)).collect())
    };
    let strips: Vec<Vec<Column>> = strips.par_iter().map(bin_strip).collect::<Result<_>>()?;
    Ok(strips.into_iter().flatten().collect())
}

impl Column {
    fn new(values: &[f32]) -> Self {
        let known: Vec<f32> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let step = known.len().div_ceil(SORTED).max(1);
        let mut sorted: Vec<f32> = known.iter().copied().step_by(step).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let complete = known.len() == values.len();
        let fill = if complete { sorted[sorted.len() / 2] } else { f32::NEG_INFINITY };

        let cuts = cuts(&sorted, &known);
        let mut bins = Vec::with_capacity(values.len());
        // Several searches at a time hide each other's latency.
        for batch in values.chunks(8) {
            let batch_values: [f32; 8] = std::array::from_fn(|i| batch[i.min(batch.len() - 1)]);
            let mut found = [0u8; 8];
            for step in [128, 64, 32, 16, 8, 4, 2, 1] {
                for (bin, value) in found.iter_mut().zip(batch_values) {
                    *bin |= step * u8::from(cuts[usize::from(*bin | step)] < value);
                }
            }
            bins.extend(batch.iter().zip(found).map(|(v, bin)| bin * u8::from(v.is_finite())));
        }
        let mut ranges = [[f32::MAX, f32::MIN]; BINS];
        for (&bin, &value) in bins.iter().zip(values) {
            let [low, high] = &mut ranges[usize::from(bin)];
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
        Self { bins, ranges, fill }
    }

    /// The value halfway across the gap between two bins. Values up to it go with the lower.
    pub fn between(&self, lower: u8, upper: u8) -> f32 {
        if lower == 0 {
            return f32::NEG_INFINITY;
        }
        let (below, above) =
            (self.ranges[usize::from(lower)][1], self.ranges[usize::from(upper)][0]);
        let middle = below / 2.0 + above / 2.0;
        if (below..above).contains(&middle) { middle } else { below }
    }
}

/// For each bin, the value that its members exceed.
fn cuts(sorted: &[f32], known: &[f32]) -> [f32; BINS] {
    let mut cuts = sorted.to_vec();
    cuts.dedup();
    if cuts.len() > CUTS {
        let quantiles = CUTS - EVEN_CUTS;
        cuts = (1..=quantiles).map(|i| sorted[i * sorted.len() / (quantiles + 1)]).collect();
    }
    let widen = |(low, high): (f32, f32), &v: &f32| (low.min(v), high.max(v));
    let (low, high) = known.iter().fold((f32::MAX, f32::MIN), widen);
    cuts.dedup();
    let even = CUTS - cuts.len();
    let shares = (1..=even).map(|i| i as f32 / (even + 1) as f32);
    cuts.extend(shares.map(|share| low * (1.0 - share) + high * share));
    cuts.sort_unstable_by(f32::total_cmp);
    std::array::from_fn(|bin| if bin < 2 { f32::NEG_INFINITY } else { cuts[bin - 2] })
}
