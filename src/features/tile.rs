//! The cells of one tile, sorted by object.

use super::hierarchy::Hierarchy;
use super::shape::Run;
use crate::grid::Window;
use multiversion::multiversion;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What one object of the finest level has in the tile.
pub struct Patch {
    /// Its row and its ancestors' rows, from fine to coarse.
    pub lineage: Vec<u32>,
    pub runs: Range<usize>,
}

/// Cells are places in planes that have a margin of one cell round the tile.
pub struct Sorted {
    window: Window,
    /// The children of any one ancestor follow each other.
    pub patches: Vec<Patch>,
    pub runs: Vec<Run>,
    /// The steps to the neighbours right, below, below left and below right.
    pub steps: [usize; 4],
    /// For each of those and each cell, the number of levels at which their labels differ.
    pub depths: [Vec<u8>; 4],
}

impl Sorted {
    /// `labels` has a plane per level, with the margin.
    pub fn new(mut labels: Vec<u32>, window: Window, hierarchy: &Hierarchy) -> Self {
        let stride = window.width + 2;
        let size = stride * (window.height + 2);
        labels.truncate(hierarchy.levels.len() * size);
        let (finest, coarser) = labels.split_at_mut(size);
        // A parent is its children, and no more.
        for plane in coarser.chunks_mut(size) {
            let cells = plane.iter_mut().zip(&*finest);
            cells.for_each(|(label, &own)| *label = if own == 0 { 0 } else { *label });
        }
        let steps = [1, stride, stride - 1, stride + 1];
        let depths = steps.map(|step| depths(&labels, size, step));

        let (mut numbers, mut patches, mut found) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut ends = vec![0; window.width];
        for y in 0..window.height {
            let (first, mut count, mut x) = ((y + 1) * stride + 1, 0, 0);
            for (end, &depth) in (1..).zip(&depths[0][first..][..window.width - 1]) {
                ends[count] = end;
                count += usize::from(depth > 0);
            }
            ends[count] = window.width;
            for &end in &ends[..=count] {
                let (label, cells) = (labels[first + x], (end - x) as u32);
                let run = Run { x: (window.x + x) as u32, y: (window.y + y) as u32, cells };
                x = end;
                if label != 0 {
                    let number = *numbers.entry(label).or_insert_with(|| {
                        let lineage = hierarchy.lineage(hierarchy.levels[0].rows[&label]).collect();
                        patches.push(Patch { lineage, runs: 0..0 });
                        patches.len() - 1
                    });
                    patches[number].runs.end += 1;
                    found.push((number as u32, run));
                }
            }
        }
        let (mut runs, mut start) = (vec![Run::default(); found.len()], 0);
        for patch in &mut patches {
            (patch.runs, start) = (start..start, start + patch.runs.end);
        }
        for (number, run) in found {
            let end = &mut patches[number as usize].runs.end;
            runs[*end] = run;
            *end += 1;
        }
        patches.sort_unstable_by(|a, b| a.lineage.iter().rev().cmp(b.lineage.iter().rev()));
        Self { window, patches, runs, steps, depths }
    }

    /// Lists the cells of `patch` in `buffer`.
    pub fn cells<'a>(&self, patch: &Patch, buffer: &'a mut Vec<u32>) -> &'a [u32] {
        // Most runs are short, and writing a fixed number of cells spares a loop for them.
        const BLOCK: usize = 16;
        buffer.resize(self.window.cells() + BLOCK, 0);
        let mut count = 0;
        for run in &self.runs[patch.runs.clone()] {
            let (x, y) = (run.x as usize - self.window.x, run.y as usize - self.window.y);
            let first = (y + 1) * self.steps[1] + x + 1;
            for done in (0..run.cells as usize).step_by(BLOCK) {
                let block: [u32; BLOCK] = std::array::from_fn(|i| (first + done + i) as u32);
                buffer[count + done..][..BLOCK].copy_from_slice(&block);
            }
            count += run.cells as usize;
        }
        &buffer[..count]
    }

    /// How many of `cells` first share an object with the cell to the right, and below, at `level`.
    pub fn joins(&self, cells: &[u32], level: usize) -> [u64; 2] {
        let right = &self.depths[0][..];
        let below = &self.depths[1][..right.len()];
        cells.iter().fold([0; 2], |[across, down], &cell| {
            let joined = |depths: &[u8]| u64::from(depths[cell as usize] == level as u8);
            [across + joined(right), down + joined(below)]
        })
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn depths(labels: &[u32], size: usize, step: usize) -> Vec<u8> {
    let mut depths = vec![0u8; size];
    for plane in labels.chunks(size) {
        for (depth, (a, b)) in depths.iter_mut().zip(plane.iter().zip(&plane[step..])) {
            *depth = depth.wrapping_add(u8::from(a != b));
        }
    }
    depths
}
