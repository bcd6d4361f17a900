//! Numbers the patches of a class map: cells of one class that are joined by their sides.

use crate::grid::{Band, Cell, Grid, Raster, TILE, Tile, Window};
use crate::job::{Job, Result};
use std::sync::Arc;

pub struct Patches {
    /// From 1, and 0 where the map has no data.
    pub numbers: Raster<u32>,
    /// The class of each patch, by its number; no data for 0.
    pub classes: Vec<i32>,
}

/// Disjoint sets of pieces, in which a piece's parent is never a later one. Piece 0 is no data.
struct Pieces {
    parents: Vec<u32>,
    classes: Vec<i32>,
}

impl Pieces {
    fn new() -> Self {
        Self { parents: vec![0], classes: vec![i32::NODATA] }
    }

    fn push(&mut self, class: i32) -> u32 {
        let piece = self.parents.len() as u32;
        self.parents.push(piece);
        self.classes.push(class);
        piece
    }

    fn root(&mut self, mut piece: u32) -> u32 {
        while self.parents[piece as usize] != piece {
            self.parents[piece as usize] = self.parents[self.parents[piece as usize] as usize];
            piece = self.parents[piece as usize];
        }
        piece
    }

    /// Joins two pieces that touch, if they are of one class.
    fn touch(&mut self, a: u32, b: u32) {
        if self.classes[a as usize] == self.classes[b as usize] {
            let (a, b) = (self.root(a), self.root(b));
            self.parents[a.max(b) as usize] = a.min(b);
        }
    }

    /// The number of each piece's set, and the class of each set.
    fn numbered(self) -> (Vec<u32>, Vec<i32>) {
        let (mut numbers, mut classes) = (self.parents, Vec::new());
        for piece in 0..numbers.len() {
            if numbers[piece] as usize == piece {
                numbers[piece] = classes.len() as u32;
                classes.push(self.classes[piece]);
            } else {
                numbers[piece] = numbers[numbers[piece] as usize];
            }
        }
        (numbers, classes)
    }
}

impl Patches {
    /// `map` has one band. Each tile is numbered alone, and then patches are joined across seams.
    pub fn of(job: &Job, map: &Raster<i32>) -> Result<Self> {
        let (what, advice) = ("the table of patches", "use a smaller --extent");
        let (grid, mut memory) = (&map.grid, job.budget().reserve(0, what, advice)?);
        let (mut pieces, mut tiles, mut offsets) = (Pieces::new(), Vec::new(), Vec::new());
        job.stream(
            &grid.tiles(),
            8,
            |&tile| of_tile(job, map, tile),
            |(tile, classes)| {
                tiles.push(tile);
                offsets.push(pieces.parents.len() as u32 - 1);
                for &class in &classes[1..] {
                    pieces.push(class);
                }
                memory.grow_to(16 * pieces.parents.len(), what, advice)
            },
        )?;
        let local = Raster::from_tiles(grid.clone(), vec![Band::default()], tiles);
        let unjoined = offset(grid, local, offsets);
        for tile in grid.tiles() {
            job.check()?;
            if tile.x > 0 {
                let columns = unjoined.read(job, Window { x: tile.x - 1, width: 2, ..tile })?;
                columns.chunks(2).for_each(|pair| pieces.touch(pair[0], pair[1]));
            }
            if tile.y > 0 {
                let rows = unjoined.read(job, Window { y: tile.y - 1, height: 2, ..tile })?;
                rows.iter().zip(&rows[tile.width..]).for_each(|(&a, &b)| pieces.touch(a, b));
            }
        }
        let (numbers, classes) = pieces.numbered();
        Ok(Self { numbers: unjoined.map(move |piece| numbers[piece as usize]), classes })
    }
}

/// The patches within one tile, and their classes.
fn of_tile(job: &Job, map: &Raster<i32>, tile: Window) -> Result<(Vec<Tile>, Vec<i32>)> {
    let (values, mut pieces) = (map.read(job, tile)?, Pieces::new());
    let mut cells: Vec<u32> = Vec::with_capacity(values.len());
    for run in values.chunks(tile.width).flat_map(|row| row.chunk_by(|a, b| a == b)) {
        let piece = if run[0].is_valid() { pieces.push(run[0]) } else { 0 };
        if let Some(above) = cells.len().checked_sub(tile.width).filter(|_| piece > 0) {
            let above = cells[above..][..run.len()].chunk_by(|a, b| a == b);
            above.for_each(|other| pieces.touch(piece, other[0]));
        }
        cells.resize(cells.len() + run.len(), piece);
    }
    let (numbers, classes) = pieces.numbered();
    cells.iter_mut().for_each(|cell| *cell = numbers[*cell as usize]);
    Ok((Raster::store_tile(job, tile, &cells)?, classes))
}

/// `local`, with each tile's numbers raised by its offset.
fn offset(grid: &Arc<Grid>, local: Raster<u32>, offsets: Vec<u32>) -> Raster<u32> {
    let across = grid.width.div_ceil(TILE);
    Raster::computed(grid.clone(), local.bands.clone(), move |job, window, out| {
        local.read_into(job, window, out)?;
        for part in window.split(TILE, TILE) {
            let offset = offsets[part.y / TILE * across + part.x / TILE];
            for row in window.rows_of(part) {
                out[row].iter_mut().for_each(|cell| *cell += if *cell > 0 { offset } else { 0 });
            }
        }
        Ok(())
    })
}
