mod spectral_index;

use super::Entry;

pub const TOOLS: &[Entry] = &[Entry::of::<spectral_index::SpectralIndices>()];
