//! k-means: the partition with the least sum of squares within its clusters, from many starts.

mod assign;
mod hartigan_wong;
mod nearest_centre;
mod partition;
mod points;
mod search;

use super::pca::{eigen, sign};
use super::sample::{random, reserve, sample_rows};
use super::{Moments, silhouette};
use crate::job::{Error, Job, Reservation, Result};
use multiversion::multiversion;
use ndarray::{Array1, Array2, Axis, s};
use partition::Partition;
use points::Points;
use rustc_hash::FxHashSet;
use std::sync::Mutex;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Algorithm {
    /// Moves a row wherever that lowers the sum of squares, counting the shift of both centres.
    HartiganWong,
    /// Moves all rows to their nearest centres, and then the centres.
    Lloyd,
    /// Moves each row to its nearest centre, and the two centres at once.
    MacQueen,
}

/// ```
/// use arpent::{job::Job, learn::KMeans};
/// let table = ndarray::array![[9.0], [1.0], [2.0], [11.0]];
/// let clusters = Job::run(|job| KMeans::default().fit(job, &table, 2))?;
/// assert_eq!(clusters.centres, ndarray::array![[1.5], [10.0]]);
/// # Ok::<(), arpent::job::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct KMeans {
    pub algorithm: Algorithm,
    pub starts: usize,
    /// The most passes over the rows from one start.
    pub iterations: usize,
    /// Whether each variable is first given a variance of 1.
    pub standardise: bool,
    pub seed: u64,
}

impl Default for KMeans {
    fn default() -> Self {
        let algorithm = Algorithm::HartiganWong;
        Self { algorithm, starts: 25, iterations: 500, standardise: false, seed: 1 }
    }
}

/// Fitted clusters. They are numbered from 1 along the data's first principal axis, from low
/// values to high, so that like clusters have near numbers whichever start found them.
#[derive(Debug, Clone, PartialEq)]
pub struct Clusters {
    /// A row per cluster, in the variables' own units.
    pub centres: Array2<f64>,
    /// How many of the fitted rows each has.
    pub sizes: Vec<usize>,
    /// The sum of squares about the centres, after any standardisation.
    pub within: f64,
    /// The same about the mean of all rows.
    pub total: f64,
    /// Whether the best start came to rest within the iterations.
    pub converged: bool,
    space: Space,
}

impl Clusters {
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The mean squared distance of a fitted row from its centre.
    pub fn variance(&self) -> f64 {
        self.within / self.sizes.iter().sum::<usize>() as f64
    }

    /// The share of the variance that lies between clusters.
    pub fn explained(&self) -> f64 {
        if self.total > 0.0 { 1.0 - self.within / self.total } else { 1.0 }
    }
}

/// One number of clusters among those tried.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    pub clusters: Clusters,
    /// Over at most 20,000 of the rows, or 5,000 if there are several trials; none for a single cluster.
    pub silhouette: Option<f64>,
}

impl Trial {
    /// The one with the widest silhouette; of equals, the first.
    pub fn best(trials: &[Self]) -> &Self {
        let wider = |a, b| if Self::width(b) > Self::width(a) { b } else { a };
        trials.iter().reduce(wider).expect("a trial")
    }

    fn width(&self) -> f64 {
        self.silhouette.unwrap_or(-1.0)
    }
}

/// Where distances are measured: (value - origin) × gain.
#[derive(Debug, Clone, PartialEq)]
struct Space {
    origin: Array1<f64>,
    gains: Array1<f64>,
}

impl Space {
    fn place(&self, table: &Array2<f64>) -> Array2<f64> {
        (table - &self.origin) * &self.gains
    }
}

/// What all starts and all numbers of clusters share.
struct Data {
    space: Space,
    points: Points,
    /// The first principal axis.
    axis: Array1<f64>,
    total: f64,
    _room: Reservation,
}

impl KMeans {
    /// The best of the starts, each from centres drawn by k-means++. It is fitted on every whole
    /// row: bound the work with [`sample_rows`] or [`sample_cells`](super::sample_cells).
    pub fn fit(&self, job: &Job, table: &Array2<f64>, k: usize) -> Result<Clusters> {
        self.best_start(job, &self.prepare(job, table, k)?, k)
    }

    /// One run from the given centres, a row each.
    pub fn fit_from(
        &self,
        job: &Job,
        table: &Array2<f64>,
        start: &Array2<f64>,
    ) -> Result<Clusters> {
        let data = self.prepare(job, table, start.nrows())?;
        self.descend(job, &data, &points::padded(&data.space.place(start)))
    }

