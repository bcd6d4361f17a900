//! Labels that spread upstream: each cell takes that of the first seed that its water meets.

use super::{Flow, FlowTile};
use crate::hydrology::compass::LEAVES;
use crate::job::{Job, Result};

pub struct Spread<'a, S> {
    flow: &'a Flow,
    seeds: S,
    /// The label of the cell at which each crossing arrives.
    arrivals: Vec<u32>,
}

/// The labels of one tile; 0 where the water meets no seed.
pub struct Labelled<'a, S> {
    pub labels: Vec<u32>,
    tile: FlowTile,
    number: usize,
    spread: &'a Spread<'a, S>,
}

impl Flow {
    /// `seeds` gives the cells of the tile with some number, 0 where there is no seed.
    pub(in crate::hydrology) fn spread<S>(&self, job: &Job, seeds: S) -> Result<Spread<'_, S>>
    where
        S: Fn(usize) -> Result<Vec<u32>> + Sync,
    {
        let crossings = &self.crossings;
        let mut arrivals = crossings.by_entry(self.tiling.map(job, |number, _| {
            let mut labels = seeds(number)?;
            if labels.iter().any(|&label| label != 0) {
                self.tile(job, number)?.inherit(&mut labels);
            }
            Ok(Vec::from_iter(crossings.entries(number).map(|cell| labels[cell])))
        })?);
        for id in crossings.order.iter().rev().map(|&id| id as usize) {
            if let (0, Some(next)) = (arrivals[id], crossings.all[id].next) {
                arrivals[id] = arrivals[next as usize];
            }
        }
        Ok(Spread { flow: self, seeds, arrivals })
    }
}

impl<S: Fn(usize) -> Result<Vec<u32>>> Spread<'_, S> {
    pub fn tile(&self, job: &Job, number: usize) -> Result<Labelled<'_, S>> {
        let (tile, mut labels) = (self.flow.tile(job, number)?, (self.seeds)(number)?);
        for id in self.flow.crossings.leaving(number) {
            let label = &mut labels[usize::from(self.flow.crossings.all[id].from)];
            *label = if *label == 0 { self.arrivals[id] } else { *label };
        }
        tile.inherit(&mut labels);
        Ok(Labelled { labels, tile, number, spread: self })
    }
}

impl<S> Labelled<'_, S> {
    /// The label of the cell to which `cell` drains, in whichever tile that is.
    pub fn below(&self, cell: u16) -> u32 {
        let crossings = &self.spread.flow.crossings;
        let ids = crossings.leaving(self.number);
        match crossings.all[ids.clone()].binary_search_by_key(&cell, |exit| exit.from) {
            Ok(exit) => self.spread.arrivals[ids.start + exit],
            Err(_) if self.tile.codes[usize::from(cell)] & LEAVES != 0 => 0,
            Err(_) => self.labels[self.tile.receiver(cell.into())],
        }
    }
}
