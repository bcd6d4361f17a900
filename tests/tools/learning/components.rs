use super::{assert_near, raster, table};
use crate::common::{cases, noise};
use arpent::job::Job;
use arpent::learn::{Keep, Moments, Pca, Scores};
use ndarray::{Array2, s};
use proptest::prelude::*;

fn fit(table: &Array2<f64>, keep: Keep, rotate: bool) -> Pca {
    Job::run(|job| Pca::fit(job, Moments::of_rows(table, None), keep, rotate)).unwrap()
}

/// `prcomp(x, scale. = TRUE)`: `sdev^2`, `rotation %*% diag(sdev)` and `x`.
#[test]
fn components_are_those_of_prcomp() {
    let table = table(1000, 6);
    let pca = fit(&table, Keep::Kaiser, false);
    let values = [2.105827349, 1.774048923, 1.445655761, 0.286377651, 0.250573753, 0.137516563];
    assert_near(&pca.eigenvalues, &values, 1e-8);
    let loadings = [
        [0.8577893, 0.2186738, -0.3768027],
        [-0.1165933, 0.8518619, 0.3719295],
        [0.6536920, -0.2022363, 0.6219367],
        [0.8462811, 0.0352389, -0.4545366],
        [0.2238434, 0.8705159, 0.2591446],
        [0.4035096, -0.4479092, 0.7104781],
    ];
    assert_near(&pca.loadings, loadings.as_flattened(), 1e-7);
    let scores = pca.score_rows(&table, Scores::Scaled);
    assert_near(scores.row(0), &[-2.172597327, -1.695483250, -0.266394963], 1e-8);
}

/// `V <- varimax(loadings)`, sorted; `scale(x) %*% solve(cor(x), V)` and `x %*% V`.
#[test]
fn rotation_is_that_of_varimax() {
    let table = table(1000, 6);
    let pca = fit(&table, Keep::Count(3), true);
    let loadings = [
        [0.9529009, 0.1128974, 0.0695351],
        [-0.1608834, 0.9206054, -0.0647812],
        [0.2210463, 0.0828824, 0.8940286],
        [0.9550445, -0.0866261, 0.0665061],
        [0.1891519, 0.9159945, 0.0153407],
        [-0.0726673, -0.1264695, 0.9202971],
    ];
    assert_near(&pca.loadings, loadings.as_flattened(), 1e-7);
    let first = |scores| pca.score_rows(&table, scores).row(0).to_vec();
    assert_near(&first(Scores::Standard), &[-1.355770014, -1.349945220, -0.500505989], 1e-7);
    assert_near(&first(Scores::Raw), &[57.75388982, 58.72804528, 89.34046214], 1e-6);
}

/// `eigen(cov.wt(x, 1:1000 / sum(1:1000), cor = TRUE)$cor)`.
#[test]
fn weights_count_as_in_cov_wt() {
    let weights = Vec::from_iter((1..=1000).map(f64::from));
    let moments = Moments::of_rows(&table(1000, 6), Some(&weights));
    let pca = Job::run(|job| Pca::fit(job, moments, Keep::Kaiser, false)).unwrap();
    let values = [2.085820636, 1.795341726, 1.453207688, 0.285323500, 0.241291221, 0.139015229];
    assert_near(&pca.eigenvalues, &values, 1e-8);
}

/// The mean of `eigen(cor(matrix(rnorm(300), 50)))` over 5,000 draws.
#[test]
fn chance_is_that_of_random_tables() {
    let pca = fit(&table(50, 6), Keep::Kaiser, false);
    let chance = Job::run(|job| pca.chance(job, 1)).unwrap();
    assert_near(&chance, &[1.494, 1.242, 1.057, 0.899, 0.739, 0.568], 0.04);
}

#[test]
fn each_rule_keeps_its_number() {
    let kept = |keep| fit(&table(1000, 6), keep, true).loadings.ncols();
    assert_eq!(kept(Keep::Parallel { seed: 1 }), 3);
    assert_eq!([0.3, 0.6, 0.9, 1.0].map(|share| kept(Keep::Variance(share))), [1, 2, 4, 6]);
    assert_eq!(kept(Keep::Count(9)), 6);
    // Three rows span only a plane.
    assert_eq!(fit(&table(3, 6), Keep::Count(6), true).loadings.ncols(), 2);
    assert_eq!(fit(&table(3, 6), Keep::Parallel { seed: 1 }, true).eigenvalues.len(), 6);
}

#[test]
fn a_raster_gives_what_its_valid_cells_give_as_a_table() {
    let mut table = table(300 * 270, 5).mapv(|value| f64::from(value as f32));
    table.column_mut(3).fill(0.1f32.into());
    table.slice_mut(s![..;7, 1]).fill(f64::NAN);
    let (raster, expected) = (raster(&table, 300), fit(&table, Keep::Count(3), true));
    let (pca, cells) = Job::run(|job| {
        let pca = Pca::fit(job, Moments::of_cells(job, &raster)?, Keep::Count(3), true)?;
        let cells = pca.score_cells(&raster, Scores::Standard).read(job, raster.grid.window())?;
        Ok((pca, cells))
    })
    .unwrap();
    assert_eq!((pca.moments.count, pca.eigenvalues.len()), (69_428, 4));
    assert_near(pca.loadings.row(3), &[0.0; 3], 0.0);
    assert_near(&pca.loadings, expected.loadings.as_slice().unwrap(), 1e-9);
    for (&cell, row) in cells.iter().zip(expected.score_rows(&table, Scores::Standard).t()) {
        assert!((f64::from(cell) - row).abs() < 1e-4 || cell.is_nan() && row.is_nan());
    }
}

proptest! {
    #![proptest_config(cases(300))]

    /// Also with repeated variables, fewer rows than variables, and correlations of exactly 0.
    #[test]
    fn all_components_give_back_the_correlations(
        seed: u64, rows in 2..40usize, columns in 1..14usize, levels in 2..5u8, rotate: bool,
    ) {
        let mut next = noise(seed);
        let mut table = Array2::from_shape_fn((rows, columns), |_| (next() * f64::from(levels)).floor());
        table.row_mut(0).fill(0.0);
        table.row_mut(1).fill(1.0);
        let pca = fit(&table, Keep::Count(columns), rotate);
        let standard = (&table - &table.mean_axis(ndarray::Axis(0)).unwrap())
            / table.std_axis(ndarray::Axis(0), 1.0);
        let restored = pca.score_rows(&table, Scores::Standard).dot(&pca.loadings.t());
        prop_assert!((restored - &standard).iter().all(|gap| gap.abs() < 1e-6));
        let gaps = pca.loadings.dot(&pca.loadings.t()) - standard.t().dot(&standard) / (rows - 1) as f64;
        prop_assert!(gaps.iter().all(|gap| gap.abs() < 1e-8), "{gaps}");
    }
}
