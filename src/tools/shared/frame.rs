//! The grid that a tool works on, and the other inputs brought onto it.

use crate::gdal::{self, Content, Resampling, Shapes};
use crate::grid::{Cell, Encoded, Extent, Grid, Raster, Window};
use crate::job::{Error, Job, Result};
use crate::tools::Run;
use crate::tools::declare::{GeoIn, options};
use std::sync::Arc;

options! {
    /// Where, and on what cells, a raster tool works.
    pub struct Area {
        /// Extent. Works only within xmin,ymin,xmax,ymax, in the input's coordinates: a quick trial of the full run.
        pub extent: Option<Extent>,
        /// Mask. Works only inside these polygons, or where this raster has data other than 0.
        pub mask: Option<GeoIn> [advanced()],
        /// Cell size. Resamples the input to cells of this size first.
        pub cell: Option<f64> [above(0), unit("m"), advanced()],
    }
}

pub struct Frame {
    /// The whole input, at the working cell size.
    pub whole: Arc<Grid>,
    /// The part of it that `--extent` asks for.
    pub window: Window,
    /// On `whole`; no data outside the mask.
    mask: Option<Raster<u32>>,
    /// The input that gave the grid.
    pub name: String,
}

impl Frame {
    /// The frame that `area` makes of `grid`, the grid of the input called `name`.
    pub fn new(run: &mut Run, grid: &Arc<Grid>, name: &str, area: &Area) -> Result<Self> {
        if grid.crs.is_none() {
            run.job.note(format!("Lengths and areas are in map units, since {name} has no CRS."));
        }
        let whole = area.cell.map_or(Ok(grid.clone()), |cell| with_cell(grid, name, cell))?;
        let window = match &area.extent {
            None => whole.window(),
            Some(extent) => whole.window_around(&extent.corners(), 0.0).ok_or_else(|| {
                let Extent { min: [left, bottom], max: [right, top] } = whole.extent();
                Error::Input(format!(
                    "--extent does not overlap {name}, which spans {left},{bottom},{right},{top}"
                ))
            })?,
        };
        let mut frame = Self { whole, window, mask: None, name: name.into() };
        if let Some(input) = &area.mask {
            let (content, name) = run.either(input)?;
            let mask = match content {
                Content::Raster(raster) => {
                    let values = frame.aligned::<f32>(&raster, Resampling::Nearest)?.select(&[0]);
                    values.map(|value| u32::from(value.is_valid() && value != 0.0))
                }
                Content::Layer(layer) => {
                    let shapes = Shapes::load(run.job, &layer, &name, &frame.whole.crs)?;
                    let inside = vec![1; shapes.rows()];
                    shapes.burn(frame.whole.clone(), inside)
                }
            };
            if !mask.crop(window).has_data(run.job)? {
                return Err(Error::Input(format!(
                    "the mask {name} covers no cell of {}",
                    frame.place()
                )));
            }
            frame.mask = Some(mask);
        }
        Ok(frame)
    }

    /// What messages call the part that is worked on.
    pub fn place(&self) -> String {
        let limits = match (self.window != self.whole.window(), self.mask.is_some()) {
            (false, false) => "",
            (true, false) => " within the extent",
            (false, true) => " within the mask",
            (true, true) => " within the extent and mask",
        };
        format!("{}{limits}", self.name)
    }

    /// An input on the whole grid. It must overlap.
    pub fn aligned<T: Cell>(&self, raster: &Encoded, resampling: Resampling) -> Result<Raster<T>> {
        let named = |error| match error {
            Error::Input(cause) => Error::Input(format!("{}: {cause}", raster.name)),
            other => other,
        };
        if gdal::footprint(&raster.grid, &self.whole).map_err(named)?.is_none() {
            return Err(Error::Input(format!("{} does not overlap {}", raster.name, self.name)));
        }
        gdal::align(&raster.decode(), &self.whole, resampling).map_err(named)
    }

    /// Polygons on the whole grid, each with the label that `labels` gives its row.
    pub fn polygons(
        &self,
        job: &Job,
        shapes: Shapes,
        name: &str,
        labels: Vec<u32>,
    ) -> Result<Raster<u32>> {
        if !shapes.are_areas() {
            return Err(Error::Input(format!(
                "{name} holds lines or points, and polygons are needed"
            )));
        }
        let raster = shapes.burn(self.whole.clone(), labels);
        if !raster.has_data(job)? {
            return Err(Error::Input(format!(
                "no polygon of {name} covers a cell of {}",
                self.name
            )));
        }
        Ok(raster)
    }

    /// A code per polygon, or a class raster's own codes, on the whole grid.
    pub fn zones(&self, run: &mut Run, input: &GeoIn) -> Result<Raster<i32>> {
        match run.either(input)? {
            (Content::Raster(raster), _) => {
                Ok(self.aligned(&raster, Resampling::Nearest)?.select(&[0]))
            }
            (Content::Layer(layer), name) => {
                let shapes = Shapes::load(run.job, &layer, &name, &self.whole.crs)?;
                let numbers = (1..=shapes.rows() as u32).collect();
                Ok(self.polygons(run.job, shapes, &name, numbers)?.map(|number| number as i32))
            }
        }
    }

    /// The part of a raster on the whole grid that the extent and the mask leave.
    pub fn clip<T: Cell>(&self, raster: &Raster<T>) -> Raster<T> {
        self.mask
            .as_ref()
            .map_or_else(|| raster.clone(), |mask| raster.masked(mask))
            .crop(self.window)
    }

    /// Fails unless `raster`, which was clipped, has a cell with data in every band.
    pub fn require_data<T: Cell>(&self, job: &Job, raster: &Raster<T>) -> Result<()> {
        if raster.has_data(job)? {
            return Ok(());
        }
        let bands = if raster.bands.len() > 1 { " in every band" } else { "" };
        Err(Error::Input(format!("{} has no cell with data{bands}", self.place())))
    }
}

/// The same ground, in square cells of `cell` metres (in the middle row, for degrees).
pub fn with_cell(grid: &Grid, name: &str, cell: f64) -> Result<Arc<Grid>> {
    let [across, down] = grid.cell_size(grid.height / 2).map(|side| cell / side);
    if across > grid.width as f64 * 1.001 && down > grid.height as f64 * 1.001 {
        return Err(Error::Usage(format!("--cell {cell} is larger than all of {name}")));
    }
    let count =
        |cells: usize, factor: f64| (cells as f64 / factor - 1e-6).ceil().clamp(1.0, 1e9) as usize;
    let t = grid.transform;
    let transform = [t[0], t[1] * across, t[2] * down, t[3], t[4] * across, t[5] * down];
    let size = [count(grid.width, across), count(grid.height, down)];
    Ok(gdal::crs::grid(&format!("{name} in cells of {cell} m"), size, transform, grid.crs.clone())?
        .into())
}
