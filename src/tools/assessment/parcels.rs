use super::class_map::{ClassMap, Row};
use crate::assess::{Agreement, Crossing, Overlap, Patches, overlaps};
use crate::grid::{Cell, Class};
use crate::job::{Error, Result};
use crate::report::{Boxes, Map, Report, Spread, Table, Value, format};
use crate::tools::declare::{GeoIn, RasterIn, TableOut, options};
use crate::tools::shared::{Area, ClassField, LabelSource, Labels, Reporting, counted, legend_of};
use crate::tools::{Run, Tool};
use serde::Serialize;

/// With more classes, as in a map of numbered parcels, only `--table` and the summary list them.
const MOST_LISTED: usize = 100;

options! {
    /// Measures how well a map of land units covers parcels that were drawn by hand or in the field.
    ///
    /// A reference parcel's overlap is the share of it that the map gives its class, or its
    /// dominant class if it names none. Gives the mean and deviation of overlap for each class,
    /// and the MAE and RMSE of the covered area in km². A map of one class would score 100%, so
    /// compare with the overlap expected by chance, and with intersection over union.
    pub struct AssessParcels {
        /// Map. A raster of parcel types, or of numbered parcels.
        input: RasterIn [positional("MAP")],
        /// Reference. Polygons, or a class raster in which each patch is a parcel.
        reference: GeoIn,
        /// Class field. By default one with a name such as class or label; without one, dominant classes are used.
        field: Option<String> [field_of("reference")],
        /// Dominant classes. Ignores the reference's own classes, for a map whose codes mean something else.
        dominant: bool,
        /// Level. The band of a map that has several.
        level: u32 = "1" [at_least(1)],
        area: Area,
        /// Table. The figures of each class.
        table: TableOut [layer("overlap")],
        reporting: Reporting,
    }
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    all: Agreement,
    classes: Vec<Row<Agreement>>,
}

impl Tool for AssessParcels {
    const NAME: &str = "assess-parcels";
    const TITLE: &str = "Assess parcels";
    const GROUP: &str = "Assessment";
    const EXAMPLE: &str = "types.tif --reference surveyed.gpkg --report overlap.html";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.4);
        let map = ClassMap::open(run, &self.input, self.level, &self.area)?;
        let field = if self.dominant {
            ClassField::Ignored
        } else {
            ClassField::Optional(self.field.as_deref())
        };
        let mut labels = Labels::open(run, &self.reference, field, &map.frame, &map.codes)?;
        if labels.source == LabelSource::Points {
            return Err(Error::Input(format!(
                "{} holds lines or points, and polygons are needed",
                labels.name
            )));
        }

        run.job.stage("Comparing", 0.8);
        run.job.expect_passes(2);
        let patches = Patches::of(run.job, &map.codes)?;
        let mapped = legend_of(patches.classes.iter().copied(), &map.codes.bands[0].classes);
        labels
            .match_to(run.job, &map.frame.name, &mapped)
            .map_err(|cause| Error::Input(format!("{cause}, or --dominant")))?;
        let crossing = Crossing::of(run.job, &labels.features, &patches.numbers)?;
        let class_of = |feature: u32| labels.classes[feature as usize];
        let unnamed =
            crossing.features().filter(|all| !class_of(all[0].feature).is_valid()).count();
        if unnamed > 0 {
            run.job.note(format!(
                "The dominant class stands in for that of {}.",
                counted(unnamed, "reference parcel")
            ));
        }
        let mut parcels = overlaps(&crossing, &patches, class_of);
        parcels.sort_by_key(|parcel| parcel.class);
        let row = |parcels: &[Overlap]| {
            Row::new(&labels.legend, parcels[0].class, Agreement::of(parcels))
        };
        let classes = parcels.chunk_by(|a, b| a.class == b.class).map(row).collect();
        let summary = Summary { all: Agreement::of(&parcels), classes };

        let [overlap, chance, iou] =
            [summary.all.overlap, summary.all.chance_overlap, summary.all.iou].map(format::percent);
        run.job.note(summary.table(&labels.legend).plain());
        run.job.note(format!(
            "Mean overlap {overlap}, against {chance} by chance; intersection over union {iou}."
        ));
        run.put_table(&self.table, &Row::table(&summary.classes))?;
        let lead = format!("{} compared with the parcels of {}.", map.frame.place(), labels.name);
        self.reporting.put(run, "Parcel assessment", &lead, |report, job| {
            report.figures([
                ("Mean overlap", overlap),
                ("Expected by chance", chance),
                ("Intersection over union", iou),
                ("Reference parcels", format::count(parcels.len())),
            ]);
            let picture = Map::blank(&map.codes.grid)
                .classes(&map.with_legend(&labels.legend))
                .outlines(&labels.features);
            report
                .section("Map")
                .add(picture.draw(job, "Mapped units, with the reference parcels outlined")?);
            summary.write(report.section("Overlap"), &parcels, &labels.legend);
            Ok(())
        })?;
        Ok(summary)
    }
}

impl Summary {
    fn listed(&self) -> &[Row<Agreement>] {
        if self.classes.len() <= MOST_LISTED { &self.classes } else { &[] }
    }

    fn table(&self, legend: &[Class]) -> Table {
        let mut table = Table::new([
            "Class",
            "Parcels",
            "Overlap",
            "SD",
            "Chance",
            "IoU",
            "MAE (km²)",
            "RMSE (km²)",
        ]);
        let classes = self.listed().iter().map(|row| (Value::class(legend, row.code), row.figures));
        let decimals = format::decimals(self.all.rmse_km2);
        for (name, row) in classes.chain([(Value::text("All").strong(), self.all)]) {
            let shares =
                [row.overlap, row.overlap_sd, row.chance_overlap, row.iou].map(Value::percent);
            let errors = [row.mae_km2, row.rmse_km2].map(|error| Value::number(error, decimals));
            table.row([name, Value::count(row.parcels)].into_iter().chain(shares).chain(errors));
        }
        table
    }

    /// `parcels` are sorted by class.
    fn write(&self, report: &mut Report, parcels: &[Overlap], legend: &[Class]) {
        report.text(
            "Overlap is the share of a reference parcel that the map gives its class. Chance is that \
             class's share of the whole map. IoU divides the covered area by that of the parcel \
             together with the patches that cover it, so it falls when units are too large. \
             MAE and RMSE compare each parcel's area with its covered area.",
        );
        let chart = |title: &str, share: fn(&Overlap) -> f64| {
            let spread = |parcels: &[Overlap]| {
                Spread::of(parcels.iter().map(|parcel| 100.0 * share(parcel)))
            };
            let groups = self.listed().iter().zip(parcels.chunk_by(|a, b| a.class == b.class));
            groups.fold(Boxes::new(title, "%", spread(parcels)), |boxes, (row, parcels)| {
                let colour =
                    legend.iter().find(|class| class.code == row.code).map(|class| class.colour);
                boxes.group(&row.class, spread(parcels), colour)
            })
        };
        report.add(self.table(legend)).pair(
            chart("Overlap", |parcel| parcel.covered / parcel.area),
            chart("Intersection over union", |parcel| parcel.covered / parcel.union),
        );
        report.text("Boxes hold the middle half of the parcels, and whiskers nine in ten.");
    }
}
