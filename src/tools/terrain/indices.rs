use crate::grid::Reuse;
use crate::job::{Error, Result};
use crate::terrain::{Index, Terrain};
use crate::tools::declare::{Choice, RasterIn, RasterOut, Style, options};
use crate::tools::shared::{Area, Elevation};
use crate::tools::{Run, Tool};
use serde::Serialize;

impl Choice for Index {
    const CHOICES: &[(&str, Self)] = Self::NAMES;
}

options! {
    /// Computes terrain indices of a DEM, a band each.
    ///
    /// Distances are taken on the ground, also for a DEM in degrees or feet. Cells at the edge and
    /// beside no data get values too. Slope and aspect are in degrees; level cells have no aspect.
    pub struct TerrainIndices {
        /// Elevation model.
        input: RasterIn [positional("DEM")],
        /// Indices. A band each, in this order.
        index: Vec<Index> = "slope",
        /// Radius. For tpi, in place of the eight neighbours, and for drainage-density, in place of 30 cells.
        radius: Option<f64> [above(0), unit("m"), advanced()],
        /// Stream threshold. For drainage-density: a stream starts where this many cells lie upstream.
        threshold: u32 = "1000" [at_least(1), unit("cells"), advanced()],
        elevation: Elevation,
        area: Area,
        /// Terrain indices.
        output: RasterOut [style(Style::Continuous), layer("terrain")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    bands: Vec<&'static str>,
}

impl Tool for TerrainIndices {
    const NAME: &str = "terrain";
    const TITLE: &str = "Terrain indices";
    const GROUP: &str = "Terrain";
    const EXAMPLE: &str = "dem.tif --index slope,aspect,twi -o indices.tif";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        if self.radius.is_some()
            && !self.index.iter().any(|index| matches!(index, Index::Tpi | Index::DrainageDensity))
        {
            return Err(Error::Usage("--radius applies only to tpi and drainage-density".into()));
        }
        let routes = self.index.iter().any(|index| index.needs_flow());
        run.job.stage("Routing", if routes { 0.7 } else { 0.0 });
        let reuse = if routes || self.radius.is_some() { Reuse::Often } else { Reuse::Once };
        let dem = self.elevation.open(run, &self.input, &self.area, reuse)?;
        let mut terrain = Terrain::new(dem.metres);
        (terrain.radius, terrain.threshold) = (self.radius, self.threshold);
        let indices = terrain.indices(run.job, &self.index)?;
        run.job.stage("Computing indices", 1.0);
        run.put_raster(&self.output, &dem.frame.clip(&indices))?;
        Ok(Summary { bands: self.index.iter().map(|index| index.word()).collect() })
    }
}
