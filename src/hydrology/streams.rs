//! The stream network for one threshold: its cells, its links, and their Strahler order.

use super::compass::{LEAVES, opposite};
use super::padded::{Padded, each_where};
use super::tiling::{Tiling, holds, position};
use super::{Accumulation, Flow, Water};
use crate::grid::{Band, Piece, Raster, TILE, Window};
use crate::job::{Job, Reservation, Result};
use bytemuck::{Pod, Zeroable};

/// A stretch of stream from a source, a junction or a lake to the next junction, lake or edge.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// The label of the next link that its water reaches, even by way of a lake; or 0.
    pub downstream: u32,
    /// Strahler's.
    pub order: u8,
    pub cells: u32,
    /// The cells upstream of its last.
    pub accumulation: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StreamCell {
    /// Within its tile.
    pub cell: u16,
    pub code: u8,
    /// The direction of the largest stream that flows in, or [`SOURCE`].
    pub inflow: u8,
    pub link: u32,
    /// The cells upstream. This rises along a link.
    pub accumulation: u32,
}

pub(super) const SOURCE: u8 = 8;

pub struct Streams<'a> {
    /// The link with label `n` is `links[n - 1]`.
    pub links: Vec<Link>,
    pub(super) flow: &'a Flow,
    pub(super) water: Option<&'a Water>,
    pub(super) cells: Vec<Piece<StreamCell>>,
    _memory: Reservation,
}

impl<'a> Streams<'a> {
    /// Streams are the cells with at least `threshold` cells upstream, except on `water`.
    pub fn find(
        job: &Job,
        flow: &'a Flow,
        accumulation: &Accumulation,
        water: Option<&'a Water>,
        threshold: u32,
    ) -> Result<Self> {
        job.expect_passes(3);
        let tiles = flow.tiling.map(job, |_, tile| {
            let (cells, ends) = trace(job, flow, accumulation, water, threshold, tile)?;
            Ok((Piece::new(job, cells)?, ends))
        })?;
        let mut firsts = vec![0];
        tiles.iter().for_each(|(_, ends)| firsts.push(firsts[firsts.len() - 1] + ends));
        let bytes = 48 * firsts[tiles.len()] as usize;
        let memory =
            job.budget().reserve(bytes, "the stream network", "use a larger --threshold")?;

        // Each link's label spreads upstream from its last cell.
        let spread = flow.spread(job, |number| {
            let mut seeds = vec![0; flow.tiling.tiles[number].cells()];
            for end in tiles[number].0.load()?.iter().filter(|cell| cell.link != 0) {
                seeds[usize::from(end.cell)] = firsts[number] + end.link;
            }
            Ok(seeds)
        })?;
        let labelled = flow.tiling.map(job, |number, _| {
            let (mut cells, mut links) = (tiles[number].0.load()?.to_vec(), Vec::new());
            if !cells.is_empty() {
                let tile = spread.tile(job, number)?;
                for cell in &mut cells {
                    if cell.link != 0 {
                        let (downstream, accumulation) = (tile.below(cell.cell), cell.accumulation);
                        links.push(Link { downstream, order: 1, cells: 0, accumulation });
                    }
                    cell.link = tile.labels[usize::from(cell.cell)];
                }
            }
            Ok((Piece::new(job, cells)?, links))
        })?;
        let (cells, links): (Vec<_>, Vec<_>) = labelled.into_iter().unzip();
        let mut links = links.concat();
        for tile in &cells {
            job.check()?;
            tile.load()?.iter().for_each(|cell| links[cell.link as usize - 1].cells += 1);
        }
        set_orders(&mut links);
        Ok(Self { links, flow, water, cells, _memory: memory })
    }

    /// The label of the link in each stream cell, and 0 elsewhere. Cheap to read.
    pub fn labels(&self) -> Raster<u32> {
        let (grid, cells) = (self.flow.tiling.grid.clone(), self.cells.clone());
        let tiling = Tiling::of(&grid);
        Raster::computed(grid, vec![Band::named("link")], move |_, window, out| {
            out.fill(0);
            for part in window.split(TILE, TILE) {
                let number = tiling.holding([part.x, part.y]);
                for cell in cells[number].load()?.iter() {
                    let at @ [x, y] = position(tiling.tiles[number], cell.cell.into());
                    if holds(part, at) {
                        out[window.index(x, y)] = cell.link;
                    }
                }
            }
            Ok(())
        })
    }

    /// The labels of the water in a padded tile.
    pub(super) fn water_in(&self, job: &Job, padded: &Padded) -> Result<Vec<u32>> {
        water_in(job, self.water, padded)
    }
}

fn water_in(job: &Job, water: Option<&Water>, padded: &Padded) -> Result<Vec<u32>> {
    water.map_or_else(|| Ok(vec![0; padded.cells()]), |water| padded.read(job, &water.labels))
}

/// A tile's stream cells, and how many end a link. Those are numbered from 1, and the rest have 0.
fn trace(
    job: &Job,
    flow: &Flow,
    accumulation: &Accumulation,
    water: Option<&Water>,
    threshold: u32,
    tile: Window,
) -> Result<(Vec<StreamCell>, u32)> {
    let padded = Padded::new(tile, 2);
    let (counts, codes) = (padded.read(job, &accumulation.cells)?, padded.read(job, &flow.codes)?);
    let water = water_in(job, water, &padded)?;
    // A bit for each direction from which a stream flows in.
    let inflows = |cell: usize| {
        (0..8).fold(0u8, |bits, direction| {
            let other = padded.next(cell, direction);
            let flows_in = (codes[other] == opposite(direction)) & (counts[other] > threshold);
            bits | u8::from(flows_in) << direction
        })
    };
    let (mut cells, mut ends) = (Vec::new(), 0);
    for (y, row) in padded.rows(0).enumerate() {
        let add = |x: usize| {
            let (at, code) = (row.start + x, codes[row.start + x]);
            if water[at] != 0 {
                return;
            }
            let (next, own) = (padded.next(at, code), inflows(at));
            let is_end = code & LEAVES != 0 || water[next] != 0 || inflows(next).count_ones() > 1;
            let inflow = if own.count_ones() > 1 {
                let size = |&direction: &u8| counts[padded.next(at, direction)];
                (0..8).filter(|direction| own >> direction & 1 == 1).max_by_key(size)
            } else {
                own.checked_ilog2().map(|direction| direction as u8)
            };
            ends += u32::from(is_end);
            cells.push(StreamCell {
                cell: (y * tile.width + x) as u16,
                code,
                inflow: inflow.unwrap_or(SOURCE),
                link: if is_end { ends } else { 0 },
                accumulation: counts[at] - 1,
            });
        };
        each_where(&counts[row.clone()], |count| count > threshold, add);
    }
    Ok((cells, ends))
}

fn set_orders(links: &mut [Link]) {
    let mut downwards: Vec<_> = (0..links.len()).collect();
    downwards.sort_unstable_by_key(|&link| links[link].accumulation);
    // The two highest orders that flow into each link.
    let mut highest = vec![[0u8; 2]; links.len()];
    for link in downwards {
        let order = highest[link][0].max(highest[link][1] + 1);
        links[link].order = order;
        if let Some(next) = links[link].downstream.checked_sub(1) {
            let [first, second] = highest[next as usize];
            highest[next as usize] = [first.max(order), second.max(first.min(order))];
        }
    }
}
