use super::cutoff::tune;
use super::findings::{self, Dissolved, Hits};
use super::inventory::Marks;
use super::mapped::{Mapped, Products, put_classes};
use super::published::{self, Preset};
use super::recipe::Recipe;
use super::scale;
use super::scene::Scene;
use super::score::{Basis, Score};
use super::workflow::{self, Ready, Workflow};
use crate::job::{Error, Job, Result};
use crate::report::format;
use crate::terrain::Index;
use crate::tools::declare::{GeoIn, LayerOut, RasterIn, RasterOut, Style, options};
use crate::tools::measuring::stage::FACTORS;
use crate::tools::shared::{Labels, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Finds gullies, landslides or any other landform, from an inventory of some.
    ///
    /// Objects inside the inventory are examples of the landform, and the rest of the surveyed
    /// ground is background. The result is 1 where the landform was found and 0 elsewhere. The
    /// cutoff is the one with the best cross-validated F1 by area.
    pub struct Detect {
        /// Images. One file or several, whose bands are used together on the finest grid.
        input: Vec<RasterIn> [positional("IMAGE"), required()],
        /// Inventory. The known landforms: polygons, points, or a raster that is 0 where there is none.
        inventory: Option<GeoIn>,
        /// Background. Where there is surely none. By default, all surveyed ground outside the inventory.
        background: Option<GeoIn>,
        /// Surveyed area. Where the inventory is complete. Other ground is mapped, but neither trains nor tests.
        surveyed: Option<GeoIn>,
        /// Reference. Another inventory, which only tests the map.
        reference: Option<GeoIn>,
        /// Cutoff. The probability from which an object counts as found. By default the best in the validation, or 0.5 without one.
        cutoff: Option<f64> [above(0), at_most(1)],
        /// Blending steps. How often each probability is averaged with the neighbours'. By default 0, 2 or 6, whichever is best in the validation.
        blend: Option<u32> [at_most(100), advanced()],
        /// Preset. published gives the options that are left open the values of the gully paper.
        preset: Option<Preset> [advanced()],
        workflow: Workflow,
        products: Products,
        /// Dissolved polygons. Each patch that was found, with its area and mean probability.
        dissolved: LayerOut [style(Style::Outlines), layer("found")],
        /// Error map. 1 true, 2 false, 3 missed and 0 background, against the reference or in the validation.
        errors: RasterOut [style(Style::Classes), layer("errors")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    patches: usize,
    found_hectares: f64,
    cutoff: f64,
    blend: u8,
    /// Absent if nothing tested the map.
    #[serde(flatten)]
    hits: Option<Hits>,
    #[serde(flatten)]
    rest: workflow::Summary,
}

/// The inputs that say what is where.
struct Known {
    inventory: Option<Marks>,
    background: Option<Marks>,
    surveyed: Option<Marks>,
    reference: Option<Marks>,
}

impl Tool for Detect {
    const NAME: &str = "detect";
    const TITLE: &str = "Detect landforms";
    const GROUP: &str = "Workflows";
    const EXAMPLE: &str =
        "image.tif --dem dem.tif --inventory gullies.gpkg -o found.tif --report found.html";
    type Summary = Summary;

    fn run(mut self, run: &mut Run) -> Result<Summary> {
        self.check()?;
        let mut scene = self.workflow.open(run, &self.input)?;
        let mut open = |input: &Option<GeoIn>| Marks::open(run, input.as_ref(), &scene);
        let mut known = Known {
            inventory: open(&self.inventory)?,
            background: open(&self.background)?,
            surveyed: open(&self.surveyed)?,
            reference: open(&self.reference)?,
        };
        if known.surveyed.as_ref().is_some_and(Marks::are_points) {
            return Err(Error::Input(
                "--surveyed holds lines or points, and an area is needed".into(),
            ));
        }
        let (mut ready, labels) = match &self.workflow.load_model {
            Some(model) => (self.workflow.load(run, &mut scene, model, is_detector)?, None),
            None => {
                self.fit(run, &scene, &mut known).map(|(ready, labels)| (ready, Some(labels)))?
            }
        };
        let curve = tune(run.job, &mut ready, labels.as_ref(), (self.blend, self.cutoff))?;
        let (cutoff, blend) = (ready.recipe.cutoff.expect("tuned"), ready.recipe.blend);
        let mapped = Mapped::of(run.job, &ready)?;

        run.job.stage("Assessing", 0.92);
        let scores = known.scores(run.job, &scene, &ready, &mapped, labels.as_ref())?;
        let (dissolved, area) = (Dissolved::of(run.job, &mapped)?, mapped.covers(run.job)?[1].area);
        let places = counted(dissolved.count, "place");
        run.job.note(format!(
            "Found {} in {places}, with --cutoff {cutoff} and --blend {blend}.",
            format::area(area)
        ));
        if let Some(score) = scores.first() {
            run.job.note(Hits::table(&scores).plain());
            if score.basis == Basis::Training {
                run.job
                    .note("The model has seen the inventory, so these figures are no test of it.");
            }
            put_classes(run, &self.errors, &findings::errors(score))?;
        }
        if self.dissolved.wanted() {
            run.put_layer(&self.dissolved, &dissolved.layer(run.job, &mapped)?)?;
        }
        self.products.put(run, &ready, &mapped)?;

        let hits = scores.first().filter(|score| score.basis != Basis::Training).map(Hits::of);
        let lead = ready.lead(&scene, labels.as_ref());
        self.products.reporting.put(run, "Detection", &lead, |report, job| {
            let tested = hits.into_iter().flat_map(|hits| {
                let [precision, recall] = [hits.precision, hits.recall].map(format::percent);
                [
                    ("F1 by area", format::fixed(hits.f1, 3)),
                    ("Precision", precision),
                    ("Recall", recall),
                ]
            });
            report.figures(tested.chain([
                ("Found", format::area(area)),
                ("Patches", format::count(dissolved.count)),
            ]));
            findings::write(report, job, &scene, &mapped, &scores)?;
            if let Some(curve) = &curve {
                report.section("Cutoff").text("Unless they were given, the cutoff and the blending were chosen on these held-out figures, which thus flatter a little.").add(curve.chart(cutoff));
            }
            ready.write(report);
            Ok(())
        })?;
        let (patches, found_hectares) = (dissolved.count, area / 1e4);
        Ok(Summary { patches, found_hectares, cutoff, blend, hits, rest: ready.summary() })
    }
}

impl Detect {
    fn check(&self) -> Result<()> {
        let is_loaded = self.workflow.load_model.is_some();
        let cause = if self.inventory.is_none() && !is_loaded {
            "give either an --inventory to learn from, or --load-model"
        } else if is_loaded && (self.preset.is_some() || self.background.is_some()) {
            "--preset and --background are for training, which --load-model skips"
        } else if is_loaded && self.inventory.is_some() && self.reference.is_some() {
            "with --load-model the inventory tests the map, so there is no other --reference"
        } else if self.errors.wanted() && self.inventory.is_none() && self.reference.is_none() {
            "--errors needs a --reference to compare the map with"
        } else {
            return Ok(());
        };
        Err(Error::Usage(cause.into()))
    }

    /// The model, and the two classes that it learned from.
    fn fit(&mut self, run: &mut Run, scene: &Scene, known: &mut Known) -> Result<(Ready, Labels)> {
        let is_published = self.preset.is_some();
        if is_published {
            published::fill(run.job, &mut self.workflow, scene);
            self.cutoff.get_or_insert(0.5);
            self.blend.get_or_insert(0);
        }
        if self.workflow.measuring.terrain.is_empty() {
            // Heights and bearings rarely carry over to another site.
            let carries = |factor: &Index| ![Index::Elevation, Index::Aspect].contains(factor);
            self.workflow.measuring.terrain = FACTORS.into_iter().filter(carries).collect();
        }
        let mut labels = known.labels(run.job, scene)?;
        let objects = self.workflow.objects(run, scene, |job, cutter| match is_published {
            true => published::best_fitting(job, cutter, &labels),
            false => scale::suited(job, cutter, &labels),
        })?;
        let mut have_grown = false;
        for marks in [&mut known.inventory, &mut known.background].into_iter().flatten() {
            have_grown |= marks.grow_if_tiny(run.job, &objects.0)?;
        }
        if have_grown {
            labels = known.labels(run.job, scene)?;
        }
        let mut settings = self.workflow.learning.settings(run.seed);
        if is_published {
            published::adjust(&mut settings);
        }
        Ok((self.workflow.fit(run, scene, objects, &labels, &settings)?, labels))
    }
}

fn is_detector(recipe: &Recipe, name: &str) -> Result<()> {
    let cause = || Error::Input(format!("{name} was saved by classify, so apply it with that"));
    recipe.cutoff.map(drop).ok_or_else(cause)
}

impl Known {
    fn labels(&self, job: &Job, scene: &Scene) -> Result<Labels> {
        let inventory = self.inventory.as_ref().expect("checked");
        inventory.truth(job, scene, [self.surveyed.as_ref(), self.background.as_ref(), None])
    }

    /// The most telling first. `labels` are those of the training, if there was one.
    fn scores(
        self,
        job: &Job,
        scene: &Scene,
        ready: &Ready,
        mapped: &Mapped,
        labels: Option<&Labels>,
    ) -> Result<Vec<Score>> {
        let (reference, taught) = match labels {
            Some(_) => (self.reference, self.inventory),
            None => (self.reference.or(self.inventory), None),
        };
        let mut scores = Vec::new();
        if let Some(mut reference) = reference {
            if reference.are_points() {
                reference.grow_if_tiny(job, &ready.objects)?;
            }
            // A reference need not repeat the inventory, whose landforms are thus no errors.
            let truth =
                reference.truth(job, scene, [self.surveyed.as_ref(), None, taught.as_ref()])?;
            scores.push(Score::against(job, mapped, &truth, labels)?);
        }
        if let Some(labels) = labels {
            scores.extend(Score::validated(job, ready, labels)?);
            if scores.is_empty() {
                scores.push(Score::of(
                    job,
                    mapped,
                    labels,
                    Basis::Training,
                    "on the training data".into(),
                )?);
            }
        }
        Ok(scores)
    }
}
