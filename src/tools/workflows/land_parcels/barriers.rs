//! Channels and water: parcels of their own, the same at every level, which cut the land apart.

use super::{Ground, LandParcels};
use crate::gdal::Shapes;
use crate::grid::{Band, Raster};
use crate::hydrology::{Streams, Water};
use crate::job::{Error, Result};
use crate::objects::Census;
use crate::tools::Run;
use std::sync::Arc;

pub struct Barriers {
    /// Clipped to the frame, and numbered from 1; 0 on land.
    pub labels: Raster<u32>,
    /// By label, from 1.
    pub is_water: Vec<bool>,
    pub sizes: Vec<u32>,
}

pub fn find(run: &mut Run, options: &LandParcels, ground: &mut Ground) -> Result<Barriers> {
    let (job, dem) = (run.job, ground.terrain.dem.clone());
    job.expect_passes(10);
    let water =
        (options.lake_area > 0.0).then(|| Water::find(job, &dem, options.lake_area)).transpose()?;
    let (labels, last_channel) = if let Some(input) = &options.channels {
        let (layer, name) = run.layer(input)?;
        let shapes = Shapes::load(job, &layer, &name, &dem.grid.crs)?;
        let count = shapes.rows() as u32;
        if shapes.has_points() {
            return Err(Error::Input(format!(
                "{name} holds points, and streams are lines or polygons"
            )));
        }
        // A river narrower than a cell would miss most cells' centres.
        let shapes = Arc::new(shapes);
        let [centres, touched] = [false, true].map(|touched| {
            shapes.clone().burn_cells(dem.grid.clone(), (1..=count).collect(), touched)
        });
        let drawn = overlaid(touched, centres, 0).masked(&dem);
        if !drawn.has_data(job)? {
            return Err(Error::Input(format!("no stream of {name} lies on {}", ground.frame.name)));
        }
        let channels = widened(drawn, dem.clone());
        let joined =
            water.map_or(channels.clone(), |water| overlaid(channels, water.labels, count));
        (joined.stored(job)?, count)
    } else {
        let (flow, accumulation) = ground.terrain.drainage(job)?;
        let streams = Streams::find(job, flow, accumulation, water.as_ref(), options.threshold)?;
        let channels = streams.channels(job, &dem, ground.min_size)?;
        (channels.labels, channels.links.len() as u32)
    };
    let labels = ground.frame.clip(&labels);
    let census = Census::take(job, &labels, None)?;
    Ok(Barriers {
        labels: census
            .paint(&labels, &Vec::from_iter(1..=census.objects.len() as u32))
            .stored(job)?,
        is_water: census.objects.iter().map(|object| object.label > last_channel).collect(),
        sizes: census.objects.iter().map(|object| object.cells).collect(),
    })
}

/// The labels of `top`, raised by `offset`, and elsewhere those of `below`.
pub fn overlaid(below: Raster<u32>, top: Raster<u32>, offset: u32) -> Raster<u32> {
    Raster::stack(vec![below, top]).derive(
        vec![Band::default()],
        move |values, cells, out: &mut [u32]| {
            for ((out, &below), &top) in out.iter_mut().zip(values).zip(&values[cells..]) {
                *out = if top > 0 { offset + top } else { below };
            }
        },
    )
}

/// Adds the lower side cell wherever drawn lines step diagonally, which makes them 4-connected.
fn widened(lines: Raster<u32>, dem: Raster<f32>) -> Raster<u32> {
    Raster::computed(
        lines.grid.clone(),
        vec![Band::default()],
        move |job, window, out: &mut [u32]| {
            let (labels, heights) =
                (lines.read_padded(job, window, 1)?, dem.read_padded(job, window, 1)?);
            let stride = window.width + 2;
            for (index, out) in out.iter_mut().enumerate() {
                let cell = (index / window.width + 1) * stride + index % window.width + 1;
                let corners = [
                    (cell - 1, cell - stride),
                    (cell + 1, cell - stride),
                    (cell - 1, cell + stride),
                    (cell + 1, cell + stride),
                ];
                let step = corners.into_iter().find(|&(a, b)| {
                    let other = a + b - cell;
                    let is_lower =
                        heights[other].is_nan() || (heights[cell], cell) < (heights[other], other);
                    labels[a] != 0
                        && labels[a] == labels[b]
                        && labels[other] != labels[a]
                        && is_lower
                });
                *out = step
                    .filter(|_| labels[cell] == 0 && !heights[cell].is_nan())
                    .map_or(labels[cell], |(a, _)| labels[a]);
            }
            Ok(())
        },
    )
}
