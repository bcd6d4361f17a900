use super::stage::Measuring;
use crate::grid::Shape;
use crate::job::Result;
use crate::objects::{Census, polygons};
use crate::tools::declare::{GeoIn, LayerOut, RasterIn, Style, TableOut, options};
use crate::tools::shared::{Area, Imagery, Objects, Roles, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;
use std::sync::Arc;

options! {
    /// Describes each object by its colour, shape, texture, terrain and surroundings.
    ///
    /// There is a row for each object of the finest level. Context adds the features of its parents
    /// at the coarser levels, and means over its near and wider neighbours.
    pub struct Features {
        /// Objects. A label raster, or polygons.
        input: GeoIn [positional("OBJECTS")],
        /// Images. One file or several, whose bands are numbered in turn.
        image: Vec<RasterIn> [positional("IMAGE"), required()],
        measuring: Measuring,
        roles: Roles,
        area: Area,
        /// Table. Each object's id and features.
        table: TableOut [layer("features")],
        /// Polygons. With the same columns as the table.
        polygons: LayerOut [style(Style::Outlines), layer("objects")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    objects: usize,
    features: Vec<String>,
}

impl Tool for Features {
    const NAME: &str = "features";
    const TITLE: &str = "Object features";
    const GROUP: &str = "Objects";
    const EXAMPLE: &str = "labels.tif image.tif --dem dem.tif --table objects.csv";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.15);
        let imagery = Imagery::open(run, &self.image)?;
        let Objects { frame, labels } = Objects::open(run, &self.input, &imagery, &self.area)?;
        let whole = self.roles.assign(imagery.stack(run, &frame)?)?;
        let recipe = self.measuring.fit(run.job, &whole, labels.bands.len())?;

        run.job.stage("Measuring", 0.5);
        let table = Arc::new(self.measuring.measure(run, &recipe, &frame, &labels, &whole)?);
        let (objects, features) = (table.objects(), table.names().to_vec());
        let [rows, columns] = [counted(objects, "object"), counted(features.len(), "feature")];
        run.job.note(format!("{rows}, with {columns} each."));

        run.job.stage("Writing table", if self.polygons.wanted() { 0.65 } else { 1.0 });
        run.put_table(&self.table, &table.layer())?;
        if self.polygons.wanted() {
            run.job.stage("Writing polygons", 1.0);
            run.job.expect_passes(2);
            let finest = labels.select(&[0]);
            let census = Census::take(run.job, &finest, None)?;
            let outlines = polygons(finest, census, Shape::MultiPolygon);
            run.put_layer(&self.polygons, &table.on_polygons(outlines))?;
        }
        Ok(Summary { objects, features })
    }
}
