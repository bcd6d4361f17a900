mod catchments;
mod fill;
mod flow;
mod naive;
mod stages;

use crate::common::noise;
use arpent::grid::Grid;
use proptest::prelude::*;

/// A DEM in memory, on a north-up grid of unit cells.
#[derive(Clone)]
struct Terrain {
    grid: Grid,
    heights: Vec<f32>,
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} × {} cells", self.grid.width, self.grid.height)
    }
}

impl Terrain {
    fn new(width: usize, height: usize, mut at: impl FnMut(f64, f64) -> f64) -> Self {
        let heights = (0..width * height).map(|i| at((i % width) as f64, (i / width) as f64));
        Self { grid: Grid::plain(width, height), heights: heights.map(|z| z as f32).collect() }
    }

    /// Hills with basins wider than a tile, roughened, rounded to `step`, and with voids.
    fn random([width, height]: [usize; 2], seed: u64, step: f64, voids: bool) -> Self {
        let mut noise = noise(seed);
        let waves = [90.0, 55.0, 21.0, 8.0].map(|size| (size, 6.3 * noise(), 6.3 * noise()));
        let roughness = 4.0 * noise().powi(3);
        Self::new(width, height, |x, y| {
            let wave = |(size, turn, phase): (f64, f64, f64)| {
                size / 10.0 * ((x * turn.cos() + y * turn.sin()) / size + phase).sin()
                    + size / 10.0 * ((y * turn.cos() - x * turn.sin()) / size + turn).sin()
            };
            let z = waves.map(wave).iter().sum::<f64>() + roughness * noise();
            let void = voids && (noise() < 5e-5 || wave(waves[1]) > 10.5);
            if void { f64::NAN } else { (z / step).round() * step }
        })
    }

    fn call(&self, tool: &'static str) -> crate::common::Call {
        crate::common::call(tool).cells("input", &self.grid, &self.heights)
    }
}

/// Terrain of one tile or several, whose last may be one or two cells wide.
fn terrains() -> impl Strategy<Value = Terrain> {
    let side = || prop_oneof![1 => 1..40usize, 1 => 256..259usize, 3 => 300..600usize];
    let step = prop::sample::select(vec![1e-3, 1.0, 8.0]);
    (side(), side(), any::<u64>(), step, any::<bool>())
        .prop_map(|(x, y, seed, step, voids)| Terrain::random([x, y], seed, step, voids))
        .prop_filter("some data", |terrain| terrain.heights.iter().any(|z| !z.is_nan()))
}

/// Compares whole rasters, and names the first cell that differs.
#[track_caller]
fn assert_same<T: Copy + Into<f64>>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len());
    for (cell, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (a, b): (f64, f64) = (found.into(), expected.into());
        assert!(a == b || (a.is_nan() && b.is_nan()), "cell {cell} is {a}, not {b}");
    }
}
