//! Every terrain index by name. `docs/methods/terrain.md` has the definitions.

use super::aspect_variation::aspect_variation;
use super::local::{Local, local};
use super::position::position;
use super::wetness::{Upslope, upslope};
use crate::grid::{Band, Cell, Raster};
use crate::hydrology::{Accumulation, Flow, Streams, Water, fill};
use crate::job::{Job, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Index {
    Elevation,
    Slope,
    Aspect,
    Curvature,
    PlanCurvature,
    ProfileCurvature,
    Tpi,
    Roughness,
    AspectVariation,
    SurfaceRatio,
    FlowDirection,
    FlowAccumulation,
    Ls,
    Cti,
    Twi,
    SlopeLength,
    DrainageDensity,
}

impl Index {
    /// Each index with its name, in the order of the enum.
    pub const NAMES: &[(&str, Self)] = &[
        ("elevation", Self::Elevation),
        ("slope", Self::Slope),
        ("aspect", Self::Aspect),
        ("curvature", Self::Curvature),
        ("plan-curvature", Self::PlanCurvature),
        ("profile-curvature", Self::ProfileCurvature),
        ("tpi", Self::Tpi),
        ("roughness", Self::Roughness),
        ("aspect-variation", Self::AspectVariation),
        ("surface-ratio", Self::SurfaceRatio),
        ("flow-direction", Self::FlowDirection),
        ("flow-accumulation", Self::FlowAccumulation),
        ("ls", Self::Ls),
        ("cti", Self::Cti),
        ("twi", Self::Twi),
        ("slope-length", Self::SlopeLength),
        ("drainage-density", Self::DrainageDensity),
    ];

    pub fn band(self) -> Band {
        let unit = match self {
            Self::Elevation | Self::Tpi | Self::Roughness | Self::SlopeLength => "m",
            Self::Slope | Self::Aspect => "degrees",
            Self::Curvature | Self::PlanCurvature | Self::ProfileCurvature => "1/100 m",
            Self::AspectVariation => "radians",
            Self::FlowAccumulation => "cells",
            Self::DrainageDensity => "km/km²",
            _ => "",
        };
        Band { unit: unit.into(), ..Band::named(Self::NAMES[self as usize].0) }
    }

    /// Whether it needs water routed over the whole DEM.
    pub fn needs_flow(self) -> bool {
        self as usize >= Self::FlowDirection as usize
    }
}

/// A DEM in metres, and the flow over it once something needs that.
pub struct Terrain {
    pub dem: Raster<f32>,
    /// In metres, for TPI and drainage density. Without it, 3 × 3 cells and 30 cells.
    pub radius: Option<f64>,
    /// The cells upstream at which a stream starts.
    pub threshold: u32,
    drainage: Option<(Flow, Accumulation)>,
}

impl Terrain {
    /// Level ground of this many square metres, lower than its shores, is water.
    pub const LAKE_AREA: f64 = 250_000.0;

    pub fn new(dem: Raster<f32>) -> Self {
        Self { dem, radius: None, threshold: 1000, drainage: None }
    }

    /// Fills the DEM and routes water over it, once.
    pub fn drainage(&mut self, job: &Job) -> Result<&(Flow, Accumulation)> {
        if self.drainage.is_none() {
            job.expect_passes(8);
            let flow = Flow::over(job, &fill(job, &self.dem)?)?;
            let accumulation = flow.accumulation(job)?;
            self.drainage = Some((flow, accumulation));
        }
        Ok(self.drainage.as_ref().expect("just set"))
    }

    /// A named band for each of `indices`. Only the flow is computed now; the rest when it is read.
    pub fn indices(&mut self, job: &Job, indices: &[Index]) -> Result<Raster<f32>> {
        let radius = self.radius;
        let mut parts = Vec::new();
        // Neighbours in the list that need only 3 × 3 cells share one reading of them.
        for run in
            indices.chunk_by(|a, b| a.as_local(radius).is_some() && b.as_local(radius).is_some())
        {
            parts.push(
                match run.iter().map(|index| index.as_local(radius)).collect::<Option<Vec<_>>>() {
                    Some(run) => local(&self.dem, &run),
                    None => self.wider(job, run[0])?,
                },
            );
        }
        Ok(Raster::stack(parts).with_bands(indices.iter().map(|index| index.band()).collect()))
    }

    fn wider(&mut self, job: &Job, index: Index) -> Result<Raster<f32>> {
        let (dem, threshold) = (self.dem.clone(), self.threshold);
        let radius = self.radius.unwrap_or(30.0 * dem.grid.typical_cell());
        match index {
            Index::Tpi => return position(&dem, radius),
            Index::AspectVariation => return Ok(aspect_variation(&dem)),
            _ => {}
        }
        let (flow, accumulation) = self.drainage(job)?;
        Ok(match index {
            Index::FlowDirection => {
                flow.directions().map(|code| if code.is_valid() { code.into() } else { f32::NAN })
            }
            Index::FlowAccumulation => accumulation.upstream(),
            Index::Ls => upslope(Upslope::Ls, &dem, accumulation),
            Index::Cti => upslope(Upslope::Cti, &dem, accumulation),
            Index::Twi => upslope(Upslope::Twi, &dem, accumulation),
            Index::SlopeLength => flow.slope_length(job)?,
            Index::DrainageDensity => {
                let water = Water::find(job, &dem, Self::LAKE_AREA)?;
                Streams::find(job, flow, accumulation, Some(&water), threshold)?
                    .density(job, radius)?
            }
            local => unreachable!("{local:?} needs only its neighbours"),
        })
    }
}

impl Index {
    fn as_local(self, radius: Option<f64>) -> Option<Local> {
        Some(match self {
            Self::Elevation => Local::Elevation,
            Self::Slope => Local::Slope,
            Self::Aspect => Local::Aspect,
            Self::Curvature => Local::Curvature,
            Self::PlanCurvature => Local::PlanCurvature,
            Self::ProfileCurvature => Local::ProfileCurvature,
            Self::Tpi if radius.is_none() => Local::Tpi,
            Self::Roughness => Local::Roughness,
            Self::SurfaceRatio => Local::SurfaceRatio,
            _ => return None,
        })
    }
}
