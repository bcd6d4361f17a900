//! Rows of numbers, in chunks in the store.

use crate::grid::Piece;
use crate::job::{Job, Result};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

const CHUNK: usize = 2048;
/// A reader holds at most this many chunks, since they may have come from disk.
const HELD: usize = 64;

/// The rows of each chunk of a table of `count` rows.
pub fn chunks(count: usize) -> Vec<Range<usize>> {
    (0..count).step_by(CHUNK).map(|start| start..count.min(start + CHUNK)).collect()
}

pub struct Rows {
    pub width: usize,
    full: Vec<Piece<f32>>,
    last: Vec<f32>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, full: Vec::new(), last: Vec::new() }
    }

    /// Adds whole rows.
    pub fn push(&mut self, job: &Job, mut values: &[f32]) -> Result<()> {
        let size = CHUNK * self.width;
        while !values.is_empty() {
            let (now, later) = values.split_at(values.len().min(size - self.last.len()));
            self.last.extend_from_slice(now);
            if self.last.len() == size {
                self.full.push(Piece::new(job, std::mem::take(&mut self.last))?);
            }
            values = later;
        }
        Ok(())
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { rows: self, held: FxHashMap::default() }
    }
}

/// Reads rows in any order; fastest if they lie near each other.
pub struct Reader<'a> {
    rows: &'a Rows,
    held: FxHashMap<usize, Arc<Vec<f32>>>,
}

impl Reader<'_> {
    pub fn row(&mut self, row: usize) -> Result<&[f32]> {
        let (Rows { width, full, last }, chunk) = (self.rows, row / CHUNK);
        let values = match full.get(chunk) {
            None => last,
            Some(piece) => {
                if !self.held.contains_key(&chunk) {
                    if self.held.len() == HELD {
                        self.held.clear();
                    }
                    self.held.insert(chunk, piece.load()?);
                }
                &*self.held[&chunk]
            }
        };
        Ok(&values[row % CHUNK * width..][..*width])
    }
}
