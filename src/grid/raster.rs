//! A raster is a grid, its bands, and a way to read any window.
//!
//! Most rasters are computed on demand from others, so reading, computing and writing overlap
//! and nothing whole is held. [`Raster::stored`] computes one once, for stages that read it often.

use super::{
    Band, Cell, Encoded, Encoding, Grid, Planes, Reuse, Slabs, TILE, Tile, Visitor, Window,
};
use crate::job::{Job, Result};
use std::sync::Arc;

type Read<T> = dyn Fn(&Job, Window, &mut [T]) -> Result<()> + Send + Sync;

/// Windows are arrays of one plane per band, each row-major. Clones share the data.
#[derive(Clone)]
pub struct Raster<T> {
    pub grid: Arc<Grid>,
    pub bands: Vec<Band>,
    read: Arc<Read<T>>,
}

impl<T: Cell> Raster<T> {
    /// `read` sets every cell of any window within the grid. It is called from many threads,
    /// and must not start parallel work of its own: its caller may hold a lock.
    pub fn computed(
        grid: Arc<Grid>,
        bands: Vec<Band>,
        read: impl Fn(&Job, Window, &mut [T]) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { grid, bands, read: Arc::new(read) }
    }

    /// A raster over `values`, one plane per band.
    ///
    /// ```
    /// use arpent::{grid::{Grid, Raster, Window}, job::Job};
    /// let raster = Raster::from_values(Grid::plain(2, 2), vec![1u32, 2, 3, 4]);
    /// assert_eq!(Job::run(|job| raster.read(job, Window::new(1, 0, 1, 2))), Ok(vec![2, 4]));
    /// ```
    pub fn from_values(grid: Grid, values: Vec<T>) -> Self {
        let whole = grid.window();
        let bands = vec![Band::default(); values.len() / whole.cells()];
        Self::computed(grid.into(), bands, move |_, window, out| {
            let rows = values
                .chunks(whole.cells())
                .flat_map(|plane| whole.rows_of(window).map(|row| &plane[row]));
            out.chunks_mut(window.width).zip(rows).for_each(|(out, row)| out.copy_from_slice(row));
            Ok(())
        })
    }

    /// A raster of tiles in the store: `tiles[i][band]` for each of [`Grid::tiles`],
    /// as [`Raster::store_tile`] makes them.
    pub fn from_tiles(grid: Arc<Grid>, bands: Vec<Band>, tiles: Vec<Vec<Tile>>) -> Self {
        let planes = Arc::new(Stored { across: grid.width.div_ceil(TILE), tiles });
        Self::encoded(grid, bands, planes).decode()
    }

    /// Puts the planes of one tile into the store.
    pub fn store_tile(job: &Job, window: Window, values: &[T]) -> Result<Vec<Tile>> {
        let planes = values.chunks(window.cells());
        planes.map(|plane| Tile::cut(job, bytemuck::cast_slice(plane), window, window)).collect()
    }

    fn encoded(grid: Arc<Grid>, bands: Vec<Band>, planes: Arc<dyn Planes>) -> Encoded {
        let encodings = vec![Encoding::plain(Some(T::NODATA.into())); bands.len()];
        Encoded {
            name: "an earlier result".into(),
            grid,
            bands,
            sample: T::TYPE,
            encodings,
            planes,
        }
    }

    pub fn with_bands(self, bands: Vec<Band>) -> Self {
        assert_eq!(bands.len(), self.bands.len());
        Self { bands, ..self }
    }

    pub fn read_into(&self, job: &Job, window: Window, out: &mut [T]) -> Result<()> {
        debug_assert_eq!(self.grid.window().overlap(window), Some(window));
        debug_assert_eq!(out.len(), window.cells() * self.bands.len());
        (self.read)(job, window, out)
    }

