//! Everything that decides which features are computed, and how.

use super::channels::ASPECT;
use super::columns::Columns;
use super::components::Components;
use crate::grid::{Band, Raster, Role, column_names, plain_name};
use crate::job::{Error, Job, Result};
use crate::objects::{SpectralIndex, Stretch, band_pair};
use serde::{Deserialize, Serialize};

/// Above this many bands, context and texture use principal components.
const MANY_BANDS: usize = 20;
/// How many of those components give texture.
const TEXTURED_COMPONENTS: usize = 3;
const MOST_LEVELS: usize = 32;

/// What an image without near infrared gets in place of the usual indices.
const VISIBLE: [(&str, [Role; 2]); 3] = [
    ("green_red", [Role::Green, Role::Red]),
    ("green_blue", [Role::Green, Role::Blue]),
    ("red_blue", [Role::Red, Role::Blue]),
];

/// A kind of features.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Set {
    Spectral,
    Indices,
    Terrain,
    Shape,
    Texture,
    /// The other kinds, for an object's parents and neighbours.
    Context,
}

impl Set {
    pub const ALL: [Set; 6] =
        [Self::Spectral, Self::Indices, Self::Terrain, Self::Shape, Self::Texture, Self::Context];
}

/// What a recipe is asked for. A set that the inputs cannot give adds no column.
pub struct Wanted<'a> {
    pub sets: &'a [Set],
    /// The bands of the label raster.
    pub levels: usize,
    /// The bands that give texture, from 0; if none, brightness or principal components.
    pub texture: &'a [usize],
    /// The terrain factors. One named `aspect` holds degrees from north.
    pub terrain: &'a [Band],
}

/// The features of one scene, in a form that gives the same ones on another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Only those that add columns.
    pub(super) sets: Vec<Set>,
    pub(super) levels: usize,
    /// The image's bands, as columns name them.
    pub(super) bands: Vec<String>,
    /// Each index, and the two bands whose normalised difference it is.
    pub(super) indices: Vec<(String, [usize; 2])>,
    pub(super) components: Components,
    pub(super) terrain: Vec<String>,
    pub(super) textures: Vec<Grey>,
}

/// A source of texture: `offset + Σ weight·plane`, on 0-255. Planes are the bands and then the components.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Grey {
    /// Empty for brightness.
    pub name: String,
    pub offset: f32,
    pub weights: Vec<(usize, f32)>,
}

impl Grey {
    /// The mean of some stretched bands.
    fn of_bands(name: &str, bands: &[usize], stretch: &Stretch) -> Self {
        let gain = |band: usize| stretch.gain[band] / bands.len() as f64;
        Self {
            name: name.into(),
            offset: -bands.iter().map(|&band| stretch.low[band] * gain(band)).sum::<f64>() as f32,
            weights: bands.iter().map(|&band| (band, gain(band) as f32)).collect(),
        }
    }

    /// Components have a variance of 1, and 2.5 deviations either way span the grey levels.
    fn of_component(name: String, plane: usize) -> Self {
        Self { name, offset: 128.0, weights: vec![(plane, 128.0 / 2.5)] }
    }
}

