//! Standardises features, for the learners that measure distances or follow gradients.

use super::{Fault, all_finite, packed, require};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// A value is held within so many deviations, so that one wild cell cannot decide a row.
const LIMIT: f32 = 10.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    #[serde(with = "packed")]
    means: Vec<f32>,
    /// 1 / the deviation, and 0 for a feature that does not vary.
    #[serde(with = "packed")]
    factors: Vec<f32>,
}

impl Scaling {
    pub fn fit(table: ArrayView2<f32>) -> Self {
        let mean_of = |term: &dyn Fn(usize, f64) -> f64| {
            let mut sums = vec![(0.0, 0.0); table.ncols()];
            for row in table.rows() {
                for (column, ((sum, count), &value)) in sums.iter_mut().zip(row).enumerate() {
                    if value.is_finite() {
                        (*sum, *count) = (*sum + term(column, value.into()), *count + 1.0);
                    }
                }
            }
            sums.iter().map(|&(sum, count)| sum / f64::max(count, 1.0)).collect::<Vec<f64>>()
        };
        let means = mean_of(&|_, value| value);
        let variances = mean_of(&|column, value| (value - means[column]).powi(2));
        let factor =
            |variance: &f64| Some(variance.sqrt().recip() as f32).filter(|it| it.is_finite());
        Self {
            means: means.iter().map(|&mean| mean as f32).collect(),
            factors: variances.iter().map(|variance| factor(variance).unwrap_or(0.0)).collect(),
        }
    }

    /// How many features vary.
    pub fn varying(&self) -> usize {
        self.factors.iter().filter(|&&factor| factor > 0.0).count()
    }

    /// A missing value becomes the mean, which is 0.
    pub fn apply(&self, table: ArrayView2<f32>) -> Array2<f32> {
        let mut scaled = table.as_standard_layout().into_owned();
        for mut row in scaled.rows_mut() {
            let row = row.as_slice_mut().expect("the layout is standard");
            for ((value, mean), factor) in row.iter_mut().zip(&self.means).zip(&self.factors) {
                let score = (*value - mean) * factor;
                *value = if score.is_finite() { score.clamp(-LIMIT, LIMIT) } else { 0.0 };
            }
        }
        scaled
    }

    pub fn check(&self, width: usize) -> Result<(), Fault> {
        let sound = |values: &[f32]| values.len() == width && all_finite(values);
        require(sound(&self.means) && sound(&self.factors), "the scaling does not fit the features")
    }
}
