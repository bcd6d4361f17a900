//! The heterogeneity of objects, and its growth when two merge (Baatz and Schäpe 2000).
//!
//! One formula serves two precisions: `f32` for the many small objects of a leaf, and `f64` above,
//! where sums grow large. Lanes have a fixed width and nothing is fused, so all machines agree.

use crate::objects::graph::Rule;
use std::ops::{Add, Div, Mul, Sub};
use wide::{f32x4, f64x2};

/// One number, or a few side by side.
pub trait Number:
    Copy
    + Default
    + From<Self::Real>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    type Real: Number<Real = Self::Real> + From<f32>;
    fn root(self) -> Self;
    /// The sum of its lanes.
    fn total(self) -> Self::Real;
}

macro_rules! number {
    ($number:ty, $real:ty, $value:ident => $total:expr) => {
        impl Number for $number {
            type Real = $real;

            #[inline(always)]
            fn root(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn total(self) -> $real {
                let $value = self;
                $total
            }
        }
    };
}

number!(f32, f32, value => value);
number!(f64, f64, value => value);
number!(f32x4, f32, lanes => { let [a, b, c, d] = lanes.to_array(); (a + c) + (b + d) });
number!(f64x2, f64, lanes => { let [a, b] = lanes.to_array(); a + b });

/// An object, apart from its colour.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Form<R> {
    /// Its box as -left, -top, right and bottom: a union is a maximum, and the sum is half the perimeter.
    pub bounds: f32x4,
    pub cells: R,
    pub perimeter: R,
    pub heterogeneity: R,
    /// Its first cell in reading order.
    pub first: u32,
}

/// Means and centred sums of squares of a few bands. Values already carry their band's weight
/// and `1 - shape`, since σ is linear in both.
#[derive(Clone, Copy, Default)]
pub struct Moments<L> {
    pub mean: L,
    pub squares: L,
}

#[derive(Clone, Copy)]
pub struct ShapeWeights {
    pub compact: f32,
    pub smooth: f32,
}

impl ShapeWeights {
    /// `colour` is Σ n·σ over the bands.
    #[inline(always)]
    fn heterogeneity<N: Number>(self, colour: N, cells: N, perimeter: N, half_box: N) -> N {
        let weight = |weight: f32| N::from(N::Real::from(weight));
        colour
            + perimeter
                * (weight(self.compact) * cells.root()
                    + weight(self.smooth / 2.0) * cells / half_box)
    }
}

pub struct Objects<L: Number> {
    pub forms: Vec<Form<L::Real>>,
    /// `groups` of lanes per object.
    pub moments: Vec<Moments<L>>,
    pub groups: usize,
    pub weights: ShapeWeights,
}

// Methods take `groups`, which is `self.groups`: a caller that passes a constant gets loops unrolled.
impl<L: Number> Objects<L> {
    pub fn new(groups: usize, weights: ShapeWeights) -> Self {
        Self { forms: Vec::new(), moments: Vec::new(), groups, weights }
    }

    /// For the union of two objects: n·σ by lane, and its form, but with the sum of their heterogeneities.
    #[inline(always)]
    fn union(&self, groups: usize, a: usize, b: usize, border: L::Real) -> (L, Form<L::Real>) {
        let (one, two) = (&self.forms[a], &self.forms[b]);
        let form = Form {
            bounds: one.bounds.fast_max(two.bounds),
            cells: one.cells + two.cells,
            perimeter: one.perimeter + two.perimeter - (border + border),
            heterogeneity: one.heterogeneity + two.heterogeneity,
            first: one.first.min(two.first),
        };
        let (n, product) =
            (L::from(one.cells) + L::from(two.cells), L::from(one.cells) * L::from(two.cells));
        let spread = |group: usize| {
            let (p, q) = (&self.moments[a * groups + group], &self.moments[b * groups + group]);
            (n * (p.squares + q.squares) + product * ((p.mean - q.mean) * (p.mean - q.mean))).root()
        };
        ((1..groups).fold(spread(0), |sum, group| sum + spread(group)), form)
    }

    #[inline(always)]
    fn heterogeneity(&self, colour: L, form: &Form<L::Real>) -> L::Real {
        self.weights.heterogeneity(
            colour.total(),
            form.cells,
            form.perimeter,
            form.bounds.total().into(),
        )
    }

    #[inline(always)]
    pub fn absorb(&mut self, groups: usize, keep: usize, gone: usize, border: L::Real) {
        let (colour, form) = self.union(groups, keep, gone, border);
        let share = self.forms[gone].cells / form.cells;
        let product = share * self.forms[keep].cells;
        for group in 0..groups {
            let (q, p) =
                (self.moments[gone * groups + group], &mut self.moments[keep * groups + group]);
            let difference = q.mean - p.mean;
            p.mean = p.mean + difference * share.into();
            p.squares = p.squares + q.squares + difference * difference * product.into();
        }
        self.forms[keep] = Form { heterogeneity: self.heterogeneity(colour, &form), ..form };
    }
}

