use super::{raster, table};
use crate::common::{cases, noise};
use arpent::grid::{Grid, Raster};
use arpent::job::{Job, Limits, Runner, Silent};
use arpent::learn::Algorithm::{HartiganWong, Lloyd, MacQueen};
use arpent::learn::{KMeans, Trial, sample_cells, sample_rows, silhouette};
use ndarray::{Array2, s};
use proptest::prelude::*;

/// `kmeans(x, x[1:k, ], 500, algorithm = ...)`: `tot.withinss`, and the partition as
/// `sum(match(cluster, unique(cluster)) * 1:1000)`.
#[test]
fn from_the_same_centres_each_algorithm_gives_the_partition_of_r() {
    let runs = [
        (4, 2, [(1933.843863, 761365), (1933.843863, 761365), (1933.843863, 761365)]),
        (4, 7, [(870.722655, 2160634), (870.761485, 2166235), (870.761485, 2166235)]),
        (4, 31, [(333.179922, 7779106), (339.553744, 8145189), (336.558032, 8036086)]),
        (6, 7, [(4101.194569, 1940338), (4061.748722, 1977926), (4051.180024, 1983139)]),
        (6, 31, [(1804.292867, 8099702), (1809.350032, 7745947), (1827.976218, 7822293)]),
    ];
    for (columns, k, results) in runs {
        let table = table(1000, columns);
        for (algorithm, (within, digest)) in
            [HartiganWong, Lloyd, MacQueen].into_iter().zip(results)
        {
            let (kmeans, start) =
                (KMeans { algorithm, ..KMeans::default() }, table.slice(s![..k, ..]));
            let clusters = Job::run(|job| kmeans.fit_from(job, &table, &start.to_owned())).unwrap();
            assert!((clusters.within - within).abs() < 1e-5, "{algorithm:?}, {k}: {clusters:?}");
            let (mut seen, mut sum) = (Vec::new(), 0);
            for (row, label) in
                (1..).zip(Job::run(|job| clusters.assign_rows(job, &table)).unwrap())
            {
                if !seen.contains(&label) {
                    seen.push(label);
                }
                sum += row * (seen.iter().position(|&known| known == label).unwrap() + 1);
            }
            assert_eq!((sum, clusters.converged), (digest, true), "{algorithm:?}, {k}");
        }
    }
}

/// `kmeans(x, k, 500, nstart = 500)$tot.withinss`, the last of `scale(x)`.
#[test]
fn many_starts_reach_the_sum_of_squares_of_r() {
    let table = table(1000, 4);
    for (k, standardise, within) in
        [(5, false, 1042.342), (19, false, 444.762), (31, false, 322.935), (19, true, 676.565)]
    {
        let kmeans = KMeans { starts: 500, standardise, ..KMeans::default() };
        let found = Job::run(|job| kmeans.fit(job, &table, k)).unwrap().within;
        assert!((found / within - 1.0).abs() < 0.01, "{k}: {found}");
    }
}

/// `sklearn.metrics.silhouette_score`, with the first row in a cluster of its own.
#[test]
fn the_silhouette_is_that_of_scikit_learn() {
    let table = table(1000, 6);
    let mut labels = table.column(0).mapv(|value| (value * 4.0) as u32).to_vec();
    labels[0] = 1;
    let width = Job::run(|job| silhouette(job, &table, &labels)).unwrap().unwrap();
    assert!((width + 0.09455302478423).abs() < 1e-10, "{width}");
    assert_eq!(Job::run(|job| silhouette(job, &table, &[3; 1000])), Ok(None));
}

#[test]
fn trials_find_the_number_of_heaps_and_number_them_from_low_to_high() {
    let mut next = noise(1);
    let heaps = Array2::from_shape_fn((500, 3), |(row, _)| (row % 5 * 4) as f64 + next());
    let trials = Job::run(|job| KMeans::default().trials(job, &heaps, &[1, 2, 3, 4, 5, 6, 7]));
    let best = Trial::best(trials.as_ref().unwrap());
    let labels = Job::run(|job| best.clusters.assign_rows(job, &heaps)).unwrap();
    assert_eq!(labels, [1, 2, 3, 4, 5].repeat(100));
}

