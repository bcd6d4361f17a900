//! Networks that end in a softmax and learn by cross-entropy: layers, optimisers and training.

mod layer;
mod optimiser;
mod train;

pub use layer::Layer;
pub use optimiser::{Optimiser, Rule};
pub use train::{Epoch, Inputs, Schedule};

use super::{Fault, Random, all_finite, packed, require};
use ndarray::{Array2, ArrayViewMut1};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Network {
    layers: Vec<Layer>,
    /// Those of all layers, one after another.
    #[serde(with = "packed")]
    pub parameters: Vec<f32>,
}

/// The class and the weight of every sample.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    pub classes: &'a [u32],
    pub weights: &'a [f32],
}

impl Targets<'_> {
    /// The weighted sum of the cross-entropies of `samples`.
    fn loss(self, probabilities: &Array2<f32>, samples: &[usize]) -> f64 {
        let loss = |(at, &sample): (usize, &usize)| {
            let truth = probabilities[[at, self.classes[sample] as usize]].max(f32::MIN_POSITIVE);
            -f64::from(self.weights[sample] * truth.ln())
        };
        samples.iter().enumerate().map(loss).sum()
    }
}

impl Network {
    pub fn new(layers: Vec<Layer>, random: &mut Random) -> Self {
        Self { parameters: layers.iter().flat_map(|layer| layer.initial(random)).collect(), layers }
    }

    /// Each layer, and where its parameters are.
    fn spans(&self) -> impl Iterator<Item = (Layer, Range<usize>)> {
        self.layers.iter().scan(0, |end, &layer| {
            *end += layer.size();
            Some((layer, *end - layer.size()..*end))
        })
    }

    /// The probability of each class, for each row.
    pub fn predict(&self, batch: Array2<f32>) -> Array2<f32> {
        let through = |batch, (layer, span): (Layer, Range<usize>)| {
            layer.forward(&self.parameters[span], batch, None).0
        };
        softmax(self.spans().fold(batch, through))
    }

    /// The summed loss of a batch in training, and its gradient by the parameters.
    /// `samples` says which sample each row is.
    pub fn gradient(
        &self,
        mut batch: Array2<f32>,
        targets: Targets,
        samples: &[usize],
        random: &mut Random,
    ) -> (f64, Vec<f32>) {
        let mut trail = Vec::new();
        for (layer, span) in self.spans() {
            let kept;
            (batch, kept) = layer.forward(&self.parameters[span.clone()], batch, Some(random));
            trail.push((layer, span, kept.expect("training keeps what it needs")));
        }
        let mut slopes = softmax(batch);
        let loss = targets.loss(&slopes, samples);
        for (mut row, &sample) in slopes.rows_mut().into_iter().zip(samples) {
            row[targets.classes[sample] as usize] -= 1.0;
            row *= targets.weights[sample];
        }
        let mut gradient = vec![0.0; self.parameters.len()];
        for (depth, (layer, span, kept)) in trail.into_iter().enumerate().rev() {
            let parameters = &self.parameters[span.clone()];
            slopes = layer.backward(parameters, &kept, slopes, &mut gradient[span], depth == 0);
        }
        (loss, gradient)
    }

    pub(super) fn check(&self, width: usize, classes: usize) -> Result<(), Fault> {
        let last = self.layers.iter().try_fold(width, |width, layer| layer.width_after(width));
        require(last == Some(classes), "the network's layers do not fit together")?;
        let size = self.layers.iter().map(|layer| layer.size()).fold(0, usize::saturating_add);
        let sound = size == self.parameters.len() && all_finite(&self.parameters);
        require(sound, "the network's weights do not fit its layers")
    }
}

fn softmax(mut scores: Array2<f32>) -> Array2<f32> {
    scores.rows_mut().into_iter().for_each(|mut row: ArrayViewMut1<f32>| {
        let top = row.fold(f32::MIN, |top, &score| top.max(score));
        // The floor keeps probabilities, and so gradients, clear of subnormal numbers.
        row.mapv_inplace(|score| (score - top).max(-30.0).exp());
        row /= row.sum();
    });
    scores
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classify::random;
    use rand::Rng;

    #[test]
    fn gradients_match_central_differences() {
        let layers = vec![
            Layer::Dense { inputs: 4, outputs: 7 },
            Layer::Relu,
            Layer::Dropout { rate: 0.25 },
            Layer::Dense { inputs: 7, outputs: 5 },
            Layer::Sigmoid,
            Layer::Dense { inputs: 5, outputs: 3 },
        ];
        let mut draws = random(3, 0);
        let mut network = Network::new(layers, &mut draws);
        network.parameters.iter_mut().for_each(|value| *value += draws.random_range(-0.3..0.3));
        let batch = Array2::from_shape_simple_fn((4, 4), || draws.random_range(-2.0..2.0));
        let targets = Targets { classes: &[0, 2, 1, 2], weights: &[1.0, 0.5, 2.0, 1.0] };
        let at = |network: &Network| {
            network.gradient(batch.clone(), targets, &[0, 1, 2, 3], &mut random(4, 0))
        };

        let (_, gradient) = at(&network);
        assert!(gradient.iter().filter(|slope| slope.abs() > 0.01).count() > gradient.len() / 2);
        for (index, &slope) in gradient.iter().enumerate() {
            let moved = |by: f32| {
                let mut network = network.clone();
                network.parameters[index] += by;
                at(&network).0
            };
            let numerical = (moved(2e-3) - moved(-2e-3)) / 4e-3;
            assert!((numerical - f64::from(slope)).abs() < 1e-3, "{index}: {numerical} {slope}");
        }
    }

    /// The first steps on a constant slope, worked out by hand from each rule's formula.
    #[test]
    fn optimisers_take_their_published_steps() {
        let nadam = [0.9 * 0.1 / 0.19 + 1.0, 0.9 * 0.19 / 0.271 + 0.1 / 0.19];
        for (rule, steps) in
            [(Rule::Momentum(0.4), [2.0, 2.8]), (Rule::Adam, [1.0, 1.0]), (Rule::Nadam, nadam)]
        {
            let mut optimiser = Optimiser::new(rule, 0.1, 0.0, 1);
            for step in steps {
                let mut value = [0.0];
                optimiser.step(&mut value, &[4.0], 0.5);
                assert!((value[0] + 0.1 * step).abs() < 1e-5, "{rule:?}: {value:?}");
            }
        }
    }
}
