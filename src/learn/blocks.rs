//! Points laid out so that the distances from one point to `N` others are computed at once.
//!
//! Each lane does the same plain arithmetic in the same order, so no result depends on the
//! processor's vector width.

/// Points in blocks of `N`, each block holding one array per coordinate.
pub(super) struct Blocks<const N: usize> {
    dims: usize,
    lanes: Vec<[f64; N]>,
}

impl<const N: usize> Blocks<N> {
    /// From points that follow one another. Lanes past the last point are infinitely far away.
    pub fn new(points: &[f64], dims: usize) -> Self {
        let count = (points.len() / dims).div_ceil(N);
        let mut blocks = Self { dims, lanes: vec![[f64::INFINITY; N]; count * dims] };
        points.chunks(dims).enumerate().for_each(|(index, point)| blocks.set(index, point));
        blocks
    }

    pub fn count(&self) -> usize {
        self.lanes.len() / self.dims
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, point: &[f64]) {
        for (lanes, &value) in self.lanes[index / N * self.dims..].iter_mut().zip(point) {
            lanes[index % N] = value;
        }
    }

    /// The squared distances from `point` to those of a block.
    #[inline(always)]
    pub fn distances(&self, block: usize, point: &[f64]) -> [f64; N] {
        let mut sums = [0.0; N];
        for (lanes, value) in self.lanes[block * point.len()..][..point.len()].iter().zip(point) {
            for (sum, other) in sums.iter_mut().zip(lanes) {
                *sum += (other - value) * (other - value);
            }
        }
        sums
    }
}

/// The lesser of two numbers, as one instruction: `f64::min` also has to mind NaN.
#[inline(always)]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `N` cells of a plane from `start`, made up with zeros at the plane's end.
#[inline(always)]
pub(super) fn lanes_at<const N: usize>(plane: &[f32], start: usize) -> [f32; N] {
    let rest = &plane[start..];
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut lanes = [0.0; N];
        lanes[..rest.len()].copy_from_slice(rest);
        lanes
    })
}

/// Writes as many of `lanes` as `plane` has room for from `start`.
#[inline(always)]
pub(super) fn put_lanes<T: Copy, const N: usize>(plane: &mut [T], start: usize, lanes: [T; N]) {
    let rest = &mut plane[start..];
    match rest.first_chunk_mut() {
        Some(cells) => *cells = lanes,
        None => rest.copy_from_slice(&lanes[..rest.len()]),
    }
}
