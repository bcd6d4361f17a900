//! Reference polygons, and the fit of objects to them.

use crate::features::{Fitness, Match, matches};
use crate::grid::{Class, Raster, Role};
use crate::job::{Error, Job, Result};
use crate::objects::Census;
use crate::report::{Map, Table, Value, palette};
use crate::tools::Run;
use crate::tools::declare::GeoIn;
use crate::tools::shared::{ClassField, Frame, LabelSource, Labels, counted};
use serde::Serialize;

pub struct References {
    /// What messages call them.
    pub name: String,
    numbers: Raster<u32>,
    count: usize,
    colours: Option<Raster<f32>>,
}

/// The summary of one level of objects.
#[derive(Clone, Copy, Serialize)]
pub struct Fit {
    /// Those that meet an object.
    pub references: usize,
    #[serde(flatten)]
    pub fitness: Fitness,
}

impl References {
    /// Those of `input`, where `data` has some. Both rasters were clipped to `frame`.
    pub fn open(
        run: &mut Run,
        input: &GeoIn,
        frame: &Frame,
        data: &Raster<f32>,
        image: Option<&Raster<f32>>,
    ) -> Result<Self> {
        let Labels { name, source, features, .. } =
            Labels::open(run, input, ClassField::Ignored, frame, data)?;
        if source == LabelSource::Points {
            let cause = format!("{name} holds lines or points, and polygons are needed");
            return Err(Error::Input(cause));
        }
        Self::new(run.job, name, features, image)
    }

    /// `numbers` gives each reference's cells a number of its own, and other cells 0.
    pub fn new(
        job: &Job,
        name: String,
        numbers: Raster<u32>,
        image: Option<&Raster<f32>>,
    ) -> Result<Self> {
        let colours = image.map(|image| {
            let find = |role| image.bands.iter().position(|band| band.role == Some(role));
            let known: Option<Vec<_>> =
                [Role::Blue, Role::Green, Role::Red].into_iter().map(find).collect();
            if known.is_none() && image.bands.len() > 3 {
                job.note(
                    "OPI uses the first three bands; --bands names the blue, green and red ones.",
                );
            }
            image.select(&known.unwrap_or_else(|| (0..image.bands.len().min(3)).collect()))
        });
        let count = Census::take(job, &numbers, None)?.objects.len();
        Ok(Self { name, numbers, count, colours })
    }

    /// The fit of one level of objects, and each reference's part in it.
    pub fn assess(&self, job: &Job, labels: &Raster<u32>) -> Result<(Fit, Vec<Match>)> {
        let matches = matches(job, labels, &self.numbers, self.colours.as_ref())?;
        if matches.is_empty() {
            return Err(Error::Input(format!("no reference of {} meets an object", self.name)));
        }
        if matches.len() < self.count {
            let missed = counted(self.count - matches.len(), "reference");
            job.note(format!("Left out {missed} of {} that no object meets.", self.name));
        }
        Ok((Fit { references: matches.len(), fitness: Fitness::of(&matches) }, matches))
    }

    /// `map`, with the references in one colour.
    pub fn on(&self, map: Map) -> Map {
        let mut inside = self.numbers.map(|number| if number > 0 { 1 } else { i32::MIN });
        inside.bands[0].classes =
            vec![Class { code: 1, name: "Reference".into(), colour: palette::class(0) }];
        map.classes(&inside)
    }
}

impl Fit {
    pub const EXPLANATION: &str = "Each reference is compared with the object that overlaps it most. \
        OPI is 1 where that object varies alike in blue, green and red. OMI is below 1 where objects \
        are too fine, and above 1 where they are too coarse. OFI joins the two, and is best at 1. \
        Errors of both kinds cancel in OMI and OFI, but not in intersection over union (IoU).";

    /// A row for each named level.
    pub fn table<'a>(levels: impl IntoIterator<Item = (String, &'a Fit)>) -> Table {
        let mut table = Table::new([
            "Objects",
            "References",
            "OPI",
            "OMI",
            "OFI",
            "Over-seg.",
            "Under-seg.",
            "IoU",
        ]);
        for (name, &Fit { references, fitness }) in levels {
            let Fitness { opi, omi, ofi, over_segmentation, under_segmentation, iou } = fitness;
            let figures = [opi, omi, ofi, over_segmentation, under_segmentation, iou];
            let figures = figures.map(|figure| Value::number(figure, 3));
            table.row([Value::text(name), Value::count(references)].into_iter().chain(figures));
        }
        table
    }
}
