//! A dense network on standardised features.

use super::folds::Groups;
use super::network::{Epoch, Layer, Network, Rule, Schedule, Targets};
use super::samples::{Samples, random, take_rows};
use super::scaling::Scaling;
use super::{Fault, MlpForm, Settings};
use crate::job::{Job, Result};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mlp {
    scaling: Scaling,
    network: Network,
    pub curve: Vec<Epoch>,
}

impl Mlp {
    /// Takes one pass.
    pub fn fit(job: &Job, samples: &Samples, settings: &Settings) -> Result<Self> {
        let scaling = Scaling::fit(samples.features.view());
        let table = scaling.apply(samples.features.view());
        let layers = layers(settings, table.ncols(), samples.class_count);
        let mut network = Network::new(layers, &mut random(settings.seed, 0));

        let (fitted, held_back) = match settings.form {
            MlpForm::Relu => {
                let fold = Groups::singly(samples).deal(&[0.2, 0.8], settings.seed).swap_remove(0);
                (fold.fitted, fold.tested)
            }
            MlpForm::Sigmoid => (Vec::from_iter(0..samples.len()), Vec::new()),
        };
        let weights = samples.fitting_weights(settings.balance);
        let curve = schedule(settings, fitted.len()).train(
            job,
            &mut network,
            &|rows| take_rows(&table, rows),
            Targets { classes: &samples.classes, weights: &weights },
            [&fitted, &held_back],
        )?;
        Ok(Self { scaling, network, curve })
    }

    pub fn predict(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        self.network.predict(self.scaling.apply(rows))
    }

    pub(super) fn check(&self, width: usize, classes: usize) -> std::result::Result<(), Fault> {
        self.scaling.check(width)?;
        self.network.check(width, classes)
    }
}

fn layers(settings: &Settings, mut inputs: usize, classes: usize) -> Vec<Layer> {
    let (usual, activation): (&[usize], &[Layer]) = match settings.form {
        MlpForm::Relu => (&[128], &[Layer::Relu, Layer::Dropout { rate: 0.5 }]),
        MlpForm::Sigmoid => (&[10, 10], &[Layer::Sigmoid]),
    };
    let mut layers = Vec::new();
    for &outputs in if settings.hidden.is_empty() { usual } else { &settings.hidden } {
        layers.push(Layer::Dense { inputs, outputs });
        layers.extend(activation);
        inputs = outputs;
    }
    layers.push(Layer::Dense { inputs, outputs: classes });
    layers
}

fn schedule(settings: &Settings, samples: usize) -> Schedule {
    // Small batches give a small table enough steps in an epoch.
    let batch = (samples / 32).clamp(4, 128);
    let usual = Schedule { batch, seed: settings.seed, ..Schedule::default() };
    let form = match settings.form {
        MlpForm::Relu => Schedule { rule: Rule::Nadam, ..usual },
        MlpForm::Sigmoid => Schedule {
            rule: Rule::Momentum(0.4),
            rate: 0.01,
            decay: 0.0,
            epochs: 2000,
            epoch_samples: 2048,
            batch: batch.min(16),
            ..usual
        },
    };
    Schedule { epochs: settings.epochs.unwrap_or(form.epochs), ..form }
}
