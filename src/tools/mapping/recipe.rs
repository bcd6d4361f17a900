//! What a model file keeps so that it can map another scene, and the checks that the scene suits it.

use super::cutting::Cutter;
use super::scene::Scene;
use crate::classify::ModelFile;
use crate::features;
use crate::grid::{Band, Grid, Role};
use crate::job::{Error, Job, Result};
use crate::objects::{Segmenter, SpectralIndex, Stretch};
use crate::report::format;
use crate::tools::shared::counted;
use serde::{Deserialize, Serialize};

/// Sizes and textures are no longer the same on cells that differ by more than this factor.
const CELL_FACTOR: f64 = 1.5;
/// Values that differ by more than this factor in every band are in another unit.
const VALUE_FACTOR: f64 = 8.0;

#[derive(Serialize, Deserialize)]
pub struct Recipe {
    bands: Vec<Seen>,
    /// In metres; none without a CRS.
    cell: Option<f64>,
    /// None if the objects were the user's own.
    segments: Option<Segments>,
    pub features: features::Recipe,
    /// The probability from which `detect` finds an object.
    pub cutoff: Option<f64>,
    /// The steps in which probabilities are averaged with the neighbours'.
    pub blend: u8,
}

/// A band of the scene that the model was trained on.
#[derive(Serialize, Deserialize)]
struct Seen {
    name: String,
    role: Option<String>,
    /// Its 2nd and 98th percentiles.
    range: [f64; 2],
}

#[derive(Serialize, Deserialize)]
struct Segments {
    scales: Vec<f64>,
    shape: f64,
    compactness: f64,
    min_size: u32,
    indices: Vec<String>,
    /// For each band and index, the stretch's origin and gain, and the weight.
    bands: Vec<[f64; 3]>,
}

impl Recipe {
    pub fn new(
        job: &Job,
        scene: &Scene,
        cutter: Option<&Cutter>,
        features: features::Recipe,
    ) -> Result<Self> {
        let seen = |(band, range): (&Band, _)| Seen {
            name: band.name.clone(),
            role: band.role.map(|role| role.name().into()),
            range,
        };
        let ranges = Stretch::fit(job, &scene.whole)?.ranges();
        let bands = scene.whole.bands.iter().zip(ranges).map(seen).collect();
        let segments = cutter.map(Segments::of);
        Ok(Self {
            bands,
            cell: cell(&scene.whole.grid),
            segments,
            features,
            cutoff: None,
            blend: 0,
        })
    }

    /// That of the model called `name`.
    pub fn read(file: &ModelFile, name: &str) -> Result<Self> {
        if file.recipe.is_null() {
            return Err(Error::Input(format!(
                "{name} was trained on a table, so it does not say how to make objects and features; apply it with predict"
            )));
        }
        let sound = |this: &Self| {
            this.segments.as_ref().is_none_or(|segments| segments.are_sound(this.bands.len()))
                && (this.cutoff.is_none() || file.classes.iter().map(|class| class.code).eq([0, 1]))
        };
        Self::deserialize(&file.recipe).ok().filter(sound).ok_or_else(|| damaged(name))
    }

    pub fn scales(&self) -> &[f64] {
        self.segments.as_ref().map_or(&[], |segments| &segments.scales)
    }

    /// Fails, with every difference, unless `scene` is like the one that the model `name` knows.
    /// The bands then get the roles that they had there.
    pub fn admit(&self, job: &Job, name: &str, scene: &mut Scene, has_dem: bool) -> Result<()> {
        let mut differences = self.band_differences(job, scene)?;
        if let (Some(then), Some(now)) = (self.cell, cell(&scene.whole.grid))
            && factor(then, now) > CELL_FACTOR
        {
            let [then, now] = [then, now].map(|cell| format!("{}", (cell * 1e4).round() / 1e4));
            differences.push(format!(
                "the model knows cells of {then} m, and the image has {now} m (--cell {then} resamples it)"
            ));
        }
        if !has_dem && !self.features.terrain().is_empty() {
            let factors = self.features.terrain().join(", ");
            differences.push(format!("the model needs a --dem, for {factors}"));
        }
        if self.segments.is_none() && scene.objects.is_none() {
            differences
                .push("the model was trained on given objects, so it needs --objects".into());
        }
        if !differences.is_empty() {
            let (image, all) = (&scene.frame.name, differences.join("; "));
            return Err(Error::Input(format!("{name} does not suit {image}: {all}")));
        }
        for raster in [&mut scene.whole, &mut scene.image] {
            raster
                .bands
                .iter_mut()
                .zip(&self.bands)
                .for_each(|(band, seen)| band.role = seen.role());
        }
        Ok(())
    }

