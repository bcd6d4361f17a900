use super::labelled::Training;
use super::sampling::Sampling;
use super::trained::{by_importance, importance_chart};
use crate::classify::{Model, Settings, select_features};
use crate::grid::{Batch, Column, Field, FieldType, Layer, Shape};
use crate::job::Result;
use crate::report::{Lines, Table, Value};
use crate::tools::declare::{TableOut, options};
use crate::tools::shared::{Reporting, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Finds the features that separate the classes best.
    ///
    /// Feature space optimisation adds one standardised feature at a time: the one that most widens
    /// the gap between the two closest classes. The first n are thus the best subset found of size
    /// n. A random forest's importances are given beside them, as a second opinion.
    pub struct SelectFeatures {
        sampling: Sampling,
        /// Features to select. The search stops at so many.
        select: u32 = "20" [at_least(1)],
        /// Table. Every feature, with its step in the search, the separation reached, and its importance.
        table: TableOut [layer("features")],
        reporting: Reporting,
    }
}

#[derive(Serialize)]
pub struct Summary {
    samples: usize,
    /// In the order of their choice.
    selected: Vec<Chosen>,
    /// Of all features, the greatest first.
    importances: Vec<Importance>,
}

#[derive(Serialize)]
struct Chosen {
    feature: String,
    separation: f64,
    hardest_pair: [String; 2],
    importance: f64,
}

#[derive(Serialize)]
struct Importance {
    feature: String,
    importance: f64,
}

impl Tool for SelectFeatures {
    const NAME: &str = "select-features";
    const TITLE: &str = "Select features";
    const GROUP: &str = "Learning";
    const EXAMPLE: &str =
        "objects.gpkg --labels training.gpkg --field class --report features.html";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.4);
        run.job.expect_passes(6);
        let (Training { features, legend, samples }, name) = self.sampling.read(run)?;

        run.job.stage("Searching", 0.7);
        let steps = select_features(run.job, &samples, self.select as usize, run.seed)?;
        run.job.stage("Growing a forest", 0.98);
        let forest =
            Model::fit(run.job, &samples, &Settings { seed: run.seed, ..Settings::default() })?;
        let shares = forest.importances().expect("a forest has importances");
        let selected = steps.iter().map(|step| Chosen {
            feature: features[step.feature].clone(),
            separation: step.separation.into(),
            hardest_pair: step.hardest.map(|class| legend[class].name.clone()),
            importance: shares[step.feature].into(),
        });
        let importance =
            |at: usize| Importance { feature: features[at].clone(), importance: shares[at].into() };
        let importances = by_importance(&shares).into_iter().map(importance).collect();
        let summary = Summary { samples: samples.len(), selected: selected.collect(), importances };

        run.job.note(summary.steps().plain());
        run.put_table(&self.table, &summary.layer())?;
        let (all, rows) = (counted(features.len(), "feature"), counted(samples.len(), "sample"));
        let lead = format!("{} of the {all} of {name}, chosen on {rows}.", steps.len());
        self.reporting.put(run, "Feature selection", &lead, |report, _| {
            let curve = (1..).zip(&summary.selected).map(|(size, it)| [f64::from(size), it.separation]);
            report.section("Feature space optimisation").text(
                "The separation of two classes is the mean distance, in standard deviations, from each \
                 sample to the nearest one of the other class. Any feature adds some distance, even noise, \
                 so look for where the curve flattens, and test that number with train --select.",
            );
            report.add(Lines::new("Separation of the hardest pair", "Features", "Separation").series("", curve));
            report.add(summary.steps()).section("Importance").add(importance_chart(&features, &shares));
            Ok(())
        })?;
        Ok(summary)
    }
}

impl Summary {
    fn steps(&self) -> Table {
        let mut table =
            Table::new(["Size", "Feature added", "Separation", "Hardest pair", "Importance"]);
        for (size, chosen) in (1..).zip(&self.selected) {
            table.row([
                Value::count(size),
                Value::text(&chosen.feature),
                Value::number(chosen.separation, 3),
                Value::text(chosen.hardest_pair.join(" / ")),
                Value::percent(chosen.importance),
            ]);
        }
        table
    }

    /// The selected features in order, and then the others by importance.
    fn layer(&self) -> Layer {
        let step =
            |it: &Importance| self.selected.iter().position(|chosen| chosen.feature == it.feature);
        let mut rows: Vec<_> = self.importances.iter().map(|it| (step(it), it)).collect();
        rows.sort_by_key(|(step, _)| step.unwrap_or(usize::MAX));
        let chosen = || rows.iter().map(|(step, _)| step.map(|step| &self.selected[step]));
        let (fields, columns) = [
            (
                "feature",
                FieldType::Text,
                Column::Text(rows.iter().map(|(_, it)| Some(it.feature.clone())).collect()),
            ),
            (
                "step",
                FieldType::Integer,
                Column::Integer(rows.iter().map(|(step, _)| Some((*step)? as i64 + 1)).collect()),
            ),
            (
                "separation",
                FieldType::Real,
                Column::Real(chosen().map(|it| it.map_or(f64::NAN, |it| it.separation)).collect()),
            ),
            (
                "hardest_pair",
                FieldType::Text,
                Column::Text(chosen().map(|it| Some(it?.hardest_pair.join(" / "))).collect()),
            ),
            (
                "importance",
                FieldType::Real,
                Column::Real(rows.iter().map(|(_, it)| it.importance).collect()),
            ),
        ]
        .into_iter()
        .map(|(name, kind, column)| (Field::new(name, kind), column))
        .unzip();
        let batch = Batch { wkb: Vec::new(), ends: vec![0; rows.len()], columns };
        Layer::computed(None, Shape::None, fields, move |_, take| take(batch.clone()))
    }
}
