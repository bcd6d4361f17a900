//! The topographic position index within a radius.
//!
//! Each row of the circle is the difference of two running totals, so the time per cell grows with
//! the radius and not with its square.

use crate::grid::{Band, Grid, Raster, TILE};
use crate::job::{Error, Result};
use multiversion::multiversion;

const LARGEST_RADIUS: usize = 1000;

/// Each height minus the mean of the other cells whose centres are within `radius` metres.
pub fn position(dem: &Raster<f32>, radius: f64) -> Result<Raster<f32>> {
    let grid = dem.grid.clone();
    let [narrow, wide] = [f64::min, f64::max]
        .map(|pick| grid.cell_size(grid.height / 2).into_iter().reduce(pick).expect("two sides"));
    if radius < wide || radius > narrow * LARGEST_RADIUS as f64 {
        let most = narrow * LARGEST_RADIUS as f64;
        return Err(Error::Usage(format!(
            "--radius for tpi must be from {wide:.2} to {most:.0} m on this grid, not {radius}"
        )));
    }
    let dem = dem.clone();
    Ok(Raster::computed(
        grid.clone(),
        vec![Band::default()],
        move |job, window, out: &mut [f32]| {
            for tile in window.split(TILE, TILE) {
                let circles: Vec<_> =
                    (tile.y..tile.bottom()).map(|row| half_widths(&grid, row, radius)).collect();
                let margin =
                    circles.iter().map(|circle| circle[0].max(circle.len() - 1)).max().unwrap_or(0);
                let (heights, stride) =
                    (dem.read_padded(job, tile, margin)?, tile.width + 2 * margin);
                // The sum of the heights, and their number, before each cell of a row.
                let mut totals = Vec::with_capacity(heights.len() / stride * (stride + 1));
                for row in heights.chunks(stride) {
                    totals.push([0.0; 2]);
                    totals.extend(row.iter().scan([0.0; 2], |total, &height| {
                        *total = if height.is_nan() {
                            *total
                        } else {
                            [total[0] + f64::from(height), total[1] + 1.0]
                        };
                        Some(*total)
                    }));
                }
                for (y, (cells, circle)) in window.rows_of(tile).zip(&circles).enumerate() {
                    job.check()?;
                    let mut sums = vec![[0.0; 2]; tile.width];
                    for row in y + margin + 1 - circle.len()..y + margin + circle.len() {
                        let (centre, half) =
                            (row * (stride + 1) + margin, circle[row.abs_diff(y + margin)]);
                        add_differences(
                            sums.as_flattened_mut(),
                            totals[centre + half + 1..].as_flattened(),
                            totals[centre - half..].as_flattened(),
                        );
                    }
                    for ((out, &own), [sum, count]) in out[cells]
                        .iter_mut()
                        .zip(&heights[(y + margin) * stride + margin..])
                        .zip(sums)
                    {
                        *out = ((f64::from(own) * count - sum) / (count - 1.0).max(1.0)) as f32;
                    }
                }
            }
            Ok(())
        },
    ))
}

/// How many cells the circle reaches to each side, in its middle row and in each further one.
fn half_widths(grid: &Grid, row: usize, radius: f64) -> Vec<usize> {
    // A cell that lies on the circle is within it, however the sizes were rounded.
    let ([width, height], radius) = (grid.cell_size(row), radius * (1.0 + 1e-9));
    let half = |rows: usize| {
        (((radius.powi(2) - (rows as f64 * height).powi(2)).sqrt() / width) as usize)
            .min(2 * LARGEST_RADIUS)
    };
    (0..=((radius / height) as usize).min(2 * LARGEST_RADIUS)).map(half).collect()
}

#[multiversion(targets("x86_64+avx2"))]
fn add_differences(sums: &mut [f64], ends: &[f64], starts: &[f64]) {
    sums.iter_mut()
        .zip(ends.iter().zip(starts))
        .for_each(|(sum, (end, start))| *sum += end - start);
}
