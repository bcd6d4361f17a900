//! Validation must not leak.

use super::{KINDS, blobs, settings};
use crate::common::{cases, noise};
use arpent::classify::{HeldOut, Kind, Samples, Settings, Validation, validate};
use arpent::job::Job;
use proptest::prelude::*;

fn held_out(samples: &Samples, settings: &Settings, validation: Validation) -> Option<HeldOut> {
    Job::run(|job| validate(job, samples, &["a", "b", "c"], settings, validation)).unwrap()
}

/// Groups of five near copies, whose classes have nothing to do with their features.
fn shuffled(width: usize) -> Samples {
    let groups = Vec::from_iter((0..1200).map(|row| row / 5));
    let (mut samples, mut noise) = (blobs(240, width, 0.0, 1).subset(&groups), noise(2));
    samples.features.mapv_inplace(|value| value + 0.01 * noise() as f32);
    samples
}

#[test]
fn with_labels_shuffled_by_group_the_accuracy_is_that_of_chance() {
    let samples = shuffled(40);
    for kind in KINDS {
        for select in [None, Some(10)] {
            let settings = Settings { select, ..settings(kind) };
            let accuracy =
                held_out(&samples, &settings, Validation::Folds(3)).unwrap().accuracy(&samples);
            assert!((accuracy - 1.0 / 3.0).abs() < 0.12, "{kind:?} {select:?}: {accuracy}");
        }
    }
    let ungrouped = Samples::new(samples.features, samples.classes, 3);
    let leaked = held_out(&ungrouped, &settings(Kind::Forest), Validation::Folds(3)).unwrap();
    assert!(leaked.accuracy(&ungrouped) > 0.9);
}

#[test]
fn what_is_tested_has_no_part_in_scaling_selection_or_fitting() {
    let mut samples = blobs(200, 8, 0.6, 1);
    let settings = Settings { select: Some(3), ..settings(Kind::Svm) };
    let before = held_out(&samples, &settings, Validation::Split(0.3)).unwrap();
    assert!((58..=62).contains(&before.rows.len()));
    before.rows[1..].iter().for_each(|&row| samples.features.row_mut(row).fill(1e3));
    let after = held_out(&samples, &settings, Validation::Split(0.3)).unwrap();
    assert_eq!(before.probabilities.row(0), after.probabilities.row(0));
}

#[test]
fn a_stack_is_tested_on_one_fold() {
    let tested =
        held_out(&blobs(90, 3, 1.0, 1), &settings(Kind::Stack), Validation::Folds(3)).unwrap();
    assert_eq!((tested.folds, tested.rows.len()), (1, 30));
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn a_group_is_tested_whole_or_not_at_all(groups in prop::collection::vec(0..12u32, 3..40), split: bool) {
        let samples = Samples { groups: groups.clone(), ..blobs(groups.len(), 2, 1.0, 1) };
        let validation = if split { Validation::Split(0.3) } else { Validation::Folds(4) };
        let rows = held_out(&samples, &settings(Kind::Forest), validation).map_or(Vec::new(), |it| it.rows);
        prop_assert!(rows.is_sorted_by(|a, b| a < b));
        for (row, &group) in groups.iter().enumerate() {
            prop_assert_eq!(rows.contains(&row), rows.iter().any(|&tested| groups[tested] == group));
        }
    }
}
