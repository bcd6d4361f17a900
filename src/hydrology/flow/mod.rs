//! D8 flow: the receiver of every cell, and what can be carried down or up the paths.

mod crossings;
mod d8;
mod directions;
mod distance;
mod gather;
mod order;
mod spread;

pub use gather::Accumulation;

use super::compass::{Compass, DIRECTION, LEAVES, step};
use super::tiling::{Tiling, holds, rim};
use crate::grid::{Cell, Piece, Raster, Window};
use crate::job::{Job, Reservation, Result};
use crossings::{Crossings, Rim};
use order::FlowTile;

pub struct Flow {
    pub(super) tiling: Tiling,
    /// As [`super::compass`] describes them.
    pub(super) codes: Raster<u8>,
    orders: Vec<Piece<u16>>,
    crossings: Crossings,
    _memory: Reservation,
}

impl Flow {
    /// The flow over a surface that [`fill`](super::fill) gave.
    pub fn over(job: &Job, filled: &Raster<f32>) -> Result<Self> {
        let tiling = Tiling::of(&filled.grid);
        job.expect_passes(3);
        let codes = directions::directions(job, &tiling, filled)?;
        let memory = tiling.reserve_rims(job, 16)?;
        let tiles = tiling.map(job, |_, tile| survey(job, tile, codes.read(job, tile)?))?;
        let (orders, rims): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();
        let crossings = Crossings::join(&tiling, &rims);
        Ok(Self { tiling, codes, orders, crossings, _memory: memory })
    }

    /// ArcGIS's codes: 1 for east, doubling clockwise to 128.
    pub fn directions(&self) -> Raster<u8> {
        let named = Compass::of(&self.tiling.grid).codes();
        let name = move |code: u8| {
            if code.is_valid() { named[usize::from(code & DIRECTION)] } else { u8::NODATA }
        };
        self.codes.map(name).with_bands(vec![Compass::band()])
    }

    fn tile(&self, job: &Job, number: usize) -> Result<FlowTile> {
        let window = self.tiling.tiles[number];
        Ok(FlowTile::new(window, self.codes.read(job, window)?, self.orders[number].load()?))
    }
}

/// Orders a tile's cells, and follows the water from its rim to where it leaves again.
fn survey(job: &Job, tile: Window, codes: Vec<u8>) -> Result<(Piece<u16>, Rim)> {
    let (rim, mut exits) = (rim(tile), Vec::new());
    for &[x, y] in &rim {
        let code = codes[tile.index(x, y)];
        if code & LEAVES == 0 && !holds(tile, step([x, y], code)) {
            exits.push((tile.index(x, y) as u16, code));
        }
    }
    exits.sort_unstable();
    let cells: Vec<_> = exits.iter().map(|exit| exit.0).collect();
    let (flow, mut labels) = (FlowTile::sorted(tile, codes, &cells), vec![0; tile.cells()]);
    (1..).zip(cells).for_each(|(label, cell)| labels[usize::from(cell)] = label);
    flow.inherit(&mut labels);
    let taken = rim.iter().map(|&[x, y]| labels[tile.index(x, y)] as u16).collect();
    Ok((Piece::new(job, flow.order.to_vec())?, Rim { exits, taken }))
}
