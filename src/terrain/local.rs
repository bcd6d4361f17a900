//! Indices of a cell and its eight neighbours.

use super::math::{bearing, quarter_angle};
use crate::grid::{Band, Grid, Raster};
use multiversion::multiversion;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Local {
    Elevation,
    /// In degrees.
    Slope,
    /// The tangent of the slope.
    Gradient,
    /// The fall per metre eastward and northward.
    FallEast,
    FallNorth,
    Aspect,
    Curvature,
    PlanCurvature,
    ProfileCurvature,
    Tpi,
    Roughness,
    SurfaceRatio,
}

/// Heights above the centre's, row by row.
type Nine = [f32; 9];

/// One row's cells on the ground.
#[derive(Clone, Copy)]
struct Spacing {
    /// Turns Horn's sums along a row and down a column into the fall eastward, and northward.
    fall: [[f32; 2]; 2],
    /// One over a cell's width and height.
    inverse: [f32; 2],
}

impl Spacing {
    fn of(grid: &Grid, row: usize) -> Self {
        let [[a, b], [c, d]] = grid.steps(row);
        let factor = -1.0 / (8.0 * (a * d - b * c));
        let fall = [[d, -b], [-c, a]].map(|pair| pair.map(|value| (value * factor) as f32));
        Self { fall, inverse: grid.cell_size(row).map(|side| (1.0 / side) as f32) }
    }

    /// Horn (1981).
    #[inline(always)]
    fn fall(&self, z: Nine) -> [f32; 2] {
        let along = (z[2] - z[0]) + 2.0 * (z[5] - z[3]) + (z[8] - z[6]);
        let down = (z[6] - z[0]) + 2.0 * (z[7] - z[1]) + (z[8] - z[2]);
        let [east, north] = self.fall;
        [east[0] * along + east[1] * down, north[0] * along + north[1] * down]
    }

    #[inline(always)]
    fn gradient_squared(&self, z: Nine) -> f32 {
        let [east, north] = self.fall(z);
        east * east + north * north
    }

    /// Total and profile curvature after Zevenbergen and Thorne (1987), with ArcGIS's signs and factor.
    #[inline(always)]
    fn curvatures(&self, z: Nine) -> [f32; 3] {
        let [x, y] = self.inverse;
        let (xx, yy, xy) = (
            (z[3] + z[5]) * x * x,
            (z[1] + z[7]) * y * y,
            (z[0] - z[2] - z[6] + z[8]) * x * y / 4.0,
        );
        let (p, q) = ((z[5] - z[3]) * x, (z[7] - z[1]) * y);
        let norm = if p * p + q * q > 0.0 { 100.0 / (p * p + q * q) } else { 0.0 };
        let plan = -(xx * q * q + yy * p * p - 2.0 * xy * p * q) * norm;
        [-100.0 * (xx + yy), plan, (xx * p * p + yy * q * q + 2.0 * xy * p * q) * norm]
    }
}

/// A band for each of `indices`. Every cell with a height gets values.
pub fn local(dem: &Raster<f32>, indices: &[Local]) -> Raster<f32> {
    let (dem, indices) = (dem.clone(), indices.to_vec());
    Raster::computed(
        dem.grid.clone(),
        vec![Band::default(); indices.len()],
        move |job, window, out: &mut [f32]| {
            // A few rows at a time, which stay in the cache from reading to the last index.
            let (mut gaps, stride) = (Vec::new(), window.width + 2);
            for part in window.split(usize::MAX, 32) {
                let heights = dem.read_padded(job, part, 1)?;
                for (y, cells) in window.rows_of(part).enumerate() {
                    let (rows, spacing) = (
                        [0, 1, 2].map(|row| &heights[(y + row) * stride..][..stride]),
                        Spacing::of(&dem.grid, part.y + y),
                    );
                    find_gaps(rows, &mut gaps);
                    for (&index, plane) in indices.iter().zip(out.chunks_mut(window.cells())) {
                        let out = &mut plane[cells.clone()];
                        compute(index, rows, spacing, out);
                        for (x, z) in &gaps {
                            compute(
                                index,
                                [&z[..3], &z[3..6], &z[6..]],
                                spacing,
                                &mut out[*x..=*x],
                            );
                        }
                    }
                }
            }
            Ok(())
        },
    )
}

