//! Land parcels by either method. `docs/land-parcels.md` explains both.

mod barriers;
mod by_objects;
mod by_pixels;
mod deliver;
mod names;
mod report;

use crate::grid::{Band, Class, Raster, Reuse};
use crate::job::{Error, Result};
use crate::learn::{KMeans, Pca, Trial};
use crate::terrain::{Index, Terrain};
use crate::tools::declare::{
    GeoIn, LayerIn, LayerOut, RasterIn, RasterOut, Style, choice, options,
};
use crate::tools::learning::counts::ClassCounts;
use crate::tools::shared::{Area, Dem, Elevation, Frame, Imagery, Level, Reporting};
use crate::tools::{Run, Tool};
use ndarray::Array2;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Objects,
    Pixels,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Preset {
    Published,
}

choice!(Method { Objects: "objects", Pixels: "pixels" });
choice!(Preset { Published: "published" });

options! {
    /// Divides a landscape into slope units at three scales, and sorts them into types.
    ///
    /// By default, ground of like aspect and slope is joined into parcels that nest and that no
    /// stream crosses, and the parcels are then typed by their terrain. The published method
    /// clusters single cells instead, and its parcels are the patches of each class.
    pub struct LandParcels {
        /// Elevation model.
        input: RasterIn [positional("DEM")],
        /// Further layers. Rasters of measurements, such as NDVI or rainfall, that also shape and type the parcels.
        layers: Vec<RasterIn>,
        /// Method. objects (the default) segments first and then types; pixels is the published one.
        method: Option<Method>,
        /// Scale. For objects: larger gives larger parcels, and each value gives a level.
        scale: Vec<f64> = "16,32,64" [above(0), at_most(1e9)],
        /// Number of types. By default 8. For pixels, each value gives a level, by default 5,19,31. Of consecutive numbers, such as 3..20, the best is kept.
        classes: Option<ClassCounts>,
        /// Stream threshold. A stream starts where this many cells lie upstream.
        threshold: u32 = "1000" [at_least(1), unit("cells")],
        /// Minimum area. Smaller parcels join a neighbour; by default that of 16 cells. 0 also keeps narrow strips.
        min_area: Option<f64> [at_least(0), unit("m²")],
        /// Indicators. The terrain indices by which types differ, in place of the method's own.
        index: Vec<Index> [advanced()],
        /// Own streams. For objects: lines or polygons, in place of the streams found on the DEM.
        channels: Option<LayerIn> [advanced()],
        /// Boundaries. For objects: polygons or a class raster, whose borders no parcel of land crosses.
        boundaries: Option<GeoIn> [advanced()],
        /// Smallest lake. For objects: exactly level ground of this area, lower than its shores, is one parcel of water. 0 finds no water.
        lake_area: f64 = "250000" [at_least(0), unit("m²"), advanced()],
        /// Standardise. For pixels: gives each indicator the same say, which breaks the map into many more patches.
        standardise: bool [advanced()],
        /// Preset. published is the pixels method exactly as its paper ran it.
        preset: Option<Preset> [advanced()],
        elevation: Elevation,
        area: Area,
        /// Parcel raster. Numbers from 1, 0 for no data, and one band per level from fine to coarse.
        output: RasterOut [style(Style::Labels), layer("labels")],
        /// Type raster. For objects, the types of the finest parcels; for pixels, each cell's class, with a band per level.
        types: RasterOut [style(Style::Classes)],
        /// Parcel polygons. With id, parent, area, type and mean indicators, and one layer per level.
        polygons: LayerOut [style(Style::Outlines), layer("parcels")],
        reporting: Reporting,
    }
}

/// What both methods start from.
struct Ground {
    frame: Frame,
    terrain: Terrain,
    /// On the frame's whole grid, like the terrain.
    layers: Option<Raster<f32>>,
    min_size: u32,
}

/// What both methods give. Rasters are clipped to the frame.
struct Parcels {
    /// From fine to coarse.
    levels: Vec<ParcelLevel>,
    types: Raster<u8>,
    indicators: Raster<f32>,
    /// None if there is nothing to tell types apart by.
    fit: Option<Fit>,
}

struct Fit {
    pca: Pca,
    /// The sample of component scores that was clustered, how, and with what results.
    scores: Array2<f64>,
    kmeans: KMeans,
    trials: Vec<Trial>,
}

struct ParcelLevel {
    /// One named band.
    labels: Raster<u32>,
    /// By label, from 1.
    types: Vec<u8>,
    sizes: Vec<u32>,
    legend: Vec<Class>,
}

