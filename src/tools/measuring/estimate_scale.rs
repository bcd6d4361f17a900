use super::fit::{Fit, References};
use super::scales::Searching;
use crate::features::{Curve, Reason, best_fit};
use crate::grid::{Batch, Column, Field, FieldType, Layer, Shape};
use crate::job::Result;
use crate::objects::{Segmenter, Variance, segment};
use crate::tools::declare::{GeoIn, RasterIn, TableOut, options};
use crate::tools::shared::{Area, Imagery, Reporting, Weighting};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Suggests fine, medium and coarse scales for segmentation, by local variance (ESP2).
    ///
    /// The scale is raised step by step, and the last one before the objects' mean standard
    /// deviation stops rising is chosen (Drăguţ et al. 2014). If it never stops, the strongest peak
    /// of its rate of change is. With reference polygons, the scale that fits them best is named.
    pub struct EstimateScale {
        /// Images. One file or several, whose bands are used together on the finest grid.
        input: Vec<RasterIn> [positional("IMAGE"), required()],
        /// Reference. Polygons, or a class raster in which each patch is one, to test the scales against.
        reference: Option<GeoIn>,
        /// Shape weight. How much shape counts against colour.
        shape: f64 = "0.1" [at_least(0), at_most(0.9)],
        /// Compactness. Within shape, how much compactness counts against smooth borders.
        compactness: f64 = "0.5" [at_least(0), at_most(1)],
        searching: Searching,
        weighting: Weighting,
        area: Area,
        /// Table. Local variance and its rate of change at every scale that was tried.
        table: TableOut [layer("variance")],
        reporting: Reporting,
    }
}

#[derive(Serialize)]
pub struct Summary {
    /// Rising, as `segment` takes them.
    scales: Vec<f64>,
    levels: Vec<Chosen>,
    /// The scale whose OFI is nearest to 1, with a reference.
    best_scale: Option<f64>,
}

#[derive(Serialize)]
struct Chosen {
    scale: f64,
    reason: Reason,
    objects: usize,
    local_variance: f64,
    #[serde(flatten)]
    fit: Option<Fit>,
}

impl Tool for EstimateScale {
    const NAME: &str = "estimate-scale";
    const TITLE: &str = "Estimate scale";
    const GROUP: &str = "Objects";
    const EXAMPLE: &str = "image.tif --reference fields.gpkg --report scales.html";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.05);
        let imagery = Imagery::open(run, &self.input)?;
        let frame = imagery.frame(run, &self.area)?;
        let whole = self.weighting.with_indices(imagery.stack(run, &frame)?)?;
        let image = frame.clip(&whole);
        frame.require_data(run.job, &image)?;
        let (stretch, weights) = self.weighting.stretch(run, &whole, 3.0)?;
        let open = |input| References::open(run, input, &frame, &image, Some(&image));
        let references = self.reference.as_ref().map(open).transpose()?;

        run.job.stage("Trying scales", if references.is_some() { 0.5 } else { 0.95 });
        let (shape, compactness) = (self.shape, self.compactness);
        let base =
            Segmenter { scales: Vec::new(), shape, compactness, min_size: 1, stretch, weights };
        let curves = self.searching.curves(run.job, &image, &base)?;
        let mut levels = Vec::from_iter(curves.iter().filter_map(|curve| {
            let (at, reason) = curve.choice?;
            let Variance { scale, objects, local, .. } = curve.levels[at];
            Some(Chosen { scale, reason, objects, local_variance: local, fit: None })
        }));
        let (mut fits, mut best_scale) = (None, None);
        if let Some(references) = &references {
            run.job.stage("Comparing", 0.95);
            run.job.expect_passes(5 * levels.len());
            for level in &mut levels {
                let segmenter = Segmenter { scales: vec![level.scale], ..base.clone() };
                let labels = segment(run.job, &image, None, &segmenter)?.labels;
                level.fit = Some(references.assess(run.job, &labels)?.0);
            }
            let all = || {
                levels
                    .iter()
                    .filter_map(|it| Some((format!("scale {}", it.scale), it.fit.as_ref()?)))
            };
            run.job.note(fits.insert(Fit::table(all())).plain());
            best_scale = best_fit(all().map(|(_, fit)| fit.fitness)).map(|at| levels[at].scale);
        }
        if let Some(scale) = best_scale {
            run.job.note(format!("Scale {scale} fits the reference best, by OFI."));
        }
        run.put_table(&self.table, &rows(&curves))?;
        let scales: Vec<_> = levels.iter().map(|level| level.scale).collect();
        let lead = format!("Scales for segmenting {}, chosen by local variance.", frame.place());
        self.reporting.put(run, "Scale estimation", &lead, |report, _| {
            let listed = Vec::from_iter(scales.iter().map(f64::to_string)).join(", ");
            let best = best_scale.map(|scale| ("Best fit to the reference", scale.to_string()));
            report.figures([("Scales", listed)].into_iter().chain(best));
            Searching::write(report.section("Local variance"), &curves);
            if let Some(table) = fits {
                report.section("Fit to the reference").add(table).text(Fit::EXPLANATION);
            }
            Ok(())
        })?;
        Ok(Summary { scales, levels, best_scale })
    }
}

fn rows(curves: &[Curve]) -> Layer {
    let (whole, real) = (FieldType::Integer, FieldType::Real);
    let fields = [
        ("search", whole),
        ("scale", real),
        ("objects", whole),
        ("local_variance", real),
        ("rate", real),
    ];
    let batch = |(search, curve): (i64, &Curve)| {
        let (levels, count) = (curve.levels.iter(), curve.levels.len());
        let columns = vec![
            Column::Integer(vec![Some(search); count]),
            Column::Real(levels.clone().map(|level| level.scale).collect()),
            Column::Integer(levels.clone().map(|level| Some(level.objects as i64)).collect()),
            Column::Real(levels.map(|level| level.local).collect()),
            Column::Real((0..count).map(|at| curve.rate(at)).collect()),
        ];
        Batch { wkb: Vec::new(), ends: vec![0; count], columns }
    };
    let batches: Vec<_> = (1..).zip(curves).map(batch).collect();
    let fields = fields.map(|(name, kind)| Field::new(name, kind)).into();
    Layer::computed(None, Shape::None, fields, move |_, take| {
        batches.iter().cloned().try_for_each(take)
    })
}
