//! Stacking: a logistic regression on what a forest, an SVM and a network say of unseen samples.

use super::folds::Groups;
use super::network::{Layer, Network, Optimiser, Rule, Targets};
use super::samples::{Samples, random};
use super::{Fault, HeldOut, Kind, Model, Settings, require};
use crate::job::{Job, Result};
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

const MEMBERS: [Kind; 3] = [Kind::Forest, Kind::Svm, Kind::Mlp];

pub fn passes(settings: &Settings) -> usize {
    MEMBERS.len() * (settings.stack_folds + 1)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    pub members: Vec<Model>,
    regression: Network,
}

impl Stack {
    pub fn fit(job: &Job, samples: &Samples, settings: &Settings) -> Result<Self> {
        let mut groups = Groups::new(samples);
        if groups.of_class.iter().any(|count| (1..settings.stack_folds).contains(count)) {
            groups = Groups::singly(samples);
        }
        let mut folds = groups.deal(&vec![1.0; settings.stack_folds], settings.seed);
        folds.retain(|fold| fold.is_usable(samples));

        let (mut members, mut opinions, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for kind in MEMBERS {
            let settings = Settings { kind, select: None, ..settings.clone() };
            let held_out = HeldOut::of(job, samples, &folds, &settings)?;
            opinions.push(held_out.probabilities);
            rows = held_out.rows;
            members.push(Model::fit(job, samples, &settings)?);
        }
        let weights = samples.fitting_weights(settings.balance);
        let targets = Targets { classes: &samples.classes, weights: &weights };
        let regression =
            regress(job, &side_by_side(&opinions), targets, &rows, samples.class_count)?;
        Ok(Self { members, regression })
    }

    pub fn predict(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        let opinions: Vec<_> =
            self.members.iter().map(|member| member.predict_block(rows)).collect();
        self.regression.predict(side_by_side(&opinions))
    }

    pub(super) fn check(&self, width: usize, classes: usize) -> std::result::Result<(), Fault> {
        require(!self.members.is_empty(), "the stack has no members")?;
        self.members.iter().try_for_each(|member| member.check(width, classes))?;
        self.regression.check(self.members.len() * classes, classes)
    }
}

fn side_by_side(tables: &[Array2<f32>]) -> Array2<f32> {
    let views: Vec<_> = tables.iter().map(Array2::view).collect();
    let joined = concatenate(Axis(1), &views).expect("the tables have the same rows");
    joined.as_standard_layout().into_owned()
}

/// Multinomial logistic regression on the `opinions` of `rows`, with a ridge penalty of 1.
/// The penalty pulls towards an equal vote rather than towards 0, so that a class with too few
/// samples to learn from keeps what the members say of it.
fn regress(
    job: &Job,
    opinions: &Array2<f32>,
    targets: Targets,
    rows: &[usize],
    classes: usize,
) -> Result<Network> {
    const VOTE: f32 = 2.0;
    const STEPS: usize = 300;
    let (inputs, mut random) = (opinions.ncols(), random(0, 0));
    let mut network = Network::new(vec![Layer::Dense { inputs, outputs: classes }], &mut random);
    network.parameters.fill(0.0);
    (0..inputs).for_each(|input| network.parameters[input * classes + input % classes] = VOTE);
    let equal_vote = network.parameters.clone();

    let mut optimiser = Optimiser::new(Rule::Adam, 0.2, 0.02, equal_vote.len());
    for _ in 0..STEPS {
        job.check()?;
        let (_, mut slopes) = network.gradient(opinions.clone(), targets, rows, &mut random);
        for ((slope, now), start) in slopes.iter_mut().zip(&network.parameters).zip(&equal_vote) {
            *slope += now - start;
        }
        optimiser.step(&mut network.parameters, &slopes, 1.0 / rows.len().max(1) as f32);
    }
    Ok(network)
}
