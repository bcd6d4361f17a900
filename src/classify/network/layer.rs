//! The layers. Each takes and gives a batch: a table with one row per sample.

use crate::classify::Random;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2};
use rand::Rng;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// Its parameters are a row of weights for each input, and then a row of biases.
    Dense {
        inputs: usize,
        outputs: usize,
    },
    Relu,
    Sigmoid,
    /// In training, zeroes this share of the values and scales up the rest.
    Dropout {
        rate: f32,
    },
}

impl Layer {
    /// How many parameters it has.
    pub fn size(self) -> usize {
        match self {
            Self::Dense { inputs, outputs } => inputs.saturating_add(1).saturating_mul(outputs),
            _ => 0,
        }
    }

    /// The width of its output, if it can take an input of this width.
    pub fn width_after(self, width: usize) -> Option<usize> {
        match self {
            Self::Dense { inputs, outputs } => (inputs == width && outputs > 0).then_some(outputs),
            _ => Some(width),
        }
    }

    /// Glorot's uniform weights, and biases of 0.
    pub fn initial(self, random: &mut Random) -> Vec<f32> {
        let mut parameters = vec![0.0; self.size()];
        if let Self::Dense { inputs, outputs } = self {
            let limit = (6.0 / (inputs + outputs) as f32).sqrt();
            parameters[..inputs * outputs].fill_with(|| random.random_range(-limit..limit));
        }
        parameters
    }

    /// The output, and what [`Self::backward`] needs to know. Only training has a generator.
    pub fn forward(
        self,
        parameters: &[f32],
        mut batch: Array2<f32>,
        training: Option<&mut Random>,
    ) -> (Array2<f32>, Option<Array2<f32>>) {
        match (self, training) {
            (Self::Dense { inputs, outputs }, training) => {
                let mut output = batch.dot(&weights(parameters, inputs, outputs));
                output += &ArrayView1::from(&parameters[inputs * outputs..]);
                (output, training.map(|_| batch))
            }
            (Self::Relu, training) => {
                batch.mapv_inplace(|value| value.max(0.0));
                let slopes = training.map(|_| batch.mapv(|value| f32::from(value > 0.0)));
                (batch, slopes)
            }
            (Self::Sigmoid, training) => {
                batch.mapv_inplace(|value| 1.0 / (1.0 + (-value).exp()));
                let slopes = training.map(|_| batch.mapv(|value| value * (1.0 - value)));
                (batch, slopes)
            }
            (Self::Dropout { rate }, Some(random)) => {
                let mut draws = vec![0u8; batch.len()];
                random.fill(&mut draws[..]);
                let least = (rate * 256.0) as u8;
                let scale = 256.0 / (256.0 - f32::from(least));
                let slopes = draws.iter().map(|&draw| f32::from(draw >= least) * scale).collect();
                let slopes =
                    Array2::from_shape_vec(batch.dim(), slopes).expect("a draw for each value");
                (batch * &slopes, Some(slopes))
            }
            (Self::Dropout { .. }, None) => (batch, None),
        }
    }

    /// Takes the loss's gradient by the output, and adds that by the parameters to `gradient`.
    /// Gives that by the input, unless this is the `first` layer, where it is of no use.
    pub fn backward(
        self,
        parameters: &[f32],
        kept: &Array2<f32>,
        by_output: Array2<f32>,
        gradient: &mut [f32],
        first: bool,
    ) -> Array2<f32> {
        let Self::Dense { inputs, outputs } = self else { return by_output * kept };
        let (by_weights, by_biases) = gradient.split_at_mut(inputs * outputs);
        let mut by_weights = ArrayViewMut2::from_shape((inputs, outputs), by_weights).expect(SIZED);
        general_mat_mul(1.0, &kept.t(), &by_output, 1.0, &mut by_weights);
        for row in by_output.rows() {
            by_biases.iter_mut().zip(row).for_each(|(sum, slope)| *sum += slope);
        }
        if first { by_output } else { by_output.dot(&weights(parameters, inputs, outputs).t()) }
    }
}

const SIZED: &str = "a layer is given as many parameters as it has";

fn weights(parameters: &[f32], inputs: usize, outputs: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((inputs, outputs), &parameters[..inputs * outputs]).expect(SIZED)
}
