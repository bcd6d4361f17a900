//! What water brings down with it: a count of cells, or the length of its longest path.

use super::{Flow, FlowTile};
use crate::grid::{Band, Cell, Grid, Raster};
use crate::hydrology::compass::{DIRECTION, distances};
use crate::job::{Job, Result};
use std::ops::Add;

/// How much drains through each cell.
pub struct Accumulation {
    /// With the cell itself, so that 0 is free to mean no data.
    pub(in crate::hydrology) cells: Raster<u32>,
}

impl Accumulation {
    /// The number of cells upstream of each, not counting the cell itself. It is exact as `f64`,
    /// and as `i32` on grids of up to 2³¹ cells.
    pub fn upstream<T: Cell>(&self) -> Raster<T> {
        let without_itself =
            |cells| if cells == 0 { T::NODATA } else { T::from_value(f64::from(cells - 1)).0 };
        self.cells.map(without_itself)
    }
}

trait Load: Cell + Default + Add<Output = Self> {
    /// What a cell on a divide has.
    const OWN: Self;

    /// Where two paths meet.
    fn join(self, other: Self) -> Self;

    /// What the step out of each cell adds, if steps add anything.
    fn gains(grid: &Grid, tile: &FlowTile) -> Option<Vec<Self>>;
}

impl Load for u32 {
    const OWN: Self = 1;

    fn join(self, other: Self) -> Self {
        self + other
    }

    fn gains(_: &Grid, _: &FlowTile) -> Option<Vec<Self>> {
        None
    }
}

impl Load for f32 {
    const OWN: Self = 0.0;

    fn join(self, other: Self) -> Self {
        self.max(other)
    }

    fn gains(grid: &Grid, tile: &FlowTile) -> Option<Vec<Self>> {
        let mut gains = Vec::with_capacity(tile.codes.len());
        for (y, codes) in (tile.window.y..).zip(tile.codes.chunks(tile.window.width)) {
            let metres = distances(grid, y).map(|metres| metres as f32);
            gains.extend(codes.iter().map(|code| metres[usize::from(code & DIRECTION)]));
        }
        Some(gains)
    }
}

impl Flow {
    pub fn accumulation(&self, job: &Job) -> Result<Accumulation> {
        let band = Band { unit: "cells".into(), ..Band::named("flow accumulation") };
        Ok(Accumulation { cells: self.gather(job, band)? })
    }

    /// The longest path to each cell from a divide, in metres. Stored.
    pub fn slope_length(&self, job: &Job) -> Result<Raster<f32>> {
        self.gather(job, Band { unit: "m".into(), ..Band::named("slope length") })
    }

    fn gather<T: Load>(&self, job: &Job, band: Band) -> Result<Raster<T>> {
        let (grid, crossings) = (&*self.tiling.grid, &self.crossings);
        job.expect_passes(2);
        // What each tile sends out by itself, and what a load gains on its way through the tile.
        let tiles = self.tiling.map(job, |number, _| {
            let tile = self.tile(job, number)?;
            let gains = T::gains(grid, &tile);
            let loads = carry(&tile, gains.as_deref(), []);
            let exits = crossings.all[crossings.leaving(number)].iter();
            let sent = exits.map(|exit| leaving(&loads, gains.as_deref(), exit.from.into()));
            let sent: Vec<_> = sent.collect();
            let Some(mut onwards) = gains else { return Ok((sent, Vec::new())) };
            for (cell, receiver) in tile.steps().rev() {
                onwards[cell] = onwards[cell] + onwards[receiver];
            }
            Ok((sent, crossings.entries(number).map(|cell| onwards[cell]).collect()))
        })?;
        let (sent, onwards): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();
        let (mut sent, onwards) = (sent.concat(), crossings.by_entry(onwards));
        for id in crossings.order.iter().map(|&id| id as usize) {
            if let Some(next) = crossings.all[id].next {
                sent[next as usize] = sent[next as usize].join(sent[id] + onwards[id]);
            }
        }
        self.tiling.raster(job, band, |number, _| {
            let tile = self.tile(job, number)?;
            let received = crossings.entering[number].iter().map(|&id| sent[id as usize]);
            let gains = T::gains(grid, &tile);
            Ok(carry(&tile, gains.as_deref(), crossings.entries(number).zip(received)))
        })
    }
}

/// The load of each cell of a tile, when some cells receive loads from outside.
fn carry<T: Load>(
    tile: &FlowTile,
    gains: Option<&[T]>,
    received: impl IntoIterator<Item = (usize, T)>,
) -> Vec<T> {
    let own = |code: &u8| if code.is_valid() { T::OWN } else { T::NODATA };
    let mut loads: Vec<_> = tile.codes.iter().map(own).collect();
    received.into_iter().for_each(|(cell, load)| loads[cell] = loads[cell].join(load));
    for (cell, receiver) in tile.steps() {
        loads[receiver] = loads[receiver].join(leaving(&loads, gains, cell));
    }
    loads
}

#[inline(always)]
fn leaving<T: Load>(loads: &[T], gains: Option<&[T]>, cell: usize) -> T {
    gains.map_or(loads[cell], |gains| loads[cell] + gains[cell])
}
