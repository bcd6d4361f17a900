//! Where a raster's cells lie, on the map and on the ground.

use super::{TILE, Window};
use crate::job::{Error, Result};
use std::sync::Arc;

/// A coordinate reference system as WKT. Only `gdal` looks inside.
pub type Crs = Arc<str>;

#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    /// GDAL's order: x = t0 + column·t1 + row·t2, and y = t3 + column·t4 + row·t5.
    pub transform: [f64; 6],
    pub crs: Option<Crs>,
    pub ground: Ground,
}

/// Metres on the ground per map unit.
#[derive(Debug, Clone, PartialEq)]
pub enum Ground {
    /// The same everywhere; 1 without a CRS.
    Uniform(f64),
    /// Eastward and northward, for each row: degrees, Mercator and the like.
    PerRow(Arc<[[f64; 2]]>),
}

/// A rectangle in map units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extent {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

impl Extent {
    /// The smallest extent that holds the finite ones of `points`.
    pub fn around(points: impl IntoIterator<Item = [f64; 2]>) -> Option<Self> {
        let finite = points.into_iter().filter(|point| point.iter().all(|v| v.is_finite()));
        finite.map(|point| Self { min: point, max: point }).reduce(|a, b| Self {
            min: [0, 1].map(|axis| a.min[axis].min(b.min[axis])),
            max: [0, 1].map(|axis| a.max[axis].max(b.max[axis])),
        })
    }

    pub fn corners(&self) -> [[f64; 2]; 4] {
        [self.min, [self.max[0], self.min[1]], self.max, [self.min[0], self.max[1]]]
    }
}

impl Grid {
    /// Cells are numbered in 32 bits.
    pub const MAX_CELLS: usize = u32::MAX as usize - 1;
    /// Rows and columns are exact in `f32`.
    pub const MAX_SIDE: usize = 1 << 24;

    /// A north-up grid of unit cells with no CRS, whose top left corner is the origin.
    pub fn plain(width: usize, height: usize) -> Self {
        let transform = [0.0, 1.0, 0.0, 0.0, 0.0, -1.0];
        Self { width, height, transform, crs: None, ground: Ground::Uniform(1.0) }
    }

    /// Refuses a grid that is empty, degenerate or too large to work on.
    pub fn check(&self, name: &str) -> Result<()> {
        let (width, height) = (self.width, self.height);
        let cause = if width == 0 || height == 0 {
            "has no cells".to_string()
        } else if width.max(height) > Self::MAX_SIDE || width * height > Self::MAX_CELLS {
            format!(
                "has {width} × {height} cells; the limit is 4.29 billion, and 16 million a side"
            )
        } else if !self.determinant().is_normal() || self.transform.iter().any(|v| !v.is_finite()) {
            "has a geotransform that gives its cells no area".to_string()
        } else {
            return Ok(());
        };
        Err(Error::Input(format!("{name} {cause}")))
    }

    pub fn window(&self) -> Window {
        Window::new(0, 0, self.width, self.height)
    }

    /// All tiles, row by row.
    pub fn tiles(&self) -> Vec<Window> {
        self.window().split(TILE, TILE)
    }

    /// The map position of a point given in columns and rows; whole numbers are cell corners.
    pub fn to_map(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let t = &self.transform;
        [t[0] + x * t[1] + y * t[2], t[3] + x * t[4] + y * t[5]]
    }

    pub fn to_cell(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let t = &self.transform;
        let (x, y) = (x - t[0], y - t[3]);
        [x * t[5] - y * t[2], y * t[1] - x * t[4]].map(|v| v / self.determinant())
    }

    /// A cell's signed area in map units: negative on a north-up grid.
    pub fn determinant(&self) -> f64 {
        self.transform[1] * self.transform[5] - self.transform[2] * self.transform[4]
    }

    pub fn extent(&self) -> Extent {
        let cells = Extent { min: [0.0; 2], max: [self.width as f64, self.height as f64] };
        Extent::around(cells.corners().map(|corner| self.to_map(corner))).expect("a checked grid")
    }

    /// The cells under the box around some map points, widened by `margin` cells.
    pub fn window_around(&self, points: &[[f64; 2]], margin: f64) -> Option<Window> {
        let cells = Extent::around(points.iter().map(|&point| self.to_cell(point)))?;
        // An edge that misses a cell border only by rounding takes in no further cell.
        let [x, y] = cells.min.map(|v| (v - margin + 1e-6).floor().clamp(0.0, 1e9) as usize);
        let [right, bottom] =
            cells.max.map(|v| (v + margin - 1e-6).ceil().clamp(0.0, 1e9) as usize);
        self.window().overlap(Window::new(x, y, right.saturating_sub(x), bottom.saturating_sub(y)))
    }

    pub fn crop(&self, window: Window) -> Grid {
        let mut transform = self.transform;
        [transform[0], transform[3]] = self.to_map([window.x as f64, window.y as f64]);
        let ground = match &self.ground {
            Ground::PerRow(rows) => Ground::PerRow(rows[window.y..window.bottom()].into()),
            uniform => uniform.clone(),
        };
        Grid {
            width: window.width,
            height: window.height,
            transform,
            crs: self.crs.clone(),
            ground,
        }
    }

    /// The steps to the next column and to the next row, each as metres east and north.
    pub fn steps(&self, row: usize) -> [[f64; 2]; 2] {
        let [east, north] = match &self.ground {
            Ground::Uniform(metres) => [*metres; 2],
            Ground::PerRow(rows) => rows[row],
        };
        let t = &self.transform;
        [[t[1] * east, t[4] * north], [t[2] * east, t[5] * north]]
    }

    /// A cell's width and height in metres.
    pub fn cell_size(&self, row: usize) -> [f64; 2] {
        self.steps(row).map(|[east, north]| (east * east + north * north).sqrt())
    }

    /// A cell's area in square metres.
    pub fn cell_area(&self, row: usize) -> f64 {
        let [column, row] = self.steps(row);
        (column[0] * row[1] - column[1] * row[0]).abs()
    }

    /// The side in metres of a square as large as a cell in the middle row.
    pub fn typical_cell(&self) -> f64 {
        self.cell_area(self.height / 2).sqrt()
    }
}
