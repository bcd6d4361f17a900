//! What `detect` found: its patches, its errors, and its report.

use super::inventory::{BACKGROUND, FOUND};
use super::mapped::{Mapped, with_columns};
use super::scene::Scene;
use super::score::{Basis, Score};
use crate::assess::{ClassAccuracy, Confusion, Patches};
use crate::grid::{Band, Cell, Class, Column, Field, FieldType, Layer, Raster, Shape};
use crate::job::{Job, Result};
use crate::objects::{Census, polygons};
use crate::report::palette::{self, Ramp};
use crate::report::{Map, Report, Table, Value, format};
use serde::Serialize;

const HECTARE: f64 = 10_000.0;

/// The landform's accuracy by area.
#[derive(Clone, Copy, Serialize)]
pub struct Hits {
    pub f1: f64,
    pub precision: f64,
    pub recall: f64,
    true_hectares: f64,
    false_hectares: f64,
    missed_hectares: f64,
    tested_by: Basis,
}

impl Hits {
    pub fn of(score: &Score) -> Self {
        let Confusion { codes, .. } = &score.confusion;
        let unseen = || Confusion::of([(FOUND, FOUND, 0.0)]).class(0);
        let ClassAccuracy {
            true_positive,
            false_positive,
            false_negative,
            precision,
            recall,
            f1,
            ..
        } = codes.binary_search(&FOUND).map_or_else(|_| unseen(), |at| score.confusion.class(at));
        Self {
            f1,
            precision,
            recall,
            true_hectares: true_positive / HECTARE,
            false_hectares: false_positive / HECTARE,
            missed_hectares: false_negative / HECTARE,
            tested_by: score.basis,
        }
    }

    /// A row for each score.
    pub fn table(scores: &[Score]) -> Table {
        let mut table = Table::new([
            "Measured",
            "True (ha)",
            "False (ha)",
            "Missed (ha)",
            "Precision",
            "Recall",
            "F1",
        ]);
        for score in scores {
            let hits = Self::of(score);
            let areas = [hits.true_hectares, hits.false_hectares, hits.missed_hectares];
            let decimals = format::decimals(areas.iter().sum::<f64>() / 10.0);
            let shares = [hits.precision, hits.recall].map(Value::percent);
            table.row(
                [Value::text(&score.method)]
                    .into_iter()
                    .chain(areas.map(|area| Value::number(area, decimals)))
                    .chain(shares)
                    .chain([Value::number(hits.f1, 3).strong()]),
            );
        }
        table
    }
}

/// The found objects, with those that touch joined.
pub struct Dissolved {
    patches: Raster<u32>,
    pub count: usize,
}

impl Dissolved {
    pub fn of(job: &Job, mapped: &Mapped) -> Result<Self> {
        let Patches { numbers, classes } =
            Patches::of(job, &only(&mapped.classes(), |code| code == FOUND))?;
        Ok(Self { patches: numbers, count: classes.len() - 1 })
    }

    /// Each with its id, area and mean probability.
    pub fn layer(&self, job: &Job, mapped: &Mapped) -> Result<Layer> {
        let census = Census::take(job, &self.patches, Some(&mapped.probabilities()))?;
        let mut means = vec![f64::NAN; self.count + 1];
        for (row, patch) in census.objects.iter().enumerate() {
            means[patch.label as usize] = (census.mean(row, 0) * 1e6).round() / 1e6;
        }
        let outlines = polygons(self.patches.clone(), census, Shape::Polygon);
        Ok(with_columns(outlines, vec![Field::new("probability", FieldType::Real)], move |ids| {
            vec![Column::Real(ids.iter().map(|&id| means[id as usize]).collect())]
        }))
    }
}

/// No data where the map was not tested.
pub fn errors(score: &Score) -> Raster<i32> {
    let kinds = [
        ("background", super::inventory::legend()[0].colour),
        ("true", palette::class(0)),
        ("false", palette::class(5)),
        ("missed", palette::class(6)),
    ];
    let class =
        |(code, (name, colour)): (i32, (&str, _))| Class { code, name: name.into(), colour };
    let band = Band { classes: (0..).zip(kinds).map(class).collect(), ..Band::named("errors") };
    let both = Raster::stack(vec![score.mapped.clone(), score.truth.clone()]);
    both.derive(vec![band], |planes, cells, out| {
        for (out, (&mapped, &truth)) in out.iter_mut().zip(planes.iter().zip(&planes[cells..])) {
            *out = match (mapped, truth) {
                (BACKGROUND, BACKGROUND) => 0,
                (FOUND, FOUND) => 1,
                (FOUND, BACKGROUND) => 2,
                (BACKGROUND, FOUND) => 3,
                _ => i32::NODATA,
            };
        }
    })
}

/// The classes that are `kept`, so that the image shows between them.
fn only(classes: &Raster<i32>, kept: fn(i32) -> bool) -> Raster<i32> {
    let mut shown = classes.map(move |code| if kept(code) { code } else { i32::NODATA });
    shown.bands[0].classes.retain(|class| kept(class.code));
    shown
}

/// Adds the maps and the accuracy. The first of `scores` gives the error map.
pub fn write(
    report: &mut Report,
    job: &Job,
    scene: &Scene,
    mapped: &Mapped,
    scores: &[Score],
) -> Result<()> {
    job.expect_passes(6);
    let image = Map::image(&scene.image);
    let chances = Map::blank(&scene.image.grid).ramp(
        &mapped.probabilities(),
        Ramp::Heat,
        "Probability",
        Some([0.0, 1.0]),
    );
    let found = image.clone().classes(&only(&mapped.classes(), |code| code == FOUND));
    report.section("Map").add(found.with_detail().draw(job, "What was found")?);
    report
        .pair(image.clone().small().draw(job, "Image")?, chances.small().draw(job, "Probability")?);
    if let Some(score) = scores.first() {
        report.section("Accuracy").text(score.explanation()).add(Hits::table(scores)).text(
            "Precision is the share of the found area that is right, and recall the share of the \
             true area that was found. F1 is their harmonic mean.",
        );
        let errors = image.classes(&only(&errors(score), |code| code > 0));
        report.add(errors.draw(job, format!("Errors, {}", score.method))?);
    }
    Ok(())
}
