//! Points divided into clusters, as the three algorithms change them.
//!
//! The methods are all inlined, so that they take the vector instructions of their caller.

use super::points::Points;

/// `D` is the number of coordinates, or 0 if that is known only at run time.
pub(super) struct Partition<'a, const D: usize> {
    pub points: &'a Points,
    /// Each point's cluster, and the one that it would most likely move to.
    pub homes: Vec<[u32; 2]>,
    pub centres: Vec<f64>,
    pub sizes: Vec<usize>,
}

impl<'a, const D: usize> Partition<'a, D> {
    /// Each point with the nearest of `start`.
    #[inline(always)]
    pub fn around(points: &'a Points, start: &[f64]) -> Self {
        let (homes, sizes) = (points.nearest_two(start), vec![0; start.len() / points.dims]);
        let mut partition = Self { points, homes, centres: start.to_vec(), sizes };
        partition.find_centres();
        partition
    }

    #[inline(always)]
    pub fn dims(&self) -> usize {
        if D == 0 { self.points.dims } else { D }
    }

    #[inline(always)]
    pub fn point(&self, index: usize) -> &'a [f64] {
        &self.points.rows[index * self.dims()..][..self.dims()]
    }

    #[inline(always)]
    pub fn centre(&self, cluster: usize) -> &[f64] {
        &self.centres[cluster * self.dims()..][..self.dims()]
    }

    #[inline(always)]
    pub fn home(&self, index: usize) -> usize {
        self.homes[index][0] as usize
    }

    /// The squared distance from a point to a centre.
    #[inline(always)]
    pub fn distance(&self, point: &[f64], cluster: usize) -> f64 {
        let mut sums = [0.0; 4];
        for (a, b) in point.as_chunks::<4>().0.iter().zip(self.centre(cluster).as_chunks::<4>().0) {
            for lane in 0..4 {
                sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
            }
        }
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    #[inline(always)]
    pub fn within(&self) -> f64 {
        let mut sum = 0.0;
        for index in 0..self.points.count {
            sum += self.distance(self.point(index), self.home(index));
        }
        sum
    }

    /// Moves a point, and both centres with it.
    #[inline(always)]
    pub fn transfer(&mut self, index: usize, to: usize) {
        let (from, point, dims) = (self.home(index), self.point(index), self.dims());
        self.homes[index] = [to as u32, from as u32];
        self.sizes[from] -= 1;
        self.sizes[to] += 1;
        for (cluster, sign) in [(from, -1.0), (to, 1.0)] {
            let pull = sign / self.sizes[cluster] as f64;
            for (centre, value) in self.centres[cluster * dims..][..dims].iter_mut().zip(point) {
                *centre += (value - *centre) * pull;
            }
        }
    }

    /// Makes each centre the mean of its points. A cluster without any takes the point that lies
    /// farthest from its own centre.
    #[inline(always)]
    pub fn find_centres(&mut self) {
        let dims = self.dims();
        self.centres.fill(0.0);
        self.sizes.fill(0);
        for index in 0..self.points.count {
            let (home, point) = (self.home(index), self.point(index));
            self.sizes[home] += 1;
            let sums = &mut self.centres[home * dims..][..dims];
            sums.iter_mut().zip(point).for_each(|(sum, value)| *sum += value);
        }
        for (centre, &size) in self.centres.chunks_exact_mut(dims).zip(&self.sizes) {
            centre.iter_mut().for_each(|sum| *sum /= size.max(1) as f64);
        }
        while let Some(empty) = self.sizes.iter().position(|&size| size == 0) {
            let far = |index: usize| self.distance(self.point(index), self.home(index));
            let farthest = (0..self.points.count)
                .filter(|&index| self.sizes[self.home(index)] > 1)
                .max_by(|&a, &b| far(a).total_cmp(&far(b)));
            self.transfer(farthest.expect("no fewer points than clusters"), empty);
        }
    }
}

/// A move must cost less than this share of staying, so that rounding cannot send a point to and fro.
pub(super) const GAIN: f64 = 1.0 - 1e-12;
