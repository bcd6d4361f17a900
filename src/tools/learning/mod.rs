pub(super) mod charts;
mod cluster;
pub(super) mod counts;
pub(super) mod number;
mod pca;
mod results;
pub(super) mod table;
pub(super) mod variables;

use super::Entry;

pub const TOOLS: &[Entry] = &[Entry::of::<pca::Components>(), Entry::of::<cluster::Cluster>()];
