//! A fitted model with what is known of its accuracy, for summaries and reports.

use super::labelled::Training;
use crate::assess::Confusion;
use crate::classify::{Epoch, HeldOut, Model, ModelFile, Samples, Settings, Validation, validate};
use crate::job::{Job, Result};
use crate::report::{Accuracy, Amount, Bars, Lines, Report, Table, Value, format};
use crate::tools::shared::counted;
use rustc_hash::FxHashSet;
use serde::Serialize;

pub struct Trained {
    /// Its recipe is null, until a workflow sets it.
    pub file: ModelFile,
    pub samples: Samples,
    /// The predictions of the validation, and their matrix.
    pub validated: Option<(HeldOut, Confusion)>,
}

/// The accuracies are those of the validation, and null without one.
#[derive(Serialize)]
pub struct Summary {
    model: &'static str,
    samples: usize,
    groups: usize,
    features: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    selected: Option<Vec<String>>,
    /// 1 for a single split.
    folds: usize,
    tested: usize,
    overall_accuracy: Option<f64>,
    kappa: Option<f64>,
    mean_f1: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    out_of_bag: Option<f64>,
    classes: Vec<ClassSummary>,
}

#[derive(Serialize)]
struct ClassSummary {
    code: i32,
    name: String,
    samples: usize,
    groups: usize,
    producers_accuracy: Option<f64>,
    users_accuracy: Option<f64>,
    f1: Option<f64>,
}

impl Trained {
    /// Validates, and fits on all samples.
    pub fn fit(
        job: &Job,
        training: Training,
        settings: &Settings,
        validation: Validation,
    ) -> Result<Self> {
        let Training { features, legend, samples } = training;
        job.expect_passes(validation.passes(settings) + settings.passes());
        let names: Vec<&str> = legend.iter().map(|class| &class.name[..]).collect();
        let validated = validate(job, &samples, &names, settings, validation)?.map(|held_out| {
            let outcome =
                |(truth, found): (usize, usize)| (legend[truth].code, legend[found].code, 1.0);
            let confusion = Confusion::of(held_out.outcomes(&samples).map(outcome));
            (held_out, confusion)
        });
        let model = Model::fit(job, &samples, settings)?;
        let file = ModelFile { features, classes: legend, recipe: Default::default(), model };
        let trained = Self { file, samples, validated };
        job.note(trained.lead());
        Ok(trained)
    }

    /// Tells the user the result of the validation.
    pub fn tell(&self, job: &Job) {
        if let Some((accuracy, method)) = self.accuracy() {
            let [overall, kappa, f1] = accuracy.figures().map(|(_, value)| value);
            job.note(accuracy.classes().plain());
            job.note(format!("Accuracy {method}: {overall}, kappa {kappa}, mean F1 {f1}."));
        }
    }

    /// One sentence on what was fitted.
    pub fn lead(&self) -> String {
        let ModelFile { features, classes, model, .. } = &self.file;
        format!(
            "Fitted the {} to {} of {} classes, with {}.",
            model.name(),
            counted(self.samples.len(), "sample"),
            classes.len(),
            counted(model.selected().map_or(features.len(), <[_]>::len), "feature")
        )
    }

    /// The validation's result, and how it came about.
    fn accuracy(&self) -> Option<(Accuracy<'_>, String)> {
        let (held_out, confusion) = self.validated.as_ref()?;
        let method = match held_out.folds {
            1 => format!("on {} held out", counted(held_out.rows.len(), "sample")),
            folds => format!("by {folds}-fold cross-validation"),
        };
        Some((
            Accuracy { confusion, legend: &self.file.classes, amount: Amount::Count("samples") },
            method,
        ))
    }

