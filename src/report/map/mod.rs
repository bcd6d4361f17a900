//! Pictures of rasters of any size.

mod paint;
mod picture;
mod sample;

pub use picture::Picture;

use super::palette::Ramp;
use crate::grid::{Cell, Grid, Raster, Role, Window};
use crate::job::{Job, Result};
use paint::Painter;
use picture::View;
use sample::Sample;
use std::sync::Arc;

/// The longest side of an overview, in pixels.
const SIDE: usize = 1500;
/// The cells in a detail.
const DETAIL: [usize; 2] = [480, 270];

#[derive(Clone)]
enum Base {
    Relief(Raster<f32>),
    Image(Raster<f32>),
}

#[derive(Clone)]
struct Measure {
    values: Raster<f32>,
    ramp: Ramp,
    label: String,
    range: Option<[f32; 2]>,
}

/// What a map shows: a base, and classes, a ramp or outlines over it. All share one grid.
///
/// ```
/// use arpent::{grid::{Grid, Raster}, job::Job, report::{Map, Report}};
/// let dem = Raster::from_values(Grid::plain(2, 2), vec![1f32, 2.0, 3.0, 4.0]);
/// let parcels = Raster::from_values(Grid::plain(2, 2), vec![1u32, 1, 2, 2]);
/// let picture = Job::run(|job| Map::relief(&dem).outlines(&parcels).draw(job, "Parcels"))?;
/// assert!(Report::new("Title", "").add(picture).html().contains("data:image/png"));
/// # Ok::<(), arpent::job::Error>(())
/// ```
#[derive(Clone)]
pub struct Map {
    grid: Arc<Grid>,
    base: Option<Base>,
    classes: Option<Raster<i32>>,
    measure: Option<Measure>,
    outlines: Option<Raster<u32>>,
    side: usize,
    detail: bool,
}

impl Map {
    /// A map with no base.
    pub fn blank(grid: &Arc<Grid>) -> Self {
        let grid = grid.clone();
        Self {
            grid,
            base: None,
            classes: None,
            measure: None,
            outlines: None,
            side: SIDE,
            detail: false,
        }
    }

    /// The hillshade of heights in metres.
    pub fn relief(dem: &Raster<f32>) -> Self {
        Self { base: Some(Base::Relief(dem.select(&[0]))), ..Self::blank(&dem.grid) }
    }

    /// An image, stretched: its red, green and blue if they are known, else three of its bands, or one in grey.
    pub fn image(image: &Raster<f32>) -> Self {
        let find = |role| image.bands.iter().position(|band| band.role == Some(role));
        let bands = match ([Role::Red, Role::Green, Role::Blue].map(find), image.bands.len()) {
            ([Some(red), Some(green), Some(blue)], _) => vec![red, green, blue],
            (_, ..3) => vec![0],
            (_, 3) => vec![0, 1, 2],
            // Multispectral sensors start with blue, green and red.
            (_, 4..16) => vec![2, 1, 0],
            (_, count) => vec![count / 4, count / 7, count / 14],
        };
        Self { base: Some(Base::Image(image.select(&bands))), ..Self::blank(&image.grid) }
    }

    /// Fills classes, by the first band's legend if it has one. The base shows where they have no data.
    pub fn classes<T: Cell>(self, classes: &Raster<T>) -> Self {
        let code = |cell: T| if cell.is_valid() { cell.into() as i32 } else { i32::NODATA };
        Self { classes: Some(self.own(classes).select(&[0]).map(code)), ..self }
    }

    /// Colours the first band over `range`, or else from its 2nd to its 98th percentile.
    pub fn ramp(
        self,
        values: &Raster<f32>,
        ramp: Ramp,
        label: &str,
        range: Option<[f32; 2]>,
    ) -> Self {
        let values = self.own(values).select(&[0]);
        Self { measure: Some(Measure { values, ramp, label: label.into(), range }), ..self }
    }

    /// Draws the borders of objects, with a band per level from fine to coarse, and adds a detail.
    /// The overview leaves out levels that are too fine for it.
    pub fn outlines(self, labels: &Raster<u32>) -> Self {
        Self { outlines: Some(self.own(labels).clone()), detail: true, ..self }
    }

    /// Adds a busy part of the map at full resolution, unless the overview shows every cell clearly.
    pub fn with_detail(self) -> Self {
        Self { detail: true, ..self }
    }

    /// A lighter picture with no detail, for a pair or a gallery.
    pub fn small(self) -> Self {
        Self { side: SIDE / 2, detail: false, ..self }
    }

    fn own<'a, T>(&self, raster: &'a Raster<T>) -> &'a Raster<T> {
        assert_eq!(raster.grid.window(), self.grid.window(), "a map's rasters share one grid");
        raster
    }

    /// Reads the rasters in one pass, and holds no more than the picture.
    pub fn draw(&self, job: &Job, caption: impl Into<String>) -> Result<Picture> {
        let whole = self.grid.window();
        // A square map is shown less wide than a long one, so it needs a shorter side.
        let length =
            (whole.width.max(whole.height) as f64).max(1.24 * (whole.cells() as f64).sqrt());
        let step = (length / self.side as f64).ceil() as usize;
        let detailed = self.detail && length > 1.5 * DETAIL[0] as f64;
        job.expect_passes(1 + usize::from(detailed));
        let sample = Sample::read(job, self, whole, step)?;
        let painter = Painter::fit(self, &sample);
        let view = |sample: &Sample| View::new(&self.grid, sample.window, painter.paint(sample));
        let detail = || view(&Sample::read(job, self, self.busiest(&sample), 1)?);
        let (overview, detail) =
            rayon::join(|| view(&sample), || detailed.then(detail).transpose());
        Ok(Picture {
            caption: caption.into(),
            overview: overview?,
            detail: detail?,
            key: painter.key(),
        })
    }

    /// Of a few windows of the size of a detail, the one with the most borders.
    fn busiest(&self, sample: &Sample) -> Window {
        let (width, height) = (DETAIL[0].min(self.grid.width), DETAIL[1].min(self.grid.height));
        let spare = [self.grid.width - width, self.grid.height - height];
        let window = |place: usize| {
            Window::new(
                spare[0] * (place % 7 + 1) / 8,
                spare[1] * (place / 7 + 1) / 8,
                width,
                height,
            )
        };
        (0..49).map(window).max_by_key(|&window| sample.borders_in(window)).expect("windows")
    }
}
