//! Raises every depression to the height at which it spills.
//!
//! The surface is that of Priority-Flood, and tiles are joined as in Barnes (2016). Within a tile,
//! though, no cell goes through a queue: only pits and the saddles between them decide the levels,
//! and those are a few cells in a hundred.

use super::padded::{Padded, RING, each_where, is_void};
use super::spill::{Pass, Spill, flood};
use super::tiling::{Tiling, rim};
use crate::grid::{Piece, Raster, Window};
use crate::job::{Job, Result};
use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use rayon::prelude::*;

/// The pit that stands for everything off the grid or without data.
const OUTSIDE: u32 = 0;
const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pit {
    /// In the padded tile.
    cell: u32,
    outlet: u32,
    level: f32,
}

/// A tile flooded as if every pit into which a cell of its rim drains were an outlet.
struct Flooded {
    pits: Piece<Pit>,
    outlets: u32,
    /// Between outlets.
    passes: Vec<Pass>,
    /// The outlet and the height of each cell of the rim.
    rim: Vec<(u32, f32)>,
}

/// The lowest surface at or above `dem` from which water runs to an edge or to a cell without data.
/// `dem` is read twice, and the result is stored.
pub fn fill(job: &Job, dem: &Raster<f32>) -> Result<Raster<f32>> {
    let tiling = Tiling::of(&dem.grid);
    let _memory = tiling.reserve_rims(job, 16)?;
    job.expect_passes(3);
    let tiles = tiling.map(job, |_, tile| flood_tile(job, dem, tile))?;

    let mut firsts = vec![0];
    tiles.iter().for_each(|tile| firsts.push(firsts[firsts.len() - 1] + tile.outlets - 1));
    let global = |tile: usize, pit: u32| if pit == OUTSIDE { OUTSIDE } else { firsts[tile] + pit };
    let passes = tiling.map(job, |number, tile| {
        let (own, mut passes) = (&tiles[number], Vec::<Pass>::new());
        for (cell, &(pit, height)) in rim(tile).into_iter().zip(&own.rim) {
            for (_, other, slot) in tiling.beyond(tile, cell).filter(|beyond| beyond.1 > number) {
                let (other_pit, other_height) = tiles[other].rim[slot];
                let pits = [global(number, pit), global(other, other_pit)];
                let height = height.max(other_height);
                match passes.iter_mut().rev().take(4).find(|pass| pass.pits == pits) {
                    Some(pass) => pass.height = pass.height.min(height),
                    None if pits[0] != pits[1] => passes.push(Pass { pits, height }),
                    None => {}
                }
            }
        }
        let within = |pass: &Pass| Pass { pits: pass.pits.map(|pit| global(number, pit)), ..*pass };
        passes.extend(own.passes.iter().map(within));
        Ok(passes)
    })?;
    let mut passes: Vec<_> = passes.into_iter().flatten().collect();
    passes.par_sort_unstable_by(|a, b| a.height.total_cmp(&b.height));
    let (spills, _) = flood(firsts[tiles.len()] as usize + 1, 1, &passes);

    tiling.raster(job, dem.bands[0].clone(), |number, tile| {
        let (heights, pits) = (dem.read(job, tile)?, tiles[number].pits.load()?);
        if pits.is_empty() {
            return Ok(heights);
        }
        let level = |pit: &Pit| pit.level.max(spills[global(number, pit.outlet) as usize].level);
        let padded = Padded::new(tile, 1);
        let (mut heights, mut stack) = (padded.wrap(&heights, f32::NAN), Vec::new());
        for pit in pits.iter() {
            raise(&padded, &mut heights, pit.cell as usize, level(pit), &mut stack);
        }
        Ok(padded.strip(&heights))
    })
}

