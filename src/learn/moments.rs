//! Means and covariances, exactly and in one pass.

use crate::grid::Raster;
use crate::job::{Job, Result};
use multiversion::multiversion;
use ndarray::{Array1, Array2, s};

/// Rows summed at a time, few enough to stay in the processor's nearest cache.
const STRIP: usize = 256;
const LANES: usize = 8;

/// The first two moments of some variables, over the rows or cells that have them all.
#[derive(Debug, Clone)]
pub struct Moments {
    pub count: usize,
    pub mean: Array1<f64>,
    weight: f64,
    /// Weighted sums of the products of deviations from the means.
    products: Array2<f64>,
}

impl Moments {
    fn none(dims: usize) -> Self {
        let (mean, products) = (Array1::zeros(dims), Array2::zeros((dims, dims)));
        Self { count: 0, mean, weight: 0.0, products }
    }

    /// Of a table, with a weight per row if they are not to count alike.
    pub fn of_rows(table: &Array2<f64>, weights: Option<&[f64]>) -> Self {
        let root = |(index, row): (usize, ndarray::ArrayView1<f64>)| {
            let weight = weights.map_or(1.0, |weights| weights[index]);
            let counts = weight > 0.0 && row.iter().all(|value| value.is_finite());
            if counts { weight.sqrt() } else { 0.0 }
        };
        let roots: Vec<_> = table.rows().into_iter().enumerate().map(root).collect();
        Self::of_planes(&Vec::from_iter(table.t().iter().copied()), &roots, table.ncols())
    }

    /// Of every cell of a raster, with a variable per band.
    pub fn of_cells(job: &Job, raster: &Raster<f32>) -> Result<Self> {
        let dims = raster.bands.len();
        let mut all = Self::none(dims);
        let of_tile = |tile: &_| {
            let values = raster.read(job, *tile)?;
            let valid = Raster::<f32>::valid_cells(&values, tile.cells());
            Ok(Self::of_planes(&values, &Vec::from_iter(valid.into_iter().map(f32::from)), dims))
        };
        job.stream(&raster.grid.tiles(), 16, of_tile, |part| {
            all.merge(&part);
            Ok(())
        })?;
        Ok(all)
    }

    /// `roots` are the square roots of the weights, and 0 for what is left out.
    fn of_planes<T: Copy + Into<f64>>(planes: &[T], roots: &[T], dims: usize) -> Self {
        let counts = |root: &T| (*root).into() > 0.0;
        let Some(first) = roots.iter().position(counts) else { return Self::none(dims) };
        // Deviations from a real row keep the sums small, and those of a constant exactly 0.
        let origin = Array1::from_iter(planes.chunks(roots.len()).map(|plane| plane[first].into()));
        let sums = sum_products(planes, roots, &origin);
        let weight = sums[[dims, dims]];
        let shift = &sums.slice(s![dims, ..dims]) / weight;
        let products = Array2::from_shape_fn((dims, dims), |(a, b)| {
            sums[[a.max(b), a.min(b)]] - shift[a] * shift[b] * weight
        });
        let count = roots.iter().filter(|root| counts(root)).count();
        Self { count, mean: origin + shift, weight, products }
    }

    /// Chan, Golub and LeVeque's update.
    fn merge(&mut self, other: &Self) {
        if other.count == 0 {
            return;
        }
        let (gap, share) = (&other.mean - &self.mean, other.weight / (self.weight + other.weight));
        for ((a, b), sum) in self.products.indexed_iter_mut() {
            *sum += other.products[[a, b]] + gap[a] * gap[b] * self.weight * share;
        }
        self.mean.scaled_add(share, &gap);
        self.weight += other.weight;
        self.count += other.count;
    }

    /// With the divisor n - 1.
    pub fn covariance(&self) -> Array2<f64> {
        if self.count < 2 {
            return Array2::zeros(self.products.dim());
        }
        &self.products * (self.count as f64 / (self.count - 1) as f64 / self.weight)
    }

    /// Standard deviations; exactly 0 for a constant.
    pub fn deviation(&self) -> Array1<f64> {
        self.covariance().diag().mapv(|variance| variance.max(0.0).sqrt())
    }

    /// What each variable is multiplied by to give it a variance of 1; 0 for a constant.
    pub(super) fn gains(&self) -> Array1<f64> {
        self.deviation().mapv(|deviation| if deviation > 0.0 { deviation.recip() } else { 0.0 })
    }
}

/// The lower triangle of the sums of products of the weighted deviations from `origin`.
/// The roots are one more variable, so its row holds the plain sums and the whole weight.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn sum_products<T: Copy + Into<f64>>(
    planes: &[T],
    roots: &[T],
    origin: &Array1<f64>,
) -> Array2<f64> {
    let (cells, dims) = (roots.len(), origin.len());
    let mut sums = Array2::from_elem((dims + 1, dims + 1), [0.0; LANES]);
    let mut strips = vec![[0.0; STRIP]; dims + 1];
    for (start, roots) in (0..).step_by(STRIP).zip(roots.chunks(STRIP)) {
        if roots.iter().all(|&root| root.into() == 0.0) {
            continue;
        }
        if roots.len() < STRIP {
            strips.fill([0.0; STRIP]);
        }
        for ((strip, plane), origin) in strips.iter_mut().zip(planes.chunks(cells)).zip(origin) {
            for ((out, &value), &root) in strip.iter_mut().zip(&plane[start..]).zip(roots) {
                let (deviation, root) = (value.into() - origin, root.into());
                *out = if root > 0.0 { deviation * root } else { 0.0 };
            }
        }
        strips[dims].iter_mut().zip(roots).for_each(|(out, &root)| *out = root.into());
        for (a, first) in strips.iter().enumerate() {
            for (b, second) in strips[..=a].iter().enumerate() {
                let mut lanes = [0.0; LANES];
                let pairs = first.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0);
                for (x, y) in pairs {
                    lanes = std::array::from_fn(|lane| lanes[lane] + x[lane] * y[lane]);
                }
                let sum = &mut sums[[a, b]];
                *sum = std::array::from_fn(|lane| sum[lane] + lanes[lane]);
            }
        }
    }
    sums.map(|lanes| lanes.iter().sum())
}
