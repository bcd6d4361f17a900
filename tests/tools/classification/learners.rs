//! The learners, against scikit-learn and by their invariants.

use super::{KINDS, accuracy, blobs, fit, predict, settings};
use crate::common::{cells, noise, open_raster};
use crate::data;
use arpent::classify::{Kernel, Kind, MlpForm, Model, Samples, Settings, select_features};
use arpent::job::{Error, Job, Limits, Monitor, Runner, Silent};
use ndarray::{Array2, array, s};

/// Every fifth band of Indian Pines. Of the labelled cells in row order, 0, 5, 10... train and
/// 2, 7, 12... test. The figures are scikit-learn's, with StandardScaler before all but the forest:
/// RandomForestClassifier(80), SVC(), SVC(kernel="linear"), MLPClassifier(early_stopping=True),
/// and StackingClassifier(cv=3) of those but the linear one. The forest's and the network's are
/// means over three seeds.
#[test]
fn each_learner_is_as_accurate_as_scikit_learns() {
    let image = cells::<f32>(&open_raster(&data!("landcover/indian_pines/image.tif")));
    let labels = cells::<i32>(&open_raster(&data!("landcover/indian_pines/labels.tif")));
    let labelled = Vec::from_iter((0..labels.len()).filter(|&cell| labels[cell] > 0));
    let [train, test] = [0, 2].map(|first| {
        let chosen = Vec::from_iter(labelled[first..].iter().step_by(5).copied());
        let value = |(row, band): (usize, usize)| image[5 * band * labels.len() + chosen[row]];
        let classes = chosen.iter().map(|&cell| labels[cell] as u32 - 1).collect();
        Samples::new(Array2::from_shape_fn((chosen.len(), 40), value), classes, 16)
    });
    for (kind, kernel, theirs) in [
        (Kind::Forest, Kernel::Rbf, 0.787),
        (Kind::Svm, Kernel::Rbf, 0.669),
        (Kind::Svm, Kernel::Linear, 0.784),
        (Kind::Mlp, Kernel::Rbf, 0.745),
        (Kind::Stack, Kernel::Rbf, 0.699),
    ] {
        let ours = accuracy(&fit(&train, &Settings { kind, kernel, ..Settings::default() }), &test);
        println!("{kind:?} {kernel:?}: {ours:.4} against {theirs}");
        assert!(ours > theirs - 0.01, "{kind:?} {kernel:?}: {ours} against {theirs}");
    }
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads() {
    let samples = blobs(4500, 6, 0.7, 1);
    for kind in KINDS {
        let on = |threads, seed| {
            let settings = Settings { seed, epochs: Some(2), select: Some(4), ..settings(kind) };
            let limits = Limits { threads: Some(threads), memory: None };
            Runner::default()
                .run(limits, &mut Silent, |job| Model::fit(job, &samples, &settings))
                .unwrap()
        };
        let model = on(1, 1);
        assert!(model == on(3, 1) && model != on(2, 2), "{kind:?}");
    }
}

#[test]
fn a_rows_probabilities_sum_to_one_and_ignore_the_other_rows() {
    let (train, test) = (blobs(150, 300, 0.7, 1), blobs(700, 300, 0.7, 2).features);
    for kind in KINDS {
        let model = fit(&train, &settings(kind));
        let all = predict(&model, &test);
        assert!(all.rows().into_iter().all(|row| (row.sum() - 1.0).abs() < 1e-5), "{kind:?}");
        for part in [s![5..6, ..], s![333..700, ..]] {
            assert_eq!(predict(&model, &test.slice(part).to_owned()), all.slice(part), "{kind:?}");
        }
    }
}

#[test]
fn gaps_wild_values_and_constant_features_do_no_harm() {
    let spoil = |mut samples: Samples| {
        let mut noise = noise(9);
        samples.features.mapv_inplace(|value| if noise() < 0.05 { f32::NAN } else { value });
        samples.features.column_mut(3).fill(7.0);
        samples.features.column_mut(4).fill(f32::NAN);
        samples.features.slice_mut(s![..3, 5]).assign(&array![f32::INFINITY, f32::MAX, f32::MIN]);
        samples
    };
    let (train, test) = (spoil(blobs(300, 6, 2.0, 1)), spoil(blobs(300, 6, 2.0, 2)));
    for kind in KINDS {
        let model = fit(&train, &settings(kind));
        assert!(predict(&model, &test.features).iter().all(|chance| (0.0..=1.0).contains(chance)));
        assert!(accuracy(&model, &test) > 0.93, "{kind:?}");
    }
}

#[test]
fn one_sample_of_each_class_is_enough_and_an_absent_class_is_not_predicted() {
    for rows in [&[0, 2][..], &[0, 2, 3, 5, 6, 9]] {
        let samples = blobs(12, 3, 5.0, 1).subset(rows);
        for kind in KINDS {
            assert_eq!(
                accuracy(&fit(&samples, &Settings { kind, ..Settings::default() }), &samples),
                1.0,
                "{kind:?}"
            );
        }
    }
}

#[test]
fn rows_that_no_feature_tells_apart_get_their_classes_weighted_shares() {
    let mut samples =
        Samples::new(Array2::ones((400, 2)), (0..400).map(|row| row % 2).collect(), 2);
    samples.weights = (0..400).map(|row| [3.0, 1.0][row % 2]).collect();
    for kind in [Kind::Forest, Kind::Svm, Kind::Mlp] {
        let model = fit(&samples, &Settings { kind, ..Settings::default() });
        let chance = predict(&model, &samples.features)[[0, 0]];
        assert!((chance - 0.75).abs() < 0.04, "{kind:?}: {chance}");
    }
}

#[test]
fn balancing_finds_more_of_a_rare_class() {
    let all = blobs(1800, 3, 0.25, 1);
    let train = all.subset(&Vec::from_iter((0..1800).filter(|row| row % 3 != 2 || row % 45 == 2)));
    let rare = blobs(900, 3, 0.25, 2).subset(&Vec::from_iter((2..900).step_by(3)));
    for kind in KINDS {
        let recall =
            |balance| accuracy(&fit(&train, &Settings { balance, ..settings(kind) }), &rare);
        assert!(
            recall(true) > recall(false) + 0.02,
            "{kind:?}: {} {}",
            recall(true),
            recall(false)
        );
    }
}

#[test]
fn the_published_network_learns() {
    let published = Settings { form: MlpForm::Sigmoid, epochs: None, ..settings(Kind::Mlp) };
    let model = fit(&blobs(90, 5, 1.0, 1), &published);
    assert_eq!(model.learning_curve().unwrap().len(), 2000);
    assert!(accuracy(&model, &blobs(300, 5, 1.0, 2)) > 0.97);
}

#[test]
fn the_forest_knows_its_accuracy_and_which_features_count() {
    let model = fit(&blobs(3000, 9, 0.5, 1), &Settings::default());
    assert!(
        (model.out_of_bag().unwrap() - accuracy(&model, &blobs(3000, 9, 0.5, 2))).abs() < 0.025
    );
    let importances = model.importances().unwrap();
    assert!((importances.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    assert!(importances[..3].iter().all(|&share| share > 0.2), "{importances:?}");
}

#[test]
fn the_forest_splits_halfway_across_a_gap() {
    let values = Array2::from_shape_fn((40, 1), |(row, _)| [10.0, 20.0][row % 2]);
    let model =
        fit(&Samples::new(values, (0..40).map(|row| row % 2).collect(), 2), &Settings::default());
    assert_eq!(predict(&model, &array![[14.99], [15.01]]), array![[1.0, 0.0], [0.0, 1.0]]);
}

/// The definition, computed plainly.
#[test]
fn each_step_of_the_search_adds_the_feature_that_separates_best() {
    let samples = blobs(60, 19, 0.8, 1);
    let (table, classes) = (samples.features.mapv(f64::from), samples.rows_by_class());
    let deviations = table.std_axis(ndarray::Axis(0), 0.0);
    let separation = |subset: &[usize]| {
        let distance = |a: usize, b: usize| {
            subset
                .iter()
                .map(|&at| ((table[[a, at]] - table[[b, at]]) / deviations[at]).powi(2))
                .sum::<f64>()
                .sqrt()
        };
        let sum = |from: usize, to: usize| -> f64 {
            classes[from]
                .iter()
                .map(|&a| classes[to].iter().map(|&b| distance(a, b)).fold(f64::MAX, f64::min))
                .sum()
        };
        [(0, 1), (0, 2), (1, 2)]
            .map(|(a, b)| (sum(a, b) + sum(b, a)) / 40.0)
            .into_iter()
            .fold(f64::MAX, f64::min)
    };
    let mut subset = Vec::new();
    for step in Job::run(|job| select_features(job, &samples, 5, 1)).unwrap() {
        let others = (0..19).filter(|feature| !subset.contains(feature));
        let best = others
            .map(|feature| separation(&[&subset[..], &[feature]].concat()))
            .fold(0.0, f64::max);
        subset.push(step.feature);
        assert!(
            (separation(&subset) - best).abs() < 1e-6
                && (f64::from(step.separation) - best).abs() < 1e-4
        );
    }
    assert_eq!(subset.len(), 5);
}

#[test]
fn a_long_fit_can_be_cancelled() {
    struct Impatient;
    impl Monitor for Impatient {
        fn progress(&mut self, _: f64, stage: &str) -> bool {
            stage == "Starting"
        }
        fn note(&mut self, _: &str) {}
    }
    let samples = blobs(20_000, 20, 0.1, 1);
    for kind in KINDS {
        let long = Settings {
            kind,
            trees: 10_000,
            cost: 1e6,
            form: MlpForm::Sigmoid,
            ..Settings::default()
        };
        let fitted = Runner::default()
            .run(Limits::default(), &mut Impatient, |job| Model::fit(job, &samples, &long));
        assert_eq!(fitted.err(), Some(Error::Cancelled), "{kind:?}");
    }
}
