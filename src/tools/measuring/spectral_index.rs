use crate::job::Result;
use crate::objects::SpectralIndex;
use crate::tools::declare::{RasterIn, RasterOut, options};
use crate::tools::shared::{Area, Imagery, Roles};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Computes vegetation and water indices, each a normalised difference of two bands.
    ///
    /// NDVI is (nir - red) / (nir + red), NDWI is (green - nir) / (green + nir), and red-edge NDVI
    /// is (nir - rededge) / (nir + rededge). Values lie within -1 and 1, and are 0 where the sum is 0.
    pub struct SpectralIndices {
        /// Images. One file or several, whose bands are numbered in turn.
        input: Vec<RasterIn> [positional("IMAGE"), required()],
        /// Spectral indices. Each becomes a band of the output.
        index: Vec<SpectralIndex> = "ndvi",
        roles: Roles,
        area: Area,
        /// Indices. One band for each.
        output: RasterOut [layer("indices")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    bands: Vec<&'static str>,
}

impl Tool for SpectralIndices {
    const NAME: &str = "spectral-index";
    const TITLE: &str = "Spectral indices";
    const GROUP: &str = "Objects";
    const EXAMPLE: &str = "image.tif --index ndvi,ndwi --bands green=2,red=3,nir=4 -o indices.tif";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Computing indices", 1.0);
        let imagery = Imagery::open(run, &self.input)?;
        let frame = imagery.frame(run, &self.area)?;
        let image = self.roles.assign(imagery.stack(run, &frame)?)?;
        let indices = frame.clip(&Roles::indices(&self.index, &image)?);
        frame.require_data(run.job, &indices)?;
        run.put_raster(&self.output, &indices)?;
        Ok(Summary { bands: self.index.iter().map(|index| index.name()).collect() })
    }
}
