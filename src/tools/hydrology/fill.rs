use crate::grid::Reuse;
use crate::hydrology::fill;
use crate::job::Result;
use crate::tools::declare::{RasterIn, RasterOut, Style, options};
use crate::tools::shared::{Area, Dem, Elevation, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Raises every depression of a DEM to the height at which it spills.
    ///
    /// The result is the lowest surface from which all water runs to an edge or to a cell without
    /// data (Priority-Flood). Filled ground is exactly level, and heights keep their unit.
    pub struct Fill {
        /// Elevation model.
        input: RasterIn [positional("DEM")],
        /// Filled DEM.
        output: RasterOut [style(Style::Continuous), layer("filled")],
        elevation: Elevation,
        area: Area,
    }
}

#[derive(Serialize)]
pub struct Summary {
    raised_cells: usize,
    /// In the DEM's own unit.
    greatest_depth: f32,
}

impl Tool for Fill {
    const NAME: &str = "fill";
    const TITLE: &str = "Fill depressions";
    const GROUP: &str = "Terrain";
    const EXAMPLE: &str = "dem.tif -o filled.tif";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Filling", 0.7);
        let Dem { frame, stored: heights, .. } =
            self.elevation.open(run, &self.input, &self.area, Reuse::Often)?;
        let (before, after) = (frame.clip(&heights), frame.clip(&fill(run.job, &heights)?));

        run.job.stage("Writing", 1.0);
        run.job.expect_passes(2);
        let tiles = run.job.map(&after.grid.tiles(), |&tile| {
            let pairs = after.read(run.job, tile)?.into_iter().zip(before.read(run.job, tile)?);
            let depths = pairs.map(|(after, before)| after - before).filter(|&depth| depth > 0.0);
            Ok(depths.fold((0, 0f32), |(count, most), depth| (count + 1, most.max(depth))))
        })?;
        let raised_cells = tiles.iter().map(|tile| tile.0).sum();
        let greatest_depth = tiles.iter().map(|tile| tile.1).fold(0.0, f32::max);
        let raised = counted(raised_cells, "cell");
        run.job.note(format!("Raised {raised}, by up to {greatest_depth:.2}."));
        run.put_raster(&self.output, &after)?;
        Ok(Summary { raised_cells, greatest_depth })
    }
}
