use crate::grid::{Band, Shape};
use crate::job::{Error, Result};
use crate::objects::{Segmenter, segment};
use crate::tools::declare::{GeoIn, RasterIn, options};
use crate::tools::shared::{Area, Imagery, Level, Regions, Weighting};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Splits an image into homogeneous objects by multiresolution segmentation.
    ///
    /// Neighbours merge while the growth in their colour and shape heterogeneity stays under the
    /// square of the scale (Baatz and Schäpe 2000). Each band is first stretched to 0-255, so one
    /// scale suits any sensor. Several scales give levels that nest.
    pub struct Segment {
        /// Images. One file or several, whose bands are used together on the finest grid.
        input: Vec<RasterIn> [positional("IMAGE"), required()],
        /// Scale. Larger gives larger objects. A rising list, such as 30,80,200, gives nested levels.
        scale: Vec<f64> = "30" [above(0), at_most(1e9)],
        /// Shape weight. How much shape counts against colour.
        shape: f64 = "0.1" [at_least(0), at_most(0.9)],
        /// Compactness. Within shape, how much compactness counts against smooth borders.
        compactness: f64 = "0.5" [at_least(0), at_most(1)],
        /// Minimum size. Smaller objects join their most similar neighbour.
        min_size: u32 = "1" [at_least(1), unit("cells")],
        /// Boundaries. Polygons or a class raster, whose borders no object crosses.
        boundaries: Option<GeoIn>,
        weighting: Weighting,
        area: Area,
        regions: Regions,
    }
}

#[derive(Serialize)]
pub struct Summary {
    /// At the finest level.
    objects: usize,
    levels: Vec<Level>,
}

impl Tool for Segment {
    const NAME: &str = "segment";
    const TITLE: &str = "Segment image";
    const GROUP: &str = "Objects";
    const EXAMPLE: &str = "image.tif --scale 30,80 -o labels.tif --polygons objects.gpkg";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        if !self.scale.is_sorted_by(|a, b| a < b) {
            return Err(Error::Usage(
                "--scale must rise from level to level; decimals are written with a point".into(),
            ));
        }
        run.job.stage("Reading", 0.1);
        let imagery = Imagery::open(run, &self.input)?;
        let frame = imagery.frame(run, &self.area)?;
        let zones = self.boundaries.map(|input| frame.zones(run, &input)).transpose()?;
        let whole = self.weighting.with_indices(imagery.stack(run, &frame)?)?;
        let image = frame.clip(&whole);
        frame.require_data(run.job, &image)?;
        let (stretch, weights) = self.weighting.stretch(run, &whole, 3.0)?;

        run.job.stage("Segmenting", if self.regions.polygons.wanted() { 0.65 } else { 0.9 });
        let (shape, compactness, min_size) = (self.shape, self.compactness, self.min_size);
        let segmenter = Segmenter {
            scales: self.scale.clone(),
            shape,
            compactness,
            min_size,
            stretch,
            weights,
        };
        let found = segment(
            run.job,
            &image,
            zones.map(|zones| zones.crop(frame.window)).as_ref(),
            &segmenter,
        )?;
        let levels: Vec<_> = found.sizes.into_iter().map(Level::of_sizes).collect();
        for (scale, level) in self.scale.iter().zip(&levels) {
            run.job.note(format!("Scale {scale}: {level}."));
        }
        let bands = self.scale.iter().map(|scale| Band::named(format!("scale {scale}"))).collect();
        self.regions.put(run, &found.labels.with_bands(bands), &image, Shape::Polygon)?;
        Ok(Summary { objects: levels[0].objects, levels })
    }
}
