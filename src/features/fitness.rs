//! How well objects fit reference polygons (Tavakkoli et al. 2019).

use super::{Recipe, Set, Wanted, measure};
use crate::assess::{Crossing, Meeting};
use crate::grid::Raster;
use crate::job::{Job, Result};
use crate::objects::Census;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// A reference polygon, and the object that overlaps it most. Areas are in square metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    pub reference: u32,
    pub object: u32,
    pub reference_area: f64,
    pub object_area: f64,
    pub common_area: f64,
    /// The object's OPI; NaN without an image.
    pub pureness: f64,
}

impl Match {
    /// Its OMI.
    pub fn matching(&self) -> f64 {
        self.common_area * self.object_area / self.reference_area.powi(2)
    }

    pub fn iou(&self) -> f64 {
        self.common_area / (self.reference_area + self.object_area - self.common_area)
    }
}

/// A match for each reference that meets an object. `labels` has one band, and `colours` the bands for OPI.
pub fn matches(
    job: &Job,
    labels: &Raster<u32>,
    references: &Raster<u32>,
    colours: Option<&Raster<f32>>,
) -> Result<Vec<Match>> {
    job.expect_passes(4);
    let census = Census::take(job, references, None)?;
    let crossing = Crossing::of(job, references, labels)?;
    let mut areas = FxHashMap::<u32, f64>::default();
    crossing.meetings.iter().for_each(|part| *areas.entry(part.value).or_default() += part.area);
    let best = |parts: &[Meeting<u32>]| {
        // Backwards, so that the lowest label wins a tie.
        let most = parts.iter().rev().max_by(|a, b| a.area.total_cmp(&b.area)).expect("a part");
        Match {
            reference: most.feature,
            object: most.value,
            reference_area: census.objects[census.row(most.feature)].area,
            object_area: areas[&most.value],
            common_area: most.area,
            pureness: f64::NAN,
        }
    };
    let mut matches: Vec<_> = crossing.features().map(best).collect();
    let Some(image) = colours else { return Ok(matches) };
    let wanted = Wanted { sets: &[Set::Spectral], levels: 1, texture: &[], terrain: &[] };
    let table = measure(job, &Recipe::fit(job, image, &wanted)?, labels, image, None)?;
    for found in &mut matches {
        let row = table.rows(table.row(found.object))?;
        let named = table.names().iter().zip(&row).filter(|(name, _)| name.starts_with("sd_"));
        let deviations: Vec<_> = named.map(|(_, &value)| f64::from(value)).collect();
        let mean = deviations.iter().sum::<f64>() / deviations.len() as f64;
        found.pureness =
            if mean == 0.0 { 1.0 } else { mean / deviations.into_iter().fold(0.0, f64::max) };
    }
    Ok(matches)
}

/// Means over the references, each of which counts the same.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Fitness {
    /// Object pureness; NaN without an image.
    pub opi: f64,
    /// Object matching: below 1 the objects are too fine, and above 1 too coarse.
    pub omi: f64,
    /// Object fitness, from those two; best at 1.
    pub ofi: f64,
    /// The share of the reference that lies outside its object.
    pub over_segmentation: f64,
    /// The share of the object that lies outside its reference.
    pub under_segmentation: f64,
    pub iou: f64,
}

impl Fitness {
    pub fn of(matches: &[Match]) -> Self {
        let mean = |of: fn(&Match) -> f64| {
            let known = matches.iter().map(of).filter(|value| !value.is_nan());
            known.clone().sum::<f64>() / known.count() as f64
        };
        let opi = mean(|it| it.pureness);
        let omi = mean(Match::matching);
        Self {
            opi,
            omi,
            ofi: ((opi * opi + omi * omi) / 2.0).sqrt(),
            over_segmentation: mean(|it| (1.0 - it.common_area / it.reference_area).max(0.0)),
            under_segmentation: mean(|it| 1.0 - it.common_area / it.object_area),
            iou: mean(Match::iou),
        }
    }
}

/// The place of the level whose OFI is nearest to 1, if any has one.
pub fn best_fit(levels: impl IntoIterator<Item = Fitness>) -> Option<usize> {
    let misses = levels.into_iter().map(|level| (level.ofi - 1.0).abs()).enumerate();
    misses.filter(|(_, miss)| !miss.is_nan()).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}
