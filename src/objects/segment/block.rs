//! The objects of a rectangle of the image, and the joining of two such rectangles.

use super::Plan;
use super::cost::Precise;
use super::parked::Parked;
use crate::grid::{Grid, Window};
use crate::job::{Job, Result};
use crate::objects::graph::{Edge, Graph, NONE};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Top,
    Bottom,
    Left,
    Right,
}

impl Side {
    pub const ALL: [Side; 4] = [Self::Top, Self::Bottom, Self::Left, Self::Right];

    /// Whether the image goes on beyond this side of `window`.
    pub fn is_inner(self, window: Window, grid: &Grid) -> bool {
        [window.y > 0, window.bottom() < grid.height, window.x > 0, window.right() < grid.width]
            [self as usize]
    }

    /// The cells along this side, as places in a row-major array of `window`.
    pub fn cells(self, window: Window) -> impl Iterator<Item = usize> {
        let Window { width, height, .. } = window;
        let start = [0, (height - 1) * width, 0, width - 1][self as usize];
        let (step, count) =
            if matches!(self, Self::Top | Self::Bottom) { (1, width) } else { (width, height) };
        (0..count).map(move |index| start + index * step)
    }
}

/// The object (or `NONE`) and the zone of each cell along each [`Side`].
pub type Sides = [Vec<(u32, i32)>; 4];

pub struct Block {
    pub window: Window,
    pub graph: Graph<Precise>,
    pub sides: Sides,
}

impl Block {
    pub fn empty(plan: &Plan, window: Window) -> Self {
        let graph = Graph {
            rule: Precise::new(plan.bands.len().div_ceil(2), plan.weights),
            edges: Vec::new(),
        };
        Self {
            window,
            graph,
            sides: Side::ALL.map(|side| side.cells(window).map(|_| (NONE, 0)).collect()),
        }
    }

    /// Joins a block with the one to its right or below it, and merges on. Objects at an inner
    /// side stay frozen, since not all their neighbours are known. Also returns the new number of
    /// each object, the first block's first.
    pub fn join(job: &Job, plan: &Plan, first: Parked, second: Parked) -> Result<(Self, Vec<u32>)> {
        let mut graph = Self::empty(plan, first.window).graph;
        let (objects, edges) = first.joint_size(&second);
        graph.rule.forms.reserve_exact(objects);
        graph.rule.moments.reserve_exact(objects * graph.rule.groups);
        graph.edges.reserve_exact(edges);
        let (window, sides) = (first.window, first.unpack(&mut graph)?);
        let (other, other_sides) = (second.window, second.unpack(&mut graph)?);
        let mut this = Self { window, graph, sides };
        let numbers = this.sew(job, plan, other, other_sides)?;
        Ok((this, numbers))
    }

    fn sew(
        &mut self,
        job: &Job,
        plan: &Plan,
        other: Window,
        other_sides: Sides,
    ) -> Result<Vec<u32>> {
        let Graph { rule, edges } = &mut self.graph;
        let beside = other.y == self.window.y;
        let (near, far) =
            if beside { (Side::Right, Side::Left) } else { (Side::Bottom, Side::Top) };
        let facing = self.sides[near as usize].iter().zip(&other_sides[far as usize]);
        let mut seam: Vec<_> = facing
            .filter(|(a, b)| a.0 != NONE && b.0 != NONE && a.1 == b.1)
            .map(|(a, b)| [a.0, b.0])
            .collect();
        seam.sort_unstable();
        let old_edges = edges.len();
        edges.extend(
            seam.chunk_by(|a, b| a == b).map(|run| Edge::new(rule, run[0], run.len() as u32)),
        );
        let new_edges = old_edges..edges.len();

        for (side, cells) in Side::ALL.into_iter().zip(other_sides) {
            if side == near {
                self.sides[side as usize] = cells;
            } else if side != far {
                self.sides[side as usize].extend(cells);
            }
        }
        self.window.width = other.right() - self.window.x;
        self.window.height = other.bottom() - self.window.y;

        let inner =
            Side::ALL.into_iter().filter(|side| side.is_inner(self.window, &plan.image.grid));
        let frozen = inner
            .flat_map(|side| &self.sides[side as usize])
            .map(|cell| cell.0)
            .filter(|&object| object != NONE);
        let mut merger = self.graph.merger(frozen);
        if plan.colour_only {
            merger.merge_alike(new_edges, Precise::uniform);
        }
        merger.merge_under(job, plan.limit)?;
        let numbers = merger.finish();
        renumber(&mut self.sides, |object| numbers[object as usize]);
        Ok(numbers)
    }
}

pub fn renumber(sides: &mut Sides, number: impl Fn(u32) -> u32) {
    for (object, _) in sides.iter_mut().flatten().filter(|cell| cell.0 != NONE) {
        *object = number(*object);
    }
}
