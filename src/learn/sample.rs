//! Random samples without replacement.
//!
//! Every cell or row has a random key that follows from the seed and its position, and the sample
//! is those with the smallest keys, in the keys' order. So it does not depend on who reads what
//! first, and its first rows are a random sample too.

use crate::grid::Raster;
use crate::job::{Job, Reservation, Result};
use ndarray::{Array2, Axis};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use std::sync::Mutex;

/// The random numbers of one task among those that share a seed.
pub(super) fn random(seed: u64, task: usize) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(key(seed, task))
}

/// Room for a sample, and for the copies of it that a fit makes.
pub(super) fn reserve(job: &Job, rows: usize, columns: usize) -> Result<Reservation> {
    job.budget().reserve(
        rows * (32 * columns + 80),
        "the sample",
        "use fewer variables or a smaller sample",
    )
}

/// No two positions share a key.
#[inline(always)]
fn key(seed: u64, position: usize) -> u64 {
    let mixed = |value| SplitMix64::seed_from_u64(value).next_u64();
    mixed(mixed(seed) ^ position as u64)
}

/// Keeps the `count` smallest keys, and gives a bound on the keys that could still join them.
fn keep_smallest<T>(drawn: &mut Vec<(u64, T)>, count: usize) -> u64 {
    if drawn.len() <= count {
        return u64::MAX;
    }
    let bound = drawn.select_nth_unstable_by_key(count, |(key, _)| *key).1.0;
    drawn.truncate(count);
    bound
}

/// At most `count` of the cells that have data in every band, as a table with a column per band.
pub fn sample_cells(
    job: &Job,
    raster: &Raster<f32>,
    count: usize,
    seed: u64,
) -> Result<Array2<f64>> {
    let (bands, width) = (raster.bands.len(), raster.grid.width);
    let count = count.min(raster.grid.window().cells());
    let _room = reserve(job, count, bands)?;
    let shared = Mutex::new((u64::MAX, Vec::<(u64, Box<[f32]>)>::new()));
    job.map(&raster.grid.tiles(), |&tile| {
        let (values, cells) = (raster.read(job, tile)?, tile.cells());
        let row = |cell: usize| values[cell..].iter().step_by(cells).copied();
        let bound = shared.lock().unwrap().0;
        let mut found = Vec::new();
        for (y, line) in (tile.y..).zip(values[..cells].chunks(tile.width)) {
            for (x, first) in (tile.x..).zip(line) {
                let key = key(seed, y * width + x);
                if key <= bound && !first.is_nan() && row(tile.index(x, y)).all(f32::is_finite) {
                    found.push((key, tile.index(x, y)));
                }
            }
        }
        keep_smallest(&mut found, count);
        let (bound, drawn) = &mut *shared.lock().unwrap();
        drawn.extend(found.into_iter().map(|(key, cell)| (key, row(cell).collect())));
        if drawn.len() > count + count / 2 {
            *bound = keep_smallest(drawn, count);
        }
        Ok(())
    })?;
    let (_, mut drawn) = shared.into_inner().unwrap();
    drawn.sort_unstable_by_key(|(key, _)| *key);
    let shape = (drawn.len().min(count), bands);
    Ok(Array2::from_shape_fn(shape, |(row, band)| drawn[row].1[band].into()))
}

/// At most `count` of the rows that have no empty cell.
pub fn sample_rows(table: &Array2<f64>, count: usize, seed: u64) -> Array2<f64> {
    let whole = |&row: &usize| table.row(row).iter().all(|value| value.is_finite());
    let mut drawn = (0..table.nrows()).filter(whole).map(|row| (key(seed, row), row)).collect();
    keep_smallest(&mut drawn, count);
    drawn.sort_unstable();
    table.select(Axis(0), &Vec::from_iter(drawn.into_iter().map(|(_, row)| row)))
}
