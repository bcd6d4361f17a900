//! Tiles that are loaded on first use, a slab at a time.
//!
//! A slab is what a source gives efficiently and always alike: whole blocks of a file, or one
//! window of a warp. Readers ask for any window, from any thread.

use super::{Grid, Planes, TILE, Tile, Visitor, Window};
use crate::job::{Job, Result};
use std::sync::{Arc, Mutex};

/// How a raster will be read. It changes speed and memory, never values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reuse {
    /// From top to bottom, once: slabs that the readers have passed are dropped.
    Once,
    /// In any order, or several times: slabs stay in the store.
    Often,
}

/// Gives the planes of a window, one after another, each row-major.
type Load = dyn Fn(&Job, Window, &mut Vec<u8>) -> Result<()> + Send + Sync;

/// The tiles of each plane.
type Slab = Arc<Vec<Vec<Tile>>>;

pub struct Slabs {
    whole: Window,
    size: [usize; 2],
    planes: usize,
    reuse: Reuse,
    slabs: Vec<Mutex<Option<Slab>>>,
    load: Box<Load>,
    /// Buffers for `load`, kept because fresh pages cost more than the copy into them.
    spare: Mutex<Vec<Vec<u8>>>,
}

impl Slabs {
    pub fn new(
        grid: &Grid,
        size: [usize; 2],
        planes: usize,
        reuse: Reuse,
        load: impl Fn(&Job, Window, &mut Vec<u8>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let count = grid.width.div_ceil(size[0]) * grid.height.div_ceil(size[1]);
        let slabs = (0..count).map(|_| Mutex::default()).collect();
        let (whole, spare) = (grid.window(), Mutex::default());
        Self { whole, size, planes, reuse, slabs, load: Box::new(load), spare }
    }

    fn across(&self) -> usize {
        self.whole.width.div_ceil(self.size[0])
    }

    fn index(&self, part: Window) -> usize {
        part.y / self.size[1] * self.across() + part.x / self.size[0]
    }

    fn fill(&self, job: &Job, index: usize, slot: &mut Option<Slab>) -> Result<Slab> {
        if let Some(slab) = slot {
            return Ok(slab.clone());
        }
        job.check()?;
        let [width, height] = self.size;
        let (x, y) = (index % self.across() * width, index / self.across() * height);
        let window =
            self.whole.overlap(Window::new(x, y, width, height)).expect("a slab of the grid");
        self.drop_passed(index);
        let mut bytes = self.spare.lock().unwrap().pop().unwrap_or_default();
        (self.load)(job, window, &mut bytes)?;
        let tiles = window.split(TILE, TILE);
        let cut = |plane| tiles.iter().map(|&tile| Tile::cut(job, plane, window, tile)).collect();
        let slab = bytes.chunks(bytes.len() / self.planes).map(cut).collect::<Result<Vec<_>>>()?;
        self.spare.lock().unwrap().push(bytes);
        Ok(slot.insert(slab.into()).clone())
    }

    fn drop_passed(&self, loading: usize) {
        // Threads work a few rows of slabs apart, and each reads a margin above its own.
        let rows = (rayon::current_num_threads() + 2) * TILE.div_ceil(self.size[1]);
        if self.reuse == Reuse::Once
            && let Some(passed) = loading.checked_sub(rows * self.across())
            && let Ok(mut slot) = self.slabs[passed].try_lock()
        {
            *slot = None;
        }
    }
}

impl Planes for Slabs {
    fn visit(&self, job: &Job, window: Window, visitor: &mut Visitor) -> Result<()> {
        let mut show = |part: Window, slab: Slab| {
            for (plane, tiles) in slab.iter().enumerate() {
                for tile in tiles {
                    if let Some(piece) = tile.window().overlap(part) {
                        tile.view(piece, |view| visitor(plane, piece, view))?;
                    }
                }
            }
            Ok(())
        };
        // Slabs that another thread is loading come last, so that this one loads others meanwhile.
        let mut busy = Vec::new();
        for part in window.split(self.size[0], self.size[1]) {
            let index = self.index(part);
            match self.slabs[index].try_lock().map(|mut slot| self.fill(job, index, &mut slot)) {
                Ok(slab) => show(part, slab?)?,
                Err(_) => busy.push(part),
            }
        }
        for part in busy {
            let index = self.index(part);
            let slab = self.fill(job, index, &mut self.slabs[index].lock().unwrap())?;
            show(part, slab)?;
        }
        Ok(())
    }
}
