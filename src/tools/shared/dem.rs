//! An elevation model, with its heights in metres.

use super::{Area, Frame};
use crate::gdal::{self, Resampling};
use crate::grid::{Encoded, Ground, Raster, Reuse};
use crate::job::{Error, Result};
use crate::tools::Run;
use crate::tools::declare::{RasterIn, choice, options};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HeightUnit {
    Metre,
    Foot,
    UsFoot,
}

choice!(HeightUnit { Metre: "m", Foot: "ft", UsFoot: "us-ft" });

impl HeightUnit {
    fn metres(self) -> f64 {
        [1.0, 0.3048, 1200.0 / 3937.0][self as usize]
    }
}

options! {
    /// How to read a DEM's heights.
    pub struct Elevation {
        /// Unit of height. By default the band's unit, or the vertical CRS's, or else that of a projected CRS.
        z_unit: Option<HeightUnit> [advanced()],
    }
}

pub struct Dem {
    pub frame: Frame,
    /// One band on the frame's whole grid. Compute on this and clip afterwards, so that a trial
    /// sees the ground around it.
    pub metres: Raster<f32>,
    /// The same in the file's own unit.
    pub stored: Raster<f32>,
}

impl Elevation {
    pub fn open(&self, run: &mut Run, input: &RasterIn, area: &Area, reuse: Reuse) -> Result<Dem> {
        let file = run.raster(input, reuse)?;
        self.of(run, &file, area)
    }

    /// The same for a raster that is already open.
    pub fn of(&self, run: &mut Run, file: &Encoded, area: &Area) -> Result<Dem> {
        if file.bands.len() > 1 {
            return Err(Error::Input(format!(
                "{} has {} bands, and a DEM has one",
                file.name,
                file.bands.len()
            )));
        }
        let frame = Frame::new(run, &file.grid, &file.name, area)?;
        let stored: Raster<f32> = frame.aligned(file, Resampling::Smooth)?;
        frame.require_data(run.job, &frame.clip(&stored))?;
        let factor =
            self.z_unit.map_or_else(|| metres_per_unit(run, file), |unit| Ok(unit.metres()))?;
        let metres = if factor == 1.0 {
            stored.clone()
        } else {
            stored.map(move |height| (f64::from(height) * factor) as f32)
        };
        Ok(Dem { frame, metres, stored })
    }
}

fn metres_per_unit(run: &Run, file: &Encoded) -> Result<f64> {
    let unit = file.bands[0].unit.to_lowercase().replace(['_', '-'], " ");
    match unit.trim() {
        "m" | "metre" | "metres" | "meter" | "meters" => return Ok(1.0),
        "dm" | "decimetre" | "decimeter" => return Ok(0.1),
        "cm" | "centimetre" | "centimeter" => return Ok(0.01),
        "mm" | "millimetre" | "millimeter" => return Ok(0.001),
        "ft" | "foot" | "feet" | "international foot" => return Ok(HeightUnit::Foot.metres()),
        "us survey foot" | "us survey feet" | "foot us" | "us ft" | "ftus" => {
            return Ok(HeightUnit::UsFoot.metres());
        }
        _ => {}
    }
    if let Some(metres) =
        file.grid.crs.as_ref().map(gdal::crs::vertical_unit).transpose()?.flatten()
    {
        return Ok(metres);
    }
    match file.grid.ground {
        Ground::Uniform(metres) if metres != 1.0 => {
            let name = &file.name;
            run.job.note(format!("{name} names no unit of height, so that of its CRS ({metres:.4} m) is used; --z-unit overrides it."));
            Ok(metres)
        }
        _ => Ok(1.0),
    }
}
