use super::fit::{Fit, References};
use crate::features::{Match, best_fit};
use crate::grid::{Band, Batch, Column, Field, FieldType, Layer, Raster, Shape};
use crate::job::Result;
use crate::report::Map;
use crate::tools::declare::{GeoIn, RasterIn, TableOut, options};
use crate::tools::shared::{Area, Imagery, Objects, Reporting, Roles};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Measures how well objects fit reference polygons, such as fields or mapped gullies.
    ///
    /// Each reference is compared with the object that overlaps it most. Gives object pureness,
    /// matching and fitness (OPI, OMI and OFI, each best at 1), over- and under-segmentation
    /// (best at 0) and intersection over union, for every level of the objects.
    pub struct AssessSegments {
        /// Objects. A label raster, or polygons.
        input: GeoIn [positional("OBJECTS")],
        /// Images. Their blue, green and red bands give OPI and OFI; the other measures need none.
        image: Vec<RasterIn> [positional("IMAGE")],
        /// Reference. Polygons, or a class raster in which each patch is one.
        reference: GeoIn,
        roles: Roles,
        area: Area,
        /// Table. Each reference with its object and their measures, at each level.
        table: TableOut [layer("matches")],
        reporting: Reporting,
    }
}

#[derive(Serialize)]
pub struct Summary {
    /// At the finest level.
    #[serde(flatten)]
    finest: Fit,
    levels: Vec<Fit>,
    /// The level, from 1, whose OFI is nearest to 1.
    best_level: Option<usize>,
}

impl Tool for AssessSegments {
    const NAME: &str = "assess-segments";
    const TITLE: &str = "Assess segments";
    const GROUP: &str = "Objects";
    const EXAMPLE: &str = "labels.tif image.tif --reference fields.gpkg";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.3);
        let imagery = Imagery::open(run, &self.image)?;
        let Objects { frame, labels } = Objects::open(run, &self.input, &imagery, &self.area)?;
        let image = (!imagery.is_empty()).then(|| self.roles.assign(imagery.stack(run, &frame)?));
        let image = image.transpose()?.map(|whole| frame.clip(&whole));
        // The part of a reference that no object covers still counts.
        let ground = Raster::computed(frame.whole.clone(), vec![Band::default()], |_, _, out| {
            out.fill(0f32);
            Ok(())
        });
        let references =
            References::open(run, &self.reference, &frame, &frame.clip(&ground), image.as_ref())?;

        run.job.stage("Comparing", 0.9);
        run.job.expect_passes(4 * labels.bands.len());
        let assess = |band| references.assess(run.job, &labels.select(&[band]));
        let levels = (0..labels.bands.len()).map(assess).collect::<Result<Vec<_>>>()?;
        let (levels, matches): (Vec<_>, Vec<_>) = levels.into_iter().unzip();
        let names = (1..).zip(&labels.bands).map(|(number, band)| {
            if band.name.is_empty() { format!("level {number}") } else { band.name.clone() }
        });
        let table = Fit::table(names.zip(&levels));
        run.job.note(table.plain());
        run.put_table(&self.table, &rows(&matches))?;
        let best = best_fit(levels.iter().map(|level| level.fitness));
        let lead = format!("The objects of {} compared with {}.", frame.place(), references.name);
        self.reporting.put(run, "Segment assessment", &lead, |report, job| {
            report.section("Fit").add(table).text(Fit::EXPLANATION);
            let base = image.as_ref().map_or_else(|| Map::blank(&labels.grid), Map::image);
            let map = references.on(base).outlines(&labels.select(&[best.unwrap_or(0)]));
            let caption =
                format!("The objects of level {} over the reference", best.unwrap_or(0) + 1);
            report.section("Map").add(map.with_detail().draw(job, caption)?);
            Ok(())
        })?;
        Ok(Summary { finest: levels[0], levels, best_level: best.map(|at| at + 1) })
    }
}

fn rows(levels: &[Vec<Match>]) -> Layer {
    let all = || (1..).zip(levels).flat_map(|(level, all)| all.iter().map(move |it| (level, it)));
    let whole = |name, of: fn(u32, &Match) -> u32| {
        let values = all().map(|(level, it)| Some(of(level, it).into())).collect();
        (Field::new(name, FieldType::Integer), Column::Integer(values))
    };
    let real = |name, of: fn(&Match) -> f64| {
        (Field::new(name, FieldType::Real), Column::Real(all().map(|(_, it)| of(it)).collect()))
    };
    let columns = [
        whole("level", |level, _| level),
        whole("reference", |_, it| it.reference),
        whole("object", |_, it| it.object),
        real("reference_area", |it| it.reference_area),
        real("object_area", |it| it.object_area),
        real("common_area", |it| it.common_area),
        real("opi", |it| it.pureness),
        real("omi", Match::matching),
        real("iou", Match::iou),
    ];
    let (fields, columns) = columns.into_iter().unzip();
    let batch = Batch { wkb: Vec::new(), ends: vec![0; all().count()], columns };
    Layer::computed(None, Shape::None, fields, move |_, take| take(batch.clone()))
}