    pub fn read(&self, job: &Job, window: Window) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); window.cells() * self.bands.len()];
        self.read_into(job, window, &mut values)?;
        Ok(values)
    }

    /// Reads `window` and `margin` cells all round it. Cells off the grid have no data.
    pub fn read_padded(&self, job: &Job, window: Window, margin: usize) -> Result<Vec<T>> {
        let padded = Window {
            width: window.width + 2 * margin,
            height: window.height + 2 * margin,
            ..window
        };
        let mut values = vec![T::zeroed(); padded.cells() * self.bands.len()];
        self.read_shifted(job, padded, [-(margin as isize); 2], &mut values)?;
        Ok(values)
    }

    fn read_shifted(
        &self,
        job: &Job,
        window: Window,
        [dx, dy]: [isize; 2],
        out: &mut [T],
    ) -> Result<()> {
        // Both rectangles move right and down until neither has negative coordinates.
        let (left, top) = ((-dx).max(0) as usize, (-dy).max(0) as usize);
        let wanted =
            Window { x: window.x + dx.max(0) as usize, y: window.y + dy.max(0) as usize, ..window };
        let Some(part) = wanted.overlap(Window { x: left, y: top, ..self.grid.window() }) else {
            out.fill(T::NODATA);
            return Ok(());
        };
        let inside = Window { x: part.x - left, y: part.y - top, ..part };
        let mut from = part.cells() * self.bands.len();
        self.read_into(job, inside, &mut out[..from])?;
        if part == wanted {
            return Ok(());
        }
        // Spread the rows in place, last first, and blank the gaps.
        let mut end = out.len();
        for band in (0..self.bands.len()).rev() {
            for y in (part.y..part.bottom()).rev() {
                let to = band * wanted.cells() + wanted.index(part.x, y);
                from -= part.width;
                out.copy_within(from..from + part.width, to);
                out[to + part.width..end].fill(T::NODATA);
                end = to;
            }
        }
        out[..end].fill(T::NODATA);
        Ok(())
    }

    /// The same cells on `grid`, whose first cell is this raster's cell `shift`.
    pub fn shifted(&self, grid: Arc<Grid>, shift: [isize; 2]) -> Self {
        let this = self.clone();
        Self::computed(grid, self.bands.clone(), move |job, window, out| {
            this.read_shifted(job, window, shift, out)
        })
    }

    pub fn crop(&self, window: Window) -> Self {
        if window == self.grid.window() {
            return self.clone();
        }
        self.shifted(self.grid.crop(window).into(), [window.x as isize, window.y as isize])
    }

    /// The bands of several rasters on one grid, in order.
    pub fn stack(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let bands = parts.iter().flat_map(|part| part.bands.clone()).collect();
        Self::computed(parts[0].grid.clone(), bands, move |job, window, mut out| {
            for part in &parts {
                let planes = out.split_off_mut(..part.bands.len() * window.cells());
                part.read_into(job, window, planes.expect("a plane per band"))?;
            }
            Ok(())
        })
    }

    /// Some of the bands, counted from 0.
    pub fn select(&self, chosen: &[usize]) -> Self {
        if chosen.iter().copied().eq(0..self.bands.len()) {
            return self.clone();
        }
        let (bands, chosen) =
            (chosen.iter().map(|&band| self.bands[band].clone()).collect(), chosen.to_vec());
        self.derive(bands, move |values, cells, out: &mut [T]| {
            for (out, &band) in out.chunks_mut(cells).zip(&chosen) {
                out.copy_from_slice(&values[band * cells..][..cells]);
            }
        })
    }

    /// Other bands, computed cell by cell. `compute` gets this raster's planes, the number of
    /// cells in a plane, and the planes to set.
    pub fn derive<U: Cell>(
        &self,
        bands: Vec<Band>,
        compute: impl Fn(&[T], usize, &mut [U]) + Send + Sync + 'static,
    ) -> Raster<U> {
        let this = self.clone();
        Raster::computed(self.grid.clone(), bands, move |job, window, out| {
            compute(&this.read(job, window)?, window.cells(), out);
            Ok(())
        })
    }

    pub fn map<U: Cell>(&self, change: impl Fn(T) -> U + Send + Sync + 'static) -> Raster<U> {
        self.derive(self.bands.clone(), move |values, _, out| {
            out.iter_mut().zip(values).for_each(|(out, &value)| *out = change(value));
        })
    }

    /// No data wherever any band of `mask`, on the same grid, has none.
    pub fn masked<U: Cell>(&self, mask: &Raster<U>) -> Self {
        let (this, mask) = (self.clone(), mask.clone());
        Self::computed(self.grid.clone(), self.bands.clone(), move |job, window, out| {
            let shown = Raster::<U>::valid_cells(&mask.read(job, window)?, window.cells());
            if !shown.contains(&true) {
                out.fill(T::NODATA);
                return Ok(());
            }
            this.read_into(job, window, out)?;
            for plane in out.chunks_mut(window.cells()) {
                plane
                    .iter_mut()
                    .zip(&shown)
                    .for_each(|(cell, &shown)| *cell = if shown { *cell } else { T::NODATA });
            }
            Ok(())
        })
    }

    /// Which cells of a window that was read have data in every band.
    pub fn valid_cells(values: &[T], cells: usize) -> Vec<bool> {
        let mut valid = vec![true; cells];
        for plane in values.chunks(cells) {
            valid.iter_mut().zip(plane).for_each(|(valid, cell)| *valid &= cell.is_valid());
        }
        valid
    }

    /// Whether some cell has data in every band. It stops at the first.
    pub fn has_data(&self, job: &Job) -> Result<bool> {
        for tile in self.grid.tiles() {
            job.check()?;
            if Self::valid_cells(&self.read(job, tile)?, tile.cells()).contains(&true) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Computes every tile now, in parallel. The result depends on no input any more.
    pub fn keep(&self, job: &Job) -> Result<Encoded> {
        let tiles = job
            .map(&self.grid.tiles(), |&tile| Self::store_tile(job, tile, &self.read(job, tile)?))?;
        let planes = Arc::new(Stored { across: self.grid.width.div_ceil(TILE), tiles });
        Ok(Self::encoded(self.grid.clone(), self.bands.clone(), planes))
    }

    /// [`Raster::keep`], as the same type of raster.
    pub fn stored(&self, job: &Job) -> Result<Self> {
        Ok(self.keep(job)?.decode())
    }

    /// Computes only windows of a fixed lattice of `size`, each when first needed.
    pub fn cached(&self, size: [usize; 2], reuse: Reuse) -> Self {
        let this = self.clone();
        let slabs =
            Slabs::new(&self.grid, size, self.bands.len(), reuse, move |job, window, bytes| {
                bytes.clear();
                bytes.extend_from_slice(bytemuck::cast_slice(&this.read(job, window)?));
                Ok(())
            });
        Self::encoded(self.grid.clone(), self.bands.clone(), Arc::new(slabs)).decode()
    }
}

struct Stored {
    across: usize,
    tiles: Vec<Vec<Tile>>,
}

impl Planes for Stored {
    fn visit(&self, _: &Job, window: Window, visitor: &mut Visitor) -> Result<()> {
        for part in window.split(TILE, TILE) {
            for (plane, tile) in
                self.tiles[part.y / TILE * self.across + part.x / TILE].iter().enumerate()
            {
                tile.view(part, |view| visitor(plane, part, view))?;
            }
        }
        Ok(())
    }
}
