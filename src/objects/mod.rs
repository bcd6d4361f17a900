//! Image objects: making them, measuring them, and drawing their outlines.

mod adjacency;
mod census;
mod graph;
mod outline;
mod segment;
mod sieve;
mod similar;
mod spectral;
mod stretch;

pub use adjacency::borders;
pub use census::{Census, Object};
pub use outline::polygons;
pub use segment::{
    Segmentation, Segmenter, Variance, local_variances, segment, segment_without_slivers,
};
pub use sieve::{Patches, sieve};
pub use similar::merge_similar;
pub use spectral::{SpectralIndex, band_pair, normalised_difference};
pub use stretch::Stretch;
