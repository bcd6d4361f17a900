//! Spatial blocks, for samples whose labels do not make good groups by themselves.

use super::labelled::Sample;
use crate::assess::Crossing;
use crate::grid::{Band, Raster};
use crate::job::{Job, Result};
use crate::tools::shared::{LabelSource, Labels};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A polygon or patch with more samples than this may be cut.
const HUGE: usize = 500;
/// Objects are placed on a lattice of about this many squares.
const SQUARES: usize = 1 << 14;

/// A sample's index, and its square's column and row.
type Placed = (usize, [u32; 2]);

/// The samples come grouped by their features. A huge polygon is cut into 8 if it holds over a
/// third of its class. A raster is cut into 32 blocks, which keep its patches whole unless one is
/// huge or they `abut`: a road tested without the land around it would be judged too harshly.
pub fn regroup(
    job: &Job,
    samples: &mut [Sample],
    labels: &Labels,
    objects: &Raster<u32>,
    abut: bool,
) -> Result<()> {
    let (mut members, mut of_class) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for (at, sample) in samples.iter().enumerate() {
        members.entry(sample.group).or_default().push(at);
        *of_class.entry(sample.code).or_insert(0) += 1;
    }
    let is_raster = labels.source == LabelSource::Raster;
    let mut features: Vec<_> = members.into_values().collect();
    features.retain(|all| is_raster || all.len() > HUGE.max(of_class[&samples[all[0]].code] / 3));
    if features.is_empty() {
        return Ok(());
    }
    let squares = squares(job, objects)?;
    let cut = abut || features.iter().any(|all| all.len() > HUGE);
    let place = |all: &Vec<usize>| -> Vec<Placed> {
        let square = |at: usize| squares[&samples[if cut { at } else { all[0] }].key];
        all.iter().map(|&at| (at, square(at))).collect()
    };
    let mut regions: Vec<_> = features.iter().map(place).collect();
    if is_raster {
        regions = vec![regions.concat()];
    }
    for _ in 0..if is_raster { 5 } else { 3 } {
        regions = regions.into_iter().flat_map(halve).filter(|half| !half.is_empty()).collect();
    }
    for (group, block) in (labels.classes.len() as u32..).zip(regions) {
        block.into_iter().for_each(|(at, _)| samples[at].group = group);
    }
    Ok(())
}

/// Cuts across the longer side, near the median. Samples in one square stay together.
fn halve(region: Vec<Placed>) -> [Vec<Placed>; 2] {
    let along = |axis: usize| {
        let mut places: Vec<u32> = region.iter().map(|(_, square)| square[axis]).collect();
        places.sort_unstable();
        (places[places.len() - 1] - places[0], axis, places[places.len() / 2].max(places[0] + 1))
    };
    let (_, axis, cut) = along(0).max(along(1));
    let (before, after) = region.into_iter().partition(|(_, square)| square[axis] < cut);
    [before, after]
}

/// A square that each object reaches into.
fn squares(job: &Job, objects: &Raster<u32>) -> Result<FxHashMap<u32, [u32; 2]>> {
    let side = (objects.grid.window().cells() / SQUARES).isqrt().max(1);
    let across = objects.grid.width.div_ceil(side);
    let lattice = Raster::computed(
        objects.grid.clone(),
        vec![Band::default()],
        move |_, window, out: &mut [u32]| {
            let columns: Vec<usize> = (window.x..window.right()).map(|x| x / side).collect();
            for (y, row) in (window.y..).zip(out.chunks_mut(window.width)) {
                let first = y / side * across;
                row.iter_mut()
                    .zip(&columns)
                    .for_each(|(cell, column)| *cell = (first + column) as u32);
            }
            Ok(())
        },
    );
    let square = |number: u32| [number % across as u32, number / across as u32];
    let meetings = Crossing::of(job, &lattice, objects)?.meetings;
    Ok(meetings.iter().map(|meeting| (meeting.value, square(meeting.feature))).collect())
}
