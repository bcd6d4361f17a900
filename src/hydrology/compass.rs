//! The eight neighbours of a cell, and the byte that says to which of them it drains.

use crate::grid::{Band, Class, Grid};
use std::array::from_fn;
use std::f64::consts::FRAC_PI_4;

/// Columns and rows to each neighbour. A direction is an index into this; odd ones are diagonal.
pub const STEPS: [[isize; 2]; 8] =
    [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// The bits of a flow code that hold the direction.
pub const DIRECTION: u8 = 7;
/// Set where that neighbour is off the grid or has no data, and in the code for no data.
pub const LEAVES: u8 = 8;

pub fn opposite(direction: u8) -> u8 {
    direction ^ 4
}

/// The neighbour to which a cell with this code drains. Off the grid, coordinates wrap round.
pub fn step([x, y]: [usize; 2], code: u8) -> [usize; 2] {
    let [dx, dy] = STEPS[usize::from(code & DIRECTION)];
    [x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)]
}

/// Metres on the ground to each neighbour of a cell in `row`.
pub fn distances(grid: &Grid, row: usize) -> [f64; 8] {
    let [across, down] = grid.steps(row);
    STEPS.map(|[dx, dy]| {
        let [east, north] = [0, 1].map(|axis| dx as f64 * across[axis] + dy as f64 * down[axis]);
        (east * east + north * north).sqrt()
    })
}

/// The direction nearest each compass point, clockwise from east.
pub struct Compass([u8; 8]);

impl Compass {
    pub fn of(grid: &Grid) -> Self {
        // Only turning or mirroring the whole ring gives every neighbour a name of its own.
        let [across, _] = grid.steps(grid.height / 2);
        let turn = (-across[1].atan2(across[0]) / FRAC_PI_4).round() as i32;
        let sense = if grid.determinant() < 0.0 { 1 } else { -1 };
        Self(from_fn(|point| (sense * (point as i32 - turn)).rem_euclid(8) as u8))
    }

    /// The order in which directions win ties: sides before corners, each clockwise from east.
    pub fn precedence(&self) -> [u8; 8] {
        let mut directions = self.0;
        directions.sort_by_key(|direction| direction % 2);
        directions
    }

    /// ArcGIS's code for each direction.
    pub fn codes(&self) -> [u8; 8] {
        let mut codes = [0; 8];
        for (point, direction) in self.0.into_iter().enumerate() {
            codes[usize::from(direction)] = 1 << point;
        }
        codes
    }

    /// The legend of those codes, in colours that go round with the direction.
    pub fn band() -> Band {
        let points = [
            ("east", [94, 178, 84]),
            ("south-east", [44, 178, 170]),
            ("south", [66, 140, 214]),
            ("south-west", [112, 96, 200]),
            ("west", [190, 92, 186]),
            ("north-west", [224, 92, 96]),
            ("north", [238, 150, 66]),
            ("north-east", [216, 204, 72]),
        ];
        let class = |(point, (name, colour)): (i32, (&str, _))| Class {
            code: 1 << point,
            name: name.into(),
            colour,
        };
        Band { classes: (0..).zip(points).map(class).collect(), ..Band::named("flow direction") }
    }
}
