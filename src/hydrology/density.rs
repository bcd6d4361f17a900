//! Drainage density: the length of stream in a circle, over the area of ground in it.
//!
//! Each row of the circle is the difference of two running totals, so the time per cell grows with
//! the radius and not with its square.

use super::Streams;
use super::compass::{DIRECTION, distances};
use super::padded::is_void;
use crate::grid::{Band, Cell, Grid, Raster, TILE, Window};
use crate::job::{Job, Result};
use multiversion::multiversion;

/// Lengths are whole parts of the longest step, so that their totals can wrap and stay exact.
const PARTS: f64 = 2048.0;
/// Rows of a circle reach no further than this many cells to either side, which those totals need.
const FURTHEST: f64 = (1 << 19) as f64 - 1.0;

impl Streams<'_> {
    /// Kilometres of stream per square kilometre within `radius` metres of each cell, stored.
    /// Only cells with data count as area.
    pub fn density(&self, job: &Job, radius: f64) -> Result<Raster<f32>> {
        let (tiling, grid) = (&self.flow.tiling, &*self.flow.tiling.grid);
        let longest = (0..grid.height).flat_map(|row| distances(grid, row)).fold(0.0, f64::max);
        job.expect_passes(2);
        let totals = self.totals(job, longest / PARTS)?;
        let band = Band { unit: "km/km²".into(), ..Band::named("drainage density") };
        tiling.raster(job, band, |_, tile| {
            let codes = self.flow.codes.read(job, tile)?;
            if is_void(&codes) {
                return Ok(vec![f32::NAN; tile.cells()]);
            }
            let (lengths, areas) = sum_circles(job, &totals, tile, radius)?;
            let scale = (1000.0 * longest / PARTS) as f32;
            let density = |((length, area), code): ((f32, f32), u8)| {
                if code.is_valid() { scale * length / area } else { f32::NAN }
            };
            Ok(lengths.into_iter().zip(areas).zip(codes).map(density).collect())
        })
    }

    /// Two bands of totals from the start of each row: of stream length, and of cells with data.
    fn totals(&self, job: &Job, unit: f64) -> Result<Raster<u32>> {
        let (tiling, grid) = (&self.flow.tiling, &self.flow.tiling.grid);
        let rows: Vec<_> = tiling.tiles.chunk_by(|a, b| a.y == b.y).collect();
        let tiles = job.map(&rows, |&row| {
            let steps: Vec<_> = (row[0].y..row[0].bottom()).map(|y| distances(grid, y)).collect();
            let mut sums = vec![0u32; 2 * steps.len()];
            let total = |&tile: &Window| {
                let mut planes = vec![0; tile.cells()];
                for cell in self.cells[tiling.holding([tile.x, tile.y])].load()?.iter() {
                    let (at, direction) = (usize::from(cell.cell), cell.code & DIRECTION);
                    planes[at] =
                        (steps[at / tile.width][usize::from(direction)] / unit + 0.5) as u32;
                }
                let codes = self.flow.codes.read(job, tile)?;
                planes.extend(codes.iter().map(|code| u32::from(code.is_valid())));
                for (line, sum) in planes.chunks_mut(tile.width).zip(&mut sums) {
                    for value in line {
                        *sum = sum.wrapping_add(*value);
                        *value = *sum;
                    }
                }
                Raster::store_tile(job, tile, &planes)
            };
            row.iter().map(total).collect::<Result<Vec<_>>>()
        })?;
        Ok(Raster::from_tiles(grid.clone(), vec![Band::default(); 2], tiles.concat()))
    }
}

/// The columns, relative to a cell in row `y`, of the last cell before its circle and the last in
/// it, in row `other`.
fn span(grid: &Grid, y: usize, other: usize, radius: f64) -> Option<[isize; 2]> {
    let ([across, down], rows) = (grid.steps(y), other as f64 - y as f64);
    let width = (across[0] * across[0] + across[1] * across[1]).sqrt();
    let middle = -rows * (across[0] * down[0] + across[1] * down[1]) / (width * width);
    let rise = rows * grid.cell_area(y) / width;
    // A centre that lies on the circle is inside, whatever the rounding.
    let half = (radius * radius * (1.0 + 1e-9) - rise * rise).sqrt() / width;
    let limit = FURTHEST.min(grid.width as f64);
    let ends = [(middle - half).ceil() - 1.0, (middle + half).floor()];
    (ends[0] < ends[1]).then(|| ends.map(|end| end.clamp(-limit, limit) as isize))
}

