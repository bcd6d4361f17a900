use crate::grid::Reuse;
use crate::hydrology::{Flow, fill};
use crate::job::Result;
use crate::tools::declare::{RasterIn, RasterOut, Style, options};
use crate::tools::shared::{Area, Dem, Elevation};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Finds where each cell of a DEM drains, and how many cells drain through it.
    ///
    /// Depressions are filled first. Water takes the steepest drop on the ground to one of eight
    /// neighbours (D8), and crosses flats towards lower and away from higher ground.
    pub struct FlowRouting {
        /// Elevation model.
        input: RasterIn [positional("DEM")],
        /// Flow direction. 1 for east, doubling clockwise to 128 for north-east, as in ArcGIS.
        direction: RasterOut [style(Style::Classes), layer("direction")],
        /// Flow accumulation. The number of cells upstream, not counting the cell itself.
        accumulation: RasterOut [style(Style::Continuous), layer("accumulation")],
        elevation: Elevation,
        area: Area,
    }
}

#[derive(Serialize)]
pub struct Summary {}

impl Tool for FlowRouting {
    const NAME: &str = "flow";
    const TITLE: &str = "Flow direction and accumulation";
    const GROUP: &str = "Terrain";
    const EXAMPLE: &str = "dem.tif --direction d8.tif --accumulation cells.tif";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Filling", 0.3);
        let Dem { frame, metres: heights, .. } =
            self.elevation.open(run, &self.input, &self.area, Reuse::Often)?;
        let filled = fill(run.job, &heights)?;

        run.job.stage("Routing", if self.accumulation.wanted() { 0.7 } else { 1.0 });
        run.job.expect_passes(4);
        let flow = Flow::over(run.job, &filled)?;
        drop(filled);
        run.put_raster(&self.direction, &frame.clip(&flow.directions()))?;

        if self.accumulation.wanted() {
            run.job.stage("Accumulating", 1.0);
            run.job.expect_passes(3);
            let counts = flow.accumulation(run.job)?;
            if frame.whole.window().cells() <= i32::MAX as usize {
                run.put_raster(&self.accumulation, &frame.clip(&counts.upstream::<i32>()))?;
            } else {
                run.put_raster(&self.accumulation, &frame.clip(&counts.upstream::<f64>()))?;
            }
        }
        Ok(Summary {})
    }
}
