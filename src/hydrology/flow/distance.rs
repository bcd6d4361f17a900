//! Steps across flats from one kind of edge, with the flats running through many tiles.
//!
//! Only the distances on the tiles' rims are kept. A tile is walked again whenever a neighbour
//! shortens one of them, nearest tiles first. The shortest distances are unique, so the order of
//! the work does not show in them.

use super::d8::is_flat;
use crate::grid::{Raster, TILE, Window};
use crate::hydrology::padded::{Padded, RING, each_where};
use crate::hydrology::tiling::{Tiling, rim};
use crate::job::{Job, Result};
use multiversion::multiversion;
use rayon::prelude::*;

/// A flat cell that no walk has reached. Edges are at 1, and cells that are not flat at 0.
const FAR: u32 = u32::MAX;

pub struct Distances<'a> {
    tiling: &'a Tiling,
    /// The bit that marks the edges.
    edge: u8,
    /// For each tile; empty where no flat touches the rim.
    rims: Vec<Vec<u32>>,
}

impl<'a> Distances<'a> {
    /// The rim of a tile that is walked alone, for [`Distances::settle`].
    pub fn alone(tile: Window, codes: &[u8], edge: u8) -> Vec<u32> {
        let cells = rim(tile);
        if !cells.iter().any(|&[x, y]| is_flat(codes[tile.index(x, y)])) {
            return Vec::new();
        }
        let mut walk = Walk::new(tile, codes);
        walk.start_at_edges(codes, edge);
        walk.spread();
        walk.at(&cells)
    }

    pub fn settle(
        job: &Job,
        tiling: &'a Tiling,
        codes: &Raster<u8>,
        edge: u8,
        rims: Vec<Vec<u32>>,
    ) -> Result<Self> {
        let mut this = Self { tiling, edge, rims };
        // For each tile, the places on its rim that were shortened since it was last walked.
        let mut shortened = vec![Vec::new(); tiling.tiles.len()];
        let mut nearest = vec![FAR; tiling.tiles.len()];
        let mut changes: Vec<_> =
            this.rims.iter().map(|rim| Vec::from_iter(0..rim.len() as u16)).enumerate().collect();
        loop {
            for (number, slots) in changes {
                this.pass_on(number, &slots, |other, slot, distance| {
                    shortened[other].push(slot as u16);
                    nearest[other] = nearest[other].min(distance);
                });
            }
            let Some(&front) = nearest.iter().min().filter(|&&front| front < FAR) else {
                return Ok(this);
            };
            let due = |number: &usize| nearest[*number] < front.saturating_add(TILE as u32 / 2);
            let due: Vec<_> = (0..nearest.len()).filter(due).collect();
            let walk_again = |&number: &usize| {
                job.check()?;
                let tile = tiling.tiles[number];
                let (mut walk, cells) = (Walk::new(tile, &codes.read(job, tile)?), rim(tile));
                walk.resume(
                    &cells,
                    &this.rims[number],
                    shortened[number].iter().map(|&slot| slot.into()),
                );
                walk.spread();
                Ok(walk.at(&cells))
            };
            let rims = due.par_iter().map(walk_again).collect::<Result<Vec<_>>>()?;
            changes = Vec::new();
            for (number, new) in due.into_iter().zip(rims) {
                let old = std::mem::replace(&mut this.rims[number], new);
                let changed = |slot: &usize| this.rims[number][*slot] < old[*slot];
                let mut slots = std::mem::take(&mut shortened[number]);
                slots.extend((0..old.len()).filter(changed).map(|slot| slot as u16));
                changes.push((number, slots));
                nearest[number] = FAR;
            }
        }
    }

    /// Shortens what other tiles have beside these places of a rim, and tells of each.
    fn pass_on(&mut self, number: usize, slots: &[u16], mut tell: impl FnMut(usize, usize, u32)) {
        let (tiling, tile) = (self.tiling, self.tiling.tiles[number]);
        let cells = rim(tile);
        for slot in slots.iter().map(|&slot| usize::from(slot)) {
            let own = self.rims[number][slot];
            if own == 0 || own == FAR {
                continue;
            }
            for (_, other, slot) in tiling.beyond(tile, cells[slot]) {
                if let Some(distance) = self.rims[other].get_mut(slot).filter(|old| **old > own + 1)
                {
                    *distance = own + 1;
                    tell(other, slot, own + 1);
                }
            }
        }
    }

