//! The one pass over the cells. Only the finest objects are summed from cells; the coarser are
//! summed from their children. An object becomes a row as soon as its last tile is done.

use super::ADVICE;
use super::channels::Channels;
use super::columns::Columns;
use super::hierarchy::Hierarchy;
use super::moments::Moments;
use super::recipe::{Recipe, Set};
use super::rows::Rows;
use super::shape::{Footprint, Run};
use super::texture::{Counter, Pairs};
use super::tile::Sorted;
use crate::grid::{Raster, Window};
use crate::job::{Job, Result};
use rustc_hash::FxHashMap;

/// What is known of an object, or of a part of one.
#[derive(Clone)]
pub struct Tally {
    pub moments: Moments,
    pub footprint: Footprint,
    /// One for each source of texture.
    pub pairs: Vec<Pairs>,
}

impl Tally {
    /// All but the pairs, which a [`Counter`] hands up faster.
    fn absorb(&mut self, other: &Self) {
        self.moments.absorb(&other.moments);
        self.footprint.absorb(&other.footprint);
    }
}

/// What a tile gives for one level.
struct Harvest {
    /// The objects that end in the tile. The rows of those that began earlier are still blank.
    values: Vec<f32>,
    first_row: usize,
    /// Its parts of the objects that span several tiles, by row.
    parts: Vec<(usize, Tally)>,
}

pub struct Survey<'a> {
    pub recipe: &'a Recipe,
    pub columns: &'a Columns,
    pub hierarchy: &'a Hierarchy,
    pub labels: &'a Raster<u32>,
    pub image: &'a Raster<f32>,
    pub terrain: Option<&'a Raster<f32>>,
}

impl Survey<'_> {
    /// For each level, the objects' own features.
    pub fn run(&self, job: &Job) -> Result<Vec<Rows>> {
        let what = "the outlines of large objects";
        let levels = &self.hierarchy.levels;
        let mut tables: Vec<_> = levels.iter().map(|_| Rows::new(self.columns.width())).collect();
        let (mut waiting, mut runs) = (FxHashMap::<(usize, usize), Tally>::default(), 0);
        let mut memory = job.budget().reserve(0, what, ADVICE)?;
        let tiles: Vec<_> = (0..).zip(self.labels.grid.tiles()).collect();
        let work = |&(number, tile): &(u32, Window)| Ok((number, self.tile(job, number, tile)?));
        job.stream(&tiles, 4, work, |(number, harvests)| {
            for (level, mut harvest) in harvests.into_iter().enumerate() {
                for (row, part) in std::mem::take(&mut harvest.parts) {
                    runs += part.footprint.runs.len();
                    let mut whole = part;
                    if let Some(earlier) = waiting.remove(&(level, row)) {
                        let part = std::mem::replace(&mut whole, earlier);
                        whole.absorb(&part);
                        whole.pairs.iter_mut().zip(&part.pairs).for_each(|(a, b)| a.absorb(b));
                    }
                    if levels[level].members[row].tiles[1] == number {
                        runs -= whole.footprint.runs.len();
                        self.describe(&whole, row, &mut harvest);
                    } else {
                        waiting.insert((level, row), whole);
                    }
                }
                tables[level].push(job, &harvest.values)?;
            }
            memory.grow_to(2 * runs * size_of::<Run>(), what, ADVICE)
        })?;
        Ok(tables)
    }

    fn describe(&self, tally: &Tally, row: usize, harvest: &mut Harvest) {
        let width = self.columns.width();
        let out = &mut harvest.values[(row - harvest.first_row) * width..][..width];
        self.columns.describe(tally, &self.labels.grid, out);
    }

    fn tile(&self, job: &Job, number: u32, tile: Window) -> Result<Vec<Harvest>> {
        let (labels, levels) = (self.labels.read_padded(job, tile, 1)?, &self.hierarchy.levels);
        if labels.iter().all(|&label| label == 0) {
            return Ok(Vec::new());
        }
        let sorted = Sorted::new(labels, tile, self.hierarchy);
        let Channels { planes, greys } =
            Channels::read(job, self.recipe, self.image, self.terrain, tile)?;
        let counter =
            |greys: &Vec<u8>| Counter::new(greys, sorted.steps, &sorted.depths, levels.len());
        let mut counters: Vec<_> = greys.iter().map(counter).collect();
        let blank = Tally {
            moments: Moments::new(Channels::count(self.recipe)),
            footprint: Footprint::default(),
            pairs: vec![Pairs::default(); counters.len()],
        };
        // The object that is being summed at each level.
        let mut open = vec![blank; levels.len()];
        let mut harvests = Vec::from_iter(levels.iter().map(|level| {
            let rows = level.ending_in(number);
            let values = vec![0.0; rows.len() * self.columns.width()];
            Harvest { values, first_row: rows.start, parts: Vec::new() }
        }));
        let (mut buffer, shaped) = (Vec::new(), self.recipe.has(Set::Shape));
        for (index, patch) in sorted.patches.iter().enumerate() {
            let cells = sorted.cells(patch, &mut buffer);
            open[0].moments.add(&planes, sorted.depths[0].len(), cells);
            counters.iter_mut().for_each(|counter| counter.add(cells));
            if shaped {
                open[0].footprint.runs.extend(&sorted.runs[patch.runs.clone()]);
                for (level, tally) in open.iter_mut().enumerate() {
                    let (own, more) = (tally.footprint.joins, sorted.joins(cells, level));
                    tally.footprint.joins = [own[0] + more[0], own[1] + more[1]];
                }
            }
            let next = sorted.patches.get(index + 1);
            for (level, &row) in patch.lineage.iter().enumerate() {
                if next.is_some_and(|next| next.lineage[level] == row) {
                    break;
                }
                let (tally, coarser) = open[level..].split_first_mut().expect("a level");
                for (counter, pairs) in counters.iter_mut().zip(&mut tally.pairs) {
                    counter.close(level, pairs);
                }
                if let Some(parent) = coarser.first_mut() {
                    parent.absorb(tally);
                }
                if levels[level].members[row as usize].tiles == [number; 2] {
                    self.describe(tally, row as usize, &mut harvests[level]);
                } else {
                    harvests[level].parts.push((row as usize, tally.clone()));
                }
                tally.moments.clear();
                tally.footprint.clear();
            }
        }
        Ok(harvests)
    }
}
