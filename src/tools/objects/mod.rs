mod merge_similar;
mod polygonize;
mod segment;

use super::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<segment::Segment>(),
    Entry::of::<merge_similar::MergeSimilar>(),
    Entry::of::<polygonize::Polygonize>(),
];
