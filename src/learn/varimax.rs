//! The varimax rotation (Kaiser 1958).

use linfa_linalg::svd::SVD;
use ndarray::{Array2, Axis};

/// The orthogonal matrix that turns `loadings`, a row per variable, so that each component rests
/// on few variables. It stops as R does, when a step gains less than 1e-5 of the criterion.
pub(super) fn varimax(loadings: &Array2<f64>) -> Array2<f64> {
    // Kaiser's normalisation: every variable has the same say.
    let mut unit = loadings.clone();
    for mut row in unit.rows_mut() {
        let length = row.dot(&row).sqrt();
        row *= if length > 1e-12 { length.recip() } else { 0.0 };
    }
    let (mut rotation, mut reached) = (Array2::eye(loadings.ncols()), 0.0);
    for _ in 0..1000 {
        let turned = unit.dot(&rotation);
        let squares = &turned * &turned;
        let means = squares.sum_axis(Axis(0)) / unit.nrows() as f64;
        let gradient = unit.t().dot(&(turned * (squares - means)));
        let (left, values, right) = gradient.svd(true, true).expect("a square matrix");
        // Without a gradient, as for a single component, there is nowhere to turn.
        if values.sum() < 1e-12 {
            break;
        }
        rotation = left.expect("asked for").dot(&right.expect("asked for"));
        if values.sum() < reached * (1.0 + 1e-5) {
            break;
        }
        reached = values.sum();
    }
    rotation
}
