//! Indices, object features, and the choice and assessment of a scale.

mod formulas;
mod scales;
mod tools;

const LANDSAT: &str = "examples/data/landsat.tif";

/// Asserts that two numbers agree to about five digits.
#[track_caller]
fn close(ours: impl Into<f64>, expected: f64, what: &str) {
    let ours = ours.into();
    assert!(
        (ours - expected).abs() <= 2e-5 * expected.abs().max(0.1),
        "{what}: {ours}, not {expected}"
    );
}