    /// The headline figures of a report.
    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let accuracy = self.accuracy().into_iter().flat_map(|(accuracy, _)| accuracy.figures());
        accuracy.chain([("Samples", format::count(self.samples.len()))]).collect()
    }

    pub fn summary(&self) -> Summary {
        let ModelFile { features, classes, model, .. } = &self.file;
        let (held_out, confusion) = self.validated.as_ref().map(|(a, b)| (a, b)).unzip();
        let groups = |rows: &[usize]| {
            FxHashSet::from_iter(rows.iter().map(|&row| self.samples.groups[row])).len()
        };
        let by_class = self.samples.rows_by_class();
        let classes = classes.iter().zip(&by_class).map(|(class, rows)| {
            let figures = confusion
                .and_then(|all| Some(all.class(all.codes.binary_search(&class.code).ok()?)));
            ClassSummary {
                code: class.code,
                name: class.name.clone(),
                samples: rows.len(),
                groups: groups(rows),
                producers_accuracy: figures.map(|it| it.recall),
                users_accuracy: figures.map(|it| it.precision),
                f1: figures.map(|it| it.f1),
            }
        });
        Summary {
            model: model.name(),
            samples: self.samples.len(),
            groups: groups(&by_class.concat()),
            features: features.len(),
            selected: model
                .selected()
                .map(|all| all.iter().map(|&at| features[at].clone()).collect()),
            folds: held_out.map_or(0, |it| it.folds),
            tested: held_out.map_or(0, |it| it.rows.len()),
            overall_accuracy: confusion.map(Confusion::overall_accuracy),
            kappa: confusion.map(Confusion::kappa),
            mean_f1: confusion.map(Confusion::mean_f1),
            out_of_bag: model.out_of_bag(),
            classes: classes.collect(),
        }
    }

    /// Adds the sections on accuracy, samples and the model.
    pub fn write(&self, report: &mut Report) {
        if let Some((accuracy, method)) = self.accuracy() {
            let summary = self.summary();
            let apart = if summary.groups < summary.samples {
                "Each was tested by a model that had seen no sample of its polygon, block or group."
            } else {
                "Each was tested by a model that had not seen it, but may have seen its neighbours."
            };
            accuracy.write(
                report.section("Accuracy").text(format!(
                    "Estimated {method}, with every sample counting the same. {apart}"
                )),
            );
        }
        self.write_model(report);
    }

    /// Adds the sections on samples and the model.
    pub fn write_model(&self, report: &mut Report) {
        let (summary, ModelFile { features, classes, model, .. }) = (self.summary(), &self.file);
        let mut table = Table::new(["Class", "Samples", "Groups"]);
        for class in &summary.classes {
            table.row([
                Value::class(classes, class.code),
                Value::count(class.samples),
                Value::count(class.groups),
            ]);
        }
        report.section("Samples").add(table).section("Model").text(self.lead());
        if let Some(selected) = &summary.selected {
            report.text(format!("In the order of their selection: {}.", selected.join(", ")));
        }
        if let Some(score) = summary.out_of_bag {
            report.text(format!(
                "The out-of-bag score is {}. Neighbouring samples vouch for each other in it, so it tends to flatter.",
                format::percent(score)
            ));
        }
        if let Some(importances) = model.importances() {
            report.add(importance_chart(features, &importances));
        }
        if let Some(curve) = model.learning_curve() {
            report.add(learning_chart(curve));
        }
    }
}

/// The features by falling importance.
pub fn by_importance(importances: &[f32]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..importances.len());
    order.sort_by(|&a, &b| importances[b].total_cmp(&importances[a]));
    order
}

pub fn importance_chart(features: &[String], importances: &[f32]) -> Bars {
    let bars = Bars::new("The forest's most important features", "% of the fall in Gini impurity");
    let leading =
        by_importance(importances).into_iter().take(20).filter(|&at| importances[at] > 0.0);
    leading.fold(bars, |bars, at| bars.bar(&features[at], 100.0 * f64::from(importances[at]), None))
}

fn learning_chart(curve: &[Epoch]) -> Lines {
    let points = |loss: fn(&Epoch) -> Option<f32>| {
        (1..)
            .zip(curve)
            .filter_map(move |(number, epoch)| Some([f64::from(number), loss(epoch)?.into()]))
    };
    let lines = Lines::new("The network's training", "Epoch", "Cross-entropy")
        .series("Fitted", points(|epoch| Some(epoch.fitted)));
    match points(|epoch| epoch.held_back).min_by(|a, b| a[1].total_cmp(&b[1])) {
        Some(least) => {
            lines.series("Held back", points(|epoch| epoch.held_back)).mark("Least", least)
        }
        None => lines,
    }
}
