//! Objects as tools take them and give them: a label raster, polygons, or both.

use super::{Area, Frame, Imagery, counted};
use crate::gdal::{self, Content, Resampling, Shapes};
use crate::grid::{Column, Extent, Layer, Raster, Shape};
use crate::job::{Error, Job, Result};
use crate::objects::{Census, polygons};
use crate::tools::Run;
use crate::tools::declare::{GeoIn, LayerOut, RasterOut, Style, options};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::sync::Arc;

options! {
    /// The outputs of a tool that makes objects.
    pub struct Regions {
        /// Label raster. Object numbers from 1, 0 for no data, and one band per level from fine to coarse.
        pub output: RasterOut [style(Style::Labels), layer("labels")],
        /// Polygons. With id, parent, area and band means, and one layer per level.
        pub polygons: LayerOut [style(Style::Outlines), layer("objects")],
    }
}

impl Regions {
    /// Delivers `labels`, as the last stages of the job. The polygons get the means of `image`.
    pub fn put(
        &self,
        run: &mut Run,
        labels: &Raster<u32>,
        image: &Raster<f32>,
        shape: Shape,
    ) -> Result<()> {
        run.job.stage("Writing labels", if self.polygons.wanted() { 0.7 } else { 1.0 });
        run.put_raster(&self.output, labels)?;
        if self.polygons.wanted() {
            Objects::put_polygons(run, &self.polygons, labels, Some(image), shape)?;
        }
        Ok(())
    }
}

/// The summary of one level of objects.
#[derive(Serialize)]
pub struct Level {
    pub objects: usize,
    pub median_cells: u32,
}

impl Level {
    pub fn of_sizes(mut cells: Vec<u32>) -> Self {
        let objects = cells.len();
        Self {
            objects,
            median_cells: if objects == 0 { 0 } else { *cells.select_nth_unstable(objects / 2).1 },
        }
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{}, with a median size of {}",
            counted(self.objects, "object"),
            counted(self.median_cells as usize, "cell")
        )
    }
}

/// The user's objects.
pub struct Objects {
    pub frame: Frame,
    /// Clipped to the frame, with a band per level.
    pub labels: Raster<u32>,
}

impl Objects {
    /// A label raster keeps its grid. Polygons take that of the imagery, or else cells of `--cell`.
    pub fn open(run: &mut Run, input: &GeoIn, imagery: &Imagery, area: &Area) -> Result<Self> {
        let (frame, labels) = match run.either(input)? {
            (Content::Raster(raster), name) => {
                let frame = Frame::new(run, &raster.grid, &name, area)?;
                let labels = frame.aligned(&raster, Resampling::Nearest)?;
                (frame, labels)
            }
            (Content::Layer(layer), name) => {
                let given = (!imagery.is_empty()).then(|| imagery.frame(run, area)).transpose()?;
                let crs = given.as_ref().map_or(&layer.crs, |frame| &frame.whole.crs);
                let shapes = Shapes::load(run.job, &layer, &name, crs)?;
                let frame =
                    given.map_or_else(|| frame_around(run, &layer, &shapes, &name, area), Ok)?;
                let labels =
                    frame.polygons(run.job, shapes, &name, ids(run.job, &layer, &name)?)?;
                (frame, labels)
            }
        };
        let labels = frame.clip(&labels);
        frame.require_data(run.job, &labels.select(&[0]))?;
        Ok(Self { frame, labels })
    }

    /// Delivers a layer for each band of `labels`, as the last stage of the job.
    pub fn put_polygons(
        run: &mut Run,
        output: &LayerOut,
        labels: &Raster<u32>,
        image: Option<&Raster<f32>>,
        shape: Shape,
    ) -> Result<Vec<Level>> {
        let count = labels.bands.len();
        run.job.stage("Writing polygons", 1.0);
        run.job.expect_passes(2 * count);
        let level = |band: usize| {
            let census = Census::take(
                run.job,
                &labels.select(&Vec::from_iter(band..count.min(band + 2))),
                image,
            )?;
            let level = Level::of_sizes(census.objects.iter().map(|object| object.cells).collect());
            run.put_layer(output, &polygons(labels.select(&[band]), census, shape))?;
            Ok(level)
        };
        (0..count).map(level).collect()
    }
}

fn frame_around(
    run: &mut Run,
    layer: &Layer,
    shapes: &Shapes,
    name: &str,
    area: &Area,
) -> Result<Frame> {
    if area.cell.is_none() {
        return Err(Error::Usage(format!(
            "{name} holds polygons, so give an image or --cell for their grid"
        )));
    }
    let Extent { min, max } =
        shapes.extent().ok_or_else(|| Error::Input(format!("{name} holds no polygon")))?;
    let transform = [min[0], max[0] - min[0], 0.0, max[1], 0.0, min[1] - max[1]];
    Frame::new(
        run,
        &Arc::new(gdal::crs::grid(name, [1, 1], transform, layer.crs.clone())?),
        name,
        area,
    )
}

/// The layer's own `id` field if it can number objects, and otherwise the rows' numbers.
fn ids(job: &Job, layer: &Layer, name: &str) -> Result<Vec<u32>> {
    let field = layer.fields.iter().position(|field| field.name.eq_ignore_ascii_case("id"));
    let mut ids = Vec::new();
    layer.each(job, |batch| {
        let id = |row: usize| match field.map(|field| &batch.columns[field]) {
            Some(Column::Integer(values)) => {
                values[row].and_then(|id| u32::try_from(id).ok()).unwrap_or(0)
            }
            _ => 0,
        };
        ids.extend((0..batch.rows()).map(id));
        Ok(())
    })?;
    let mut seen = FxHashSet::default();
    if ids.iter().all(|&id| id > 0 && seen.insert(id)) {
        return Ok(ids);
    }
    if field.is_some() {
        job.note(format!("The ids in {name} are not all different whole numbers above 0, so its rows are numbered anew."));
    }
    Ok((1..=ids.len() as u32).collect())
}
