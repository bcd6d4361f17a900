//! Joins neighbours whose band means differ little: spectral difference segmentation.

use super::graph::{Graph, Rule};
use super::{Census, Stretch, borders};
use crate::grid::Raster;
use crate::job::{Job, Result};

/// Band means that are stretched and weighted, so that the cost is a plain sum.
struct Means {
    bands: usize,
    cells: Vec<u32>,
    values: Vec<f64>,
}

impl Means {
    fn of(&self, object: u32) -> &[f64] {
        &self.values[object as usize * self.bands..][..self.bands]
    }
}

impl Rule for Means {
    fn count(&self) -> usize {
        self.cells.len()
    }

    fn cells(&self, object: u32) -> u32 {
        self.cells[object as usize]
    }

    fn cost(&self, a: u32, b: u32, _: u32) -> f32 {
        self.of(a).iter().zip(self.of(b)).map(|(a, b)| (a - b).abs()).sum::<f64>() as f32
    }

    fn merge(&mut self, keep: u32, gone: u32, _: u32) {
        let (keep, gone) = (keep as usize, gone as usize);
        self.cells[keep] += self.cells[gone];
        let share = f64::from(self.cells[gone]) / f64::from(self.cells[keep]);
        for band in 0..self.bands {
            let (to, from) = (keep * self.bands + band, gone * self.bands + band);
            self.values[to] += (self.values[from] - self.values[to]) * share;
        }
    }

    fn retain(&mut self, objects: &[u32]) {
        self.values = objects.iter().flat_map(|&object| self.of(object)).copied().collect();
        self.cells = objects.iter().map(|&object| self.cells(object)).collect();
    }
}

/// Merges until no neighbours' weighted mean absolute difference is under `limit`. `census` is that
/// of `labels`, every cell of which has image data. Returns the new labels and the objects' sizes.
pub fn merge_similar(
    job: &Job,
    labels: &Raster<u32>,
    census: Census,
    stretch: &Stretch,
    weights: &[f64],
    limit: f64,
) -> Result<(Raster<u32>, Vec<u32>)> {
    let (count, bands, total) = (census.objects.len(), weights.len(), weights.iter().sum::<f64>());
    let borders = borders(job, labels)?;
    let bytes = Graph::<Means>::working_bytes(count, borders.len()) + count * 16 * bands;
    let _memory = job.budget().reserve(
        bytes,
        "the graph of objects",
        "use fewer objects or a smaller --extent",
    )?;
    let value = |index: usize| {
        let band = index % bands;
        census.mean(index / bands, band) * stretch.gain[band] * weights[band] / total
    };
    let cells = census.objects.iter().map(|object| object.cells).collect();
    let rule = Means { bands, cells, values: (0..count * bands).map(value).collect() };
    let mut graph = Graph::of_borders(rule, &census, borders);
    let mut merger = graph.merger(std::iter::empty());
    merger.merge_under(job, limit as f32)?;
    let numbers: Vec<_> = merger.finish().into_iter().map(|number| number + 1).collect();
    Ok((census.paint(labels, &numbers), graph.rule.cells))
}
