use super::class_map::{ClassMap, Row};
use crate::assess::{ClassAccuracy, Confusion, Crossing, Meeting};
use crate::grid::{Band, Cell, Class, Raster};
use crate::job::{Error, Job, Result};
use crate::report::{Accuracy, Amount, Map, Report, format, palette};
use crate::tools::declare::{GeoIn, RasterIn, TableOut, options};
use crate::tools::shared::{Area, ClassField, LabelSource, Labels, Reporting, counted, legend_of};
use crate::tools::{Run, Tool};
use serde::Serialize;

/// The matrix grows with the square of this.
const MOST_CLASSES: usize = 1000;

options! {
    /// Measures the accuracy of a class map against a reference.
    ///
    /// Gives the confusion matrix by count and by area, overall accuracy, kappa, and for each class
    /// producer's and user's accuracy (recall and precision), F1 and intersection over union.
    /// Polygons and rasters count by their area on the ground, and points count alike. Classes are
    /// matched by name if both sides have names, and otherwise by code.
    pub struct Assess {
        /// Map. A raster of class codes.
        input: RasterIn [positional("MAP")],
        /// Reference. Polygons, points or a raster with the true classes, not used in training.
        reference: GeoIn,
        /// Class field. By default one with a name such as class or label, or the only one.
        field: Option<String> [field_of("reference")],
        /// Level. The band of a map that has several.
        level: u32 = "1" [at_least(1), advanced()],
        area: Area,
        /// Table. The figures of each class.
        table: TableOut [layer("accuracy")],
        reporting: Reporting,
    }
}

#[derive(Serialize)]
pub struct Summary {
    overall_accuracy: f64,
    kappa: f64,
    mean_f1: f64,
    /// What true and false positives count: "m2" or "points".
    unit: &'static str,
    classes: Vec<Row<Figures>>,
    /// A row per reference class and a column per mapped class, in the order of `classes`.
    confusion_by_count: Vec<Vec<u64>>,
    confusion_by_area: Vec<Vec<f64>>,
    /// With each reference polygon as one sample, mapped as the class that covers most of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    polygon_accuracy: Option<f64>,
}

#[derive(Serialize)]
struct Figures {
    producers_accuracy: f64,
    users_accuracy: f64,
    #[serde(flatten)]
    rest: ClassAccuracy,
}

