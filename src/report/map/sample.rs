//! A map's rasters, reduced to one value for each square of cells.

use super::{Base, Map};
use crate::grid::{Cell, Raster, TILE, Window};
use crate::job::{Job, Result};

/// Each layer is a plane per band, or empty if the map lacks it.
#[derive(Default)]
pub struct Layers {
    pub base: Vec<f32>,
    pub measure: Vec<f32>,
    pub classes: Vec<i32>,
    pub labels: Vec<u32>,
}

pub struct Sample {
    /// The cells that were read.
    pub window: Window,
    /// The side of a square, in cells.
    pub step: usize,
    /// The squares.
    pub size: Window,
    pub layers: Layers,
}

impl Sample {
    pub fn read(job: &Job, map: &Map, window: Window, step: usize) -> Result<Self> {
        let size = Window::new(0, 0, window.width.div_ceil(step), window.height.div_ceil(step));
        let side = (TILE / step).max(1);
        let read = |&part: &Window| {
            let (x, y) = (window.x + part.x * step, window.y + part.y * step);
            let cells = Window::new(x, y, part.width * step, part.height * step);
            let block = Block { job, cells: window.overlap(cells).expect("a part"), step };
            let base = map.base.as_ref().map(|(Base::Relief(base) | Base::Image(base))| base);
            let layers = Layers {
                base: block.means(base)?,
                measure: block.means(map.measure.as_ref().map(|measure| &measure.values))?,
                classes: block.middles(map.classes.as_ref())?,
                labels: block.middles(map.outlines.as_ref())?,
            };
            Ok((part, layers))
        };
        let mut all = Layers::default();
        job.stream(&size.split(side, side), 8, read, |(part, layers)| {
            paste(&mut all.base, size, &layers.base, part);
            paste(&mut all.measure, size, &layers.measure, part);
            paste(&mut all.classes, size, &layers.classes, part);
            paste(&mut all.labels, size, &layers.labels, part);
            Ok(())
        })?;
        Ok(Self { window, step, size, layers: all })
    }

    /// How often neighbours in a row differ within some cells, over all levels and classes.
    pub fn borders_in(&self, cells: Window) -> usize {
        let [x, y, width, height] =
            [cells.x, cells.y, cells.width, cells.height].map(|v| v / self.step);
        let part = Window::new(x, y, width, height);
        borders(&self.layers.labels, self.size, part)
            + borders(&self.layers.classes, self.size, part)
    }
}

pub fn borders<T: Cell>(planes: &[T], whole: Window, part: Window) -> usize {
    let rows =
        planes.chunks(whole.cells()).flat_map(|plane| whole.rows_of(part).map(|row| &plane[row]));
    rows.map(|row| row.windows(2).filter(|pair| pair[0] != pair[1]).count()).sum()
}

fn paste<T: Cell>(all: &mut Vec<T>, whole: Window, planes: &[T], part: Window) {
    all.resize(planes.len() / part.cells() * whole.cells(), T::NODATA);
    for (all, plane) in all.chunks_mut(whole.cells()).zip(planes.chunks(part.cells())) {
        for (row, values) in whole.rows_of(part).zip(plane.chunks(part.width)) {
            all[row].copy_from_slice(values);
        }
    }
}

/// Cells that are read at once.
struct Block<'a> {
    job: &'a Job,
    cells: Window,
    step: usize,
}

impl Block<'_> {
    /// `reduce` appends the squares of a strip of `step` rows, or fewer at the edge.
    fn strips<T: Cell>(
        &self,
        raster: Option<&Raster<T>>,
        mut reduce: impl FnMut(&[T], &mut Vec<T>),
    ) -> Result<Vec<T>> {
        let Some(raster) = raster else { return Ok(Vec::new()) };
        let (values, mut squares) = (raster.read(self.job, self.cells)?, Vec::new());
        if self.step == 1 {
            return Ok(values);
        }
        for plane in values.chunks(self.cells.cells()) {
            plane
                .chunks(self.step * self.cells.width)
                .for_each(|strip| reduce(strip, &mut squares));
        }
        Ok(squares)
    }

    fn middles<T: Cell>(&self, raster: Option<&Raster<T>>) -> Result<Vec<T>> {
        let width = self.cells.width;
        self.strips(raster, |strip, squares| {
            let row = &strip[strip.len() / width / 2 * width..][..width];
            squares.extend(row.chunks(self.step).map(|cells| cells[cells.len() / 2]));
        })
    }

    /// The means of the cells that have data.
    fn means(&self, raster: Option<&Raster<f32>>) -> Result<Vec<f32>> {
        let (mut sums, mut counts) = (vec![0f32; self.cells.width], vec![0f32; self.cells.width]);
        self.strips(raster, |strip, squares| {
            sums.fill(0.0);
            counts.fill(0.0);
            for row in strip.chunks(self.cells.width) {
                for ((sum, count), &value) in sums.iter_mut().zip(&mut counts).zip(row) {
                    *sum += if value.is_nan() { 0.0 } else { value };
                    *count += if value.is_nan() { 0.0 } else { 1.0 };
                }
            }
            let columns = sums.chunks(self.step).zip(counts.chunks(self.step));
            squares.extend(
                columns.map(|(sums, counts)| sums.iter().sum::<f32>() / counts.iter().sum::<f32>()),
            );
        })
    }
}
