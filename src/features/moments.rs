//! Sums of channels over an object's cells, four channels side by side.

use multiversion::multiversion;
use std::array::from_fn;

const LANES: usize = 4;

/// Squares of `f32` values are exact in `f64`, so raw sums keep more digits than the values have.
#[derive(Clone, Copy)]
struct Group {
    count: [u32; LANES],
    sum: [f64; LANES],
    squares: [f64; LANES],
    min: [f32; LANES],
    max: [f32; LANES],
}

impl Group {
    const EMPTY: Self = Self {
        count: [0; LANES],
        sum: [0.0; LANES],
        squares: [0.0; LANES],
        min: [f32::INFINITY; LANES],
        max: [f32::NEG_INFINITY; LANES],
    };

    #[inline(always)]
    fn of_cell(values: [f32; LANES]) -> Self {
        let sum = from_fn(|i| f64::from(if values[i].is_nan() { 0.0 } else { values[i] }));
        let count = from_fn(|i| u32::from(!values[i].is_nan()));
        Self { count, sum, squares: from_fn(|i| sum[i] * sum[i]), min: values, max: values }
    }

    /// NaN in `other` loses both comparisons.
    #[inline(always)]
    fn with(self, other: Self) -> Self {
        Self {
            count: from_fn(|i| self.count[i] + other.count[i]),
            sum: from_fn(|i| self.sum[i] + other.sum[i]),
            squares: from_fn(|i| self.squares[i] + other.squares[i]),
            min: from_fn(|i| if other.min[i] < self.min[i] { other.min[i] } else { self.min[i] }),
            max: from_fn(|i| if other.max[i] > self.max[i] { other.max[i] } else { self.max[i] }),
        }
    }
}

#[derive(Clone)]
pub struct Moments(Vec<Group>);

impl Moments {
    pub fn new(channels: usize) -> Self {
        Self(vec![Group::EMPTY; channels.div_ceil(LANES)])
    }

    pub fn clear(&mut self) {
        self.0.fill(Group::EMPTY);
    }

    pub fn absorb(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = own.with(*other));
    }

    /// Adds the `cells` of `planes`, each of which has `size` values.
    pub fn add(&mut self, planes: &[f32], size: usize, cells: &[u32]) {
        for (group, planes) in self.0.iter_mut().zip(planes.chunks(LANES * size)) {
            // Spare lanes repeat the last plane.
            let planes = from_fn(|lane| &planes[(lane * size).min(planes.len() - size)..][..size]);
            add(group, planes, cells);
        }
    }

    /// Mean, deviation, minimum, maximum and range; NaN if no cell has data in the channel.
    pub fn statistics(&self, channel: usize) -> [f64; 5] {
        let (group, lane) = (&self.0[channel / LANES], channel % LANES);
        let (count, min, max) = (group.count[lane], group.min[lane], group.max[lane]);
        if count == 0 {
            return [f64::NAN; 5];
        }
        let (count, min, max) = (f64::from(count), f64::from(min), f64::from(max));
        let mean = group.sum[lane] / count;
        let variance = if min == max { 0.0 } else { group.squares[lane] / count - mean * mean };
        [mean, variance.max(0.0).sqrt(), min, max, max - min]
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add(group: &mut Group, planes: [&[f32]; LANES], cells: &[u32]) {
    let planes: [_; LANES] = from_fn(|lane| &planes[lane][..planes[0].len()]);
    let mut sums = *group;
    for &cell in cells {
        sums = sums.with(Group::of_cell(from_fn(|lane| planes[lane][cell as usize])));
    }
    *group = sums;
}
