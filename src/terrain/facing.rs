//! Aspect as a vector, which can be averaged.

use super::local::{Local, local};
use crate::grid::{Band, Raster};

/// The sine and cosine of aspect, as the bands `eastness` and `northness`. They shrink towards 0
/// on ground gentler than about `fade` degrees. With a `fade` of 0, level cells have no data.
pub fn facing(dem: &Raster<f32>, fade: f32) -> Raster<f32> {
    let floor = fade.to_radians().tan().powi(2);
    let bands = vec![Band::named("eastness"), Band::named("northness")];
    local(dem, &[Local::FallEast, Local::FallNorth]).derive(
        bands,
        move |fall, cells, out: &mut [f32]| {
            let (eastness, northness) = out.split_at_mut(cells);
            for ((eastness, northness), (east, north)) in
                eastness.iter_mut().zip(northness).zip(fall.iter().zip(&fall[cells..]))
            {
                let length = (east * east + north * north + floor).sqrt();
                (*eastness, *northness) = (east / length, north / length);
            }
        },
    )
}
