//! How probabilities become findings: how far they are blended, and from which one an object counts.

use super::blending::STEPS;
use super::inventory::FOUND;
use super::mapped::Mapped;
use super::recipe::Recipe;
use super::workflow::Ready;
use crate::assess::Crossing;
use crate::grid::Cell;
use crate::job::{Job, Result};
use crate::report::Lines;
use crate::tools::shared::Labels;

/// F1 is averaged over this many hundredths either way, so that no chance peak wins.
const WINDOW: usize = 5;

/// Precision, recall and F1 by area, for each cutoff in hundredths from 0 to 100.
pub struct Curve(Vec<[f64; 3]>);

/// Puts into the recipe the blending and the cutoff with the best held-out F1, and gives their
/// curve. What the user `chose` of the two stays, and so does all without a validation.
pub fn tune(
    job: &Job,
    ready: &mut Ready,
    labels: Option<&Labels>,
    chose: (Option<u32>, Option<f64>),
) -> Result<Option<Curve>> {
    let Recipe { blend, cutoff, .. } = ready.recipe;
    let tried = chose.0.map_or(STEPS.into(), |steps| vec![steps as u8]);
    let mut best = (chose.0.map_or(blend, |steps| steps as u8), chose.1.or(cutoff).unwrap_or(0.5));
    let mut curve: Option<Curve> = None;
    for steps in tried {
        (ready.recipe.blend, ready.recipe.cutoff) = (steps, Some(best.1));
        let Some(((held_out, _), labels)) = Mapped::held_out(job, ready)?.zip(labels) else {
            break;
        };
        let own = Curve::of(job, &held_out, labels)?;
        let cutoff = chose.1.unwrap_or_else(|| own.best());
        if curve.as_ref().is_none_or(|curve| own.f1(cutoff) > curve.f1(best.1)) {
            (best, curve) = ((steps, cutoff), Some(own));
        }
    }
    (ready.recipe.blend, ready.recipe.cutoff) = (best.0, Some(best.1));
    Ok(curve)
}

impl Curve {
    fn of(job: &Job, held_out: &Mapped, truth: &Labels) -> Result<Self> {
        let hundredths = |chance: f32| {
            if chance.is_valid() { (chance * 100.0 + 1e-4) as i32 } else { i32::NODATA }
        };
        let crossing =
            Crossing::of(job, &truth.features, &held_out.probabilities().map(hundredths))?;
        // The background and the landform at or above each cutoff.
        let mut above = [[0.0; 2]; 101];
        for part in crossing.features().flatten() {
            let class = usize::from(truth.classes[part.feature as usize] == FOUND);
            above[..=part.value.min(100) as usize]
                .iter_mut()
                .for_each(|areas| areas[class] += part.area);
        }
        let all = above[0][1];
        let figures = |[wrong, right]: [f64; 2]| {
            [right / (right + wrong), right / all, 2.0 * right / (right + wrong + all)]
        };
        Ok(Self(above.map(figures).into()))
    }

    /// The cutoff with the best F1. Of equals, the nearest to a half.
    fn best(&self) -> f64 {
        let smoothed =
            |at: usize| self.0[at - WINDOW..=at + WINDOW].iter().map(|[.., f1]| f1).sum::<f64>();
        let order = |&a: &usize, &b: &usize| {
            smoothed(a).total_cmp(&smoothed(b)).then(b.abs_diff(50).cmp(&a.abs_diff(50)))
        };
        (WINDOW..=100 - WINDOW).max_by(order).expect("cutoffs") as f64 / 100.0
    }

    fn f1(&self, cutoff: f64) -> f64 {
        self.0[(cutoff * 100.0).round() as usize][2]
    }

    pub fn chart(&self, cutoff: f64) -> Lines {
        let points = |figure: usize| {
            let all = (0..)
                .zip(&self.0)
                .map(move |(at, figures)| [f64::from(at) / 100.0, figures[figure]]);
            all.filter(|[_, value]| value.is_finite())
        };
        Lines::new("Held-out accuracy by area", "Cutoff", "")
            .series("Precision", points(0))
            .series("Recall", points(1))
            .series("F1", points(2))
            .mark(cutoff.to_string(), [cutoff, self.f1(cutoff)])
    }
}
