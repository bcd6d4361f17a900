//! Training by mini-batches, with early stopping.

use super::{Network, Optimiser, Rule, Targets};
use crate::classify::{BLOCK, random};
use crate::job::{Job, Result};
use ndarray::Array2;
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A batch is shared among threads in parts of this size, whatever their number.
const PART: usize = 64;

/// Makes the network's input for some samples: rows of a table, or patches cut from an image.
pub type Inputs<'a> = dyn Fn(&[usize]) -> Array2<f32> + Sync + 'a;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Schedule {
    pub rule: Rule,
    pub rate: f32,
    pub decay: f32,
    pub batch: usize,
    pub epochs: usize,
    /// An epoch draws at most this many samples.
    pub epoch_samples: usize,
    /// Training stops after so many epochs without a new least loss on the samples held back.
    pub patience: usize,
    pub seed: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            rule: Rule::Adam,
            rate: 0.001,
            decay: 0.00001,
            batch: 128,
            epochs: 500,
            epoch_samples: 16_384,
            patience: 15,
            seed: 1,
        }
    }
}

/// The mean losses of one epoch.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    pub fitted: f32,
    pub held_back: Option<f32>,
}

impl Schedule {
    /// Trains on `fitted`, and leaves the network as it was when it did best on `held_back`, or at
    /// the last epoch if none are. Takes one pass.
    pub fn train(
        &self,
        job: &Job,
        network: &mut Network,
        inputs: &Inputs,
        targets: Targets,
        [fitted, held_back]: [&[usize]; 2],
    ) -> Result<Vec<Epoch>> {
        let size = network.parameters.len();
        let need = size * size_of::<f32>() * (4 + self.batch.div_ceil(PART));
        let _memory = job.budget().reserve(need, "the network", "use smaller layers")?;
        let mut optimiser = Optimiser::new(self.rule, self.rate, self.decay, size);
        let (mut order, mut draws) = (fitted.to_vec(), random(self.seed, 1));
        let (mut curve, mut best) = (Vec::new(), None::<(f32, usize, Vec<f32>)>);
        let pass = job.pass(self.epochs);
        for epoch in 0..self.epochs {
            let drawn = order.partial_shuffle(&mut draws, self.epoch_samples).0;
            let mut loss = 0.0;
            for batch in drawn.chunks(self.batch) {
                job.check()?;
                let (its_loss, gradient) =
                    gradient(network, inputs, targets, batch, draws.random());
                optimiser.step(&mut network.parameters, &gradient, 1.0 / self.batch as f32);
                loss += its_loss;
            }
            let tested = mean_loss(job, network, inputs, targets, held_back)?;
            curve.push(Epoch { fitted: (loss / drawn.len() as f64) as f32, held_back: tested });
            pass.tick()?;
            match (tested, &best) {
                (None, _) => {}
                (Some(loss), Some((least, when, _))) if loss > least - LEAST_GAIN => {
                    if epoch - when >= self.patience {
                        break;
                    }
                }
                (Some(loss), _) => best = Some((loss, epoch, network.parameters.clone())),
            }
        }
        if let Some((_, _, parameters)) = best {
            network.parameters = parameters;
        }
        Ok(curve)
    }
}

/// A smaller fall in the loss is no gain. Without it, classes that are easy would train for ever.
const LEAST_GAIN: f32 = 1e-4;

fn gradient(
    network: &Network,
    inputs: &Inputs,
    targets: Targets,
    batch: &[usize],
    seed: u64,
) -> (f64, Vec<f32>) {
    let of_part = |(number, part): (usize, &[usize])| {
        network.gradient(inputs(part), targets, part, &mut random(seed, number as u64))
    };
    let parts: Vec<_> = batch.par_chunks(PART).enumerate().map(of_part).collect();
    let add = |(loss, mut sum): (f64, Vec<f32>), (more, gradient): (f64, Vec<f32>)| {
        sum.iter_mut().zip(gradient).for_each(|(sum, slope)| *sum += slope);
        (loss + more, sum)
    };
    parts.into_iter().reduce(add).expect("a batch is never empty")
}

fn mean_loss(
    job: &Job,
    network: &Network,
    inputs: &Inputs,
    targets: Targets,
    samples: &[usize],
) -> Result<Option<f32>> {
    let loss =
        |part: &[usize]| job.check().map(|()| targets.loss(&network.predict(inputs(part)), part));
    let losses: Vec<f64> = samples.par_chunks(BLOCK).map(loss).collect::<Result<_>>()?;
    Ok((!samples.is_empty()).then(|| (losses.iter().sum::<f64>() / samples.len() as f64) as f32))
}
