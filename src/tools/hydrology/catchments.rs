use crate::grid::{Band, Raster, Reuse, Shape};
use crate::hydrology::{Division, Flow, Streams, Water, fill};
use crate::job::{Error, Result};
use crate::tools::declare::{LayerOut, RasterIn, RasterOut, Style, options};
use crate::tools::shared::{Area, Dem, Elevation, Objects, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Finds the streams of a DEM, and the land that drains to each stretch of them.
    ///
    /// Streams are split at their junctions into links, and each link has a catchment. Lakes, the
    /// sea, and land that reaches them or the edge without meeting a stream get labels too, so
    /// every cell is covered. Several thresholds give levels, in which whole catchments nest.
    pub struct Catchments {
        /// Elevation model.
        input: RasterIn [positional("DEM")],
        /// Stream threshold. A stream starts where this many cells lie upstream. A rising list, such as 500,5000, gives nested levels.
        threshold: Vec<u32> = "1000" [at_least(1), unit("cells")],
        /// Half-basins. Splits each catchment into left bank, right bank and head.
        half: bool,
        /// Smallest lake. Exactly level ground of this area, lower than its shores, is water and has no streams. 0 finds no water.
        lake_area: f64 = "250000" [at_least(0), unit("m²"), advanced()],
        /// Catchment raster. Labels from 1, 0 for no data, and one band per threshold.
        output: RasterOut [style(Style::Labels), layer("labels")],
        /// Catchment polygons. With id, parent and area, and one layer per threshold.
        polygons: LayerOut [style(Style::Outlines), layer("catchments")],
        /// Streams. Lines with id, downstream, Strahler order, accumulation and length, and one layer per threshold.
        streams: LayerOut [style(Style::Streams), layer("streams")],
        elevation: Elevation,
        area: Area,
    }
}

/// Of the whole DEM, whatever the extent and mask.
#[derive(Serialize)]
pub struct Summary {
    water_bodies: u32,
    levels: Vec<Network>,
}

#[derive(Serialize)]
struct Network {
    threshold: u32,
    links: usize,
    highest_order: u8,
    /// If catchments were asked for.
    last_label: Option<LastLabels>,
}

#[derive(Serialize)]
struct LastLabels {
    links: u32,
    water: u32,
    streamless: u32,
}

impl Tool for Catchments {
    const NAME: &str = "catchments";
    const TITLE: &str = "Catchments and streams";
    const GROUP: &str = "Terrain";
    const EXAMPLE: &str = "dem.tif --threshold 500,5000 -o basins.tif --streams streams.gpkg";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        if !self.threshold.is_sorted_by(|a, b| a < b) {
            return Err(Error::Usage("--threshold must rise from level to level".into()));
        }
        let job = run.job;
        job.stage("Routing", 0.4);
        job.expect_passes(10);
        let Dem { frame, metres: heights, .. } =
            self.elevation.open(run, &self.input, &self.area, Reuse::Often)?;
        let find_water = || Water::find(job, &heights, self.lake_area);
        let water = (self.lake_area > 0.0).then(find_water).transpose()?;
        let flow = Flow::over(job, &fill(job, &heights)?)?;
        let accumulation = flow.accumulation(job)?;

        job.stage("Tracing streams", 0.7);
        job.expect_passes(8 * self.threshold.len());
        let division = if self.half { Division::Halves } else { Division::Whole };
        let (mut levels, mut bands) = (Vec::new(), Vec::new());
        for &threshold in &self.threshold {
            let streams = Streams::find(job, &flow, &accumulation, water.as_ref(), threshold)?;
            let links = streams.links.len();
            let highest_order = streams.links.iter().map(|link| link.order).max().unwrap_or(0);
            job.note(match links {
                0 => format!("Threshold {threshold}: no stream; a lower --threshold gives more."),
                _ => format!(
                    "Threshold {threshold}: {}, up to order {highest_order}.",
                    counted(links, "link")
                ),
            });
            if self.streams.wanted() {
                let corner = [frame.window.x, frame.window.y].map(|index| -(index as isize));
                let shown = frame.clip(&flow.directions()).shifted(frame.whole.clone(), corner);
                run.put_layer(&self.streams, &streams.lines(&shown))?;
            }
            let mut last_label = None;
            if self.output.wanted() || self.polygons.wanted() {
                let found = streams.catchments(job, division)?;
                let (links, water) = (found.last_of_links, found.last_of_water);
                last_label = Some(LastLabels { links, water, streamless: found.last });
                let band = Band::named(format!("threshold {threshold}"));
                bands.push(found.labels.with_bands(vec![band]));
            }
            levels.push(Network { threshold, links, highest_order, last_label });
        }
        if !bands.is_empty() {
            let labels = frame.clip(&Raster::stack(bands));
            job.stage("Writing labels", if self.polygons.wanted() { 0.8 } else { 1.0 });
            run.put_raster(&self.output, &labels)?;
            if self.polygons.wanted() {
                // Water flows across corners, so a catchment can be several polygons.
                Objects::put_polygons(run, &self.polygons, &labels, None, Shape::MultiPolygon)?;
            }
        }
        Ok(Summary { water_bodies: water.map_or(0, |water| water.bodies), levels })
    }
}
