//! The planes of one tile whose values are summed per object.

use super::recipe::{Grey, Recipe};
use super::texture::{GREYS, NO_GREY};
use crate::grid::{Band, Raster, Window};
use crate::job::{Job, Result};
use crate::objects::normalised_difference;
use multiversion::multiversion;

pub const ASPECT: &str = "aspect";
pub const DIRECTIONS: [&str; 2] = ["aspect_east", "aspect_north"];

/// Bands, components, indices and terrain factors, in that order, with a margin of one cell.
pub struct Channels {
    pub planes: Vec<f32>,
    /// For each source of texture, a grey level per cell.
    pub greys: Vec<Vec<u8>>,
}

impl Channels {
    pub fn count(recipe: &Recipe) -> usize {
        let spectral = recipe.bands.len() + recipe.components.count() + recipe.indices.len();
        spectral + recipe.terrain_planes()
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
        rest.copy_from_slice(&factors);
        let greys = recipe.textures.iter().map(|grey| greys(grey, &planes, cells)).collect();
        Ok(Self { planes, greys })
    }
}

/// Terrain factors, with any band named `aspect` as two: its eastward and northward parts.
/// Those can be resampled and averaged, which degrees cannot. Level ground gets 0 in both.
pub fn with_directions(factors: &Raster<f32>) -> Raster<f32> {
    let aspects: Vec<_> = factors.bands.iter().map(|band| band.name == ASPECT).collect();
    let parts = |(band, &aspect): (&Band, &bool)| {
        if aspect { DIRECTIONS.map(Band::named).into() } else { vec![band.clone()] }
    };
    let bands = factors.bands.iter().zip(&aspects).flat_map(parts).collect();
    factors.derive(bands, move |planes, cells, out: &mut [f32]| {
        let mut out = out.chunks_mut(cells);
        let mut next = || out.next().expect("a plane per band");
        for (plane, &aspect) in planes.chunks(cells).zip(&aspects) {
            if !aspect {
                next().copy_from_slice(plane);
                continue;
            }
            for ((degrees, east), north) in plane.iter().zip(next()).zip(next()) {
                (*east, *north) =
                    if degrees.is_nan() { (0.0, 0.0) } else { degrees.to_radians().sin_cos() };
            }
        }
    })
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
