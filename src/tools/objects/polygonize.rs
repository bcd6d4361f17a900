use crate::grid::Shape;
use crate::job::Result;
use crate::tools::declare::{GeoIn, LayerOut, RasterIn, Style, options};
use crate::tools::shared::{Area, Imagery, Level, Objects};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Turns a label raster into valid polygons that share their borders exactly.
    ///
    /// Each label other than 0 becomes one feature, with several parts if it lies in several places.
    /// Each band becomes a layer, and the label in the next band is its parent.
    pub struct Polygonize {
        /// Objects. A label raster, or polygons to trace along the cells of an image.
        input: GeoIn [positional("OBJECTS")],
        /// Images. The polygons get the means of their bands.
        image: Vec<RasterIn> [positional("IMAGE")],
        area: Area,
        /// Polygons. With id, parent, area and band means, and one layer per level.
        polygons: LayerOut [style(Style::Outlines), layer("objects")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    /// At the finest level.
    objects: usize,
    levels: Vec<Level>,
}

impl Tool for Polygonize {
    const NAME: &str = "polygonize";
    const TITLE: &str = "Polygonize objects";
    const GROUP: &str = "Objects";
    const EXAMPLE: &str = "labels.tif image.tif --polygons objects.gpkg";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        let imagery = Imagery::open(run, &self.image)?;
        let Objects { frame, labels } = Objects::open(run, &self.input, &imagery, &self.area)?;
        let image = (!imagery.is_empty()).then(|| imagery.stack(run, &frame)).transpose()?;
        let image = image.map(|whole| frame.clip(&whole));
        let levels = Objects::put_polygons(
            run,
            &self.polygons,
            &labels,
            image.as_ref(),
            Shape::MultiPolygon,
        )?;
        for (number, level) in (1..).zip(&levels) {
            run.job.note(format!("Level {number}: {level}."));
        }
        Ok(Summary { objects: levels[0].objects, levels })
    }
}
