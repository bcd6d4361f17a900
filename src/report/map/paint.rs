//! Turns a sample into pixels. Stretches come from the overview, so that a detail matches it.

use super::picture::{Key, Pixels};
use super::sample::{Sample, borders};
use super::{Base, Map};
use crate::grid::{Cell, Class};
use crate::report::palette::{self, Colour, mix};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

const PAPER: Colour = [244, 244, 241];
/// Stretches are fitted to about so many values.
const FITTED: usize = 20_000;
/// A level is not outlined if more than this share of neighbouring squares differ.
const CROWDED: f64 = 0.18;

pub struct Painter<'a> {
    map: &'a Map,
    /// For each band of an image.
    stretch: Vec<[f32; 2]>,
    range: [f32; 2],
    legend: Vec<Class>,
    colours: FxHashMap<i32, Colour>,
}

/// The 2nd and 98th percentiles, or the extremes if those are equal.
fn usual_range(count: usize, value: impl Fn(usize) -> f32) -> [f32; 2] {
    let some = (0..count).step_by((count / FITTED) | 1).map(value);
    let mut values: Vec<_> = some.filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f32::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return [0.0, 1.0] };
    let ranges = [last / 50, 0].map(|cut| [values[cut], values[last - cut]]);
    ranges.into_iter().find(|[low, high]| low < high).unwrap_or([values[0] - 1.0, values[0] + 1.0])
}

fn position(value: f32, [low, high]: [f32; 2]) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

impl<'a> Painter<'a> {
    pub fn fit(map: &'a Map, sample: &Sample) -> Self {
        let layers = &sample.layers;
        let range_of = |plane: &[f32]| usual_range(plane.len(), |index| plane[index]);
        let given = map.measure.as_ref().and_then(|measure| measure.range);
        let mut legend =
            map.classes.as_ref().map_or(Vec::new(), |raster| raster.bands[0].classes.clone());
        if legend.is_empty() {
            let runs = layers.classes.chunk_by(|a, b| a == b).map(|run| run[0]);
            let mut codes =
                Vec::from_iter(FxHashSet::from_iter(runs.filter(|code| code.is_valid())));
            codes.sort_unstable();
            legend = palette::legend(codes.into_iter().map(|code| (code, code.to_string())));
        }
        Self {
            map,
            stretch: layers.base.chunks(sample.size.cells()).map(range_of).collect(),
            range: given.unwrap_or_else(|| range_of(&layers.measure)),
            colours: legend.iter().map(|class| (class.code, class.colour)).collect(),
            legend,
        }
    }

    pub fn key(self) -> Key {
        let ramp = self
            .map
            .measure
            .as_ref()
            .map(|measure| (measure.label.clone(), measure.ramp, self.range));
        Key { classes: self.legend, ramp }
    }

    pub fn paint(&self, sample: &Sample) -> Pixels {
        let size = sample.size;
        // Gentle ground is exaggerated, or plains would be blank.
        let mut lift = 1.0;
        if let Some(Base::Relief(_)) = self.map.base {
            let steepness = |index: usize| {
                let [east, north] =
                    gradient(sample, self.per_square(sample, index / size.width), index);
                east.hypot(north)
            };
            lift = (0.7 / usual_range(size.cells(), steepness)[1]).clamp(1.0, 20.0);
        }
        let mut colours = vec![PAPER; size.cells()];
        colours.par_chunks_mut(size.width).enumerate().for_each(|(y, row)| {
            let per_square = self.per_square(sample, y).map(|along| along.map(|v| v * lift));
            for (index, colour) in (y * size.width..).zip(row) {
                *colour = self.colour(sample, per_square, index);
            }
        });
        self.outlined(sample, colours)
    }

    /// What a rise of one metre per square, across and down, adds to the gradient east and north.
    fn per_square(&self, sample: &Sample, y: usize) -> [[f32; 2]; 2] {
        let [across, down] = self.map.grid.steps(sample.window.y + y * sample.step);
        let scale = (across[0] * down[1] - across[1] * down[0]) * sample.step as f64;
        [[down[1], -down[0]], [-across[1], across[0]]]
            .map(|along| along.map(|v| (v / scale) as f32))
    }

