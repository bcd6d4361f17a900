//! Which objects, or rows of a table, are samples of which class.

use super::blocks;
use crate::assess::{Crossing, Meeting};
use crate::classify::{Samples, Settings, bounded_rows};
use crate::grid::{Class, Raster};
use crate::job::{Error, Job, Result};
use crate::report::format;
use crate::tools::shared::{LabelSource, Labels, counted};
use ndarray::Array2;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// More different values than this are measurements or ids rather than classes.
const MOST_CLASSES: usize = 255;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    /// An object's label, or a row of a table.
    pub key: u32,
    pub code: i32,
    /// Samples of one group are never split between fitting and testing.
    pub group: u32,
    /// How much it counts in fitting.
    pub weight: f32,
}

pub struct Labelled {
    /// What messages call the source of the classes.
    pub name: String,
    pub legend: Vec<Class>,
    /// By rising key.
    pub samples: Vec<Sample>,
}

/// Samples with their features, ready for a learner.
pub struct Training {
    pub features: Vec<String>,
    /// The classes that have samples, in the order of the learner's indices.
    pub legend: Vec<Class>,
    pub samples: Samples,
}

impl Labelled {
    /// An object is a sample of the class that covers more than half of it. A polygon that gives
    /// no sample so labels the object that holds most of it, and a point or line those under it,
    /// unless another class has as much of that object. The first band of `objects` counts.
    pub fn of_objects(job: &Job, labels: &Labels, objects: &Raster<u32>) -> Result<Self> {
        job.expect_passes(2);
        let objects = objects.select(&[0]);
        let crossing = Crossing::of(job, &labels.features, &objects)?;
        let mut by_object = crossing.meetings.clone();
        by_object.sort_by_key(|meeting| meeting.value);

        let (mut samples, mut served) = (Vec::new(), FxHashSet::default());
        let (mut open, mut disputed, mut shared) = (FxHashMap::default(), 0, 0);
        for parts in by_object.chunk_by(|a, b| a.value == b.value) {
            let code_of = |part: &&Meeting<u32>| labels.classes[part.feature as usize];
            let labelled = || parts.iter().filter(|part| part.feature > 0);
            let mut cover = BTreeMap::new();
            labelled().for_each(|part| {
                *cover.entry(code_of(&part)).or_insert(0) += u64::from(part.cells)
            });
            let Some((&code, &cells)) = cover.iter().max_by_key(|&(_, cells)| cells) else {
                continue;
            };
            shared += usize::from(cover.len() > 1 && labelled().count() == parts.len());
            if cover.values().filter(|&&others| others == cells).count() > 1 {
                disputed += 1;
                continue;
            }
            let own = || labelled().filter(|part| code_of(part) == code);
            let largest = own().max_by_key(|part| part.cells).expect("the class has a part");
            // Large objects are more of the map, but are no more examples than small ones.
            let weight = (cells as f32).sqrt();
            let sample = Sample { key: largest.value, code, group: largest.feature, weight };
            let whole: u64 = parts.iter().map(|part| u64::from(part.cells)).sum();
            if 2 * cells > whole || labels.source == LabelSource::Points {
                served.extend(own().map(|part| part.feature));
                samples.push(sample);
            } else {
                open.insert(sample.key, sample);
            }
        }
        let covered = samples.len();
        for parts in crossing.features().filter(|parts| !served.contains(&parts[0].feature)) {
            let host = parts.iter().max_by_key(|part| part.cells).expect("a feature has a part");
            let code = labels.classes[host.feature as usize];
            if open.get(&host.value).is_some_and(|sample| sample.code == code) {
                samples.extend(open.remove(&host.value));
            }
        }
        if samples.len() > covered {
            job.note(format!(
                "Labels too small to cover half an object were given to the objects that hold most of them: {} of {}.",
                format::count(samples.len() - covered),
                counted(samples.len(), "sample")
            ));
        }
        if disputed > 0 && labels.source == LabelSource::Points {
            let objects = counted(disputed, "object");
            job.note(format!("Left out {objects} with as many points of one class as of another."));
        }
        samples.sort_unstable_by_key(|sample| sample.key);
        // Where labels lie wall to wall, many objects are shared among classes with no gap.
        let abut = shared > samples.len() / 20;
        blocks::regroup(job, &mut samples, labels, &objects, abut)?;
        Ok(Self { name: labels.name.clone(), legend: labels.legend.clone(), samples })
    }

    /// Keeps as many samples as a learner can use, and asks `rows` for the features of their keys.
    pub fn describe(
        self,
        job: &Job,
        features: Vec<String>,
        seed: u64,
        rows: impl FnOnce(&[u32]) -> Result<Array2<f32>>,
    ) -> Result<Training> {
        let present: FxHashSet<i32> = self.samples.iter().map(|sample| sample.code).collect();
        let (legend, lost): (Vec<_>, Vec<_>) =
            self.legend.into_iter().partition(|class| present.contains(&class.code));
        if !lost.is_empty() {
            let names = Vec::from_iter(lost.iter().map(|class| &class.name[..])).join("', '");
            job.note(format!("No sample is left of '{names}', so the model will not know it."));
        }
        let fault = match &legend[..] {
            [] => Some("gives no sample".into()),
            [only] => Some(format!(
                "gives samples of one class only, '{}', and a model needs two",
                only.name
            )),
            all if all.len() > MOST_CLASSES => Some(format!(
                "has {} different values, which are too many to be classes",
                format::count(all.len())
            )),
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(Error::Input(format!("{} {fault}", self.name)));
        }

        let index: FxHashMap<i32, u32> = legend.iter().map(|class| class.code).zip(0..).collect();
        let classes: Vec<u32> = self.samples.iter().map(|sample| index[&sample.code]).collect();
        let kept = bounded_rows(&classes, legend.len(), Settings::default().most_samples(), seed);
        if kept.len() < classes.len() {
            let (kept, all) = (format::count(kept.len()), counted(classes.len(), "sample"));
            job.note(format!("Using {kept} of the {all}, drawn at random."));
        }
        let keys: Vec<u32> = kept.iter().map(|&at| self.samples[at].key).collect();
        let classes = kept.iter().map(|&at| classes[at]).collect();
        let mut samples = Samples::new(rows(&keys)?, classes, legend.len());
        samples.groups = kept.iter().map(|&at| self.samples[at].group).collect();
        samples.weights = kept.iter().map(|&at| self.samples[at].weight).collect();
        Ok(Training { features, legend, samples })
    }
}
