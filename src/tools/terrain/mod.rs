mod geomorphons;
mod indices;
mod reclassify;

use super::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<indices::TerrainIndices>(),
    Entry::of::<geomorphons::Landforms>(),
    Entry::of::<reclassify::Reclassify>(),
];