/// Lists the cells that have a height but lack a neighbour, each with its window made whole.
#[multiversion(targets("x86_64+avx2"))]
fn find_gaps(rows: [&[f32]; 3], gaps: &mut Vec<(usize, Nine)>) {
    gaps.clear();
    let width = rows[0].len() - 2;
    for start in (0..width).step_by(62) {
        let end = (start + 62).min(width);
        let missing = |row: &[f32]| {
            row[start..end + 2].iter().fold(false, |any, height| any | height.is_nan())
        };
        if missing(rows[0]) | missing(rows[1]) | missing(rows[2]) {
            for x in (start..end).filter(|&x| !rows[1][x + 1].is_nan()) {
                let z: Nine = std::array::from_fn(|cell| rows[cell / 3][x + cell % 3]);
                if z.iter().any(|height| height.is_nan()) {
                    gaps.push((x, extend(z)));
                }
            }
        }
    }
}

/// Continues the ground into missing cells, in a way that is exact on a plane.
fn extend(mut z: Nine) -> Nine {
    let given = z;
    // Each side with the corners at its ends, and the two sides that those lie beside.
    for (side, corners) in
        [(1, [(0, 3), (2, 5)]), (3, [(0, 1), (6, 7)]), (5, [(2, 1), (8, 7)]), (7, [(6, 3), (8, 5)])]
    {
        let beside = corners.map(|(corner, other)| z[4] + (given[corner] - given[other]));
        let guesses = [given[side], 2.0 * z[4] - given[8 - side], beside[0], beside[1]];
        z[side] = guesses.into_iter().find(|height| !height.is_nan()).unwrap_or(z[4]);
    }
    for (corner, a, b) in [(0, 1, 3), (2, 1, 5), (6, 7, 3), (8, 7, 5)] {
        if z[corner].is_nan() {
            z[corner] = z[a] + (z[b] - z[4]);
        }
    }
    z
}

#[multiversion(targets("x86_64+avx2"))]
fn compute(index: Local, rows: [&[f32]; 3], spacing: Spacing, out: &mut [f32]) {
    macro_rules! each {
        (|$z:ident| $value:expr) => {{
            let (above, own, below) =
                (&rows[0][..out.len() + 2], &rows[1][..out.len() + 2], &rows[2][..out.len() + 2]);
            for x in 0..out.len() {
                let centre = own[x + 1];
                #[rustfmt::skip]
                let $z = [
                                    above[x] - centre, above[x + 1] - centre, above[x + 2] - centre,
                                    own[x] - centre, 0.0, own[x + 2] - centre,
                                    below[x] - centre, below[x + 1] - centre, below[x + 2] - centre,
                                ];
                let value: f32 = $value;
                out[x] = if centre.is_nan() { centre } else { value };
            }
        }};
    }
    match index {
        Local::Elevation => out.copy_from_slice(&rows[1][1..=out.len()]),
        Local::Slope => {
            each!(|z| quarter_angle(spacing.gradient_squared(z).sqrt(), 1.0).to_degrees())
        }
        Local::Gradient => each!(|z| spacing.gradient_squared(z).sqrt()),
        Local::FallEast => each!(|z| spacing.fall(z)[0]),
        Local::FallNorth => each!(|z| spacing.fall(z)[1]),
        Local::Aspect => each!(|z| bearing(spacing.fall(z)[0], spacing.fall(z)[1])),
        Local::Curvature => each!(|z| spacing.curvatures(z)[0]),
        Local::PlanCurvature => each!(|z| spacing.curvatures(z)[1]),
        Local::ProfileCurvature => each!(|z| spacing.curvatures(z)[2]),
        Local::Tpi => each!(|z| (z[0] + z[1] + z[2] + z[3] + z[5] + z[6] + z[7] + z[8]) / -8.0),
        Local::Roughness => each!(|z| range(z)),
        Local::SurfaceRatio => each!(|z| (1.0 + spacing.gradient_squared(z)).sqrt()),
    }
}

#[inline(always)]
fn range(z: Nine) -> f32 {
    let (mut low, mut high) = (0.0, 0.0);
    for height in z {
        low = if height < low { height } else { low };
        high = if height > high { height } else { high };
    }
    high - low
}
