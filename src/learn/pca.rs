//! Principal components of the correlation matrix.

use super::Moments;
use super::blocks::{lanes_at, put_lanes};
use super::sample::random;
use super::varimax::varimax;
use crate::grid::{Band, Raster};
use crate::job::{Error, Job, Result};
use linfa_linalg::eigh::{EigSort, EigValsh, Eigh};
use multiversion::multiversion;
use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use rand::Rng;
use rand_distr::{ChiSquared, StandardNormal};

/// How many components to keep. At least one is kept, and none without variance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keep {
    /// Those with an eigenvalue above 1.
    Kaiser,
    /// The fewest that explain this share of the variance, from 0 to 1.
    Variance(f64),
    Count(usize),
    /// Those whose eigenvalues exceed [`Pca::chance`].
    Parallel {
        seed: u64,
    },
}

/// How a component's value follows from the variables.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scores {
    /// With mean 0 and variance 1.
    Standard,
    /// With mean 0 and the variance that the component explains. Unrotated, these are R's `prcomp`.
    Scaled,
    /// The sum of loading × value, with each variable in its own units.
    Raw,
}

/// ```
/// use arpent::{job::Job, learn::{Keep, Moments, Pca}};
/// let table = ndarray::array![[1.0, 20.0], [2.0, 40.0], [3.0, 60.0]];
/// let pca = Job::run(|job| Pca::fit(job, Moments::of_rows(&table, None), Keep::Kaiser, true))?;
/// assert!((pca.explained()[0] - 1.0).abs() < 1e-12);
/// # Ok::<(), arpent::job::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Pca {
    pub moments: Moments,
    /// Before rotation, falling; one for each variable that is not constant.
    pub eigenvalues: Vec<f64>,
    /// The correlation of each variable (row) with each kept component (column); 0 for constants.
    pub loadings: Array2<f64>,
    pub rotated: bool,
    /// Standardised variables times these are standard scores.
    weights: Array2<f64>,
}

impl Pca {
    /// With `rotate`, the kept components are turned by varimax. Either way they are sorted by
    /// variance, and the loadings of each have a positive sum.
    pub fn fit(job: &Job, moments: Moments, keep: Keep, rotate: bool) -> Result<Self> {
        let gains = moments.gains();
        let varying: Vec<_> = (0..gains.len()).filter(|&index| gains[index] > 0.0).collect();
        if varying.is_empty() {
            return Err(Error::Input(
                "no variable takes two different values, so there are no principal components"
                    .into(),
            ));
        }
        let covariance = moments.covariance().select(Axis(0), &varying).select(Axis(1), &varying);
        let (values, vectors) = eigen(&correlation(covariance))?;
        let eigenvalues: Vec<_> = values.iter().map(|value| value.max(0.0)).collect();
        let kept = keep.count(job, &eigenvalues, moments.count)?;
        let (vectors, roots) = (vectors.slice(s![.., ..kept]), values.slice(s![..kept]).sqrt());
        let (plain, rotated) = (&vectors * &roots, rotate && kept > 1);
        let rotation = if rotated { varimax(&plain) } else { Array2::eye(kept) };
        let (turned, weights) = (plain.dot(&rotation), (&vectors / &roots).dot(&rotation));

        let variance = variances(&turned);
        let mut order: Vec<_> = (0..kept).collect();
        order.sort_by(|&a, &b| variance[b].total_cmp(&variance[a]));
        let arrange = |matrix: &Array2<f64>| {
            let mut all = Array2::zeros((gains.len(), kept));
            for (to, &from) in order.iter().enumerate() {
                let sign = sign(turned.column(from));
                for (&variable, value) in varying.iter().zip(matrix.column(from)) {
                    all[[variable, to]] = sign * value;
                }
            }
            all
        };
        let (loadings, weights) = (arrange(&turned), arrange(&weights));
        Ok(Self { moments, eigenvalues, loadings, rotated, weights })
    }

    /// `PC1`, `PC2` and so on, or `RC1` and so on for rotated components.
    pub fn names(&self) -> Vec<String> {
        let kind = if self.rotated { "RC" } else { "PC" };
        (1..=self.loadings.ncols()).map(|number| format!("{kind}{number}")).collect()
    }

    /// The share of all variance that each kept component explains.
    pub fn explained(&self) -> Vec<f64> {
        (variances(&self.loadings) / self.eigenvalues.len() as f64).to_vec()
    }

    /// The mean eigenvalues of 100 tables of independent normal values, as large as the data.
    pub fn chance(&self, job: &Job, seed: u64) -> Result<Vec<f64>> {
        chance(job, self.moments.count, self.eigenvalues.len(), seed)
    }

    /// Scores are (values - origin) · factors.
    fn projection(&self, scores: Scores) -> (Array1<f64>, Array2<f64>) {
        let mean = self.moments.mean.clone();
        let standard = &self.weights * &self.moments.gains().insert_axis(Axis(1));
        match scores {
            Scores::Standard => (mean, standard),
            Scores::Scaled => (mean, standard * variances(&self.loadings).sqrt()),
            Scores::Raw => (Array1::zeros(mean.len()), self.loadings.clone()),
        }
    }

