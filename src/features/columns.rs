//! Which columns a recipe gives, what they are called, and where their values come from.

use super::channels::{ASPECT, DIRECTIONS};
use super::recipe::{Recipe, Set};
use super::survey::Tally;
use super::{shape, texture};
use crate::grid::Grid;

/// In the order in which `Moments` gives them.
const STATISTICS: [&str; 5] = ["mean", "sd", "min", "max", "range"];
/// The shape features that say something when they are averaged over neighbours.
const SHARED_SHAPES: [&str; 4] = ["width", "length_width", "shape_index", "rectangular_fit"];

/// How far a feature goes into the context.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    Own,
    Parents,
    Neighbours,
}

/// Some columns that are computed together.
enum Source {
    /// The first `count` of the statistics.
    Channel {
        channel: usize,
        count: usize,
    },
    /// Brightness and the largest difference, over this many bands.
    Brightness(usize),
    Shape,
    Texture(usize),
}

#[derive(Default)]
pub struct Columns {
    sources: Vec<Source>,
    reaches: Vec<Reach>,
    /// An object's own features, then each ancestor's, then the means over each ring of neighbours.
    pub names: Vec<String>,
    /// Those of an object's own columns that its children get.
    pub inherited: Vec<usize>,
    /// Those that are averaged over neighbours.
    pub shared: Vec<usize>,
    /// The means of the bands, or of their components, by which neighbours are alike.
    pub colours: Vec<usize>,
}

impl Columns {
    pub fn of(recipe: &Recipe) -> Self {
        let mut this = Self::default();
        this.add_channels(recipe);
        if recipe.has(Set::Shape) {
            let reach = |name| {
                if SHARED_SHAPES.contains(&name) { Reach::Neighbours } else { Reach::Parents }
            };
            this.add(Source::Shape, shape::NAMES.map(|name| (name.into(), reach(name))));
        }
        for (index, grey) in recipe.textures.iter().enumerate() {
            let name = |name| format!("glcm_{name}_{}", grey.name).trim_end_matches('_').into();
            // Energy is the root of the angular second moment, so one of them is enough.
            let reach = |name| if name == "asm" { Reach::Own } else { Reach::Neighbours };
            this.add(Source::Texture(index), texture::NAMES.map(|own| (name(own), reach(own))));
        }
        if recipe.has(Set::Context) {
            let reaching =
                |reach| (0..this.width()).filter(|&at| this.reaches[at] >= reach).collect();
            (this.inherited, this.shared) = (reaching(Reach::Parents), reaching(Reach::Neighbours));
            let parents =
                (2..=recipe.levels).map(|level| (format!("level{level}"), &this.inherited));
            let neighbours =
                ["near", "wide", "alike", "far"].map(|prefix| (prefix.into(), &this.shared));
            for (prefix, columns) in parents.chain(neighbours) {
                for &column in columns {
                    this.names.push(format!("{prefix}_{}", this.names[column]));
                }
            }
        }
        this
    }

    fn add(&mut self, source: Source, columns: impl IntoIterator<Item = (String, Reach)>) {
        self.sources.push(source);
        for (name, reach) in columns {
            self.names.push(name);
            self.reaches.push(reach);
        }
    }

    fn add_channel(&mut self, channel: usize, name: &str, reaches: &[Reach]) {
        let names = STATISTICS.iter().map(|statistic| format!("{statistic}_{name}"));
        let source = Source::Channel { channel, count: reaches.len() };
        self.add(source, names.zip(reaches.iter().copied()));
    }

    fn add_channels(&mut self, recipe: &Recipe) {
        use Reach::{Neighbours, Own, Parents};
        let full = [Neighbours, Neighbours, Parents, Parents, Parents];
        let (bands, components) = (recipe.bands.len(), recipe.components.count());
        if recipe.has(Set::Spectral) {
            for (channel, name) in recipe.bands.iter().enumerate() {
                self.add_channel(channel, name, if components > 0 { &[Own, Own] } else { &full });
            }
            for (channel, name) in (bands..).zip(recipe.components.names()) {
                self.add_channel(channel, &name, &full);
            }
            let is_colour =
                |&at: &usize| self.reaches[at] == Neighbours && self.names[at].starts_with("mean_");
            self.colours = (0..self.width()).filter(is_colour).collect();
            let names = ["brightness", "max_difference"];
            self.add(Source::Brightness(bands), names.map(|name| (name.into(), Neighbours)));
        }
        let mut channel = bands + components;
        for name in recipe.indices.iter().map(|(name, _)| name).chain(&recipe.terrain) {
            if name == ASPECT {
                for part in DIRECTIONS {
                    self.add(Source::Channel { channel, count: 1 }, [(part.into(), Neighbours)]);
                    channel += 1;
                }
            } else {
                self.add_channel(channel, name, &full[..2]);
                channel += 1;
            }
        }
    }

    /// The number of an object's own features.
    pub fn width(&self) -> usize {
        self.reaches.len()
    }

    /// Sets a whole object's own features.
    pub fn describe(&self, tally: &Tally, grid: &Grid, out: &mut [f32]) {
        let mut out = out.iter_mut();
        let mut put = |values: &[f64]| {
            for (value, out) in values.iter().zip(&mut out) {
                // Adding 0 turns -0 into 0, which not every format tells apart.
                *out = (*value as f32).clamp(f32::MIN, f32::MAX) + 0.0;
            }
        };
        for source in &self.sources {
            match *source {
                Source::Channel { channel, count } => {
                    put(&tally.moments.statistics(channel)[..count])
                }
                Source::Brightness(bands) => {
                    put(&brightness((0..bands).map(|band| tally.moments.statistics(band)[0])));
                }
                Source::Shape => put(&tally.footprint.features(grid)),
                Source::Texture(index) => put(&tally.pairs[index].features()),
            }
        }
    }
}

/// The mean of the band means, and their range as a share of it.
fn brightness(means: impl ExactSizeIterator<Item = f64>) -> [f64; 2] {
    let (count, start) = (means.len() as f64, [0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY]);
    let [sum, size, min, max] = means.fold(start, |[sum, size, min, max], mean| {
        [sum + mean, size + mean.abs(), min.min(mean), max.max(mean)]
    });
    // Dividing by the means' sizes keeps the share bounded where bands have either sign.
    [sum / count, if size == 0.0 { 0.0 } else { (max - min) / (size / count) }]
}
