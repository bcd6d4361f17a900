//! Colours for classes and for measurements, in reports and in the legends of outputs.

use crate::grid::Class;
use std::sync::LazyLock;

pub type Colour = [u8; 3];

/// After so many classes, colours repeat.
const DISTINCT: usize = 128;

/// Okabe and Ito's colours, which people with any common colour vision tell apart.
const FIRST: [Colour; 7] = [
    [0, 114, 178],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    [86, 180, 233],
    [213, 94, 0],
    [240, 228, 66],
];

/// The colour of the class at `index`, counted from 0. It does not depend on how many there are.
pub fn class(index: usize) -> Colour {
    static COLOURS: LazyLock<Vec<Colour>> = LazyLock::new(spread);
    FIRST.get(index).copied().unwrap_or_else(|| COLOURS[index % DISTINCT])
}

/// A legend for codes and their names, coloured in the order given.
pub fn legend(classes: impl IntoIterator<Item = (i32, String)>) -> Vec<Class> {
    let coloured = |(index, (code, name))| Class { code, name, colour: class(index) };
    classes.into_iter().enumerate().map(coloured).collect()
}

/// Each further colour is the one least like all before it (Glasbey et al. 2007).
fn spread() -> Vec<Colour> {
    let level = |step: usize| (step % 12 * 21 + 14) as u8;
    let lattice = (0..12 * 12 * 12).map(|index| [index, index / 12, index / 144].map(level));
    // Nothing so dark that relief is lost under it, nor pale as paper, nor garish.
    let usable = |&(_, [light, a, b], _): &(Colour, [f32; 3], f32)| {
        (0.45..0.92).contains(&light) && (0.03..0.16).contains(&a.hypot(b))
    };
    let mut candidates: Vec<_> =
        lattice.map(|colour| (colour, oklab(colour), f32::MAX)).filter(usable).collect();
    let mut colours = Vec::new();
    while colours.len() < DISTINCT {
        let farthest = candidates.iter().max_by(|a, b| a.2.total_cmp(&b.2)).expect("candidates").0;
        let next = FIRST.get(colours.len()).copied().unwrap_or(farthest);
        let seen = oklab(next);
        for (_, other, nearest) in &mut candidates {
            *nearest = nearest.min(difference(seen, *other));
        }
        colours.push(next);
    }
    colours
}

/// Red against green counts for less than half: that is the contrast that most colour-blind people lack.
fn difference(a: [f32; 3], b: [f32; 3]) -> f32 {
    (0..3).map(|axis| ([1.0, 0.45, 1.0][axis] * (a[axis] - b[axis])).powi(2)).sum()
}

/// Ottosson's lightness, green to red, and blue to yellow.
fn oklab(colour: Colour) -> [f32; 3] {
    let times =
        |rows: [[f32; 3]; 3], v: [f32; 3]| rows.map(|r| r[0] * v[0] + r[1] * v[1] + r[2] * v[2]);
    let linear = colour.map(|value| (f32::from(value) / 255.0).powf(2.2));
    let cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]];
    let axes = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]];
    times(axes, times(cones, linear).map(f32::cbrt))
}

/// Colours for measurements.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ramp {
    /// Viridis: dark violet to yellow.
    Sequential,
    /// Pale yellow to dark red, for probabilities and densities.
    Heat,
    /// Blue through white to red, for values round a middle.
    Diverging,
}

impl Ramp {
    pub(super) fn stops(self) -> [Colour; 5] {
        match self {
            Self::Sequential => {
                [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]]
            }
            Self::Heat => {
                [[255, 250, 214], [253, 205, 110], [245, 135, 58], [208, 54, 42], [118, 8, 40]]
            }
            Self::Diverging => {
                [[33, 94, 160], [130, 182, 215], [246, 246, 244], [238, 155, 120], [170, 30, 45]]
            }
        }
    }

    /// The colour at `position`, from 0 to 1.
    pub fn at(self, position: f32) -> Colour {
        let (stops, along) = (self.stops(), 4.0 * position.clamp(0.0, 1.0));
        let below = (along as usize).min(3);
        mix(stops[below], stops[below + 1], along - below as f32)
    }
}

/// `from`, moved by `share` of the way to `to`.
pub(super) fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    let channel = |i: usize| f32::from(from[i]) * (1.0 - share) + f32::from(to[i]) * share;
    [0, 1, 2].map(|i| (channel(i) + 0.5) as u8)
}

pub fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
