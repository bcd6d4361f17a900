//! The rules that turn a gradient into a step.

use multiversion::multiversion;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    /// Gradient descent, in which each step keeps this share of the last.
    Momentum(f32),
    /// Kingma and Ba's, with their constants.
    Adam,
    /// Dozat's: Adam with Nesterov's momentum.
    Nadam,
}

const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
/// Keeps the moments of an idle weight from fading into subnormal numbers, which are slow.
const FLOOR: f32 = 1e-30;

pub struct Optimiser {
    rule: Rule,
    rate: f32,
    decay: f32,
    steps: i32,
    moments: [Vec<f32>; 2],
}

impl Optimiser {
    /// After t steps, the rate is `rate / (1 + decay·t)`.
    pub fn new(rule: Rule, rate: f32, decay: f32, parameters: usize) -> Self {
        Self {
            rule,
            rate,
            decay,
            steps: 0,
            moments: [vec![0.0; parameters], vec![0.0; parameters]],
        }
    }

    /// Steps against `gradient` times `scale`.
    pub fn step(&mut self, parameters: &mut [f32], gradient: &[f32], scale: f32) {
        let rate = self.rate / (1.0 + self.decay * self.steps as f32);
        self.steps = self.steps.saturating_add(1);
        let steps = self.steps;
        let unbias = |beta: f32, ahead: i32| 1.0 / (1.0 - beta.powi(steps.saturating_add(ahead)));
        let [first, second] = BETAS;
        let mix = match self.rule {
            Rule::Momentum(share) => {
                for ((value, last), slope) in
                    parameters.iter_mut().zip(&mut self.moments[0]).zip(gradient)
                {
                    *last = share * *last + slope * scale + FLOOR;
                    *value -= rate * *last;
                }
                return;
            }
            Rule::Adam => [unbias(first, 0), 0.0],
            Rule::Nadam => [first * unbias(first, 1), (1.0 - first) * unbias(first, 0)],
        };
        let mix = mix.map(|share| share * rate);
        adapt(parameters, &mut self.moments, gradient, scale, mix, unbias(second, 0));
    }
}

/// `mix` weighs the mean gradient and the present one.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn adapt(
    parameters: &mut [f32],
    moments: &mut [Vec<f32>; 2],
    gradient: &[f32],
    scale: f32,
    mix: [f32; 2],
    unbias: f32,
) {
    let [means, squares] = moments;
    for (((value, mean), square), slope) in
        parameters.iter_mut().zip(means).zip(squares).zip(gradient)
    {
        let slope = slope * scale;
        *mean = BETAS[0] * *mean + (1.0 - BETAS[0]) * slope + FLOOR;
        *square = BETAS[1] * *square + (1.0 - BETAS[1]) * slope * slope + FLOOR;
        *value -= (mix[0] * *mean + mix[1] * slope) / ((*square * unbias).sqrt() + EPSILON);
    }
}
