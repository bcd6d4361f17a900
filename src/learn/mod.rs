//! Statistics and learners.
//!
//! A table is an [`ndarray::Array2`] with a row per observation and a column per variable.
//! NaN is an empty cell: a row with one takes no part in a fit, and gets no result.

mod blocks;
mod kmeans;
mod moments;
mod pca;
mod sample;
mod silhouette;
mod varimax;

pub use kmeans::{Algorithm, Clusters, KMeans, Trial};
pub use moments::Moments;
pub use pca::{Keep, Pca, Scores};
pub use sample::{sample_cells, sample_rows};
pub use silhouette::silhouette;
