use crate::grid::Reuse;
use crate::job::{Error, Result};
use crate::terrain::{Geomorphons, LANDFORMS};
use crate::tools::declare::{RasterIn, RasterOut, Style, options};
use crate::tools::shared::{Area, Elevation};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Classifies each cell as one of ten landforms, from flat to pit.
    ///
    /// Along eight lines of sight the ground is higher, lower or level, and that pattern gives the
    /// form (Jasiewicz and Stepinski 2013): 1 flat, 2 peak, 3 ridge, 4 shoulder, 5 spur, 6 slope,
    /// 7 hollow, 8 footslope, 9 valley, 10 pit.
    pub struct Landforms {
        /// Elevation model.
        input: RasterIn [positional("DEM")],
        /// Search distance. How far the lines of sight run; larger finds larger forms.
        search: u32 = "20" [at_least(2), at_most(1000), unit("cells")],
        /// Flatness angle. Ground within this angle is level.
        flat: f64 = "1" [at_least(0), at_most(89), unit("degrees")],
        /// Skip distance. The nearest cells are passed over, which ignores small bumps.
        skip: u32 = "0" [unit("cells"), advanced()],
        elevation: Elevation,
        area: Area,
        /// Landforms.
        output: RasterOut [style(Style::Classes), layer("landforms")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    /// By code, from 1.
    classes: [&'static str; 10],
}

impl Tool for Landforms {
    const NAME: &str = "geomorphons";
    const TITLE: &str = "Geomorphons";
    const GROUP: &str = "Terrain";
    const EXAMPLE: &str = "dem.tif --search 20 --flat 1 -o forms.tif";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        let Self { search, skip, flat, .. } = self;
        if (f64::from(skip) + 1.0) * std::f64::consts::SQRT_2 >= f64::from(search) {
            return Err(Error::Usage(format!(
                "--skip {skip} leaves no cell on the diagonals within --search {search}"
            )));
        }
        run.job.stage("Finding landforms", 1.0);
        // A long search reads rows that the writer passed long ago.
        let reuse = if search > 200 { Reuse::Often } else { Reuse::Once };
        let dem = self.elevation.open(run, &self.input, &self.area, reuse)?;
        run.put_raster(
            &self.output,
            &dem.frame.clip(&Geomorphons { search, skip, flat }.of(&dem.metres)),
        )?;
        Ok(Summary { classes: LANDFORMS.map(|(name, _)| name) })
    }
}