#[derive(Serialize)]
pub struct Summary {
    /// At the finest level.
    parcels: usize,
    indicators: Vec<String>,
    components: usize,
    levels: Vec<LevelSummary>,
}

#[derive(Serialize)]
struct LevelSummary {
    #[serde(flatten)]
    sizes: Level,
    types: BTreeMap<i32, String>,
}

impl Tool for LandParcels {
    const NAME: &str = "land-parcels";
    const TITLE: &str = "Land parcels";
    const GROUP: &str = "Workflows";
    const EXAMPLE: &str =
        "dem.tif -o parcels.tif --types types.tif --polygons parcels.gpkg --report parcels.html";
    type Summary = Summary;

    fn run(mut self, run: &mut Run) -> Result<Summary> {
        let method = self.checked_method()?;
        run.job.stage("Routing", 0.25);
        let mut ground = self.ground(run)?;
        ground.terrain.drainage(run.job)?;
        let parcels = match method {
            Method::Objects => by_objects::find(run, &self, &mut ground)?,
            Method::Pixels => by_pixels::find(run, &self, &mut ground)?,
        };
        let mut levels = Vec::new();
        for level in &parcels.levels {
            let sizes = Level::of_sizes(level.sizes.clone());
            run.job.note(format!("Parcels at {}: {sizes}.", level.labels.bands[0].name));
            levels.push(LevelSummary {
                sizes,
                types: level.legend.iter().map(|class| (class.code, class.name.clone())).collect(),
            });
        }
        deliver::put(run, &self, &parcels, method)?;
        report::put(run, &self, &mut ground, &parcels, method)?;
        let indicators = parcels.indicators.bands.iter().map(|band| band.name.clone()).collect();
        Ok(Summary {
            parcels: levels[0].sizes.objects,
            indicators,
            components: parcels.fit.map_or(0, |fit| fit.pca.loadings.ncols()),
            levels,
        })
    }
}

impl LandParcels {
    fn checked_method(&self) -> Result<Method> {
        let method = self.method.unwrap_or(if self.preset.is_some() {
            Method::Pixels
        } else {
            Method::Objects
        });
        let fault = match method {
            Method::Objects if self.preset.is_some() => "--preset published is the pixels method",
            Method::Objects if self.standardise => {
                "--standardise is for --method pixels; objects always standardises"
            }
            Method::Objects if self.index.contains(&Index::FlowDirection) => {
                "flow-direction has no mean over a parcel; use aspect"
            }
            Method::Objects if !self.scale.is_sorted_by(|a, b| a < b) => {
                "--scale must rise from level to level"
            }
            Method::Pixels if self.channels.is_some() || self.boundaries.is_some() => {
                "--channels and --boundaries are for --method objects"
            }
            _ if self.classes.as_ref().is_some_and(|counts| counts.0.last() > Some(&252)) => {
                "--classes must be at most 252"
            }
            _ => return Ok(method),
        };
        Err(Error::Usage(fault.into()))
    }

    fn ground(&mut self, run: &mut Run) -> Result<Ground> {
        let file = run.raster(&self.input, Reuse::Often)?;
        // Without a CRS, a small cell may as well be in degrees.
        if self.area.cell.is_none() && file.grid.crs.is_some() && file.grid.typical_cell() < 0.99 {
            run.job.note("Cells under 1 m show stones and tussocks more than slopes, so the DEM is coarsened to 1 m; --cell overrides that.");
            self.area.cell = Some(1.0);
        }
        let Dem { frame, metres, .. } = self.elevation.of(run, &file, &self.area)?;
        let imagery = Imagery::open(run, &self.layers)?;
        let layers =
            (!imagery.is_empty()).then(|| imagery.stack(run, &frame)).transpose()?.map(|layers| {
                let named = |(number, band): (usize, &Band)| {
                    Band::named(format!("layer {number} {}", band.name).trim_end())
                };
                let bands = (1..).zip(&layers.bands).map(named).collect();
                layers.with_bands(bands)
            });
        if let Some(layers) = &layers {
            let gaps = layers.derive(vec![Band::default()], |values, cells, out: &mut [u32]| {
                out.iter_mut()
                    .zip(Raster::valid_cells(values, cells))
                    .for_each(|(gap, valid)| *gap = u32::from(!valid));
            });
            if frame.clip(&gaps.masked(&metres)).has_data(run.job)? {
                run.job
                    .note("Where one of the further layers has no data, the land gets no parcel.");
            }
        }
        let min_size = self
            .min_area
            .map_or(16.0, |area| (area / frame.whole.typical_cell().powi(2) - 1e-6).ceil().max(1.0))
            as u32;
        Ok(Ground { frame, terrain: Terrain::new(metres), layers, min_size })
    }
}
