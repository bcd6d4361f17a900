//! The planes of one tile whose values are summed per object.

use super::recipe::{Grey, Recipe};
use super::texture::{GREYS, NO_GREY};
use crate::grid::{Raster, Window};
use crate::job::{Job, Result};
use crate::objects::normalised_difference;
use multiversion::multiversion;

pub const ASPECT: &str = "aspect";

/// Bands, components, indices and terrain factors, in that order, with a margin of one cell.
/// Aspect takes two planes, its eastward and northward parts.
pub struct Channels {
    pub planes: Vec<f32>,
    /// For each source of texture, a grey level per cell.
    pub greys: Vec<Vec<u8>>,
}

impl Channels {
    pub fn count(recipe: &Recipe) -> usize {
        let aspects = recipe.terrain.iter().filter(|name| *name == ASPECT).count();
        let spectral = recipe.bands.len() + recipe.components.count() + recipe.indices.len();
        spectral + recipe.terrain.len() + aspects
    }

    pub fn read(
        job: &Job,
        recipe: &Recipe,
        image: &Raster<f32>,
        terrain: Option<&Raster<f32>>,
        tile: Window,
    ) -> Result<Self> {
        let cells = (tile.width + 2) * (tile.height + 2);
        let mut planes = image.read_padded(job, tile, 1)?;
        planes.resize(Self::count(recipe) * cells, 0.0);
        let (bands, mut rest) = planes.split_at_mut(recipe.bands.len() * cells);
        let mut next = |count: usize| rest.split_off_mut(..count * cells).expect("counted");
        recipe.components.project(bands, cells, next(recipe.components.count()));
        for (_, [a, b]) in &recipe.indices {
            normalised_difference(&bands[a * cells..], &bands[b * cells..], next(1));
        }
        let factors = terrain.map_or(Ok(Vec::new()), |raster| raster.read_padded(job, tile, 1))?;
        for (name, plane) in recipe.terrain.iter().zip(factors.chunks(cells)) {
            if name == ASPECT {
                directions(plane, next(1), next(1));
            } else {
                next(1).copy_from_slice(plane);
            }
        }
        let greys = recipe.textures.iter().map(|grey| greys(grey, &planes, cells)).collect();
        Ok(Self { planes, greys })
    }
}

/// Flat ground faces nowhere, so it gets 0 in both.
fn directions(degrees: &[f32], east: &mut [f32], north: &mut [f32]) {
    for ((&degrees, east), north) in degrees.iter().zip(east).zip(north) {
        (*east, *north) = if degrees >= 0.0 { degrees.to_radians().sin_cos() } else { (0.0, 0.0) };
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn add_scaled(sums: &mut [f32], plane: &[f32], origin: f32, factor: f32) {
    sums.iter_mut().zip(plane).for_each(|(sum, value)| *sum += (value - origin) * factor);
}

#[multiversion(targets("x86_64+avx2"))]
fn greys(grey: &Grey, planes: &[f32], cells: usize) -> Vec<u8> {
    let mut sums = vec![grey.offset; cells];
    for &(plane, weight) in &grey.weights {
        add_scaled(&mut sums, &planes[plane * cells..], 0.0, weight);
    }
    let mut greys = vec![0; cells];
    for (grey, sum) in greys.iter_mut().zip(sums) {
        // Adding 2²³ leaves a whole number in the low bits; `as u8` would not use vector instructions.
        let whole = (sum.clamp(0.0, 255.0).floor() + 8_388_608.0).to_bits() as u8;
        *grey = if sum.is_nan() { NO_GREY } else { whole / (256 / GREYS) as u8 };
    }
    greys
}
