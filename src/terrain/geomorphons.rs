//! Landforms from the pattern of lines of sight (Jasiewicz and Stepinski 2013).

use crate::grid::{Band, Cell, Class, Grid, Raster, TILE};
use multiversion::multiversion;

/// Codes run from 1 in this order. The colours are those that the method's users know.
pub const LANDFORMS: [(&str, [u8; 3]); 10] = [
    ("flat", [220, 220, 220]),
    ("peak", [56, 0, 0]),
    ("ridge", [200, 0, 0]),
    ("shoulder", [255, 80, 20]),
    ("spur", [250, 210, 60]),
    ("slope", [255, 255, 60]),
    ("hollow", [180, 230, 20]),
    ("footslope", [60, 250, 150]),
    ("valley", [0, 0, 255]),
    ("pit", [0, 0, 56]),
];

/// The code, by the number of rays on which the ground is lower, then higher.
const FORMS: [[u8; 9]; 9] = [
    [1, 1, 1, 8, 8, 9, 9, 9, 10],
    [1, 1, 8, 8, 8, 9, 9, 9, 0],
    [1, 4, 6, 6, 7, 7, 9, 0, 0],
    [4, 4, 6, 6, 6, 7, 0, 0, 0],
    [4, 4, 5, 6, 6, 0, 0, 0, 0],
    [3, 3, 5, 5, 0, 0, 0, 0, 0],
    [3, 3, 3, 0, 0, 0, 0, 0, 0],
    [3, 3, 0, 0, 0, 0, 0, 0, 0],
    [2, 0, 0, 0, 0, 0, 0, 0, 0],
];

/// Each stands for two opposite rays.
const LINES: [[isize; 2]; 4] = [[1, 0], [0, 1], [1, 1], [-1, 1]];

/// Cells that are looked from side by side.
const LANES: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct Geomorphons {
    /// Rays end before this many cells; for oblong cells, of their longer side.
    pub search: u32,
    /// Rays pass over this many cells first.
    pub skip: u32,
    /// Degrees within which the ground is level.
    pub flat: f64,
}

/// One line of one row.
struct Line {
    /// From one cell to the next in the padded window.
    stride: isize,
    steps: std::ops::Range<usize>,
    /// The rise per step that is still level.
    flat: f32,
}

impl Geomorphons {
    pub fn of(self, dem: &Raster<f32>) -> Raster<u8> {
        let class = |(code, &(name, colour)): (i32, &(&str, [u8; 3]))| Class {
            code,
            name: name.into(),
            colour,
        };
        let band = Band {
            classes: (1..).zip(&LANDFORMS).map(class).collect(),
            ..Band::named("geomorphon")
        };
        let dem = dem.clone();
        Raster::computed(dem.grid.clone(), vec![band], move |job, window, out: &mut [u8]| {
            for tile in window.split(TILE, TILE) {
                let reach =
                    |row| LINES.map(|line| self.ray(&dem.grid, row, line).0).into_iter().max();
                let margin = (tile.y..tile.bottom()).filter_map(reach).max().unwrap_or(0);
                let mut heights = dem.read_padded(job, tile, margin)?;
                // The last lanes of the last row may look past the end.
                heights.extend([f32::NAN; LANES]);
                let stride = tile.width + 2 * margin;
                let inverses: Vec<_> = (0..=margin).map(|step| 1.0 / step as f32).collect();
                for (y, cells) in window.rows_of(tile).enumerate() {
                    job.check()?;
                    let lines = LINES.map(|line| {
                        let (last, length) = self.ray(&dem.grid, tile.y + y, line);
                        let flat = (self.flat.to_radians().tan() * length) as f32;
                        Line {
                            stride: line[0] + line[1] * stride as isize,
                            steps: self.skip as usize + 1..last + 1,
                            flat,
                        }
                    });
                    classify(
                        &heights,
                        (y + margin) * stride + margin,
                        &lines,
                        &inverses,
                        &mut out[cells],
                    );
                }
            }
            Ok(())
        })
    }

    /// A ray's last step, and the length of a step in metres.
    fn ray(&self, grid: &Grid, row: usize, [x, y]: [isize; 2]) -> (usize, f64) {
        let ([along, down], [width, height]) = (grid.steps(row), grid.cell_size(row));
        let [east, north] = [0, 1].map(|axis| x as f64 * along[axis] + y as f64 * down[axis]);
        let length = (east * east + north * north).sqrt();
        // Near a pole, cells grow so narrow that a ray along the row must be cut short.
        let steps = f64::from(self.search) * (width.max(height) / length).min(8.0);
        ((steps - 1e-6).ceil() as usize - 1, length)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn classify(heights: &[f32], start: usize, lines: &[Line; 4], inverses: &[f32], out: &mut [u8]) {
    let lanes = |at: usize| -> &[f32; LANES] { heights[at..].first_chunk().expect("padded") };
    for (chunk, out) in out.chunks_mut(LANES).enumerate() {
        let at = start + chunk * LANES;
        let centre = lanes(at);
        if centre.iter().all(|height| height.is_nan()) {
            out.fill(u8::NODATA);
            continue;
        }
        let (mut lower, mut higher) = ([0u32; LANES], [0u32; LANES]);
        for line in lines {
            // 1 where the ground is higher, -1 where lower, 0 where level, and NaN where there is none.
            let mut views = [[0f32; LANES]; 2];
            for (view, stride) in views.iter_mut().zip([line.stride, -line.stride]) {
                let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
                for step in line.steps.clone() {
                    let (there, inverse) =
                        (lanes(at.wrapping_add_signed(step as isize * stride)), inverses[step]);
                    for lane in 0..LANES {
                        let rise = (there[lane] - centre[lane]) * inverse;
                        low[lane] = if rise < low[lane] { rise } else { low[lane] };
                        high[lane] = if rise > high[lane] { rise } else { high[lane] };
                    }
                }
                for lane in 0..LANES {
                    let (balance, steepest) =
                        (high[lane] + low[lane], high[lane].abs().max(low[lane].abs()));
                    // Whole-metre heights give true ties, which rounding must not break.
                    let level = (steepest <= line.flat) | (balance.abs() <= 3e-7 * steepest);
                    view[lane] = if level { 0.0 } else { balance.signum() };
                }
            }
            for lane in 0..LANES {
                // At an edge, the ground is taken to go on as it comes.
                for (own, opposite) in
                    [(views[0][lane], views[1][lane]), (views[1][lane], views[0][lane])]
                {
                    let view = if own.is_nan() { -opposite } else { own };
                    lower[lane] += u32::from(view < 0.0);
                    higher[lane] += u32::from(view > 0.0);
                }
            }
        }
        for (lane, out) in out.iter_mut().enumerate() {
            *out = if centre[lane].is_nan() {
                u8::NODATA
            } else {
                FORMS[lower[lane] as usize][higher[lane] as usize]
            };
        }
    }
}
