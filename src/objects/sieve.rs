//! The patches of a class map, with those that are too small given to a neighbour.

use super::graph::{Graph, Rule};
use super::{Census, Segmenter, Stretch, borders, segment};
use crate::grid::{Cell, Raster};
use crate::job::{Job, Result};

pub struct Patches {
    /// 4-connected, and numbered from 1.
    pub labels: Raster<u32>,
    /// By label, from 1.
    pub classes: Vec<u8>,
    pub sizes: Vec<u32>,
}

/// A patch goes to the neighbour with the longest border, and the larger of the two keeps its class.
struct Classed {
    cells: Vec<u32>,
    classes: Vec<u8>,
}

impl Rule for Classed {
    fn count(&self) -> usize {
        self.cells.len()
    }

    fn cells(&self, patch: u32) -> u32 {
        self.cells[patch as usize]
    }

    fn cost(&self, _: u32, _: u32, border: u32) -> f32 {
        -(border as f32)
    }

    fn merge(&mut self, keep: u32, gone: u32, _: u32) {
        self.cells[keep as usize] += self.cells[gone as usize];
    }

    fn retain(&mut self, patches: &[u32]) {
        (self.cells, self.classes) =
            patches.iter().map(|&patch| (self.cells(patch), self.classes[patch as usize])).unzip();
    }
}

/// No patch has fewer than `min_size` cells unless it has no neighbour, and no two of one class touch.
pub fn sieve(job: &Job, classes: &Raster<u8>, min_size: u32) -> Result<Patches> {
    job.expect_passes(3);
    let values = classes.map(|class| if class.is_valid() { f32::from(class) } else { f32::NAN });
    // Codes differ by at least 1, so only equal cells merge.
    let (stretch, weights) = (Stretch::none(1), vec![1.0]);
    let equal = Segmenter {
        scales: vec![0.5],
        shape: 0.0,
        compactness: 0.0,
        min_size: 1,
        stretch,
        weights,
    };
    let labels = segment(job, &values, None, &equal)?.labels;
    let (census, borders) = (Census::take(job, &labels, Some(&values))?, borders(job, &labels)?);
    let bytes = Graph::<Classed>::working_bytes(census.objects.len(), borders.len());
    let _memory = job.budget().reserve(bytes, "the graph of patches", "use a larger --cell")?;
    let patch = |row: usize| (census.objects[row].cells, census.mean(row, 0).round() as u8);
    let (cells, classes) = (0..census.objects.len()).map(patch).unzip();
    let rule = Classed { cells, classes };
    let mut graph = Graph::of_borders(rule, &census, borders);
    let edges = 0..graph.edges.len();
    let mut merger = graph.merger(std::iter::empty());
    merger.merge_small(job, |rule, patch| rule.cells(patch) < min_size)?;
    merger.merge_alike(edges, |rule, a, b| rule.classes[a as usize] == rule.classes[b as usize]);
    let numbers: Vec<_> = merger.finish().into_iter().map(|number| number + 1).collect();
    Ok(Patches {
        labels: census.paint(&labels, &numbers),
        classes: graph.rule.classes,
        sizes: graph.rule.cells,
    })
}