    /// [`KMeans::fit`] for each number of clusters, with its silhouette.
    pub fn trials(&self, job: &Job, table: &Array2<f64>, counts: &[usize]) -> Result<Vec<Trial>> {
        let data = self.prepare(job, table, counts.iter().copied().max().unwrap_or(1))?;
        let judged = sample_rows(table, if counts.len() > 1 { 5000 } else { 20_000 }, self.seed);
        let placed = data.space.place(&judged);
        job.expect_passes(2 * counts.len());
        let trial = |&k: &usize| {
            let clusters = self.best_start(job, &data, k)?;
            let silhouette = silhouette(job, &placed, &clusters.assign_rows(job, &judged)?)?;
            Ok(Trial { clusters, silhouette })
        };
        counts.iter().map(trial).collect()
    }

    fn prepare(&self, job: &Job, table: &Array2<f64>, k: usize) -> Result<Data> {
        let _room = reserve(job, table.nrows(), table.ncols())?;
        let whole = |&row: &usize| table.row(row).iter().all(|value| value.is_finite());
        let table = table.select(Axis(0), &Vec::from_iter((0..table.nrows()).filter(whole)));
        let moments = Moments::of_rows(&table, None);
        let gains = if self.standardise { moments.gains() } else { Array1::ones(table.ncols()) };
        let covariance = moments.covariance() * &gains * gains.view().insert_axis(Axis(1));
        let space = Space { origin: moments.mean, gains };
        let placed = space.place(&table);
        require_distinct(&placed, k)?;
        let (_, axes) = eigen(&covariance)?;
        let axis = &axes.column(0) * sign(axes.column(0));
        Ok(Data { space, points: Points::new(&placed), axis, total: placed.pow2().sum(), _room })
    }

    fn best_start(&self, job: &Job, data: &Data, k: usize) -> Result<Clusters> {
        let best = Mutex::new(None::<(usize, Clusters)>);
        job.map(&Vec::from_iter(0..self.starts.max(1)), |&start| {
            let centres = data.points.spread_centres(k, &mut random(self.seed, start));
            let found = self.descend(job, data, &centres)?;
            let best = &mut *best.lock().unwrap();
            if best.as_ref().is_none_or(|(at, old)| (found.within, start) < (old.within, *at)) {
                *best = Some((start, found));
            }
            Ok(())
        })?;
        Ok(best.into_inner().unwrap().expect("a start").1)
    }

    fn descend(&self, job: &Job, data: &Data, start: &[f64]) -> Result<Clusters> {
        let Data { space, points, axis, total, .. } = data;
        // The usual four components get code of their own, without loops over coordinates.
        let descend = if points.dims == 4 { descend::<4> } else { descend::<0> };
        let (centres, sizes, within, converged) = descend(job, self, points, start)?;
        let centres = Array2::from_shape_vec((sizes.len(), points.dims), centres).expect("whole");
        let centres = centres.slice(s![.., ..axis.len()]);
        let along = centres.dot(axis);
        let mut order: Vec<_> = (0..sizes.len()).collect();
        order.sort_by(|&a, &b| along[a].total_cmp(&along[b]));
        let own_units = |(cluster, variable): (usize, usize)| {
            let (placed, gain) = (centres[[order[cluster], variable]], space.gains[variable]);
            space.origin[variable] + if gain > 0.0 { placed / gain } else { 0.0 }
        };
        Ok(Clusters {
            centres: Array2::from_shape_fn(centres.dim(), own_units),
            sizes: order.iter().map(|&cluster| sizes[cluster]).collect(),
            within,
            total: *total,
            converged,
            space: space.clone(),
        })
    }
}

/// The centres, sizes and sum of squares that one start ends with, and whether it converged.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn descend<const D: usize>(
    job: &Job,
    options: &KMeans,
    points: &Points,
    start: &[f64],
) -> Result<(Vec<f64>, Vec<usize>, f64, bool)> {
    let mut partition = Partition::<D>::around(points, start);
    let converged = match options.algorithm {
        _ if partition.sizes.len() == 1 => true,
        Algorithm::HartiganWong => partition.hartigan_wong(job, options.iterations)?,
        Algorithm::Lloyd => partition.lloyd(job, options.iterations)?,
        Algorithm::MacQueen => partition.macqueen(job, options.iterations)?,
    };
    // Afresh, without the rounding that transfers gather.
    partition.find_centres();
    let within = partition.within();
    Ok((partition.centres, partition.sizes, within, converged))
}

fn require_distinct(table: &Array2<f64>, k: usize) -> Result<()> {
    let mut distinct = FxHashSet::default();
    for row in table.rows() {
        // Adding 0 turns -0 into 0.
        distinct.insert(Vec::from_iter(row.iter().map(|value| (value + 0.0).to_bits())));
        if distinct.len() >= k {
            return Ok(());
        }
    }
    let (found, rows) = (distinct.len(), table.nrows());
    Err(Error::Input(match found {
        0 => "there is nothing to cluster: no row has a value in every variable".into(),
        _ => format!(
            "{k} clusters need {k} distinct values, and the {rows} sampled have only {found}; \
             ask for at most {found}"
        ),
    }))
}