    fn colour(&self, sample: &Sample, per_square: [[f32; 2]; 2], index: usize) -> Colour {
        let (layers, cells) = (&sample.layers, sample.size.cells());
        let class = layers.classes.get(index).and_then(|code| self.colours.get(code)).copied();
        let fill = class.or_else(|| {
            let value = layers.measure.get(index).filter(|value| value.is_valid())?;
            Some(self.map.measure.as_ref()?.ramp.at(position(*value, self.range)))
        });
        match &self.map.base {
            Some(Base::Relief(_)) if layers.base[index].is_valid() => {
                // The sun stands in the north-west, 45° high.
                let [east, north] = gradient(sample, per_square, index);
                let light =
                    (0.707 + 0.5 * (east - north)) / (1.0 + east * east + north * north).sqrt();
                match fill {
                    Some(fill) => {
                        fill.map(|v| (f32::from(v) * (0.55 + 0.6 * light.max(0.0))) as u8)
                    }
                    None => mix([66, 72, 84], [255, 254, 248], light.max(0.0)),
                }
            }
            Some(Base::Image(_)) if layers.base[index].is_valid() => {
                let image = [0, 1, 2].map(|band: usize| {
                    let band = band.min(self.stretch.len() - 1);
                    (255.0 * position(layers.base[band * cells + index], self.stretch[band])) as u8
                });
                fill.map_or(image, |fill| mix(image, fill, 0.72))
            }
            _ => fill.unwrap_or(PAPER),
        }
    }

    /// A small sample is enlarged first, so that its lines are thinner than its cells.
    fn outlined(&self, sample: &Sample, colours: Vec<Colour>) -> Pixels {
        let size = sample.size;
        let levels: Vec<_> = sample.layers.labels.chunks(size.cells()).collect();
        if levels.is_empty() {
            return Pixels { width: size.width, colours, hidden_levels: 0 };
        }
        let zoom = (self.map.side * 2 / 3 / size.width.max(size.height)).max(1);
        let crowded = |labels: &[u32]| {
            let valid = labels.iter().filter(|label| label.is_valid()).count();
            zoom == 1 && borders(labels, size, size) as f64 > CROWDED * valid as f64
        };
        let hidden_levels = levels.iter().take_while(|labels| crowded(labels)).count();
        let on_image = matches!(self.map.base, Some(Base::Image(_))) && self.map.classes.is_none();
        let ink = |under: Colour| match under.map(u32::from).iter().sum::<u32>() {
            _ if !on_image => [16, 18, 24],
            ..420 => [255, 226, 40],
            _ => [190, 30, 0],
        };
        let width = size.width * zoom;
        let mut pixels = vec![PAPER; colours.len() * zoom * zoom];
        pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let last_row = (y + 1) % zoom == 0 && y / zoom + 1 < size.height;
            for (x, square) in row.chunks_mut(zoom).enumerate() {
                let index = y / zoom * size.width + x;
                square.fill(colours[index]);
                for (level, labels) in levels.iter().enumerate().skip(hidden_levels) {
                    let strength = 0.9 * 0.6f32.powi((levels.len() - 1 - level) as i32);
                    if last_row && labels[index] != labels[index + size.width] {
                        square.fill(mix(colours[index], ink(colours[index]), strength));
                    } else if x + 1 < size.width && labels[index] != labels[index + 1] {
                        square[zoom - 1] = mix(colours[index], ink(colours[index]), strength);
                    }
                }
            }
        });
        Pixels { width, colours: pixels, hidden_levels }
    }
}

/// The rise per metre east and north, from the neighbours that have data.
fn gradient(sample: &Sample, [across, down]: [[f32; 2]; 2], index: usize) -> [f32; 2] {
    let (heights, width) = (&sample.layers.base, sample.size.width);
    let rise = |before: bool, after: bool, stride: usize| {
        let before = if before { heights[index] - heights[index - stride] } else { f32::NAN };
        let after = if after { heights[index + stride] - heights[index] } else { f32::NAN };
        [0.5 * (before + after), before, after]
            .into_iter()
            .find(|rise| rise.is_valid())
            .unwrap_or(0.0)
    };
    let x = index % width;
    let rises =
        [rise(x > 0, x + 1 < width, 1), rise(index >= width, index + width < heights.len(), width)];
    [0, 1].map(|axis| rises[0] * across[axis] + rises[1] * down[axis])
}
