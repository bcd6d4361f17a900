//! Lakes and the sea, as a DEM shows them: wide, exactly level, and lower than their shores.

use super::padded::{Padded, RING, each_where};
use super::patches::{Contact, Patches};
use super::tiling::Tiling;
use crate::grid::{Raster, Window};
use crate::job::{Job, Result};
use rustc_hash::FxHashMap;

/// In a DEM of whole metres, gentle slopes are level terraces with lower ground along about half
/// of their border. A lake has it only at its outlet or dam.
const MOST_LOWER_SHORE: f64 = 0.25;

pub struct Water {
    /// A number from 1 for each body, which is 4-connected; 0 on land. Cheap to read.
    pub labels: Raster<u32>,
    pub bodies: u32,
}

impl Water {
    /// The bodies of at least `min_area` square metres in a DEM that has not been filled.
    pub fn find(job: &Job, dem: &Raster<f32>, min_area: f64) -> Result<Self> {
        job.expect_passes(2);
        let level = |_, tile| level_cells(job, dem, tile);
        let patches = Patches::find(job, &dem.grid, Contact::Sides, min_area, level)?;
        let candidates = patches.paint(|index| index as u32 + 1);
        let mut shores = vec![[0u64; 2]; patches.all.len()];
        let tiles = Tiling::of(&dem.grid).map(job, |_, tile| shore(job, dem, &candidates, tile))?;
        for (label, [lower, all]) in tiles.into_iter().flatten() {
            let shore = &mut shores[label as usize - 1];
            *shore = [shore[0] + lower, shore[1] + all];
        }
        let mut bodies = 0;
        let number = |&[lower, all]: &[u64; 2]| {
            let is_water = lower as f64 <= MOST_LOWER_SHORE * all as f64;
            bodies += u32::from(is_water);
            if is_water { bodies } else { 0 }
        };
        let numbers: Vec<_> = shores.iter().map(number).collect();
        Ok(Self { labels: patches.paint(|index| numbers[index]), bodies })
    }
}

/// A value that stands for the height, in cells that are level with a side neighbour; otherwise 0.
fn level_cells(job: &Job, dem: &Raster<f32>, tile: Window) -> Result<Vec<u32>> {
    let padded = Padded::new(tile, 1);
    let (heights, mut values) = (padded.read(job, dem)?, Vec::with_capacity(tile.cells()));
    for row in padded.rows(0) {
        let [a, _, b, _, c, _, d, _] = padded.around(&heights, &row, RING);
        let cells = heights[row].iter().zip(a.iter().zip(b).zip(c.iter().zip(d)));
        values.extend(cells.map(|(own, ((a, b), (c, d)))| {
            let level = (own == a) | (own == b) | (own == c) | (own == d);
            // Adding 0 makes one value of -0 and 0. Only a NaN has all bits set.
            if level { !(own + 0.0).to_bits() } else { 0 }
        }));
    }
    Ok(values)
}

/// For each candidate, its cell sides against lower ground, and against any other ground.
fn shore(
    job: &Job,
    dem: &Raster<f32>,
    candidates: &Raster<u32>,
    tile: Window,
) -> Result<FxHashMap<u32, [u64; 2]>> {
    let (labels, mut shores) = (candidates.read(job, tile)?, FxHashMap::<_, [u64; 2]>::default());
    if labels.iter().all(|&label| label == 0) {
        return Ok(shores);
    }
    let padded = Padded::new(tile, 1);
    let (heights, mut sides) = (padded.read(job, dem)?, vec![[0u8; 2]; tile.width]);
    for (row, labels) in padded.rows(0).zip(labels.chunks(tile.width)) {
        let [a, _, b, _, c, _, d, _] = padded.around(&heights, &row, RING);
        for (x, (sides, &own)) in sides.iter_mut().zip(&heights[row]).enumerate() {
            let others = [a[x], b[x], c[x], d[x]];
            let lower: u8 = others.map(|other| u8::from(other < own)).iter().sum();
            let higher: u8 = others.map(|other| u8::from(other > own)).iter().sum();
            *sides = [lower, if labels[x] == 0 { 0 } else { lower + higher }];
        }
        let count = |x: usize| {
            let shore = shores.entry(labels[x]).or_default();
            *shore = [0, 1].map(|kind| shore[kind] + u64::from(sides[x][kind]));
        };
        each_where(&sides, |[_, all]| all > 0, count);
    }
    Ok(shores)
}
