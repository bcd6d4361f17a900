//! The circular standard deviation of aspect over 3 × 3 cells.

use super::local::{Local, local};
use super::math::ln;
use crate::grid::{Band, Raster};
use multiversion::multiversion;

/// √(−2 ln R) in radians, where R is the mean resultant length. Flat cells have no aspect and do
/// not count; where all are flat it is 0.
pub fn aspect_variation(dem: &Raster<f32>) -> Raster<f32> {
    let fall = local(dem, &[Local::FallEast, Local::FallNorth]);
    Raster::computed(
        dem.grid.clone(),
        vec![Band::default()],
        move |job, window, out: &mut [f32]| {
            for part in window.split(usize::MAX, 32) {
                let mut values = fall.read_padded(job, part, 1)?;
                let start = window.index(part.x, part.y);
                vary(&mut values, part.width, &mut out[start..][..part.cells()]);
            }
            Ok(())
        },
    )
}

#[multiversion(targets("x86_64+avx2"))]
fn vary(fall: &mut [f32], width: usize, out: &mut [f32]) {
    let (east, north) = fall.split_at_mut(fall.len() / 2);
    // 1 for a cell with an aspect and 0 for one without; -0.0 marks no data, and adds nothing.
    let mut counts = vec![0f32; east.len()];
    for ((east, north), count) in east.iter_mut().zip(north.iter_mut()).zip(&mut counts) {
        let length = (*east * *east + *north * *north).sqrt();
        (*east, *north) = if length > 0.0 { (*east / length, *north / length) } else { (0.0, 0.0) };
        *count = if length > 0.0 {
            1.0
        } else if length.is_nan() {
            -0.0
        } else {
            0.0
        };
    }
    let stride = width + 2;
    let mut sums = [vec![0f32; stride], vec![0f32; stride], vec![0f32; stride]];
    for (y, out) in out.chunks_mut(width).enumerate() {
        for (sums, plane) in sums.iter_mut().zip([&*east, &*north, &counts]) {
            let row = |row: usize| &plane[(y + row) * stride..][..stride];
            for (sum, ((a, b), c)) in sums.iter_mut().zip(row(0).iter().zip(row(1)).zip(row(2))) {
                *sum = a + b + c;
            }
        }
        let (own, out) = (&counts[(y + 1) * stride + 1..][..width], &mut out[..width]);
        let (east, north, count) =
            (&sums[0][..width + 2], &sums[1][..width + 2], &sums[2][..width + 2]);
        for x in 0..width {
            let nine = |sums: &[f32]| sums[x] + sums[x + 1] + sums[x + 2];
            let (east, north, count) = (nine(east), nine(north), nine(count));
            let length =
                if count > 0.0 { (east * east + north * north).sqrt() / count } else { 1.0 };
            let deviation = (-2.0 * ln(length.clamp(1e-6, 1.0))).abs().sqrt();
            out[x] = if own[x].is_sign_negative() { f32::NAN } else { deviation };
        }
    }
}
