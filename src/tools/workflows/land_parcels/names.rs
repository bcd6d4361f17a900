//! Names for types, from the indicators in which each stands out most.

use crate::grid::{Band, Class};
use crate::learn::Moments;
use crate::report::palette;
use ndarray::Array2;

/// An indicator, and the words for much and for little of it.
const WORDS: [(&str, &str, &str); 12] = [
    ("elevation", "high", "low"),
    ("slope", "steep", "gentle"),
    ("eastness", "east-facing", "west-facing"),
    ("northness", "north-facing", "south-facing"),
    ("aspect", "west-facing", "east-facing"),
    ("surface-ratio", "steep", "gentle"),
    ("curvature", "convex", "concave"),
    ("tpi", "convex", "concave"),
    ("roughness", "steep", "gentle"),
    ("aspect-variation", "uneven", "even"),
    ("twi", "wet", "dry"),
    ("cti", "wet", "dry"),
];

/// A class for each of `count` types, of which `types` gives one, from 1, for each weighted row.
pub fn legend(
    indicators: &[Band],
    rows: &Array2<f64>,
    weights: &[f64],
    types: &[u32],
    count: usize,
) -> Vec<Class> {
    let whole = Moments::of_rows(rows, Some(weights));
    let deviation = whole.deviation();
    let name = |code: u32| {
        let own: Vec<_> = weights
            .iter()
            .zip(types)
            .map(|(weight, &member)| if member == code { *weight } else { 0.0 })
            .collect();
        let mean = ndarray::aview1(&own).dot(rows) / own.iter().sum::<f64>();
        let scores = (mean - &whole.mean) / &deviation;
        let mut marked: Vec<_> = scores
            .iter()
            .zip(indicators)
            .filter(|(score, _)| score.is_finite() && score.abs() > 0.5)
            .collect();
        // The size of a D8 code says nothing that a word could.
        marked.retain(|(_, band)| band.name != "flow-direction");
        marked.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let mut words = Vec::new();
        for (&score, band) in marked {
            let word = match WORDS.iter().find(|(name, ..)| *name == band.name) {
                Some(&(_, much, little)) => if score > 0.0 { much } else { little }.to_string(),
                None => format!("{} {}", if score > 0.0 { "high" } else { "low" }, band.name),
            };
            if words.len() < 3 && !words.contains(&word) {
                words.push(word);
            }
        }
        (
            code as i32,
            format!(
                "{code} {}",
                if words.is_empty() { "average".into() } else { words.join(", ") }
            ),
        )
    };
    // Blue is left to channels and water.
    let colours = (0..1000)
        .map(palette::class)
        .filter(|&[red, green, blue]| blue < red.max(green / 4 * 3))
        .cycle();
    (1..=count as u32)
        .map(name)
        .zip(colours)
        .map(|((code, name), colour)| Class { code, name, colour })
        .collect()
}

pub fn channel(code: u8) -> Class {
    Class { code: code.into(), name: format!("{code} channel"), colour: [16, 52, 140] }
}

pub fn water(code: u8) -> Class {
    Class { code: code.into(), name: format!("{code} water"), colour: [170, 211, 235] }
}