#[test]
fn cells_get_the_cluster_that_they_would_as_rows_in_any_unit() {
    for unit in [1e-25, 1.0, 1e25] {
        let mut table = table(70 * 31, 5).mapv(|value| f64::from((value * unit) as f32));
        table.column_mut(2).fill(3.0);
        table.slice_mut(s![..;9, 2]).fill(f64::NAN);
        let (raster, kmeans) =
            (raster(&table, 70), KMeans { standardise: true, ..KMeans::default() });
        let (cells, rows) = Job::run(|job| {
            let clusters = kmeans.fit(job, &table, 11)?;
            let cells = clusters.assign_cells(&raster).read(job, raster.grid.window())?;
            Ok((cells, clusters.assign_rows(job, &table)?))
        })
        .unwrap();
        assert_eq!(cells, rows);
        assert!(cells.iter().enumerate().all(|(cell, &label)| (label == 0) == (cell % 9 == 0)));
    }
}

#[test]
fn a_sample_is_even_over_the_valid_cells_whatever_the_threads() {
    let value = |cell: usize| if cell % 600 < 250 { f32::NAN } else { cell as f32 };
    let values: Vec<_> = (0..600 * 600).map(value).collect();
    let raster = Raster::from_values(Grid::plain(600, 600), values.clone());
    let draw = |threads, count, seed| {
        let limits = Limits { threads: Some(threads), ..Limits::default() };
        let drawn = Runner::default()
            .run(limits, &mut Silent, |job| sample_cells(job, &raster, count, seed));
        drawn.unwrap()
    };
    let sample = draw(1, 4000, 1);
    assert_eq!(sample, draw(3, 4000, 1));
    assert_ne!(sample, draw(1, 4000, 2));
    let column = Array2::from_shape_fn((values.len(), 1), |(cell, _)| values[cell].into());
    assert_eq!(sample, sample_rows(&column, 4000, 1));
    // The first tile has 6 of the 350 valid columns; each bound is four deviations wide.
    let count =
        |test: fn(usize) -> bool| sample.iter().filter(|&&cell| test(cell as usize)).count();
    assert!(count(|cell| cell % 600 < 256).abs_diff(69) < 33);
    assert!(count(|cell| cell < 180_000).abs_diff(2000) < 127);
    assert_eq!(draw(2, usize::MAX, 1).nrows(), 350 * 600);
}

proptest! {
    #![proptest_config(cases(200))]

    /// On few levels, so that ties and repeated rows abound.
    #[test]
    fn every_cluster_has_rows_and_the_squares_add_up(
        seed: u64, rows in 1..80usize, columns in 1..7usize, k in 1..12usize, algorithm in 0..3usize,
    ) {
        let mut next = noise(seed);
        let table = Array2::from_shape_fn((rows, columns), |_| (next() * 3.0).floor());
        let algorithm = [HartiganWong, Lloyd, MacQueen][algorithm];
        let kmeans = KMeans { algorithm, starts: 2, seed, ..KMeans::default() };
        let distinct = table.rows().into_iter().map(|row| row.to_string());
        let distinct = distinct.collect::<std::collections::HashSet<_>>().len();
        match Job::run(|job| kmeans.fit(job, &table, k)) {
            Err(error) => {
                let advice = format!("ask for at most {distinct}");
                prop_assert!(k > distinct && error.to_string().ends_with(&advice));
            }
            Ok(clusters) => {
                prop_assert!(clusters.converged && !clusters.sizes.contains(&0));
                let gaps = &clusters.centres - &table.mean_axis(ndarray::Axis(0)).unwrap();
                let between: f64 = gaps.rows().into_iter().zip(&clusters.sizes)
                    .map(|(gap, &size)| gap.dot(&gap) * size as f64).sum();
                prop_assert!((between + clusters.within - clusters.total).abs() < 1e-9);
            }
        }
    }
}
