//! Choosing scales by local variance: ESP2 (Drăguţ et al. 2014).

use crate::grid::Raster;
use crate::job::{Job, Result};
use crate::objects::{Segmenter, Variance, local_variances};
use serde::Serialize;

/// The scales `start`, `start + step` and so on, `count` in all.
#[derive(Debug, Clone, Copy)]
pub struct Search {
    pub start: f64,
    pub step: f64,
    pub count: usize,
}

impl Search {
    fn scales(self) -> impl Iterator<Item = f64> {
        // Rounded, so that steps of 0.1 give scales that can be typed.
        (0..self.count).map(move |at| ((self.start + at as f64 * self.step) * 1e6).round() / 1e6)
    }
}

/// Why a scale was chosen.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Local variance is no higher at the next scale.
    StopsRising,
    /// It always rises, and its rate of change has its strongest peak here.
    Peak,
}

/// One search, and what it found.
pub struct Curve {
    pub levels: Vec<Variance>,
    /// A place in `levels`; none if local variance neither stops rising nor has a peak.
    pub choice: Option<(usize, Reason)>,
}

impl Curve {
    /// Chooses among the scales above `floor`.
    pub fn new(levels: Vec<Variance>, floor: f64) -> Self {
        let mut this = Self { levels, choice: None };
        let stop = this.stop(floor).map(|at| (at, Reason::StopsRising));
        this.choice = stop.or_else(|| Some((this.peak(floor)?, Reason::Peak)));
        this
    }

    pub fn chosen(&self) -> Option<&Variance> {
        self.choice.map(|(at, _)| &self.levels[at])
    }

    /// The rise of local variance from the level before, in percent; NaN if there is none to rise from.
    pub fn rate(&self, at: usize) -> f64 {
        let before = at.checked_sub(1).map_or(0.0, |before| self.levels[before].local);
        if before > 0.0 { 100.0 * (self.levels[at].local - before) / before } else { f64::NAN }
    }

    fn stop(&self, floor: f64) -> Option<usize> {
        // While every object is uniform, local variance has not begun to rise.
        (1..self.levels.len())
            .find(|&at| self.levels[at - 1].scale > floor && self.rate(at) <= 0.0)
            .map(|at| at - 1)
    }

    /// The rate falls as the scale grows, so a peak counts by how far it stands above both sides.
    fn peak(&self, floor: f64) -> Option<usize> {
        let height = |at: usize| {
            let [before, own, after] = [at - 1, at, at + 1].map(|at| self.rate(at));
            (own > before && own > after).then_some((at, own - before.max(after)))
        };
        let inner =
            (1..self.levels.len().saturating_sub(1)).filter(|&at| self.levels[at].scale > floor);
        inner.filter_map(height).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }
}

/// A curve for each search, from fine to coarse; each chooses a scale above the one before.
/// The scales of `segmenter` are not used.
///
/// Levels are built on each other in one segmentation, or each `from_cells`, up to the first that
/// settles the choice.
pub fn estimate_scales(
    job: &Job,
    image: &Raster<f32>,
    segmenter: &Segmenter,
    searches: &[Search],
    from_cells: bool,
) -> Result<Vec<Curve>> {
    let walk = |scales| local_variances(job, image, &Segmenter { scales, ..segmenter.clone() });
    let mut scales: Vec<_> = searches.iter().flat_map(|search| search.scales()).collect();
    scales.sort_by(f64::total_cmp);
    scales.dedup();
    let mut known = if from_cells {
        job.expect_passes(scales.len());
        Vec::new()
    } else {
        walk(scales)?
    };
    let (mut curves, mut floor) = (Vec::new(), 0.0);
    for search in searches {
        let mut curve = Curve::new(Vec::new(), floor);
        for scale in search.scales() {
            let level = match known.iter().find(|level| level.scale == scale) {
                Some(&level) => level,
                None if from_cells => {
                    known.extend(walk(vec![scale])?);
                    known[known.len() - 1]
                }
                // The walk ended below this scale, since nothing was left to merge.
                None => Variance { scale, ..known[known.len() - 1] },
            };
            curve.levels.push(level);
            if level.last || (from_cells && curve.stop(floor).is_some()) {
                break;
            }
        }
        let curve = Curve::new(curve.levels, floor);
        floor = curve.chosen().map_or(floor, |level| level.scale);
        curves.push(curve);
    }
    Ok(curves)
}
