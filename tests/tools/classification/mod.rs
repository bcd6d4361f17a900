mod labels;
mod learners;
mod model_file;
mod tables;
mod validation;

use crate::common::noise;
use arpent::classify::{Kind, Model, Samples, Settings, ranking};
use arpent::job::Job;
use ndarray::Array2;

const KINDS: [Kind; 4] = [Kind::Forest, Kind::Svm, Kind::Mlp, Kind::Stack];

/// Quick settings.
fn settings(kind: Kind) -> Settings {
    Settings { kind, trees: 20, epochs: Some(30), ..Settings::default() }
}

/// Three classes in turn. Class c stands out by `gap` in feature c, and the rest is noise in 0..1.
fn blobs(rows: usize, width: usize, gap: f32, seed: u64) -> Samples {
    let mut noise = noise(seed);
    let value = |(row, column)| noise() as f32 + gap * f32::from(row % 3 == column);
    let classes = (0..rows as u32).map(|row| row % 3).collect();
    Samples::new(Array2::from_shape_fn((rows, width), value), classes, 3)
}

fn fit(samples: &Samples, settings: &Settings) -> Model {
    Job::run(|job| Model::fit(job, samples, settings)).unwrap()
}

fn predict(model: &Model, rows: &Array2<f32>) -> Array2<f32> {
    Job::run(|job| model.predict(job, rows.view())).unwrap()
}

fn accuracy(model: &Model, samples: &Samples) -> f64 {
    let found = predict(model, &samples.features);
    let pairs = found.rows().into_iter().zip(&samples.classes);
    pairs.filter(|&(row, &class)| ranking(row).0 == class as usize).count() as f64
        / samples.len() as f64
}