    /// A table with a column per component.
    pub fn score_rows(&self, table: &Array2<f64>, scores: Scores) -> Array2<f64> {
        let (origin, factors) = self.projection(scores);
        (table - &origin).dot(&factors)
    }

    /// A raster with a band per component, computed when it is read.
    pub fn score_cells(&self, raster: &Raster<f32>, scores: Scores) -> Raster<f32> {
        let (origin, factors) = self.projection(scores);
        assert_eq!(raster.bands.len(), origin.len(), "a band per variable");
        let origin = Vec::from_iter(origin.iter().map(|&value| value as f32));
        let factors = Vec::from_iter(factors.t().iter().map(|&value| value as f32));
        raster.derive(self.names().into_iter().map(Band::named).collect(), move |values, _, out| {
            project(values, &origin, &factors, out);
        })
    }
}

impl Keep {
    fn count(self, job: &Job, eigenvalues: &[f64], rows: usize) -> Result<usize> {
        let total = eigenvalues.len() as f64;
        let above = |bar: f64| eigenvalues.iter().take_while(|&&value| value > bar).count();
        let wanted = match self {
            Self::Kaiser => above(1.0 + 1e-9),
            Self::Count(count) => count,
            Self::Variance(share) => {
                let mut missing = (share - 1e-12) * total;
                let short = |value: &&f64| {
                    missing -= **value;
                    missing > 0.0
                };
                eigenvalues.iter().take_while(short).count() + 1
            }
            Self::Parallel { seed } => {
                let chance = chance(job, rows, eigenvalues.len(), seed)?;
                eigenvalues.iter().zip(chance).take_while(|&(&real, chance)| real > chance).count()
            }
        };
        Ok(wanted.clamp(1, above(1e-12 * total)))
    }
}

/// Horn's parallel analysis. Bartlett's decomposition draws the sums of products of a normal
/// table without drawing the table, so millions of rows cost no more than a few.
fn chance(job: &Job, rows: usize, variables: usize, seed: u64) -> Result<Vec<f64>> {
    const TABLES: usize = 100;
    let freedom = rows - 1;
    let drawn = job.map(&Vec::from_iter(0..TABLES), |&table| {
        let mut random = random(seed, table);
        let factor = Array2::from_shape_fn((variables, variables.min(freedom)), |(row, column)| {
            let length = ChiSquared::new((freedom - column) as f64).expect("some freedom");
            match row.cmp(&column) {
                std::cmp::Ordering::Less => 0.0,
                std::cmp::Ordering::Equal => random.sample(length).sqrt(),
                std::cmp::Ordering::Greater => random.sample(StandardNormal),
            }
        });
        let values = correlation(factor.dot(&factor.t())).eigvalsh().expect("a square matrix");
        Ok(values.sort_eig_desc())
    })?;
    let sums = drawn.iter().fold(Array1::<f64>::zeros(variables), |sums, values| sums + values);
    Ok((sums / TABLES as f64).to_vec())
}

/// The eigenvalues of a symmetric matrix, falling, and their vectors as columns.
pub(super) fn eigen(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    if !matrix.iter().all(|value| value.is_finite()) {
        return Err(Error::Input("some values are too large to have a variance".into()));
    }
    Ok(matrix.eigh().expect("a square matrix").sort_eig_desc())
}

/// What gives `vector` a positive sum; if that is 0, a positive first entry.
pub(super) fn sign(vector: ArrayView1<f64>) -> f64 {
    let mut clues = std::iter::once(vector.sum()).chain(vector.iter().copied());
    clues.find(|value| value.abs() > 1e-9).map_or(1.0, f64::signum)
}

fn correlation(covariance: Array2<f64>) -> Array2<f64> {
    let deviations = covariance.diag().sqrt();
    covariance / &deviations / deviations.insert_axis(Axis(1))
}

fn variances(loadings: &Array2<f64>) -> Array1<f64> {
    (loadings * loadings).sum_axis(Axis(0))
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn project(values: &[f32], origin: &[f32], factors: &[f32], out: &mut [f32]) {
    const LANES: usize = 64;
    let cells = values.len() / origin.len();
    let mut centred = vec![[0.0; LANES]; origin.len()];
    for start in (0..cells).step_by(LANES) {
        for ((lanes, plane), origin) in centred.iter_mut().zip(values.chunks(cells)).zip(origin) {
            *lanes = lanes_at(plane, start);
            lanes.iter_mut().for_each(|value| *value -= origin);
        }
        for (plane, factors) in out.chunks_mut(cells).zip(factors.chunks(origin.len())) {
            let mut sums = [0.0; LANES];
            for (lanes, factor) in centred.iter().zip(factors) {
                sums.iter_mut().zip(lanes).for_each(|(sum, value)| *sum += factor * value);
            }
            put_lanes(plane, start, sums);
        }
    }
}
