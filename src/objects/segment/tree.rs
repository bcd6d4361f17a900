//! Halves the image down to tiles, and joins their object graphs on the way back up.
//!
//! The tree depends on the image's size alone, so threads cannot change the result. Only graphs
//! travel upward; what is needed to label the cells afterwards waits in the store.

use super::Plan;
use super::block::Block;
use super::leaf::Leaf;
use crate::grid::{Piece, TILE, Window};
use crate::job::{Error, Job, Pass, Reservation, Result};
use crate::objects::graph::Rule;
use std::sync::Mutex;

const WHAT: &str = "the graph of objects";
const ADVICE: &str = "use a larger --scale or a smaller --extent";

/// How the objects of each block became those of the block above.
pub enum Tree {
    Leaf { window: Window, objects: Piece<u16> },
    Join { halves: Box<[Tree; 2]>, first_count: usize, numbers: Piece<u32> },
}

/// One tile's cells as numbers of its own objects, and each of those objects' label.
pub struct Labelled {
    pub window: Window,
    pub objects: Piece<u16>,
    pub labels: Piece<u32>,
}

pub struct Grown {
    pub block: Block,
    pub tree: Tree,
    pub memory: Reservation,
}

struct Grower<'a> {
    job: &'a Job,
    plan: &'a Plan<'a>,
    pass: Pass<'a>,
    tiles: usize,
    idle: Mutex<Vec<Leaf>>,
}

pub fn grow(job: &Job, plan: &Plan) -> Result<Grown> {
    let grid = &plan.image.grid;
    let tiles = grid.width.div_ceil(TILE) * grid.height.div_ceil(TILE);
    Grower { job, plan, pass: job.pass(tiles), tiles, idle: Mutex::default() }.grow(grid.window())
}

impl Grower<'_> {
    fn grow(&self, window: Window) -> Result<Grown> {
        let Some([first, second]) = halves(window) else {
            self.pass.tick()?;
            let spare = self.idle.lock().unwrap().pop();
            let mut leaf = spare.unwrap_or_else(|| Leaf::new(self.plan));
            let (block, objects) = leaf.segment(self.job, self.plan, window)?;
            self.idle.lock().unwrap().push(leaf);
            let tree = Tree::Leaf { window, objects: Piece::new(self.job, objects)? };
            return Ok(Grown { memory: self.reserve(&block)?, block, tree });
        };
        let (first, second) = rayon::join(|| self.grow(first), || self.grow(second));
        let (first, second) = (first?, second?);
        let mut block = first.block;
        let first_count = block.graph.rule.count();
        let numbers = Piece::new(self.job, block.join(self.job, self.plan, second.block)?)?;
        drop((first.memory, second.memory));
        let tree = Tree::Join { halves: Box::new([first.tree, second.tree]), first_count, numbers };
        Ok(Grown { memory: self.reserve(&block)?, block, tree })
    }

    fn reserve(&self, block: &Block) -> Result<Reservation> {
        let budget = self.job.budget();
        budget.reserve(block.bytes(), WHAT, ADVICE).map_err(|error| match error {
            // The need of the whole image, judged from the part that is done.
            Error::Memory(_) => {
                let so_far = (budget.reserved() + block.bytes()).max(budget.limit());
                budget.refusal(
                    (so_far as f64 * 1.25 * self.tiles as f64 / self.pass.done() as f64) as usize,
                    WHAT,
                    ADVICE,
                )
            }
            other => other,
        })
    }
}

/// Splits the longer side at a tile border.
fn halves(window: Window) -> Option<[Window; 2]> {
    let [across, down] = [window.width, window.height].map(|side| side.div_ceil(TILE));
    if across * down == 1 {
        None
    } else if across >= down {
        let width = across / 2 * TILE;
        Some([
            Window { width, ..window },
            Window { x: window.x + width, width: window.width - width, ..window },
        ])
    } else {
        let height = down / 2 * TILE;
        Some([
            Window { height, ..window },
            Window { y: window.y + height, height: window.height - height, ..window },
        ])
    }
}

impl Tree {
    /// Hands the `labels` of this block's objects down to its tiles.
    pub fn label(self, job: &Job, labels: &[u32]) -> Result<Vec<Labelled>> {
        job.check()?;
        match self {
            Self::Leaf { window, objects } => {
                Ok(vec![Labelled { window, objects, labels: Piece::new(job, labels.to_vec())? }])
            }
            Self::Join { halves, first_count, numbers } => {
                let below: Vec<_> =
                    numbers.load()?.iter().map(|&number| labels[number as usize]).collect();
                drop(numbers);
                let ([first, second], (early, late)) = (*halves, below.split_at(first_count));
                let (first, second) =
                    rayon::join(|| first.label(job, early), || second.label(job, late));
                Ok(first?.into_iter().chain(second?).collect())
            }
        }
    }
}
