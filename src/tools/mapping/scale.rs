//! The scales of a workflow that was given none.

use super::cutting::Cutter;
use crate::assess::{Crossing, Meeting};
use crate::grid::Raster;
use crate::job::{Job, Result};
use crate::objects::Segmentation;
use crate::tools::shared::{LabelSource, Labels};
use std::collections::BTreeMap;

/// From cells of this many metres on, things are only a few cells across.
const COARSE_CELL: f64 = 5.0;
/// Objects are fine enough once a perfect model could reach this mean F1 with them,
const GOOD_FIT: f64 = 0.85;
/// and the labels cover so many.
const ENOUGH_SAMPLES: usize = 500;

/// The coarsest objects that can follow the labels. Points say nothing of that.
pub fn suited(job: &Job, cutter: &mut Cutter, labels: &Labels) -> Result<Segmentation> {
    let is_coarse = cutter.image.grid.typical_cell() >= COARSE_CELL;
    let ladder: &[f64] = if is_coarse { &[15.0, 10.0] } else { &[30.0, 20.0, 15.0] };
    let mut ladder = ladder.iter().peekable();
    loop {
        let scale = *ladder.next().expect("the last is taken");
        let parents = [8.0, 20.0].map(|thirds| (scale * thirds / 3.0).ceil());
        let found = cutter.cut(job, vec![scale, parents[0], parents[1]])?;
        let is_last = ladder.peek().is_none() || labels.source == LabelSource::Points;
        if is_last || can_follow(job, labels, &found.labels)? {
            return Ok(found);
        }
    }
}

/// Judges the map in which each object has the class that covers more than half of it.
fn can_follow(job: &Job, labels: &Labels, objects: &Raster<u32>) -> Result<bool> {
    let mut crossing = Crossing::of(job, &labels.features, &objects.select(&[0]))?;
    let class = |part: &Meeting<u32>| labels.classes[part.feature as usize];
    let area = |parts: &[Meeting<u32>]| parts.iter().map(|part| part.area).sum::<f64>();
    crossing.meetings.sort_by_key(|part| (part.value, part.feature > 0, class(part)));
    // For each class, the area that is right, and that in the labels plus that on the map.
    let (mut sums, mut samples) = (BTreeMap::<i32, [f64; 2]>::new(), 0);
    for object in crossing.meetings.chunk_by(|a, b| a.value == b.value) {
        let labelled = &object[object.partition_point(|part| part.feature == 0)..];
        for parts in labelled.chunk_by(|a, b| class(a) == class(b)) {
            let [right, both] = sums.entry(class(&parts[0])).or_default();
            *both += area(parts);
            if 2.0 * area(parts) > area(object) {
                (*right, *both) = (*right + area(parts), *both + area(labelled));
                samples += 1;
            }
        }
    }
    let f1 = sums.values().map(|[right, both]| 2.0 * right / both).sum::<f64>() / sums.len() as f64;
    Ok(f1 >= GOOD_FIT && samples >= ENOUGH_SAMPLES)
}