fn flood_tile(job: &Job, dem: &Raster<f32>, tile: Window) -> Result<Flooded> {
    let padded = Padded::new(tile, 1);
    let mut heights = padded.read(job, dem)?;
    if is_void(&heights) {
        let (pits, rim) =
            (Piece::new(job, Vec::new())?, vec![(OUTSIDE, f32::NAN); rim(tile).len()]);
        return Ok(Flooded { pits, outlets: 1, passes: Vec::new(), rim });
    }
    // Other tiles are walls for now, except where they have no data.
    let mut end = 0;
    for row in padded.rows(0).chain(std::iter::once(padded.cells()..padded.cells())) {
        heights[end..row.start].iter_mut().for_each(|height| *height += f32::INFINITY);
        end = row.end;
    }
    let lower = lower_neighbours(&padded, &heights);
    let mut descent = Descent::new(&padded, &heights, &lower);
    let rim = rim(tile).into_iter().map(|cell| padded.index(cell));
    let rim: Vec<_> = rim.map(|cell| (descent.pit(cell), heights[cell])).collect();
    let outlets = descent.cells.len() as u32;

    let mut passes = Vec::new();
    each_where(&lower, is_saddle, |saddle| {
        let own = descent.pit(saddle);
        let (mut sides, mut last) = (lower[saddle], own);
        while sides != 0 {
            let other = descent.pit(padded.next(saddle, sides.trailing_zeros() as u8));
            if other != own && other != last {
                passes.push(Pass { pits: [own, other], height: heights[saddle] });
            }
            (sides, last) = (sides & (sides - 1), other);
        }
    });
    passes.sort_unstable_by(|a, b| a.height.total_cmp(&b.height));
    let (spills, passes) = flood(descent.cells.len(), outlets, &passes);
    let pit = |(&cell, Spill { outlet, level })| Pit { cell, outlet, level };
    let pits = descent.cells.iter().zip(spills).skip(1).map(pit).collect();
    Ok(Flooded { pits: Piece::new(job, pits)?, outlets, passes, rim })
}

/// A bit for each neighbour that is lower or has no data. Of two level cells, the earlier counts
/// as lower, so that a plain is one slope and not many pits.
#[multiversion(targets("x86_64+avx2"))]
fn lower_neighbours(padded: &Padded, heights: &[f32]) -> Vec<u8> {
    let mut lower = vec![0; padded.cells()];
    for row in padded.rows(0) {
        let around = padded.around(heights, &row, RING);
        let (own, lower) = (&heights[row.clone()], &mut lower[row]);
        for x in 0..own.len() {
            let mut higher = 0u32;
            for (bit, other) in around.iter().enumerate() {
                higher |=
                    u32::from(if bit < 4 { other[x] >= own[x] } else { other[x] > own[x] }) << bit;
            }
            lower[x] = !higher as u8;
        }
    }
    lower
}

/// Whether the lower neighbours form several groups. If they touch each other, water passes
/// between them below this cell.
#[inline(always)]
fn is_saddle(lower: u8) -> bool {
    let sides = lower & 0b0101_0101;
    let ring = lower | (sides.rotate_left(1) & sides.rotate_right(1));
    let starts = ring & !ring.rotate_left(1);
    starts & starts.wrapping_sub(1) != 0
}

/// Walks downhill, and numbers the pits as it meets them.
struct Descent<'a> {
    padded: &'a Padded,
    lower: &'a [u8],
    known: Vec<u32>,
    /// Where each pit is.
    cells: Vec<u32>,
    path: Vec<u32>,
}

impl<'a> Descent<'a> {
    fn new(padded: &'a Padded, heights: &[f32], lower: &'a [u8]) -> Self {
        let known = heights.iter().map(|height| if height.is_nan() { OUTSIDE } else { UNKNOWN });
        Self { padded, lower, known: known.collect(), cells: vec![0], path: Vec::new() }
    }

    /// A pit that can be reached from `cell` without climbing. Any such pit will do.
    fn pit(&mut self, mut cell: usize) -> u32 {
        while self.known[cell] == UNKNOWN {
            if self.lower[cell] == 0 {
                self.known[cell] = self.cells.len() as u32;
                self.cells.push(cell as u32);
                break;
            }
            self.path.push(cell as u32);
            cell = self.padded.next(cell, self.lower[cell].trailing_zeros() as u8);
        }
        let pit = self.known[cell];
        self.path.drain(..).for_each(|cell| self.known[cell as usize] = pit);
        pit
    }
}

/// Raises to `level` all lower ground that is connected to `pit`.
fn raise(padded: &Padded, heights: &mut [f32], pit: usize, level: f32, queue: &mut Vec<u32>) {
    if heights[pit] >= level {
        return;
    }
    queue.resize(heights.len(), 0);
    (heights[pit], queue[0]) = (level, pit as u32);
    let (mut head, mut end) = (0, 1);
    while head < end {
        let cell = queue[head] as usize;
        head += 1;
        for other in RING.map(|direction| padded.next(cell, direction)) {
            // No branch here: it would be mispredicted at every shore.
            let below = heights[other] < level;
            heights[other] = if below { level } else { heights[other] };
            queue[end] = other as u32;
            end += usize::from(below);
        }
    }
}
