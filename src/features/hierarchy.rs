//! The objects of each level, their parents, and the tiles that they reach into.

use super::ADVICE;
use crate::grid::{Raster, Window};
use crate::job::{Error, Job, Reservation, Result};
use rustc_hash::FxHashMap;
use std::ops::Range;

const WHAT: &str = "the table of objects";

#[derive(Clone, Copy)]
pub struct Member {
    pub label: u32,
    /// Its row one level up.
    pub parent: u32,
    /// The first and last of the grid's tiles that it reaches into.
    pub tiles: [u32; 2],
}

/// Rows are in the order in which a pass over the tiles finishes the objects, as polygons are.
#[derive(Default)]
pub struct Level {
    pub members: Vec<Member>,
    pub rows: FxHashMap<u32, u32>,
}

pub struct Hierarchy {
    /// From fine to coarse.
    pub levels: Vec<Level>,
    _memory: Reservation,
}

impl Level {
    /// The rows of the objects whose last tile this is.
    pub fn ending_in(&self, tile: u32) -> Range<usize> {
        let before = |tile| self.members.partition_point(|member| member.tiles[1] < tile);
        before(tile)..before(tile + 1)
    }

    /// Until all are known, `parent` is a label.
    fn add(&mut self, level: usize, seen: Member) -> Result<()> {
        let row = *self.rows.entry(seen.label).or_insert(self.members.len() as u32) as usize;
        if row == self.members.len() {
            self.members.push(seen);
        }
        self.members[row].tiles[1] = seen.tiles[1];
        if self.members[row].parent == seen.parent {
            Ok(())
        } else {
            Err(not_nested(level, seen.label))
        }
    }
}

fn not_nested(level: usize, label: u32) -> Error {
    Error::Input(format!(
        "the levels do not nest: object {label} of band {} is not within one object of band {}",
        level + 1,
        level + 2
    ))
}

impl Hierarchy {
    /// Uses the first `count` bands of `labels`.
    pub fn find(job: &Job, labels: &Raster<u32>, count: usize) -> Result<Self> {
        let mut memory = job.budget().reserve(0, WHAT, ADVICE)?;
        let mut levels: Vec<_> = (0..count).map(|_| Level::default()).collect();
        let tiles: Vec<_> = (0..).zip(labels.grid.tiles()).collect();
        let of_tile = |&(number, tile): &(u32, Window)| {
            of_tile(&labels.read(job, tile)?[..count * tile.cells()], number, tile)
        };
        job.stream(&tiles, 8, of_tile, |parts| {
            for (index, (level, part)) in levels.iter_mut().zip(parts).enumerate() {
                part.members.into_iter().try_for_each(|member| level.add(index, member))?;
            }
            let objects: usize = levels.iter().map(|level| level.members.len()).sum();
            memory.grow_to(objects * (size_of::<Member>() + 16), WHAT, ADVICE)
        })?;
        for index in (0..count).rev() {
            let (level, coarser) = levels[index..].split_first_mut().expect("a level");
            level.members.sort_unstable_by_key(
                |&Member { label, tiles: [first, last], .. }| (last, first != last, label),
            );
            for (row, member) in (0..).zip(&mut level.members) {
                level.rows.insert(member.label, row);
                if let Some(above) = coarser.first() {
                    let parent = above.rows.get(&member.parent);
                    member.parent = *parent.ok_or_else(|| not_nested(index, member.label))?;
                }
            }
        }
        Ok(Self { levels, _memory: memory })
    }

    /// The rows of an object of the finest level and of its ancestors, from fine to coarse.
    pub fn lineage(&self, mut row: u32) -> impl Iterator<Item = u32> {
        let step = move |level: &Level| {
            let parent = level.members[row as usize].parent;
            std::mem::replace(&mut row, parent)
        };
        self.levels.iter().map(step)
    }
}

fn of_tile(planes: &[u32], number: u32, tile: Window) -> Result<Vec<Level>> {
    let cells = tile.cells();
    // A cell that repeats an earlier one at every level tells nothing new.
    let [left, above] = [1, tile.width].map(|step| {
        let mut differs = vec![false; cells];
        differs[..step].fill(true);
        for plane in planes.chunks(cells) {
            let pairs = plane.iter().zip(&plane[step..]);
            differs[step..].iter_mut().zip(pairs).for_each(|(differs, (a, b))| *differs |= a != b);
        }
        differs
    });
    let (mut corners, mut found) = (vec![0; cells], 0);
    for (cell, (left, above)) in (0u32..).zip(left.into_iter().zip(above)) {
        corners[found] = cell;
        found += usize::from(left & above);
    }
    let mut levels: Vec<_> = planes.chunks(cells).map(|_| Level::default()).collect();
    for cell in corners[..found].iter().map(|&cell| cell as usize) {
        let label = |level: usize| planes.get(level * cells + cell).copied().unwrap_or(0);
        for (index, level) in levels.iter_mut().enumerate().take_while(|(at, _)| label(*at) != 0) {
            let member =
                Member { label: label(index), parent: label(index + 1), tiles: [number; 2] };
            level.add(index, member)?;
        }
    }
    Ok(levels)
}
