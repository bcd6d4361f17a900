//! Halves the image down to tiles, and joins their object graphs on the way back up.
//!
//! The tree depends on the image's size alone, so threads cannot change the result. Only graphs
//! travel upward; what is needed to label the cells afterwards waits in the store.

use super::Plan;
use super::block::Block;
use super::leaf::Leaf;
use super::parked::Parked;
use crate::grid::{Piece, TILE, Window};
use crate::job::{Error, Job, Pass, Reservation, Result};
use std::sync::{Mutex, RwLock};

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
    idle: Mutex<Vec<Leaf>>,
    /// Joins share this. One that the budget cannot hold beside others takes it alone.
    joining: RwLock<()>,
}

pub fn grow(job: &Job, plan: &Plan) -> Result<Grown> {
    let grid = &plan.image.grid;
    let pass = job.pass(grid.width.div_ceil(TILE) * grid.height.div_ceil(TILE));
    Grower { job, plan, pass, idle: Mutex::default(), joining: RwLock::default() }
        .grow(grid.window(), Ok)
}

impl Grower<'_> {
    /// Segments `window`, and hands the result to `then` while it still has its turn.
    fn grow<T>(&self, window: Window, then: impl FnOnce(Grown) -> Result<T>) -> Result<T> {
        let Some([first, second]) = halves(window) else {
            self.pass.tick()?;
            let spare = self.idle.lock().unwrap().pop();
            let mut leaf = spare.unwrap_or_else(|| Leaf::new(self.plan));
            let (block, objects) = leaf.segment(self.job, self.plan, window)?;
            self.idle.lock().unwrap().push(leaf);
            let tree = Tree::Leaf { window, objects: Piece::new(self.job, objects)? };
            return then(Grown { block, tree, memory: self.reserve(0, window)? });
        };
        let (first, second) = rayon::join(|| self.park(first), || self.park(second));
        let ((first, first_tree), (second, second_tree)) = (first?, second?);
        if window == self.plan.image.grid.window() {
            self.idle.lock().unwrap().clear();
        }
        let bytes = first.joint_bytes(&second);
        let (mut shared, mut alone) = (Some(self.joining.read()), None);
        let memory = self.reserve(bytes, window).or_else(|_| {
            drop(shared.take());
            alone = Some(self.joining.write());
            self.reserve(bytes, window)
        })?;
        let first_count = first.count();
        let (block, numbers) = Block::join(self.job, self.plan, first, second)?;
        let (halves, numbers) =
            (Box::new([first_tree, second_tree]), Piece::new(self.job, numbers)?);
        then(Grown { block, tree: Tree::Join { halves, first_count, numbers }, memory })
    }

    fn park(&self, window: Window) -> Result<(Parked, Tree)> {
        self.grow(window, |grown| Ok((Parked::new(self.job, grown.block)?, grown.tree)))
    }

    fn reserve(&self, bytes: usize, window: Window) -> Result<Reservation> {
        let budget = self.job.budget();
        budget.reserve(bytes, WHAT, ADVICE).map_err(|error| match error {
            // The need of the whole image, judged from this part.
            Error::Memory(_) => {
                let parts = self.plan.image.grid.window().cells() as f64 / window.cells() as f64;
                budget.refusal(
                    budget.reserved() + (bytes as f64 * parts * 1.1) as usize,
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
