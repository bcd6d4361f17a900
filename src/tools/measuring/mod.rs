mod assess_segments;
mod estimate_scale;
mod features;
pub(super) mod fit;
pub(super) mod scales;
mod spectral_index;
pub(super) mod stage;

use super::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<estimate_scale::EstimateScale>(),
    Entry::of::<assess_segments::AssessSegments>(),
    Entry::of::<spectral_index::SpectralIndices>(),
    Entry::of::<features::Features>(),
];
