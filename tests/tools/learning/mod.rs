//! PCA, k-means and the silhouette, and the tools made of them.
//!
//! Figures from R are for [`table`], built in R 4.2 by the same formula.

mod components;
mod kmeans;
mod tools;

use arpent::grid::{Grid, Raster};
use ndarray::Array2;

/// Variables that rest on three hidden ones, from Park and Miller's generator.
fn table(rows: usize, columns: usize) -> Array2<f64> {
    let mut state = 1u64;
    let mut next = || {
        state = state * 48271 % 2147483647;
        state as f64 / 2147483647.0
    };
    let mut table = Array2::zeros((rows, columns));
    for mut row in table.rows_mut() {
        let hidden = [next(), next(), next().powi(2)];
        for (index, value) in row.iter_mut().enumerate() {
            let j = (index + 1) as f64;
            let shared = 0.3 * hidden[0] * (j % 2.0) - 0.2 * hidden[1] * f64::from(j > 3.0);
            *value = j * (hidden[index % 3] + shared + 0.15 * j * next()) + 10.0 * j;
        }
    }
    table
}

/// The columns of a table, one after another.
fn planes(table: &Array2<f64>) -> Vec<f32> {
    table.t().iter().map(|&value| value as f32).collect()
}

fn raster(table: &Array2<f64>, width: usize) -> Raster<f32> {
    Raster::from_values(Grid::plain(width, table.nrows() / width), planes(table))
}

#[track_caller]
fn assert_near<'a>(found: impl IntoIterator<Item = &'a f64>, expected: &[f64], tolerance: f64) {
    let found: Vec<_> = found.into_iter().collect();
    let near = found.iter().zip(expected).all(|(&a, b)| (a - b).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
