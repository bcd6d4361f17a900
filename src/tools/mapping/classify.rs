use super::colours::recolour;
use super::mapped::{Cover, Mapped, Products};
use super::scale;
use super::scene::Scene;
use super::score::{Basis, Score};
use super::workflow::{self, Ready, Workflow};
use crate::job::{Error, Job, Result};
use crate::report::palette::Ramp;
use crate::report::{Map, Report, format};
use crate::tools::declare::{GeoIn, RasterIn, options};
use crate::tools::shared::{ClassField, LabelSource, Labels};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Maps land cover, or any other classes, from a few labelled examples.
    ///
    /// The image is segmented, each object is described by its colour, shape, texture, terrain and
    /// surroundings, and a model learns the classes from the labelled objects. Its accuracy is
    /// cross-validated with each polygon kept in one fold. A saved model maps the next scene alone.
    pub struct Classify {
        /// Images. One file or several, whose bands are used together on the finest grid.
        input: Vec<RasterIn> [positional("IMAGE"), required()],
        /// Labels. Polygons, points or a raster with examples of each class.
        labels: Option<GeoIn>,
        /// Class field. Of the labels and the reference. By default one with a name such as class, or the only one.
        field: Option<String> [field_of("labels")],
        /// Reference. Other labels, which only test the map.
        reference: Option<GeoIn>,
        workflow: Workflow,
        products: Products,
    }
}

/// The accuracies are by area, or by points, and null if nothing tested the map.
#[derive(Serialize)]
pub struct Summary {
    overall_accuracy: Option<f64>,
    kappa: Option<f64>,
    mean_f1: Option<f64>,
    tested_by: Option<Basis>,
    classes: Vec<ClassSummary>,
    #[serde(flatten)]
    rest: workflow::Summary,
}

#[derive(Serialize)]
struct ClassSummary {
    #[serde(flatten)]
    cover: Cover,
    producers_accuracy: Option<f64>,
    users_accuracy: Option<f64>,
    f1: Option<f64>,
}

impl Tool for Classify {
    const NAME: &str = "classify";
    const TITLE: &str = "Classify image";
    const GROUP: &str = "Workflows";
    const EXAMPLE: &str = "image.tif --labels training.gpkg -o classes.tif --report classes.html";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        let Self { workflow, products, .. } = &self;
        if self.labels.is_some() == workflow.load_model.is_some() {
            return Err(Error::Usage("give either --labels to learn from, or --load-model".into()));
        }
        let mut scene = workflow.open(run, &self.input)?;
        let [mut labels, mut reference] = self.open_labels(run, &scene)?;
        // A raster may have colours of its own.
        if let Some(labels) = labels.as_mut().filter(|it| it.source != LabelSource::Raster) {
            recolour(&mut labels.legend);
        }
        let ready = match (&labels, &workflow.load_model) {
            (Some(labels), _) => {
                let search = |job: &Job, cutter: &mut _| scale::suited(job, cutter, labels);
                let objects = workflow.objects(run, &scene, search)?;
                workflow.fit(run, &scene, objects, labels, &workflow.learning.settings(run.seed))?
            }
            (None, model) => {
                workflow.load(run, &mut scene, model.as_ref().expect("checked"), |_, _| Ok(()))?
            }
        };
        let mapped = Mapped::of(run.job, &ready)?;

        run.job.stage("Assessing", 0.92);
        let mut scores = Vec::new();
        if let Some(reference) = &mut reference {
            reference.match_to(run.job, "the model", &mapped.legend)?;
            scores.push(Score::against(run.job, &mapped, reference, labels.as_ref())?);
        }
        if let Some(labels) = &labels {
            scores.extend(Score::validated(run.job, &ready, labels)?);
        }
        let covers = mapped.covers(run.job)?;
        let shown = scores.first().map(|score| score.accuracy().classes());
        run.job.note(shown.unwrap_or_else(|| mapped.table_of(&covers)).plain());
        for score in &scores {
            let [overall, kappa, f1] = score.accuracy().figures().map(|(_, value)| value);
            run.job.note(format!(
                "Accuracy {}: {overall}, kappa {kappa}, mean F1 {f1}.",
                score.method
            ));
        }

        products.put(run, &ready, &mapped)?;
        let lead = ready.lead(&scene, labels.as_ref());
        products.reporting.put(run, "Classification", &lead, |report, job| {
            let figures = scores.iter().take(1).flat_map(|score| score.accuracy().figures());
            report.figures(figures.chain([("Objects", format::count(ready.table.objects()))]));
            write_maps(report.section("Map"), job, &scene, &ready, &mapped)?;
            report.add(mapped.table_of(&covers));
            for score in &scores {
                let heading =
                    if score.basis == Basis::Reference { "Accuracy" } else { "Validation" };
                score.accuracy().write(report.section(heading).text(score.explanation()));
            }
            ready.write(report);
            Ok(())
        })?;
        Ok(summary(&ready, covers, scores.first()))
    }
}

impl Classify {
    /// The labels and the reference. One `--field` serves both, though either may be a raster.
    fn open_labels(&self, run: &mut Run, scene: &Scene) -> Result<[Option<Labels>; 2]> {
        let inputs = [&self.labels, &self.reference];
        let mut open = |input: &GeoIn| {
            let has_fields = inputs.iter().any(|input| input.is_none())
                || matches!(run.either(input)?.0, crate::gdal::Content::Layer(_));
            let field = ClassField::Required(self.field.as_deref().filter(|_| has_fields));
            Labels::open(run, input, field, &scene.frame, &scene.image)
        };
        let [labels, reference] = inputs.map(|input| input.as_ref().map(&mut open).transpose());
        Ok([labels?, reference?])
    }
}

fn write_maps(
    report: &mut Report,
    job: &Job,
    scene: &Scene,
    ready: &Ready,
    mapped: &Mapped,
) -> Result<()> {
    job.expect_passes(5);
    let (image, blank) = (Map::image(&scene.image), Map::blank(&scene.image.grid));
    let least = 1.0 / mapped.legend.len() as f32;
    let sure = blank.clone().ramp(
        &mapped.confidence(),
        Ramp::Sequential,
        "Confidence",
        Some([least, 1.0]),
    );
    report.add(blank.classes(&mapped.classes()).draw(job, "Classes")?).pair(
        image.clone().small().draw(job, "Image")?,
        sure.small().draw(job, "Confidence. More labels help most where it is low.")?,
    );
    report.add(image.outlines(&ready.objects).draw(job, "Objects")?);
    Ok(())
}

fn summary(ready: &Ready, covers: Vec<Cover>, score: Option<&Score>) -> Summary {
    let confusion = score.map(|score| &score.confusion);
    let class = |cover: Cover| {
        let figures =
            confusion.and_then(|all| Some(all.class(all.codes.binary_search(&cover.code).ok()?)));
        ClassSummary {
            cover,
            producers_accuracy: figures.map(|it| it.recall),
            users_accuracy: figures.map(|it| it.precision),
            f1: figures.map(|it| it.f1),
        }
    };
    Summary {
        overall_accuracy: confusion.map(|all| all.overall_accuracy()),
        kappa: confusion.map(|all| all.kappa()),
        mean_f1: confusion.map(|all| all.mean_f1()),
        tested_by: score.map(|score| score.basis),
        classes: covers.into_iter().map(class).collect(),
        rest: ready.summary(),
    }
}
