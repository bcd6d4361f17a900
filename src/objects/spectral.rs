//! Normalised differences of two bands.

use crate::grid::{Band, Raster, Role};
use multiversion::multiversion;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SpectralIndex {
    /// Vegetation: near infrared against red.
    Ndvi,
    /// Open water (McFeeters): green against near infrared.
    Ndwi,
    /// Vegetation: near infrared against the red edge.
    Rendvi,
}

impl SpectralIndex {
    pub const ALL: [Self; 3] = [Self::Ndvi, Self::Ndwi, Self::Rendvi];

    pub fn name(self) -> &'static str {
        ["ndvi", "ndwi", "rendvi"][self as usize]
    }

    /// The index is (a - b) / (a + b) of these.
    pub fn roles(self) -> [Role; 2] {
        match self {
            Self::Ndvi => [Role::Nir, Role::Red],
            Self::Ndwi => [Role::Green, Role::Nir],
            Self::Rendvi => [Role::Nir, Role::RedEdge],
        }
    }

    /// A band for each of `indices`, or the first index that needs a role which no band has.
    pub fn bands(indices: &[Self], image: &Raster<f32>) -> Result<Raster<f32>, (Self, Role)> {
        let pair =
            |&index: &Self| band_pair(&image.bands, index.roles()).map_err(|role| (index, role));
        let pairs = indices.iter().map(pair).collect::<Result<Vec<_>, _>>()?;
        let bands = indices.iter().map(|index| Band::named(index.name())).collect();
        Ok(image.derive(bands, move |values, cells, out: &mut [f32]| {
            for (out, [a, b]) in out.chunks_mut(cells).zip(&pairs) {
                normalised_difference(&values[a * cells..], &values[b * cells..], out);
            }
        }))
    }
}

/// The bands that have these roles, or the role that none has.
pub fn band_pair(bands: &[Band], roles: [Role; 2]) -> Result<[usize; 2], Role> {
    let [a, b] =
        roles.map(|role| bands.iter().position(|band| band.role == Some(role)).ok_or(role));
    Ok([a?, b?])
}

#[multiversion(targets("x86_64+avx2"))]
pub fn normalised_difference(a: &[f32], b: &[f32], out: &mut [f32]) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        // Black cells still have data, and reflectance just under 0 must not blow the ratio up.
        *out = if a + b == 0.0 { 0.0 } else { ((a - b) / (a + b)).clamp(-1.0, 1.0) };
    }
}
