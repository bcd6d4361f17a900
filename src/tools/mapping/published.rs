//! `detect` as the gully paper ran it. `docs/classification.md` names it and lists the values.

use super::cutting::Cutter;
use super::inventory::FOUND;
use super::scene::Scene;
use super::workflow::Workflow;
use crate::classify::{Kind, MlpForm, Settings};
use crate::features::{Set, best_fit};
use crate::grid::Role;
use crate::job::{Job, Result};
use crate::objects::{Segmentation, SpectralIndex};
use crate::terrain::Index;
use crate::tools::declare::choice;
use crate::tools::measuring::fit::{Fit, References};
use crate::tools::measuring::scales::Searching;
use crate::tools::measuring::stage::FACTORS;
use crate::tools::shared::Labels;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Preset {
    Published,
}

choice!(Preset { Published: "published" });

/// Gives the options that the user left open the paper's values.
pub fn fill(
    job: &Job,
    Workflow { cutting, measuring, learning, .. }: &mut Workflow,
    scene: &Scene,
) {
    cutting.shape.get_or_insert(0.5);
    cutting.compactness.get_or_insert(0.5);
    let (weighting, bands) = (&mut cutting.weighting, &scene.whole.bands);
    let has = |role| bands.iter().any(|band| band.role == Some(role));
    if cutting.objects.is_none() && weighting.weights.is_empty() && weighting.index.is_empty() {
        if [Role::Blue, Role::Green, Role::Red, Role::Nir].into_iter().all(has) {
            let weight = |role| match role {
                Some(Role::Blue | Role::Green | Role::Red) => 1.0,
                Some(Role::Nir) => 2.0,
                _ => 0.0,
            };
            weighting.weights = bands.iter().map(|band| weight(band.role)).chain([2.0]).collect();
            weighting.index = vec![SpectralIndex::Ndvi];
        } else {
            job.note("The paper's weights need blue, green, red and near infrared, so all bands count the same; --bands says which they are.");
        }
    }
    if measuring.set.is_empty() {
        measuring.set = Set::ALL.into();
        measuring.set.retain(|&set| match set {
            Set::Indices => has(Role::Red) && has(Role::Nir),
            Set::Terrain => measuring.dem.is_some(),
            _ => set != Set::Context,
        });
    }
    if measuring.terrain.is_empty() {
        measuring.terrain = FACTORS.into_iter().filter(|&it| it != Index::Curvature).collect();
    }
    learning.model.get_or_insert(Kind::Stack);
    learning.activation.get_or_insert(MlpForm::Sigmoid);
    learning.gamma.get_or_insert(0.9);
    learning.select.get_or_insert(17);
    if learning.folds > 0 {
        learning.holdout.get_or_insert(0.3);
    }
}

/// What the paper did that no option says.
pub fn adjust(settings: &mut Settings) {
    (settings.background, settings.stack_folds) = (Some(200), 10);
}

/// Of the three scales that ESP2 suggests, the one whose OFI against the inventory is nearest to 1.
pub fn best_fitting(job: &Job, cutter: &mut Cutter, truth: &Labels) -> Result<Segmentation> {
    let (start, step) = (vec![10.0, 20.0, 30.0], vec![1.0, 10.0, 100.0]);
    let searching = Searching { start, step, loops: 100, from_cells: false };
    job.expect_passes(20);
    let curves = searching.curves(job, &cutter.image, &cutter.segmenter)?;
    let classes = truth.classes.clone();
    let landforms =
        truth.features.map(move |patch| if classes[patch as usize] == FOUND { patch } else { 0 });
    let references = References::new(job, truth.name.clone(), landforms, Some(&cutter.image))?;
    let mut levels = Vec::new();
    for scale in curves.iter().filter_map(|curve| Some(curve.chosen()?.scale)) {
        levels.push((scale, references.assess(job, &cutter.cut(job, vec![scale])?.labels)?.0));
    }
    job.note(Fit::table(levels.iter().map(|(scale, fit)| (format!("scale {scale}"), fit))).plain());
    let (scale, fit) = levels[best_fit(levels.iter().map(|(_, fit)| fit.fitness)).unwrap_or(0)];
    job.note(format!(
        "Scale {scale} fits the inventory best, with an OFI of {:.2}.",
        fit.fitness.ofi
    ));
    cutter.cut(job, vec![scale])
}
