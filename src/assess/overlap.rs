//! How far reference parcels are covered by the map's units.

use super::{Crossing, Meeting, Patches};
use crate::grid::Cell;
use serde::Serialize;
use std::collections::BTreeMap;

/// One reference parcel. Areas are in square metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Overlap {
    pub class: i32,
    pub area: f64,
    /// The part of it that the map gives its class.
    pub covered: f64,
    /// The parcel together with every patch of its class that reaches into it.
    pub union: f64,
    /// Its class's share of the whole map.
    pub chance: f64,
}

/// Measures each feature of a crossing with the numbers of `patches`.
/// A feature to which `class_of` gives no data takes the class that covers most of it.
pub fn overlaps(
    crossing: &Crossing<u32>,
    patches: &Patches,
    class_of: impl Fn(u32) -> i32,
) -> Vec<Overlap> {
    let class_at = |meeting: &Meeting<u32>| patches.classes[meeting.value as usize];
    let by_class = |meetings: &[Meeting<u32>]| {
        let mut areas = BTreeMap::new();
        meetings
            .iter()
            .for_each(|meeting| *areas.entry(class_at(meeting)).or_insert(0.0) += meeting.area);
        areas
    };
    let mut sizes = vec![0.0; patches.classes.len()];
    crossing.meetings.iter().for_each(|meeting| sizes[meeting.value as usize] += meeting.area);
    let on_map = by_class(&crossing.meetings);
    let whole: f64 = on_map.values().sum();
    let measure = |meetings: &[Meeting<u32>]| {
        let (inside, named) = (by_class(meetings), class_of(meetings[0].feature));
        // Backwards, so that the lowest code wins a tie.
        let dominant = inside.iter().rev().max_by(|a, b| a.1.total_cmp(b.1)).expect("a meeting");
        let class = if named.is_valid() { named } else { *dominant.0 };
        let own = meetings.iter().filter(|meeting| class_at(meeting) == class);
        let beyond: f64 = own.map(|meeting| sizes[meeting.value as usize] - meeting.area).sum();
        let area = inside.values().sum();
        let [covered, mapped] =
            [&inside, &on_map].map(|areas| areas.get(&class).copied().unwrap_or(0.0));
        Overlap { class, area, covered, union: area + beyond, chance: mapped / whole }
    };
    crossing.features().map(measure).collect()
}

/// The figures of some parcels, in which each counts the same.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Agreement {
    pub parcels: usize,
    /// The mean share that is covered.
    pub overlap: f64,
    /// Its sample standard deviation; NaN for one parcel.
    pub overlap_sd: f64,
    /// Between each parcel's area and its covered area.
    pub mae_km2: f64,
    pub rmse_km2: f64,
    /// The mean overlap if the map's cells were shuffled.
    pub chance_overlap: f64,
    /// The mean intersection over union.
    pub iou: f64,
}

impl Agreement {
    pub fn of(parcels: &[Overlap]) -> Self {
        let count = parcels.len() as f64;
        let mean = |of: &dyn Fn(&Overlap) -> f64| parcels.iter().map(of).sum::<f64>() / count;
        let missed = |parcel: &Overlap| (parcel.area - parcel.covered) / 1e6;
        let overlap = mean(&|parcel| parcel.covered / parcel.area);
        let variance = mean(&|parcel| (parcel.covered / parcel.area - overlap).powi(2));
        Self {
            parcels: parcels.len(),
            overlap,
            overlap_sd: (variance * count / (count - 1.0)).sqrt(),
            mae_km2: mean(&missed),
            rmse_km2: mean(&|parcel| missed(parcel).powi(2)).sqrt(),
            chance_overlap: mean(&|parcel| parcel.chance),
            iou: mean(&|parcel| parcel.covered / parcel.union),
        }
    }
}
