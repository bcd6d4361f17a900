//! The land that drains to each link, whole or bank by bank.

use super::Streams;
use super::compass::{DIRECTION, opposite, step};
use super::padded::Padded;
use super::patches::{Contact, Patches};
use super::streams::{SOURCE, StreamCell};
use super::tiling::{holds, position};
use crate::grid::{Band, Cell, Piece, Raster};
use crate::job::{Error, Job, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Division {
    /// Link `n` has the catchment `n`.
    Whole,
    /// Link `n` has the left bank `3n - 2`, the right bank `3n - 1` and, if it starts at a source,
    /// the head `3n`. Its own cells go with the right bank, and the source with the head.
    Halves,
}

/// Labels that cover every cell with data.
pub struct Catchments {
    /// First the links' labels, then one for each body of water, then one for each connected piece
    /// of the land that reaches an edge or water without meeting a stream.
    pub labels: Raster<u32>,
    /// The highest label that can belong to a link.
    pub last_of_links: u32,
    /// The highest that belongs to a link or to water.
    pub last_of_water: u32,
    pub last: u32,
}

/// Land whose water meets no stream.
const STREAMLESS: u32 = u32::MAX;

impl Streams<'_> {
    pub fn catchments(&self, job: &Job, division: Division) -> Result<Catchments> {
        let tiling = &self.flow.tiling;
        let per_link = if division == Division::Halves { 3 } else { 1 };
        if self.links.len() * per_link > i32::MAX as usize {
            return Err(Error::Input("there are too many links; use a larger --threshold".into()));
        }
        let last_of_links = (self.links.len() * per_link) as u32;
        job.expect_passes(4);
        let banks = (division == Division::Halves).then(|| self.banks(job)).transpose()?;
        let water = |number: usize| self.water_in(job, &Padded::new(tiling.tiles[number], 0));
        let spread = self.flow.spread(job, |number| {
            let mut seeds = water(number)?;
            seeds.iter_mut().for_each(|seed| *seed = if *seed == 0 { 0 } else { STREAMLESS });
            if let Some(banks) = &banks {
                for &[cell, label] in banks[number].load()?.iter() {
                    seeds[cell as usize] = label;
                }
            } else {
                for cell in self.cells[number].load()?.iter() {
                    seeds[usize::from(cell.cell)] = cell.link;
                }
            }
            Ok(seeds)
        })?;
        let drained = tiling.raster(job, Band::default(), |number, tile| {
            let (mut labels, codes) =
                (spread.tile(job, number)?.labels, self.flow.codes.read(job, tile)?);
            for ((label, code), body) in labels.iter_mut().zip(codes).zip(water(number)?) {
                let land = if *label == 0 && code.is_valid() { STREAMLESS } else { *label };
                *label = if body == 0 { land } else { last_of_links + body };
            }
            Ok(labels)
        })?;

        // Corners count, as they do for flow: so a piece holds the whole of any finer catchment.
        let streamless = drained.map(|label| u32::from(label == STREAMLESS));
        let read = |_, tile| streamless.read(job, tile);
        let pieces = Patches::find(job, &tiling.grid, Contact::SidesAndCorners, 0.0, read)?;
        let last_of_water = last_of_links + self.water.map_or(0, |water| water.bodies);
        let both = Raster::stack(vec![drained, pieces.paint(|n| last_of_water + 1 + n as u32)]);
        let labels = both.derive(vec![Band::default()], |planes, cells, out: &mut [u32]| {
            for ((out, &label), &piece) in out.iter_mut().zip(planes).zip(&planes[cells..]) {
                *out = if label == STREAMLESS { piece } else { label };
            }
        });
        let last = last_of_water + pieces.all.len() as u32;
        Ok(Catchments { labels, last_of_links, last_of_water, last })
    }

    /// For each tile, the cells on or beside streams, each with the label of its bank.
    fn banks(&self, job: &Job) -> Result<Vec<Piece<[u32; 2]>>> {
        let tiling = &self.flow.tiling;
        let mirrored = tiling.grid.determinant() > 0.0;
        let tiles = tiling.map(job, |number, tile| {
            let (cells, padded) = (self.cells[number].load()?, Padded::new(tile, 1));
            let (mut own, mut abroad) = (Vec::new(), Vec::new());
            if !cells.is_empty() {
                let (codes, water) =
                    (padded.read(job, &self.flow.codes)?, self.water_in(job, &padded)?);
                for cell in cells.iter() {
                    let at = position(tile, cell.cell.into());
                    for direction in 0..8 {
                        let donor = padded.next(padded.index(at), direction);
                        if codes[donor] == opposite(direction) && water[donor] == 0 {
                            let (donor @ [x, y], label) =
                                (step(at, direction), bank(cell, direction, mirrored));
                            if holds(tile, donor) {
                                own.push([tile.index(x, y) as u32, label]);
                            } else {
                                abroad.push((donor, label));
                            }
                        }
                    }
                }
            }
            Ok((Piece::new(job, own)?, abroad))
        })?;
        let mut received = vec![Vec::new(); tiles.len()];
        for &(cell @ [x, y], label) in tiles.iter().flat_map(|(_, abroad)| abroad) {
            let number = tiling.holding(cell);
            received[number].push([tiling.tiles[number].index(x, y) as u32, label]);
        }
        let seeds = |(number, mut seeds): (usize, Vec<_>)| {
            job.check()?;
            seeds.extend_from_slice(&tiles[number].0.load()?);
            // Last, because some of those donors are stream cells themselves.
            let own = |cell: &StreamCell| {
                [cell.cell.into(), 3 * cell.link - u32::from(cell.inflow != SOURCE)]
            };
            seeds.extend(self.cells[number].load()?.iter().map(own));
            Piece::new(job, seeds)
        };
        received.into_iter().enumerate().map(seeds).collect()
    }
}

/// The label of what drains into a stream cell from `direction`.
fn bank(cell: &StreamCell, direction: u8, mirrored: bool) -> u32 {
    if cell.inflow == SOURCE {
        return 3 * cell.link;
    }
    // Turning clockwise from downstream, the right bank comes before upstream.
    let turn = |direction: u8| direction.wrapping_sub(cell.code) & DIRECTION;
    let right = (turn(direction) < turn(cell.inflow)) != mirrored;
    3 * cell.link - 2 + u32::from(right)
}
