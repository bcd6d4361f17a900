//! What a model says of each object, as rasters and polygons.

use super::blending::blend;
use super::workflow::{Origin, Ready};
use crate::classify::ranking;
use crate::features::Table;
use crate::grid::{Band, Cell, Class, Column, Layer, Raster, Shape};
use crate::job::{Job, Reservation, Result};
use crate::objects::{Census, polygons};
use crate::report::{Table as Shown, Value, format};
use crate::tools::Run;
use crate::tools::classification::verdicts::Verdicts;
use crate::tools::declare::{FileOut, LayerOut, RasterOut, Style, options};
use crate::tools::shared::Reporting;
use ndarray::{Array2, Axis};
use serde::Serialize;
use std::sync::Arc;

options! {
    /// The outputs that both workflows have.
    pub struct Products {
        /// Class raster. With the classes' names and colours.
        output: RasterOut [style(Style::Classes), layer("classes")],
        /// Polygons. Each object with its class, second class, confidence and probabilities.
        polygons: LayerOut [style(Style::Classes), layer("objects")],
        /// Probabilities. A band for each class; detect gives that of the landform alone.
        probabilities: RasterOut [style(Style::Continuous), layer("probabilities")],
        /// Confidence. The probability of the class that each object got.
        confidence: RasterOut [style(Style::Continuous), layer("confidence")],
        /// Model file. Holds the model with its whole recipe, for the next scene.
        save_model: FileOut [extension("arpent")],
        pub reporting: Reporting,
    }
}

#[derive(Clone)]
pub struct Mapped {
    objects: Raster<u32>,
    /// It says which row of the verdicts is each object's.
    table: Arc<Table>,
    verdicts: Arc<(Verdicts, Reservation)>,
    pub legend: Vec<Class>,
    /// Whether the classes are a background and a landform.
    is_detection: bool,
}

/// How much of the map a class has.
#[derive(Serialize)]
pub struct Cover {
    pub code: i32,
    pub name: String,
    pub objects: usize,
    /// In square metres.
    pub area: f64,
}

impl Products {
    /// Delivers all but the report.
    pub fn put(&self, run: &mut Run, ready: &Ready, mapped: &Mapped) -> Result<()> {
        run.job.stage("Writing", if self.reporting.wanted() { 0.96 } else { 1.0 });
        let rasters = [&self.output, &self.probabilities, &self.confidence];
        let rasters = rasters.into_iter().filter(|output| output.wanted()).count();
        run.job.expect_passes(rasters + 2 * usize::from(self.polygons.wanted()));
        ready.save(run, &self.save_model)?;
        put_classes(run, &self.output, &mapped.classes())?;
        run.put_raster(&self.probabilities, &mapped.probabilities())?;
        run.put_raster(&self.confidence, &mapped.confidence())?;
        if self.polygons.wanted() {
            run.put_layer(&self.polygons, &mapped.polygons(run.job)?)?;
        }
        Ok(())
    }
}

/// In bytes where the codes allow it, since only those can carry colours.
pub fn put_classes(run: &mut Run, output: &RasterOut, codes: &Raster<i32>) -> Result<()> {
    if codes.bands[0].classes.iter().all(|class| (0..255).contains(&class.code)) {
        run.put_raster(output, &codes.map(|code| u8::try_from(code).unwrap_or(u8::NODATA)))
    } else {
        run.put_raster(output, codes)
    }
}

impl Mapped {
    /// The model's verdict on every object.
    pub fn of(job: &Job, ready: &Ready) -> Result<Self> {
        job.stage("Classifying", 0.9);
        let (mut all, memory) = blank(job, ready)?;
        let predict = |rows: &std::ops::Range<usize>| {
            Ok((
                rows.clone(),
                Verdicts::of(job, ready.file(), ready.table.rows(rows.clone())?.view())?,
            ))
        };
        job.stream(&ready.table.chunks(), 4, predict, |(rows, chunk)| {
            all.slice_axis_mut(Axis(0), rows.into()).assign(&chunk.probabilities);
            Ok(())
        })?;
        Self::new(job, ready, all, memory)
    }

    /// The verdicts of the validation, on the objects that it tested, and its number of folds.
    pub fn held_out(job: &Job, ready: &Ready) -> Result<Option<(Self, usize)>> {
        let Origin::Fitted(trained, keys) = &ready.origin else { return Ok(None) };
        let Some((held_out, _)) = &trained.validated else { return Ok(None) };
        let (mut all, memory) = blank(job, ready)?;
        for (&sample, chances) in held_out.rows.iter().zip(held_out.probabilities.rows()) {
            all.row_mut(ready.table.row(keys[sample]).expect("a measured object")).assign(&chances);
        }
        Ok(Some((Self::new(job, ready, all, memory)?, held_out.folds)))
    }

    fn new(
        job: &Job,
        ready: &Ready,
        mut probabilities: Array2<f32>,
        memory: Reservation,
    ) -> Result<Self> {
        blend(job, &ready.objects, &ready.table, &mut probabilities, ready.recipe.blend)?;
        let cutoff = ready.recipe.cutoff;
        let rank = |chances: ndarray::ArrayView1<f32>| match cutoff {
            _ if chances[0].is_nan() => None,
            Some(cutoff) if chances[1] >= cutoff as f32 => Some((1, 0)),
            Some(_) => Some((0, 1)),
            None => Some(ranking(chances)),
        };
        let ranks = probabilities.rows().into_iter().map(rank).collect();
        Ok(Self {
            objects: ready.objects.clone(),
            table: ready.table.clone(),
            verdicts: Arc::new((Verdicts { ranks, probabilities }, memory)),
            legend: ready.file().classes.clone(),
            is_detection: cutoff.is_some(),
        })
    }