impl Objects<f32x4> {
    /// Adds the forms of `count` cells in a row, from column `x` and row `y`.
    pub fn add_cells(&mut self, [x, y]: [usize; 2], first: u32, count: usize) {
        let heterogeneity = self.weights.heterogeneity(0.0, 1.0, 4.0, 2.0);
        let start = f32x4::from([-(x as f32), -(y as f32), x as f32 + 1.0, y as f32 + 1.0]);
        self.forms.extend((0..count as u32).map(|step| {
            let bounds = start + f32x4::from([-1.0, 0.0, 1.0, 0.0]) * step as f32;
            Form { bounds, cells: 1.0, perimeter: 4.0, heterogeneity, first: first + step }
        }));
    }

    /// Adds a copy of one of `other`'s objects.
    pub fn add_copy(&mut self, other: &Self, object: usize) {
        self.forms.push(other.forms[object]);
        self.moments.extend(other.moments[object * self.groups..][..self.groups].iter().copied());
    }

    /// The costs of four merges, each given as two objects and their border.
    #[inline(always)]
    pub fn costs(&self, groups: usize, pairs: [(usize, usize, f32); 4]) -> [f32; 4] {
        let (mut colours, mut bounds, mut others) =
            ([f32x4::ZERO; 4], [f32x4::ZERO; 4], [f32x4::ZERO; 4]);
        for (index, (a, b, border)) in pairs.into_iter().enumerate() {
            let (colour, form) = self.union(groups, a, b, border);
            (colours[index], bounds[index]) = (colour, form.bounds);
            others[index] = [form.cells, form.perimeter, form.heterogeneity, 0.0].into();
        }
        let totals = |rows: [f32x4; 4]| {
            let [a, b, c, d] = f32x4::transpose(rows);
            (a + c) + (b + d)
        };
        let [cells, perimeter, before, _] = f32x4::transpose(others);
        (self.weights.heterogeneity(totals(colours), cells, perimeter, totals(bounds)) - before)
            .to_array()
    }
}

pub type Precise = Objects<f64x2>;

impl Precise {
    /// Copies `chosen` objects of a leaf, with their first `bands` bands.
    pub fn widen(leaf: &Objects<f32x4>, bands: usize, chosen: &[u16]) -> Self {
        let mut this = Self::new(bands.div_ceil(2), leaf.weights);
        this.forms.reserve(chosen.len());
        this.moments.reserve(chosen.len() * this.groups);
        for &object in chosen {
            let Form { bounds, cells, perimeter, first, .. } = leaf.forms[usize::from(object)];
            let (cells, perimeter) = (cells.into(), perimeter.into());
            this.forms.push(Form { bounds, cells, perimeter, first, heterogeneity: 0.0 });
            for group in 0..this.groups {
                let Moments { mean, squares } =
                    leaf.moments[usize::from(object) * leaf.groups + group / 2];
                let half = |lanes: f32x4| {
                    f64x2::from(
                        [0, 1].map(|lane| f64::from(lanes.to_array()[group % 2 * 2 + lane])),
                    )
                };
                this.moments.push(Moments { mean: half(mean), squares: half(squares) });
            }
            this.measure(this.forms.len() - 1);
        }
        this
    }

    fn measure(&mut self, object: usize) {
        let form = self.forms[object];
        let moments = &self.moments[object * self.groups..][..self.groups];
        let colour =
            moments.iter().fold(f64x2::ZERO, |sum, p| sum + (p.squares * form.cells).sqrt());
        self.forms[object].heterogeneity = self.heterogeneity(colour, &form);
    }

    /// The sum of σ over all objects and bands.
    pub fn deviations(&self) -> f64 {
        let of_object = |(form, moments): (&Form<f64>, &[Moments<f64x2>])| {
            moments.iter().map(|p| (p.squares / form.cells).sqrt().total()).sum::<f64>()
        };
        self.forms.iter().zip(self.moments.chunks(self.groups)).map(of_object).sum()
    }

    /// Whether every cell of both has one and the same colour.
    pub fn uniform(&self, a: u32, b: u32) -> bool {
        let moments = |object: u32| &self.moments[object as usize * self.groups..][..self.groups];
        moments(a)
            .iter()
            .zip(moments(b))
            .all(|(p, q)| p.mean == q.mean && p.squares + q.squares == f64x2::ZERO)
    }
}

impl Rule for Precise {
    fn count(&self) -> usize {
        self.forms.len()
    }

    fn cells(&self, object: u32) -> u32 {
        self.forms[object as usize].cells as u32
    }

    #[inline(always)]
    fn cost(&self, a: u32, b: u32, border: u32) -> f32 {
        let (colour, form) = self.union(self.groups, a as usize, b as usize, border.into());
        (self.heterogeneity(colour, &form) - form.heterogeneity) as f32
    }

    fn merge(&mut self, keep: u32, gone: u32, border: u32) {
        self.absorb(self.groups, keep as usize, gone as usize, border.into());
    }

    fn enclose(&mut self, object: u32, border: u32) {
        self.forms[object as usize].perimeter -= 2.0 * f64::from(border);
        self.measure(object as usize);
    }

    fn retain(&mut self, objects: &[u32]) {
        for (to, &from) in objects.iter().enumerate() {
            self.forms[to] = self.forms[from as usize];
            for group in 0..self.groups {
                self.moments[to * self.groups + group] =
                    self.moments[from as usize * self.groups + group];
            }
        }
        self.forms.truncate(objects.len());
        self.moments.truncate(objects.len() * self.groups);
    }
}
