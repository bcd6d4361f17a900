//! The tiles of a grid, and the rims at which they meet.

use super::COARSER;
use super::compass::step;
use crate::grid::{Band, Cell, Grid, Raster, TILE, Window};
use crate::job::{Job, Reservation, Result};
use std::sync::Arc;

pub struct Tiling {
    pub grid: Arc<Grid>,
    pub tiles: Vec<Window>,
    across: usize,
}

impl Tiling {
    pub fn of(grid: &Arc<Grid>) -> Self {
        Self { grid: grid.clone(), tiles: grid.tiles(), across: grid.width.div_ceil(TILE) }
    }

    /// The number of the tile that holds a cell.
    pub fn holding(&self, [x, y]: [usize; 2]) -> usize {
        y / TILE * self.across + x / TILE
    }

    /// Works on every tile, given with its number, as one pass.
    pub fn map<T: Send>(
        &self,
        job: &Job,
        work: impl Fn(usize, Window) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        job.map(&self.tiles, |&tile| work(self.holding([tile.x, tile.y]), tile))
    }

    /// A stored raster of the cells that `work` gives for each tile.
    pub fn raster<T: Cell>(
        &self,
        job: &Job,
        band: Band,
        work: impl Fn(usize, Window) -> Result<Vec<T>> + Sync,
    ) -> Result<Raster<T>> {
        let tiles =
            self.map(job, |number, tile| Raster::store_tile(job, tile, &work(number, tile)?))?;
        Ok(Raster::from_tiles(self.grid.clone(), vec![band], tiles))
    }

    /// Sets aside `bytes` for each cell of each rim.
    pub fn reserve_rims(&self, job: &Job, bytes: usize) -> Result<Reservation> {
        let cells: usize = self.tiles.iter().map(|tile| 2 * (tile.width + tile.height)).sum();
        job.budget().reserve(cells * bytes, "the flow between tiles", COARSER)
    }

    /// The neighbours of a cell of `tile` that lie in other tiles: the direction, the other tile's
    /// number, and the neighbour's place in that tile's [`rim`].
    pub fn beyond(
        &self,
        tile: Window,
        cell: [usize; 2],
    ) -> impl Iterator<Item = (u8, usize, usize)> {
        (0..8).filter_map(move |direction| {
            let other = step(cell, direction);
            (!holds(tile, other) && holds(self.grid.window(), other)).then(|| {
                let number = self.holding(other);
                (direction, number, slot(self.tiles[number], other))
            })
        })
    }
}

pub fn holds(window: Window, [x, y]: [usize; 2]) -> bool {
    x.wrapping_sub(window.x) < window.width && y.wrapping_sub(window.y) < window.height
}

/// The column and row in the grid of a tile's cell.
pub fn position(tile: Window, cell: usize) -> [usize; 2] {
    [tile.x + cell % tile.width, tile.y + cell / tile.width]
}

/// The outermost cells of a tile, each once: top, bottom, left, right.
pub fn rim(tile: Window) -> Vec<[usize; 2]> {
    let mut cells = Vec::with_capacity(2 * (tile.width + tile.height));
    for &y in &[tile.y, tile.bottom() - 1][..tile.height.min(2)] {
        cells.extend((tile.x..tile.right()).map(|x| [x, y]));
    }
    for &x in &[tile.x, tile.right() - 1][..tile.width.min(2)] {
        cells.extend((tile.y + 1..tile.bottom() - 1).map(|y| [x, y]));
    }
    cells
}

/// Where a cell is in [`rim`].
pub fn slot(tile: Window, [x, y]: [usize; 2]) -> usize {
    let (x, y) = (x - tile.x, y - tile.y);
    match (x, y) {
        (_, 0) => x,
        _ if y == tile.height - 1 => tile.width + x,
        (0, _) => 2 * tile.width + y - 1,
        _ => 2 * tile.width + tile.height + y - 3,
    }
}