    /// The distances in a tile with a margin of one cell.
    pub fn in_tile(&self, number: usize, codes: &[u8]) -> Vec<u32> {
        let (tile, known) = (self.tiling.tiles[number], &self.rims[number]);
        let (mut walk, cells) = (Walk::new(tile, codes), rim(tile));
        walk.start_at_edges(codes, self.edge);
        walk.resume(&cells, known, (0..known.len()).filter(|&slot| known[slot] > 1));
        walk.spread();
        for (&cell, _) in cells.iter().zip(known).filter(|(_, distance)| **distance > 0) {
            for (direction, other, slot) in self.tiling.beyond(tile, cell) {
                let beside = walk.padded.next(walk.padded.index(cell), direction);
                walk.distances[beside] = self.rims[other].get(slot).copied().unwrap_or(0);
            }
        }
        walk.distances
    }
}

/// A breadth-first search of one tile's flats.
struct Walk {
    padded: Padded,
    distances: Vec<u32>,
    flat_cells: usize,
    /// Distances and cells.
    starts: Vec<(u32, u32)>,
}

impl Walk {
    fn new(tile: Window, codes: &[u8]) -> Self {
        let padded = Padded::new(tile, 1);
        let (distances, flat_cells) = unreached(&padded.wrap(codes, 0));
        Self { padded, distances, flat_cells, starts: Vec::new() }
    }

    fn start_at_edges(&mut self, codes: &[u8], edge: u8) {
        for (row, codes) in self.padded.rows(0).zip(codes.chunks(self.padded.tile.width)) {
            let is_edge = |code| is_flat(code) & (code & edge != 0);
            each_where(codes, is_edge, |x| {
                self.distances[row.start + x] = 1;
                self.starts.push((1, (row.start + x) as u32));
            });
        }
    }

    /// Takes the `known` distances of the rim's `cells`, and starts from those at `slots`.
    fn resume(&mut self, cells: &[[usize; 2]], known: &[u32], slots: impl Iterator<Item = usize>) {
        for (&cell, &distance) in cells.iter().zip(known) {
            self.distances[self.padded.index(cell)] = distance;
        }
        let start = |slot: usize| (known[slot], self.padded.index(cells[slot]) as u32);
        let mut starts: Vec<_> = slots.map(start).filter(|start| start.0 < FAR).collect();
        starts.sort_unstable();
        starts.dedup();
        self.starts.extend(starts);
    }

    fn at(&self, cells: &[[usize; 2]]) -> Vec<u32> {
        cells.iter().map(|&cell| self.distances[self.padded.index(cell)]).collect()
    }

    fn spread(&mut self) {
        if self.starts.is_empty() {
            return;
        }
        if self.flat_cells == self.padded.tile.cells() {
            return sweep(&self.padded, &mut self.distances);
        }
        let (distances, mut queue) = (&mut self.distances[..], vec![0; self.flat_cells + 1]);
        let offsets = RING.map(|direction| self.padded.next(0, direction));
        let (mut starts, mut head, mut end, mut level) = (self.starts.iter().peekable(), 0, 0, 0);
        while let Some(now) = if head < end { Some(level + 1) } else { starts.peek().map(|s| s.0) }
        {
            level = now;
            while let Some(&(_, cell)) = starts.next_if(|start| start.0 == level) {
                queue[end] = cell;
                end += usize::from(distances[cell as usize] == level);
            }
            let front = head..end;
            head = end;
            for index in front {
                let cell = queue[index] as usize;
                for other in offsets.map(|offset| cell.wrapping_add(offset)) {
                    let old = distances[other];
                    distances[other] = old.min(level + 1);
                    queue[end] = other as u32;
                    end += usize::from(old > level + 1);
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn unreached(codes: &[u8]) -> (Vec<u32>, usize) {
    let distances = codes.iter().map(|&code| if is_flat(code) { FAR } else { 0 }).collect();
    (distances, codes.iter().map(|&code| u32::from(is_flat(code))).sum::<u32>() as usize)
}

/// On open water nothing is in the way, so one sweep down and one up find every distance.
#[multiversion(targets("x86_64+avx2"))]
fn sweep(padded: &Padded, distances: &mut [u32]) {
    let (rows, width) = (Vec::from_iter(padded.rows(0)), padded.tile.width);
    for down in [true, false] {
        let mut before = vec![FAR; width + 2];
        for y in 0..rows.len() {
            let row = &mut distances[rows[if down { y } else { rows.len() - 1 - y }].clone()];
            let (left, middle, right) = (&before[..width], &before[1..=width], &before[2..]);
            for (((own, a), b), c) in row.iter_mut().zip(left).zip(middle).zip(right) {
                *own = (*own).min(a.min(b).min(c).saturating_add(1));
            }
            let mut reach = u64::from(FAR);
            let along = |own: &mut u32| {
                reach = (reach + 1).min(u64::from(*own));
                *own = reach as u32;
            };
            if down {
                row.iter_mut().for_each(along)
            } else {
                row.iter_mut().rev().for_each(along)
            }
            before[1..=width].copy_from_slice(row);
        }
    }
}