    /// Gives each object that has a verdict its `value(verdicts, row, band)`.
    fn paint<T: Cell>(
        &self,
        bands: Vec<Band>,
        value: impl Fn(&Verdicts, usize, usize) -> Option<T> + Send + Sync + 'static,
    ) -> Raster<T> {
        let (table, verdicts) = (self.table.clone(), self.verdicts.clone());
        self.objects.derive(bands, move |labels, cells, out: &mut [T]| {
            let mut start = 0;
            for run in labels.chunk_by(|a, b| a == b) {
                let row = table.row(run[0]);
                for (band, plane) in out.chunks_mut(cells).enumerate() {
                    let value = row.and_then(|row| value(&verdicts.0, row, band));
                    plane[start..][..run.len()].fill(value.unwrap_or(T::NODATA));
                }
                start += run.len();
            }
        })
    }

    pub fn classes(&self) -> Raster<i32> {
        let legend = self.legend.clone();
        let band = Band { classes: legend.clone(), ..Band::named("class") };
        self.paint(vec![band], move |all, row, _| Some(legend[all.ranks[row]?.0].code))
    }

    pub fn confidence(&self) -> Raster<f32> {
        let top = |all: &Verdicts, row: usize, _| Some(all.probabilities[[row, all.ranks[row]?.0]]);
        self.paint(vec![Band::named("confidence")], top)
    }

    pub fn probabilities(&self) -> Raster<f32> {
        let first = usize::from(self.is_detection);
        let bands = self.legend[first..].iter().map(|class| Band::named(&class.name)).collect();
        self.paint(bands, move |all, row, band| Some(all.probabilities[[row, first + band]]))
    }

    fn polygons(&self, job: &Job) -> Result<Layer> {
        let census = Census::take(job, &self.objects, None)?;
        let outlines = polygons(self.objects.clone(), census, Shape::MultiPolygon);
        let this = self.clone();
        Ok(with_columns(outlines, Verdicts::fields(&self.legend), move |labels| {
            let row = |&label: &u32| this.table.row(label).expect("a measured object");
            let (rows, all) = (Vec::from_iter(labels.iter().map(row)), &this.verdicts.0);
            let ranks = rows.iter().map(|&row| all.ranks[row]).collect();
            let probabilities = all.probabilities.select(Axis(0), &rows);
            Verdicts { ranks, probabilities }.columns(&this.legend)
        }))
    }

    /// One for each class of the legend.
    pub fn covers(&self, job: &Job) -> Result<Vec<Cover>> {
        let empty = |Class { code, name, .. }| Cover { code, name, objects: 0, area: 0.0 };
        let mut covers: Vec<_> = self.legend.iter().cloned().map(empty).collect();
        for object in Census::take(job, &self.objects, None)?.objects {
            if let Some((class, _)) =
                self.table.row(object.label).and_then(|row| self.verdicts.0.ranks[row])
            {
                covers[class].objects += 1;
                covers[class].area += object.area;
            }
        }
        Ok(covers)
    }

    pub fn table_of(&self, covers: &[Cover]) -> Shown {
        let total: f64 = covers.iter().map(|cover| cover.area).sum();
        let mut table = Shown::new(["Class", "Objects", "Area", "Share"]);
        for cover in covers {
            table.row([
                Value::class(&self.legend, cover.code),
                Value::count(cover.objects),
                Value::figure(format::area(cover.area)),
                Value::percent(cover.area / total),
            ]);
        }
        table
    }
}

/// A row of probabilities for each object, none of them known yet.
fn blank(job: &Job, ready: &Ready) -> Result<(Array2<f32>, Reservation)> {
    let (objects, classes) = (ready.table.objects(), ready.file().classes.len());
    let advice = "use a larger --scale or a smaller --extent";
    let memory = job.budget().reserve(objects * (24 + 4 * classes), "the probabilities", advice)?;
    Ok((Array2::from_elem((objects, classes), f32::NAN), memory))
}

/// The id and area of `outlines`, and then the `fields` that `columns` gives for some ids.
pub fn with_columns(
    outlines: Layer,
    fields: Vec<crate::grid::Field>,
    columns: impl Fn(&[u32]) -> Vec<Column> + Send + Sync + 'static,
) -> Layer {
    let fields = [0, 2].map(|at| outlines.fields[at].clone()).into_iter().chain(fields).collect();
    Layer::computed(outlines.crs.clone(), outlines.shape, fields, move |job, take| {
        outlines.each(job, |mut batch| {
            let Column::Integer(ids) = &batch.columns[0] else { panic!("ids come first") };
            let added = columns(&Vec::from_iter(ids.iter().flatten().map(|&id| id as u32)));
            batch.columns.truncate(3);
            batch.columns.remove(1);
            batch.columns.extend(added);
            take(batch)
        })
    })
}
