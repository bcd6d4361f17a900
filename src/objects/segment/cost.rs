//! The heterogeneity of objects, and its growth when two merge (Baatz and Schäpe 2000).
//!
//! One formula serves two precisions: `f32` for the many small objects of a leaf, and `f64` above,
//! where sums grow large. Lanes have a fixed width and nothing is fused, so all machines agree.

use crate::objects::graph::Rule;
use std::ops::{Add, Div, Mul, Sub};
use wide::{f32x4, f64x2};

pub trait Arithmetic:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>>
    Arithmetic for T
{
}

/// A few bands side by side.
pub trait Lanes: Arithmetic {
    type Real: Arithmetic + From<f32>;
    fn real(count: u32) -> Self::Real;
    fn splat(value: Self::Real) -> Self;
    fn sqrt(self) -> Self;
    fn root(value: Self::Real) -> Self::Real;
    fn sum(self) -> Self::Real;
}

macro_rules! lanes {
    ($lanes:ty, $real:ty, $values:ident => $sum:expr) => {
        impl Lanes for $lanes {
            type Real = $real;

            #[inline(always)]
            fn real(count: u32) -> $real {
                count as $real
            }
            #[inline(always)]
            fn splat(value: $real) -> Self {
                <$lanes>::splat(value)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                <$lanes>::sqrt(self)
            }
            #[inline(always)]
            fn root(value: $real) -> $real {
                value.sqrt()
            }
            #[inline(always)]
            fn sum(self) -> $real {
                let $values = self.to_array();
                $sum
            }
        }
    };
}

lanes!(f32x4, f32, v => (v[0] + v[2]) + (v[1] + v[3]));
lanes!(f64x2, f64, v => v[0] + v[1]);

/// An object, apart from its colour.
#[derive(Clone, Copy)]
pub struct Form<R> {
    /// Its box as -left, -top, right and bottom: a union is a maximum, and the sum is half the perimeter.
    pub bounds: [f32; 4],
    pub cells: u32,
    pub perimeter: u32,
    /// Its first cell in reading order.
    pub first: u32,
    heterogeneity: R,
}

/// Means and centred sums of squares. Values already carry their band's weight and `1 - shape`,
/// since σ is linear in both.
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

pub struct Objects<L: Lanes> {
    pub forms: Vec<Form<L::Real>>,
    /// `groups` of lanes per object.
    pub moments: Vec<Moments<L>>,
    pub groups: usize,
    pub weights: ShapeWeights,
}

impl<L: Lanes> Objects<L> {
    pub fn new(groups: usize, weights: ShapeWeights) -> Self {
        Self { forms: Vec::new(), moments: Vec::new(), groups, weights }
    }

    /// `colour` is Σ n·σ over the bands.
    #[inline(always)]
    fn heterogeneity(
        &self,
        colour: L::Real,
        cells: u32,
        perimeter: u32,
        bounds: [f32; 4],
    ) -> L::Real {
        let (n, half_box) = (L::real(cells), f32x4::from(bounds).sum());
        let [compact, smooth] =
            [self.weights.compact, self.weights.smooth / 2.0].map(L::Real::from);
        colour + L::real(perimeter) * (compact * L::root(n) + smooth * n / half_box.into())
    }

    /// The form of the cell in column `x` and row `y`.
    #[inline(always)]
    pub fn cell(&self, x: f32, y: f32, first: u32) -> Form<L::Real> {
        let heterogeneity = self.heterogeneity(L::Real::default(), 1, 4, [0.0, 0.0, 1.0, 1.0]);
        Form { bounds: [-x, -y, x + 1.0, y + 1.0], cells: 1, perimeter: 4, first, heterogeneity }
    }

    /// `groups` is `self.groups`; a caller that passes a constant gets the loop unrolled.
    #[inline(always)]
    pub fn growth(&self, groups: usize, a: usize, b: usize, border: u32) -> L::Real {
        let (one, two) = (&self.forms[a], &self.forms[b]);
        let cells = one.cells + two.cells;
        let (n, product) =
            (L::splat(L::real(cells)), L::splat(L::real(one.cells) * L::real(two.cells)));
        let mut colour = L::default();
        for (p, q) in
            self.moments[a * groups..][..groups].iter().zip(&self.moments[b * groups..][..groups])
        {
            let difference = p.mean - q.mean;
            colour =
                colour + (n * (p.squares + q.squares) + product * (difference * difference)).sqrt();
        }
        let perimeter = joint_perimeter(one.perimeter, two.perimeter, border);
        self.heterogeneity(colour.sum(), cells, perimeter, union(one.bounds, two.bounds))
            - (one.heterogeneity + two.heterogeneity)
    }

    #[inline(always)]
    pub fn absorb(&mut self, groups: usize, keep: usize, gone: usize, border: u32) {
        let (one, two) = (self.forms[keep], self.forms[gone]);
        let cells = one.cells + two.cells;
        let share = L::real(two.cells) / L::real(cells);
        for group in 0..groups {
            let (q, p) =
                (self.moments[gone * groups + group], &mut self.moments[keep * groups + group]);
            let difference = q.mean - p.mean;
            p.mean = p.mean + difference * L::splat(share);
            p.squares = p.squares
                + q.squares
                + difference * difference * L::splat(share * L::real(one.cells));
        }
        let (bounds, perimeter) =
            (union(one.bounds, two.bounds), joint_perimeter(one.perimeter, two.perimeter, border));
        self.forms[keep] =
            Form { bounds, cells, perimeter, first: one.first.min(two.first), ..one };
        self.measure(groups, keep);
    }

    #[inline(always)]
    fn measure(&mut self, groups: usize, object: usize) {
        let Form { bounds, cells, perimeter, .. } = self.forms[object];
        let n = L::splat(L::real(cells));
        let colour = self.moments[object * groups..][..groups]
            .iter()
            .fold(L::default(), |sum, p| sum + (n * p.squares).sqrt());
        self.forms[object].heterogeneity =
            self.heterogeneity(colour.sum(), cells, perimeter, bounds);
    }
}

#[inline(always)]
fn union(a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
    f32x4::from(a).fast_max(b.into()).to_array()
}

#[inline(always)]
fn joint_perimeter(a: u32, b: u32, border: u32) -> u32 {
    a.wrapping_add(b).wrapping_sub(border.wrapping_mul(2))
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
            this.measure(this.groups, this.forms.len() - 1);
        }
        this
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.forms) + size_of_val(&*self.moments)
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
        self.forms[object as usize].cells
    }

    #[inline(always)]
    fn cost(&self, a: u32, b: u32, border: u32) -> f32 {
        self.growth(self.groups, a as usize, b as usize, border) as f32
    }

    fn merge(&mut self, keep: u32, gone: u32, border: u32) {
        self.absorb(self.groups, keep as usize, gone as usize, border);
    }

    fn enclose(&mut self, object: u32, border: u32) {
        let form = &mut self.forms[object as usize];
        form.perimeter = joint_perimeter(form.perimeter, 0, border);
        self.measure(self.groups, object as usize);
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
