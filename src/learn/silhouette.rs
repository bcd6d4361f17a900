//! The silhouette (Rousseeuw 1987), from every pair of rows, in memory that grows with the rows.

use super::blocks::{Blocks, lesser};
use crate::job::{Job, Result};
use multiversion::multiversion;
use ndarray::Array2;
use std::ops::Range;

const LANES: usize = 32;

/// The mean silhouette width by Euclidean distance, from -1 to 1; a row alone in its cluster has 0.
/// Rows with the label 0 are left out. There is none for fewer than two clusters.
///
/// ```
/// use arpent::{job::Job, learn::silhouette};
/// let table = ndarray::array![[0.0], [0.0], [5.0], [5.0]];
/// assert_eq!(Job::run(|job| silhouette(job, &table, &[1, 1, 2, 2])), Ok(Some(1.0)));
/// ```
pub fn silhouette(job: &Job, table: &Array2<f64>, labels: &[u32]) -> Result<Option<f64>> {
    assert_eq!(table.nrows(), labels.len(), "a label per row");
    let mut order: Vec<_> = (0..labels.len()).filter(|&row| labels[row] != 0).collect();
    order.sort_by_key(|&row| labels[row]);
    let mut clusters: Vec<Range<usize>> = Vec::new();
    for members in order.chunk_by(|&a, &b| labels[a] == labels[b]) {
        let start = clusters.last().map_or(0, |last| last.end);
        clusters.push(start..start + members.len());
    }
    if clusters.len() < 2 {
        return Ok(None);
    }
    let points: Vec<_> = order.iter().flat_map(|&row| table.row(row)).copied().collect();
    let starts: Vec<_> = (0..order.len()).step_by(LANES).collect();
    let sums = job.map(&starts, |&start| Ok(widths(&points, table.ncols(), &clusters, start)))?;
    Ok(Some(sums.iter().sum::<f64>() / order.len() as f64))
}

/// The sum of the widths of a block of points from `start`. The points are sorted by cluster.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn widths(points: &[f64], dims: usize, clusters: &[Range<usize>], start: usize) -> f64 {
    let count = (points.len() / dims - start).min(LANES);
    let block = Blocks::<LANES>::new(&points[start * dims..][..count * dims], dims);
    let (mut own, mut nearest) = ([0.0; LANES], [f64::INFINITY; LANES]);
    for cluster in clusters {
        let mut sums = [0.0; LANES];
        for point in points[cluster.start * dims..cluster.end * dims].chunks_exact(dims) {
            let squares = block.distances(0, point);
            sums.iter_mut().zip(squares).for_each(|(sum, square)| *sum += square.sqrt());
        }
        for (lane, sum) in sums.into_iter().enumerate() {
            if cluster.contains(&(start + lane)) {
                own[lane] = sum / (cluster.len() - 1) as f64;
            } else {
                nearest[lane] = lesser(nearest[lane], sum / cluster.len() as f64);
            }
        }
    }
    // 0 / 0 marks a point that is alone, or as near to another cluster as can be.
    let widths = own.iter().zip(nearest).map(|(own, other)| (other - own) / own.max(other));
    widths.take(count).filter(|width| !width.is_nan()).sum()
}
