//! A block in the store, where it waits for its neighbour. Only blocks that are being joined
//! need memory, so the need is that of the last join, whatever the threads.

use super::block::{Block, Sides, renumber};
use super::cost::{Form, Moments, Precise};
use crate::grid::{Piece, Window};
use crate::job::{Job, Result};
use crate::objects::graph::{Edge, Graph};
use wide::f64x2;

/// Rows per piece, so that packing and unpacking need little room of their own.
const ROWS: usize = 1 << 14;

pub struct Parked {
    pub window: Window,
    sides: Sides,
    forms: Vec<Piece<[f64; 6]>>,
    moments: Vec<Piece<[f64x2; 2]>>,
    edges: Vec<Piece<[u32; 4]>>,
}

fn pack<T: Copy, P: bytemuck::Pod + Send + Sync>(
    job: &Job,
    rows: Vec<T>,
    pack: impl Fn(T) -> P,
) -> Result<Vec<Piece<P>>> {
    rows.chunks(ROWS)
        .map(|rows| Piece::new(job, rows.iter().map(|&row| pack(row)).collect()))
        .collect()
}

fn unpack<T, P: bytemuck::Pod + Send + Sync>(
    pieces: Vec<Piece<P>>,
    rows: &mut Vec<T>,
    unpack: impl Fn(P) -> T,
) -> Result<()> {
    pieces.into_iter().try_for_each(|piece| {
        piece.load().map(|packed| rows.extend(packed.iter().map(|&row| unpack(row))))
    })
}

fn rows<P: bytemuck::Pod + Send + Sync>(pieces: &[Piece<P>]) -> usize {
    pieces.iter().map(Piece::len).sum()
}

impl Parked {
    pub fn new(job: &Job, Block { window, graph, sides }: Block) -> Result<Self> {
        let form = |Form { bounds, cells, perimeter, heterogeneity, first }: Form<f64>| {
            let [low, high]: [f64; 2] = bytemuck::cast(bounds);
            [low, high, cells, perimeter, heterogeneity, first.into()]
        };
        Ok(Self {
            window,
            sides,
            forms: pack(job, graph.rule.forms, form)?,
            moments: pack(job, graph.rule.moments, |moments| [moments.mean, moments.squares])?,
            edges: pack(job, graph.edges, Edge::to_words)?,
        })
    }

    /// The number of its objects.
    pub fn count(&self) -> usize {
        rows(&self.forms)
    }

    /// The objects, and at most the edges, of this and `other` together.
    pub fn joint_size(&self, other: &Self) -> (usize, usize) {
        let seam =
            if other.window.y == self.window.y { self.window.height } else { self.window.width };
        (self.count() + other.count(), rows(&self.edges) + rows(&other.edges) + seam)
    }

    /// The memory that joining them takes.
    pub fn joint_bytes(&self, other: &Self) -> usize {
        let (objects, edges) = self.joint_size(other);
        let moments = (rows(&self.moments) + rows(&other.moments)) * size_of::<Moments<f64x2>>();
        objects * size_of::<Form<f64>>() + moments + Graph::<Precise>::working_bytes(objects, edges)
    }

    /// Adds its objects and edges to `graph`, and returns its sides in the new numbers.
    pub fn unpack(mut self, graph: &mut Graph<Precise>) -> Result<Sides> {
        let offset = graph.rule.forms.len() as u32;
        unpack(
            self.forms,
            &mut graph.rule.forms,
            |[low, high, cells, perimeter, heterogeneity, first]| Form {
                bounds: bytemuck::cast([low, high]),
                cells,
                perimeter,
                heterogeneity,
                first: first as u32,
            },
        )?;
        unpack(self.moments, &mut graph.rule.moments, |[mean, squares]| Moments { mean, squares })?;
        unpack(self.edges, &mut graph.edges, |words| Edge::from_words(words, offset))?;
        renumber(&mut self.sides, |object| object + offset);
        Ok(self.sides)
    }
}
