//! Normalised differences of two bands.

use crate::grid::{Band, Raster, Role};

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
    /// The index of `image` as a band called `name`, or the role that no band has.
    pub fn of(self, image: &Raster<f32>, name: &str) -> Result<Raster<f32>, Role> {
        let roles = match self {
            Self::Ndvi => [Role::Nir, Role::Red],
            Self::Ndwi => [Role::Green, Role::Nir],
            Self::Rendvi => [Role::Nir, Role::RedEdge],
        };
        let [a, b] = roles
            .map(|role| image.bands.iter().position(|band| band.role == Some(role)).ok_or(role));
        let (a, b) = (a?, b?);
        Ok(image.derive(vec![Band::named(name)], move |values, cells, out: &mut [f32]| {
            for ((out, &a), &b) in
                out.iter_mut().zip(&values[a * cells..]).zip(&values[b * cells..])
            {
                // Black cells still have data, and reflectance just under 0 must not blow the ratio up.
                *out = if a + b == 0.0 { 0.0 } else { ((a - b) / (a + b)).clamp(-1.0, 1.0) };
            }
        }))
    }
}
