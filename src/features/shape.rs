//! The size and form of an object on the ground, from its runs of cells.

use crate::grid::Grid;

pub const NAMES: [&str; 13] = [
    "area",
    "perimeter",
    "length",
    "width",
    "length_width",
    "eigen_ratio",
    "elongation",
    "shape_index",
    "density",
    "compactness",
    "rectangular_fit",
    "asymmetry",
    "direction",
];

/// Some cells in a row of the grid.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub x: u32,
    pub y: u32,
    pub cells: u32,
}

#[derive(Clone, Default)]
pub struct Footprint {
    pub runs: Vec<Run>,
    /// How many of its cells have another of them to the right, and below.
    pub joins: [u64; 2],
}

type Vector = [f64; 2];

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

// Unlike `f64::min` and `f64::max`, these are one instruction each.
fn less(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

fn more(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The moments of the cells' centres, in columns and rows.
struct Spread {
    cells: f64,
    /// From the first run.
    centre: Vector,
    /// xx, xy and yy.
    covariance: [f64; 3],
}

impl Footprint {
    pub fn clear(&mut self) {
        self.runs.clear();
        self.joins = [0; 2];
    }

    pub fn absorb(&mut self, other: &Self) {
        self.runs.extend(&other.runs);
        self.joins = [0, 1].map(|axis| self.joins[axis] + other.joins[axis]);
    }

    /// Each run's middle, counted from the first run so that position cannot matter, and its length.
    fn middles(&self) -> impl Iterator<Item = (Vector, f64)> {
        let [left, top] = [self.runs[0].x, self.runs[0].y].map(f64::from);
        self.runs.iter().map(move |run| {
            let cells = f64::from(run.cells);
            ([f64::from(run.x) - left + 0.5 * (cells - 1.0), f64::from(run.y) - top], cells)
        })
    }

    fn spread(&self) -> Spread {
        let [mut n, mut x, mut y, mut xx, mut xy, mut yy, mut within] = [0.0; 7];
        for ([column, row], cells) in self.middles() {
            (n, x, y) = (n + cells, x + cells * column, y + cells * row);
            xx += cells * column * column;
            xy += cells * column * row;
            yy += cells * row * row;
            within += cells * (cells * cells - 1.0);
        }
        let centred = [n * (xx + within / 12.0) - x * x, n * xy - x * y, n * yy - y * y];
        Spread { cells: n, centre: [x / n, y / n], covariance: centred.map(|sum| sum / (n * n)) }
    }

    /// In the order of [`NAMES`].
    pub fn features(&self, grid: &Grid) -> [f64; 13] {
        let Spread { cells, centre, covariance: [xx, xy, yy] } = self.spread();
        let row = (f64::from(self.runs[0].y) + centre[1]).round() as usize;
        let (steps @ [right, down], cell) = (grid.steps(row), grid.cell_area(row));
        let area =
            self.runs.iter().map(|run| f64::from(run.cells) * grid.cell_area(run.y as usize));
        let area: f64 = area.sum();
        let [wide, high] = grid.cell_size(row);
        let [sides, ends] = self.joins.map(|joins| 2.0 * (cells - joins as f64));
        let perimeter = sides * high + ends * wide;

        // On the ground. A cell is a little square, not a point, so no object is without width.
        let ground = |i: usize, j: usize| {
            let cross = right[i] * down[j] + down[i] * right[j];
            (xx + 1.0 / 12.0) * right[i] * right[j]
                + xy * cross
                + (yy + 1.0 / 12.0) * down[i] * down[j]
        };
        let ([major, minor], axis) = principal([ground(0, 0), ground(0, 1), ground(1, 1)]);
        let [east, north] = axis.unwrap_or(right.map(|step| step / wide));
        // How far a step to the next column and to the next row goes along each axis.
        let axes = [[east, north], [-north, east]].map(|axis| steps.map(|step| dot(step, axis)));
        let extents = self.extents(axes);
        let (length, width) = (more(extents[0], extents[1]), less(extents[0], extents[1]));
        let compactness = length * width / (cells * cell);
        let halves = extents.map(|extent| 0.5 * extent / compactness.sqrt());
        let of_centres = major + minor - (wide * wide + high * high) / 12.0;
        let bearing = axis.map_or(0.0, |_| (east.atan2(north).to_degrees() + 180.0) % 180.0);
        [
            area,
            perimeter,
            length,
            width,
            length / width,
            major / minor,
            1.0 - width / length,
            perimeter / (4.0 * area.sqrt()),
            cells.sqrt() / (1.0 + (of_centres.max(0.0) / cell).sqrt()),
            compactness,
            self.cells_within(centre, axes, halves) / cells,
            1.0 - (minor / major).sqrt(),
            bearing,
        ]
    }

    /// The sides of the enclosing rectangle along `axes`.
    fn extents(&self, axes: [Vector; 2]) -> Vector {
        let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for (middle, cells) in self.middles() {
            for (i, axis) in axes.into_iter().enumerate() {
                let (at, reach) = (dot(middle, axis), 0.5 * cells * axis[0].abs());
                (low[i], high[i]) = (less(low[i], at - reach), more(high[i], at + reach));
            }
        }
        [0, 1].map(|i| high[i] - low[i] + axes[i][1].abs())
    }

    /// How much of the runs' middle lines lies within `halves` of `centre` along both `axes`.
    fn cells_within(&self, centre: Vector, axes: [Vector; 2], halves: Vector) -> f64 {
        // Each axis allows a strip, given by its slant and half its width in columns.
        let strips = [0, 1].map(|i| {
            let across = if axes[i][0] == 0.0 { 1e-12 * axes[i][1] } else { axes[i][0] };
            (-axes[i][1] / across, halves[i] / across.abs())
        });
        let within = |(middle, cells): (Vector, f64)| {
            let [x, y] = [middle[0] - centre[0], middle[1] - centre[1]];
            let (mut from, mut to) = (x - 0.5 * cells, x + 0.5 * cells);
            for (slant, half) in strips {
                (from, to) = (more(from, slant * y - half), less(to, slant * y + half));
            }
            more(to - from, 0.0)
        };
        self.middles().map(within).sum()
    }
}

/// The eigenvalues of a covariance, the larger first, and its unit vector unless they are equal.
fn principal([xx, xy, yy]: [f64; 3]) -> (Vector, Option<Vector>) {
    let (mean, half) = (0.5 * (xx + yy), 0.5 * (xx - yy));
    let radius = (half * half + xy * xy).sqrt();
    if radius <= 1e-9 * mean {
        return ([mean; 2], None);
    }
    let axis = if half >= 0.0 { [half + radius, xy] } else { [xy, radius - half] };
    let (major, size) = (mean + radius, dot(axis, axis).sqrt());
    ([major, more((xx * yy - xy * xy) / major, 1e-16 * major)], Some(axis.map(|part| part / size)))
}