/// The length in parts and the area in square metres within `radius` of each cell of a tile.
fn sum_circles(
    job: &Job,
    totals: &Raster<u32>,
    tile: Window,
    radius: f64,
) -> Result<(Vec<f32>, Vec<f32>)> {
    let grid = &*totals.grid;
    let rows_within = |y| (radius * grid.cell_size(y)[0] / grid.cell_area(y)) as usize;
    let reach = (tile.y..tile.bottom()).map(rows_within).max().unwrap_or(0).min(grid.height) + 1;
    let (top, bottom) = (tile.y.saturating_sub(reach), grid.height.min(tile.bottom() + reach));
    let (mut lengths, mut areas) = (vec![0.0; tile.cells()], vec![0.0; tile.cells()]);
    for strip in Window::new(0, top, 1, bottom - top).split(1, TILE) {
        job.check()?;
        let mut spans = Vec::new();
        for y in tile.y..tile.bottom() {
            let near = strip.y.max(y.saturating_sub(reach))..strip.bottom().min(y + reach + 1);
            spans.extend(near.filter_map(|other| Some((y, other, span(grid, y, other, radius)?))));
        }
        if spans.is_empty() {
            continue;
        }
        let side = |end: usize| {
            let shifts = spans.iter().map(|span| span.2[end]);
            let (least, most) = (shifts.clone().min().unwrap_or(0), shifts.max().unwrap_or(0));
            Side::read(job, totals, tile, strip, least, most)
        };
        let sides = [side(0)?, side(1)?];
        for &(y, other, ends) in &spans {
            let row = tile.index(tile.x, y)..tile.index(tile.right(), y);
            let weights = [1.0, grid.cell_area(other) as f32];
            for (plane, sums) in [&mut lengths, &mut areas].into_iter().enumerate() {
                let line = plane * strip.height + other - strip.y;
                let [before, last] = [0, 1].map(|end| sides[end].line(line, ends[end]));
                add_differences(&mut sums[row.clone()], before, last, weights[plane]);
            }
        }
    }
    Ok((lengths, areas))
}

/// The totals that one side of a tile's circles passes through, in a strip of rows.
struct Side {
    totals: Vec<u32>,
    width: usize,
    least: isize,
}

impl Side {
    /// The tile's columns, shifted by anything from `least` to `most`.
    fn read(
        job: &Job,
        raster: &Raster<u32>,
        tile: Window,
        strip: Window,
        least: isize,
        most: isize,
    ) -> Result<Self> {
        let (start, end) = (tile.x as isize + least, tile.right() as isize + most);
        let [first, last] =
            [start, end - 1].map(|x| x.clamp(0, raster.grid.width as isize - 1) as usize);
        let inside = Window { x: first, width: last + 1 - first, ..strip };
        let (width, mut totals) = ((end - start) as usize, Vec::new());
        // Totals are 0 before the grid, and stay as they are after it.
        for line in raster.read(job, inside)?.chunks(inside.width) {
            let line_end = totals.len() + width;
            totals.resize(totals.len() + (-start).max(0) as usize, 0);
            totals.extend_from_slice(line);
            totals.resize(line_end, line[inside.width - 1]);
        }
        Ok(Self { totals, width, least })
    }

    fn line(&self, line: usize, shift: isize) -> &[u32] {
        &self.totals[line * self.width + (shift - self.least) as usize..]
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_differences(sums: &mut [f32], before: &[u32], last: &[u32], weight: f32) {
    for ((sum, before), last) in sums.iter_mut().zip(before).zip(last) {
        *sum += weight * last.wrapping_sub(*before) as i32 as f32;
    }
}
