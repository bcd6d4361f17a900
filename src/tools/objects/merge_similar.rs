use crate::grid::Shape;
use crate::job::{Error, Result};
use crate::objects::{Census, merge_similar};
use crate::tools::declare::{GeoIn, RasterIn, options};
use crate::tools::shared::{Area, Imagery, Level, Objects, Regions, Weighting, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Joins neighbouring objects whose band means are alike.
    ///
    /// The most alike pairs join first, and means are updated as they do, so a gradual change does
    /// not chain into one object. Use it after segmentation, to make one object of a lake or a field.
    pub struct MergeSimilar {
        /// Objects. A label raster, or polygons.
        input: GeoIn [positional("OBJECTS")],
        /// Images. One file or several, whose bands are compared.
        image: Vec<RasterIn> [positional("IMAGE"), required()],
        /// Largest difference. Neighbours join while the weighted mean absolute difference of their
        /// band means is under this, on the 0-255 stretch unless stored values are used.
        difference: f64 = "10" [above(0)],
        /// Level. The band of a label raster that has several.
        level: u32 = "1" [at_least(1), advanced()],
        weighting: Weighting,
        area: Area,
        regions: Regions,
    }
}

#[derive(Serialize)]
pub struct Summary {
    objects_before: usize,
    #[serde(flatten)]
    after: Level,
}

impl Tool for MergeSimilar {
    const NAME: &str = "merge-similar";
    const TITLE: &str = "Merge similar objects";
    const GROUP: &str = "Objects";
    const EXAMPLE: &str = "labels.tif image.tif --difference 8 -o merged.tif";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.2);
        let imagery = Imagery::open(run, &self.image)?;
        let Objects { frame, labels } = Objects::open(run, &self.input, &imagery, &self.area)?;
        if self.level as usize > labels.bands.len() {
            return Err(Error::Usage(format!(
                "--level is {}, but the objects have {}",
                self.level,
                counted(labels.bands.len(), "level")
            )));
        }
        let whole = self.weighting.with_indices(imagery.stack(run, &frame)?)?;
        let (stretch, weights) = self.weighting.stretch(run, &whole, 1.0)?;
        let image = frame.clip(&whole);
        let labels = labels.select(&[self.level as usize - 1]).masked(&image);
        frame.require_data(run.job, &labels)?;

        run.job.stage("Merging", 0.6);
        run.job.expect_passes(2);
        let census = Census::take(run.job, &labels, Some(&image))?;
        let objects_before = census.objects.len();
        let (merged, sizes) =
            merge_similar(run.job, &labels, census, &stretch, &weights, self.difference)?;
        let after = Level::of_sizes(sizes);
        run.job.note(format!("{} became {after}.", counted(objects_before, "object")));
        self.regions.put(run, &merged, &image, Shape::MultiPolygon)?;
        Ok(Summary { objects_before, after })
    }
}