impl Recipe {
    /// Give the whole image, not a clipped one, so that a trial predicts the full run.
    pub fn fit(job: &Job, image: &Raster<f32>, wanted: &Wanted) -> Result<Self> {
        let has = |set| wanted.sets.contains(&set);
        let count = image.bands.len();
        if let Some(band) = wanted.texture.iter().find(|&&band| band >= count) {
            let number = band + 1;
            return Err(Error::Usage(format!("texture is asked of band {number} of {count}")));
        }
        let indices = if has(Set::Indices) { indices(&image.bands) } else { Vec::new() };
        let terrain = wanted.terrain.iter().filter(|_| has(Set::Terrain));
        let terrain: Vec<_> = terrain.map(|band| plain_name(&band.name)).collect();
        let adds = |&set: &Set| match set {
            Set::Indices => !indices.is_empty(),
            Set::Terrain => !terrain.is_empty(),
            _ => has(set),
        };
        let sets: Vec<_> = Set::ALL.into_iter().filter(adds).collect();
        if sets.iter().all(|&set| set == Set::Context) {
            let cause = "these sets give no feature: indices need band roles, terrain a DEM, and context another set";
            return Err(Error::Usage(cause.into()));
        }
        let reduced = has(Set::Spectral) || (has(Set::Texture) && wanted.texture.is_empty());
        let components = if count > MANY_BANDS && reduced {
            Components::fit(job, image)?
        } else {
            Components::default()
        };
        let others = indices.iter().map(|(name, _)| name).chain(&terrain).cloned();
        let bands = column_names(&image.bands, others.chain(components.names()).collect());
        let textures = if !has(Set::Texture) {
            Vec::new()
        } else if wanted.texture.is_empty() && components.count() > 0 {
            let first = components.names().take(TEXTURED_COMPONENTS).zip(count..);
            first.map(|(name, plane)| Grey::of_component(name, plane)).collect()
        } else {
            let (stretch, all) = (Stretch::fit(job, image)?, Vec::from_iter(0..count));
            let chosen = all.iter().filter(|band| wanted.texture.contains(band));
            let own: Vec<_> =
                chosen.map(|&band| Grey::of_bands(&bands[band], &[band], &stretch)).collect();
            if own.is_empty() { vec![Grey::of_bands("", &all, &stretch)] } else { own }
        };
        let levels = if has(Set::Context) { wanted.levels } else { 1 };
        Ok(Self { sets, levels, bands, indices, components, terrain, textures })
    }

    /// The names of the features, in the order of the table's columns.
    pub fn names(&self) -> Vec<String> {
        Columns::of(self).names
    }

    pub fn has(&self, set: Set) -> bool {
        self.sets.contains(&set)
    }

    /// The terrain factors that it needs, in order, as columns name them.
    pub fn terrain(&self) -> &[String] {
        &self.terrain
    }

    /// Aspect takes two.
    pub(super) fn terrain_planes(&self) -> usize {
        self.terrain.len() + self.terrain.iter().filter(|name| *name == ASPECT).count()
    }

    /// Fails unless the rasters are like those it was fitted to. A recipe may come from a file.
    pub(super) fn check(&self, levels: usize, bands: usize, factors: usize) -> Result<()> {
        let planes = self.bands.len() + self.components.count();
        let sound = self.levels > 0
            && self.components.fits(self.bands.len())
            && self.indices.iter().flat_map(|(_, pair)| pair).all(|&band| band < self.bands.len())
            && self.textures.iter().flat_map(|grey| &grey.weights).all(|item| item.0 < planes);
        let cause = if !sound {
            "the recipe of the features is damaged".into()
        } else if self.levels > MOST_LEVELS {
            format!("the objects have {} levels, and the limit is {MOST_LEVELS}", self.levels)
        } else if bands != self.bands.len() {
            let (count, names) = (self.bands.len(), self.bands.join(", "));
            format!("the features need {count} bands ({names}), and the image has {bands}")
        } else if levels < self.levels {
            format!("the features need {} levels of objects, not {levels}", self.levels)
        } else if factors != self.terrain_planes() {
            format!("the features need a DEM, for {}", self.terrain.join(", "))
        } else {
            return Ok(());
        };
        Err(Error::Input(cause))
    }
}

fn indices(bands: &[Band]) -> Vec<(String, [usize; 2])> {
    let possible = |list: [(&str, [Role; 2]); 3]| -> Vec<_> {
        let found = |(name, roles)| Some((String::from(name), band_pair(bands, roles).ok()?));
        list.into_iter().filter_map(found).collect()
    };
    let usual = possible(SpectralIndex::ALL.map(|index| (index.name(), index.roles())));
    if usual.is_empty() { possible(VISIBLE) } else { usual }
}
