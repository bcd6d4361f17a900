//! Objects, the borders between them, and what merging them costs.

mod key;
mod merger;

use super::Census;
pub use key::{ALONE, FROZEN, affordable, edge_of, key, rank};

pub const NONE: u32 = u32::MAX;

/// The objects of a graph, and what merging them costs.
pub trait Rule {
    fn count(&self) -> usize;
    fn cells(&self, object: u32) -> u32;
    /// `border` is the length that they share.
    fn cost(&self, a: u32, b: u32, border: u32) -> f32;
    fn merge(&mut self, keep: u32, gone: u32, border: u32);
    /// Some more of an object's border turns out to lie inside it.
    fn enclose(&mut self, _object: u32, _border: u32) {}
    /// Keeps only these objects, which are in rising order.
    fn retain(&mut self, objects: &[u32]);
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [u32; 2],
    /// 0 once the edge is gone.
    pub border: u32,
    rank: u32,
    /// For each end, the next link of that object's list. A link is `2 * edge + end`.
    next: [u32; 2],
}

impl Edge {
    pub fn new(rule: &impl Rule, ends: [u32; 2], border: u32) -> Self {
        Self { ends, border, rank: rank(rule.cost(ends[0], ends[1], border)), next: [NONE; 2] }
    }

    pub fn to_words(self) -> [u32; 4] {
        [self.ends[0], self.ends[1], self.border, self.rank]
    }

    /// The edge again, in a graph where its objects' numbers are higher by `offset`.
    pub fn from_words([a, b, border, rank]: [u32; 4], offset: u32) -> Self {
        Self { ends: [a + offset, b + offset], border, rank, next: [NONE; 2] }
    }
}

/// Objects and the borders between them. Two objects have one edge at most.
pub struct Graph<R> {
    pub rule: R,
    pub edges: Vec<Edge>,
}

impl<R: Rule> Graph<R> {
    /// The graph of the objects in `census`, which `rule` holds by row. `borders` are between labels.
    pub fn of_borders(rule: R, census: &Census, borders: Vec<([u32; 2], u32)>) -> Self {
        let edge = |(ends, border): ([u32; 2], u32)| {
            Edge::new(&rule, ends.map(|label| census.row(label) as u32), border)
        };
        Self { edges: borders.into_iter().map(edge).collect(), rule }
    }
}
