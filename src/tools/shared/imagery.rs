//! Images from one file or several, and the weights of their bands.

use super::{Area, Frame};
use crate::gdal::Resampling;
use crate::grid::{Encoded, Raster, Reuse, Role};
use crate::job::{Error, Result, nearest_name};
use crate::objects::{SpectralIndex, Stretch};
use crate::tools::Run;
use crate::tools::declare::{RasterIn, choice, options};
use serde_json::json;

choice!(SpectralIndex { Ndvi: "ndvi", Ndwi: "ndwi", Rendvi: "rendvi" });

/// Opened images, which need not share a grid.
pub struct Imagery(Vec<Encoded>);

impl Imagery {
    pub fn open(run: &mut Run, inputs: &[RasterIn]) -> Result<Self> {
        inputs.iter().map(|input| run.raster(input, Reuse::Often)).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The frame on the finest grid. Of grids that are about as fine, the first counts.
    pub fn frame(&self, run: &mut Run, area: &Area) -> Result<Frame> {
        let finer = |a: &Encoded, b: &Encoded| b.grid.typical_cell() < 0.99 * a.grid.typical_cell();
        let finest =
            self.0.iter().reduce(|a, b| if finer(a, b) { b } else { a }).expect("an image");
        Frame::new(run, &finest.grid, &finest.name, area)
    }

    /// All bands, in the order given, on the frame's whole grid.
    pub fn stack(&self, run: &Run, frame: &Frame) -> Result<Raster<f32>> {
        let mut parts = Vec::new();
        for image in &self.0 {
            let part = frame.aligned(image, Resampling::Smooth)?;
            if !part.has_data(run.job)? {
                let bands = if part.bands.len() > 1 { " in every band" } else { "" };
                let place = if image.name == frame.name {
                    String::new()
                } else {
                    format!(" over {}", frame.name)
                };
                return Err(Error::Input(format!(
                    "{} has no cell with data{bands}{place}",
                    image.name
                )));
            }
            parts.push(part);
        }
        Ok(Raster::stack(parts))
    }
}

options! {
    /// Which band records which part of the spectrum.
    pub struct Roles {
        /// Band roles. Such as red=3,nir=4, for indices; by default they come from the bands' descriptions and colours.
        bands: Option<String>,
    }
}

impl Roles {
    /// `image` with the roles that the user gave its bands.
    pub fn assign(&self, image: Raster<f32>) -> Result<Raster<f32>> {
        let mut bands = image.bands.clone();
        for item in self.bands.iter().flat_map(|list| list.split(',')) {
            let wrong = |cause: String| Error::Usage(format!("--bands: '{}' {cause}", item.trim()));
            let (name, number) =
                item.split_once('=').ok_or_else(|| wrong("should be like red=3".into()))?;
            let known = Role::ALL.map(Role::name);
            let role = Role::from_name(name)
                .ok_or_else(|| wrong(format!("names no role{}", nearest_name(name, known))))?;
            let number =
                number.trim().parse().ok().filter(|number| (1..=bands.len()).contains(number));
            let number = number
                .ok_or_else(|| wrong(format!("needs a band number from 1 to {}", bands.len())))?;
            bands
                .iter_mut()
                .filter(|band| band.role == Some(role))
                .for_each(|band| band.role = None);
            bands[number - 1].role = Some(role);
        }
        Ok(image.with_bands(bands))
    }

    /// A band for each of `indices`, from an image whose roles are assigned.
    pub fn indices(indices: &[SpectralIndex], image: &Raster<f32>) -> Result<Raster<f32>> {
        SpectralIndex::bands(indices, image).map_err(|(index, role)| {
            let (index, role) = (index.name(), role.name());
            Error::Usage(format!(
                "{index} needs the {role} band; say which it is, as in --bands {role}=4"
            ))
        })
    }
}

options! {
    /// How much each band counts.
    pub struct Weighting {
        /// Band weights. One per band, then one per index; by default all equal. 0 leaves a band out.
        pub weights: Vec<f64> [at_least(0), at_most(1e6), advanced()],
        /// Spectral indices. Each is added to the image as one more band.
        pub index: Vec<SpectralIndex> [advanced()],
        pub roles: Roles,
        /// Use stored values. Skips the stretch of each band to 0-255 and the scaling of the weights, for parameters taken from the literature.
        raw: bool [advanced()],
    }
}

impl Weighting {
    /// `image` with the indices as further bands.
    pub fn with_indices(&self, image: Raster<f32>) -> Result<Raster<f32>> {
        let image = self.roles.assign(image)?;
        if self.index.is_empty() {
            return Ok(image);
        }
        let indices = Roles::indices(&self.index, &image)?;
        Ok(Raster::stack(vec![image, indices]))
    }

    /// Stretches the bands of `whole` and weighs them, so that the weights sum to `total`.
    /// The stretch is stored with the outputs.
    pub fn stretch(
        &self,
        run: &mut Run,
        whole: &Raster<f32>,
        total: f64,
    ) -> Result<(Stretch, Vec<f64>)> {
        let count = whole.bands.len();
        let mut weights =
            if self.weights.is_empty() { vec![1.0; count] } else { self.weights.clone() };
        if weights.len() != count {
            return Err(Error::Usage(format!(
                "--weights has {} values for {count} bands and indices",
                weights.len()
            )));
        }
        let sum: f64 = weights.iter().sum();
        if sum == 0.0 {
            return Err(Error::Usage("--weights are all 0".into()));
        }
        let mut stretch = Stretch::fit(run.job, whole)?;
        if self.raw {
            stretch = stretch.without_gain();
        } else {
            weights.iter_mut().for_each(|weight| *weight *= total / sum);
            run.tag("STRETCH", json!(stretch.ranges()));
        }
        Ok((stretch, weights))
    }
}