    fn band_differences(&self, job: &Job, scene: &Scene) -> Result<Vec<String>> {
        let bands = &scene.whole.bands;
        if bands.len() != self.bands.len() {
            let then = listed(self.bands.iter().map(|band| &band.name[..]));
            let now = listed(bands.iter().map(|band| &band.name[..]));
            return Ok(vec![format!("the model needs {then}, and the image has {now}")]);
        }
        let differs = |(number, (seen, band)): (usize, (&Seen, &Band))| {
            // Roles say more than names, which differ from one supplier to the next.
            let (then, now) = match (seen.role(), band.role) {
                (Some(then), Some(now)) => (then.name(), now.name()),
                _ => (seen.name.trim(), band.name.trim()),
            };
            (!then.is_empty() && !now.is_empty() && !then.eq_ignore_ascii_case(now))
                .then(|| format!("band {number} is '{then}' in the model and '{now}' in the image"))
        };
        let mut differences: Vec<_> =
            (1..).zip(self.bands.iter().zip(bands)).filter_map(differs).collect();
        if differences.len() > 8 {
            let more = differences.split_off(6).len();
            differences.push(format!("{more} more bands differ"));
        }
        let ranges = Stretch::fit(job, &scene.whole)?.ranges();
        let size = |[low, high]: [f64; 2]| low.abs().max(high.abs());
        let unlike =
            |(seen, &range): (&Seen, _)| factor(size(seen.range), size(range)) > VALUE_FACTOR;
        if self.bands.iter().zip(&ranges).all(unlike) {
            let [then, now] = [self.bands[0].range, ranges[0]]
                .map(|range| range.map(format::number).join(" to "));
            differences.push(format!(
                "the values are in another unit, with band 1 from {then} in the model and from {now} in the image"
            ));
        }
        Ok(differences)
    }

    /// What segments `scene`, which was admitted, unless it has objects of its own.
    pub fn cutter(&self, scene: &Scene) -> Result<Option<Cutter>> {
        let Some(segments) = self.segments.as_ref().filter(|_| scene.objects.is_none()) else {
            return Ok(None);
        };
        let Segments { ref scales, shape, compactness, min_size, ref bands, .. } = *segments;
        let [low, gain, weights] = [0, 1, 2].map(|at| bands.iter().map(|band| band[at]).collect());
        let (scales, stretch) = (scales.clone(), Stretch { low, gain });
        let segmenter = Segmenter { scales, shape, compactness, min_size, stretch, weights };
        Cutter::new(scene, segments.known_indices(), segmenter).map(Some)
    }
}

impl Seen {
    fn role(&self) -> Option<Role> {
        Role::from_name(self.role.as_deref()?)
    }
}

impl Segments {
    fn of(Cutter { segmenter, indices, .. }: &Cutter) -> Self {
        let Segmenter { ref scales, shape, compactness, min_size, ref stretch, ref weights } =
            *segmenter;
        let band = |at: usize| [stretch.low[at], stretch.gain[at], weights[at]];
        Self {
            scales: scales.clone(),
            shape,
            compactness,
            min_size,
            indices: indices.iter().map(|index| index.name().into()).collect(),
            bands: (0..weights.len()).map(band).collect(),
        }
    }

    fn known_indices(&self) -> Vec<SpectralIndex> {
        let find = |name: &String| SpectralIndex::ALL.into_iter().find(|it| it.name() == name);
        self.indices.iter().filter_map(find).collect()
    }

    fn are_sound(&self, bands: usize) -> bool {
        self.scales.first().is_some_and(|&finest| finest > 0.0)
            && self.scales.is_sorted_by(|a, b| a < b)
            && (0.0..=0.9).contains(&self.shape)
            && (0.0..=1.0).contains(&self.compactness)
            && self.bands.len() == bands + self.known_indices().len()
            && self.bands.iter().all(|&[_, gain, weight]| gain > 0.0 && weight >= 0.0)
            && self.bands.iter().any(|&[.., weight]| weight > 0.0)
    }
}

pub fn damaged(name: &str) -> Error {
    Error::Input(format!("{name} is damaged: its recipe cannot be followed"))
}

fn cell(grid: &Grid) -> Option<f64> {
    grid.crs.as_ref().map(|_| grid.typical_cell())
}

/// How many times the larger is the smaller.
fn factor(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

/// "3 bands (red, green, blue)".
fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let (count, names) = (counted(names.len(), "band"), Vec::from_iter(names));
    let shown = names.len() <= 16 && names.iter().all(|name| !name.is_empty());
    if shown { format!("{count} ({})", names.join(", ")) } else { count }
}
