//! The scales of a workflow that was given none.

use super::cutting::Cutter;
use crate::assess::{Crossing, Meeting};
use crate::grid::Raster;
use crate::job::{Job, Result};
use crate::objects::Segmentation;
use crate::tools::shared::Labels;
use std::collections::BTreeMap;

/// The scales that are tried, from coarse to fine.
const LADDER: [f64; 4] = [30.0, 20.0, 15.0, 10.0];
/// Objects are fine enough once a perfect model could reach this mean F1 with them.
const GOOD_FIT: f64 = 0.9;

/// `scale`, and those of the parents that give its objects context.
fn with_parents(scale: f64) -> Vec<f64> {
    vec![scale, (scale * 8.0 / 3.0).ceil(), (scale * 20.0 / 3.0).ceil()]
}

/// The coarsest objects that can follow the labels.
pub fn suited(job: &Job, cutter: &mut Cutter, labels: &Labels) -> Result<Segmentation> {
    let mut ladder = LADDER.into_iter().peekable();
    loop {
        let found = cutter.cut(job, with_parents(ladder.next().expect("the last is taken")))?;
        if ladder.peek().is_none() || best_f1(job, labels, &found.labels)? >= GOOD_FIT {
            return Ok(found);
        }
    }
}

/// The mean F1 of the classes, if each object had the one that covers more than half of it.
fn best_f1(job: &Job, labels: &Labels, objects: &Raster<u32>) -> Result<f64> {
    let mut crossing = Crossing::of(job, &labels.features, &objects.select(&[0]))?;
    let class =
        |part: &Meeting<u32>| (part.feature > 0).then(|| labels.classes[part.feature as usize]);
    let area = |parts: &[Meeting<u32>]| parts.iter().map(|part| part.area).sum::<f64>();
    crossing.meetings.sort_by_key(|part| (part.value, class(part)));
    // For each class, the area that is right, and that in the labels plus that on the map.
    let mut sums = BTreeMap::<i32, [f64; 2]>::new();
    for object in crossing.meetings.chunk_by(|a, b| a.value == b.value) {
        let labelled = &object[object.partition_point(|part| part.feature == 0)..];
        for parts in labelled.chunk_by(|a, b| class(a) == class(b)) {
            let [right, both] = sums.entry(labels.classes[parts[0].feature as usize]).or_default();
            *both += area(parts);
            if 2.0 * area(parts) > area(object) {
                (*right, *both) = (*right + area(parts), *both + area(labelled));
            }
        }
    }
    Ok(sums.values().map(|[right, both]| 2.0 * right / both).sum::<f64>() / sums.len() as f64)
}