impl Tool for Assess {
    const NAME: &str = "assess";
    const TITLE: &str = "Assess accuracy";
    const GROUP: &str = "Assessment";
    const EXAMPLE: &str = "classes.tif --reference test.gpkg --field class --report accuracy.html";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.5);
        let map = ClassMap::open(run, &self.input, self.level, &self.area)?;
        let field = ClassField::Required(self.field.as_deref());
        let mut labels = Labels::open(run, &self.reference, field, &map.frame, &map.codes)?;

        run.job.stage("Comparing", 0.8);
        let crossing = Crossing::of(run.job, &labels.features, &map.codes)?;
        let mapped = legend_of(
            crossing.meetings.iter().map(|meeting| meeting.value),
            &map.codes.bands[0].classes,
        );
        for (name, legend) in [(&map.frame.name, &mapped), (&labels.name, &labels.legend)] {
            if legend.len() > MOST_CLASSES {
                let values = counted(legend.len(), "different value");
                return Err(Error::Input(format!(
                    "{name} has {values}, which are too many to be classes"
                )));
            }
        }
        labels.match_to(run.job, &map.frame.name, &mapped)?;
        let sample = |meeting: &Meeting<i32>, amount| {
            (labels.classes[meeting.feature as usize], meeting.value, amount)
        };
        let meetings = crossing.features().flatten();
        let by_count =
            Confusion::of(meetings.clone().map(|meeting| sample(meeting, meeting.cells.into())));
        let by_area = Confusion::of(meetings.map(|meeting| sample(meeting, meeting.area)));
        let by_polygon = (labels.source == LabelSource::Polygons).then(|| {
            let largest = crossing
                .features()
                .filter_map(|all| all.iter().rev().max_by_key(|part| part.cells));
            Confusion::of(largest.map(|meeting| sample(meeting, 1.0)))
        });

        let view = |confusion, amount| Accuracy { confusion, legend: &labels.legend, amount };
        let (points, cells) =
            (labels.source == LabelSource::Points, view(&by_count, Amount::Count("cells")));
        let mut views = match (points, &map.codes.grid.crs) {
            (true, _) => vec![view(&by_count, Amount::Count("points"))],
            (false, Some(_)) => vec![view(&by_area, Amount::SquareMetres), cells],
            (false, None) => vec![cells],
        };
        views.extend(by_polygon.iter().map(|confusion| view(confusion, Amount::Count("polygons"))));
        let [overall, kappa, f1] = views[0].figures().map(|(_, value)| value);
        run.job.note(views[0].classes().plain());
        run.job.note(format!("Overall accuracy {overall}, kappa {kappa}, mean F1 {f1}."));
        if (0..by_count.codes.len()).filter(|&index| by_count.in_reference(index) > 0.0).count()
            == 1
        {
            run.job.note("The reference has one class only, so nothing can be found to be wrongly mapped as it.");
        }

        let (confusion, unit) = if points { (&by_count, "points") } else { (&by_area, "m2") };
        let row = |(index, &code)| {
            let rest = confusion.class(index);
            Row::new(
                &labels.legend,
                code,
                Figures { producers_accuracy: rest.recall, users_accuracy: rest.precision, rest },
            )
        };
        let classes: Vec<_> = confusion.codes.iter().enumerate().map(row).collect();
        run.put_table(&self.table, &Row::table(&classes))?;
        let lead = format!("{} compared with {}.", map.frame.place(), labels.name);
        self.reporting.put(run, "Accuracy assessment", &lead, |report, job| {
            write(report, job, &map, &labels, &views)
        })?;
        Ok(Summary {
            overall_accuracy: confusion.overall_accuracy(),
            kappa: confusion.kappa(),
            mean_f1: confusion.mean_f1(),
            unit,
            classes,
            confusion_by_count: by_count
                .rows
                .iter()
                .map(|row| row.iter().map(|&n| n as u64).collect())
                .collect(),
            confusion_by_area: by_area.rows.clone(),
            polygon_accuracy: by_polygon.as_ref().map(Confusion::overall_accuracy),
        })
    }
}

/// The first of `views` gives the measures, and the others only their matrices.
fn write(
    report: &mut Report,
    job: &Job,
    map: &ClassMap,
    labels: &Labels,
    views: &[Accuracy],
) -> Result<()> {
    let checked = match (views[0].amount, views[0].confusion.total()) {
        (Amount::SquareMetres, total) => ("Area checked", format::area(total)),
        (Amount::Count("points"), total) => ("Points checked", format::fixed(total, 0)),
        (Amount::Count(_), total) => ("Cells checked", format::fixed(total, 0)),
    };
    report.figures(views[0].figures().into_iter().chain([checked])).section("Map");
    let blank = Map::blank(&map.codes.grid);
    let classes = blank.clone().classes(&map.with_legend(&labels.legend));
    if labels.source == LabelSource::Points {
        report.add(classes.draw(job, "Mapped classes")?);
    } else {
        job.expect_passes(2);
        let errors = blank.classes(&errors(&map.codes, labels));
        report.pair(
            classes.small().draw(job, "Mapped classes")?,
            errors.small().draw(job, "Agreement with the reference")?,
        );
    }
    views[0].write(report.section("Accuracy"));
    views[1..].iter().for_each(|view| view.write_matrix(report));
    Ok(())
}

fn errors(map: &Raster<i32>, labels: &Labels) -> Raster<i32> {
    let kinds =
        [("Not checked", [222, 224, 222]), ("Right", palette::class(4)), ("Wrong", [190, 60, 10])];
    let classes =
        (0..).zip(kinds).map(|(code, (name, colour))| Class { code, name: name.into(), colour });
    let band = Band { classes: classes.collect(), ..Band::default() };
    Raster::stack(vec![map.clone(), labels.class_raster()]).derive(
        vec![band],
        |planes, cells, out| {
            for (out, (&mapped, &truth)) in out.iter_mut().zip(planes.iter().zip(&planes[cells..]))
            {
                *out = match (mapped.is_valid(), truth.is_valid()) {
                    (false, _) => i32::NODATA,
                    (true, false) => 0,
                    (true, true) => 1 + i32::from(mapped != truth),
                };
            }
        },
    )
}
