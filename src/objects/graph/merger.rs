//! Merges neighbours in rounds: two objects merge when each is the other's cheapest.
//!
//! A round looks only at what the round before changed, so the time follows the number of merges.

use super::{ALONE, Edge, FROZEN, Graph, NONE, Rule, affordable, edge_of, key, rank};
use crate::job::{Job, Result};

/// An object with this many neighbours that all prefer it takes them in one round.
/// One at a time, a lake with a million specks would need a million rounds.
const HUB: usize = 32;

#[derive(Clone, Copy)]
struct Node {
    best: u64,
    head: u32,
    /// Itself, or the object that it went into.
    parent: u32,
    /// At least its number of neighbours.
    degree: u32,
    /// Scratch: the last edge seen that leads here.
    seen: u32,
    merged: bool,
    queued: bool,
}

impl<R: Rule> Graph<R> {
    /// The bytes that merging needs, besides the rule's own.
    pub fn working_bytes(objects: usize, edges: usize) -> usize {
        objects * (size_of::<Node>() + 12) + edges * size_of::<Edge>()
    }

    /// Starts merging. The `frozen` objects do not merge, and those that prefer them wait.
    pub fn merger(&mut self, frozen: impl Iterator<Item = u32>) -> Merger<'_, R> {
        let node = |parent| Node {
            best: ALONE,
            head: NONE,
            parent,
            degree: 0,
            seen: NONE,
            merged: false,
            queued: false,
        };
        let mut nodes: Vec<_> = (0..self.rule.count() as u32).map(node).collect();
        frozen.for_each(|object| nodes[object as usize].best = FROZEN);
        for (index, edge) in self.edges.iter_mut().enumerate() {
            for end in 0..2 {
                let node = &mut nodes[edge.ends[end] as usize];
                edge.next[end] = std::mem::replace(&mut node.head, (2 * index + end) as u32);
                node.best = node.best.min(key(edge.rank, index));
                node.degree += 1;
            }
        }
        let Self { rule, edges } = self;
        Merger { rule, edges, nodes, merged: Vec::new(), changed: Vec::new(), touched: Vec::new() }
    }
}

pub struct Merger<'a, R> {
    rule: &'a mut R,
    edges: &'a mut Vec<Edge>,
    nodes: Vec<Node>,
    /// Objects that grew in this round.
    merged: Vec<u32>,
    /// Objects whose cheapest edge the last round may have changed.
    changed: Vec<u32>,
    touched: Vec<u32>,
}

impl<R: Rule> Merger<'_, R> {
    /// Runs rounds until no mutual pair costs less than `limit`.
    pub fn merge_under(&mut self, job: &Job, limit: f32) -> Result<()> {
        let limit = rank(limit);
        self.changed = (0..self.nodes.len() as u32).collect();
        while !self.changed.is_empty() {
            job.check()?;
            for index in 0..self.changed.len() {
                let object = self.changed[index];
                let Node { best, merged, parent, .. } = self.nodes[object as usize];
                if !affordable(best, limit) || merged || parent != object {
                    continue;
                }
                let [a, b] = self.edges[edge_of(best)].ends;
                if self.nodes[a as usize].best == self.nodes[b as usize].best {
                    let grown = self.contract(edge_of(best));
                    if self.nodes[grown as usize].degree as usize >= HUB {
                        self.take_suitors(grown, limit);
                    }
                }
            }
            self.refresh();
        }
        Ok(())
    }

    /// Merges across each of `edges` whose ends are `alike`, frozen or not.
    pub fn merge_alike(
        &mut self,
        edges: std::ops::Range<usize>,
        alike: impl Fn(&R, u32, u32) -> bool,
    ) {
        for edge in edges {
            let [a, b] = self.edges[edge].ends;
            if a != b && self.edges[edge].border > 0 && alike(self.rule, a, b) {
                self.contract(edge);
            }
        }
        self.refresh();
    }

    /// Merges each object that `is_small` into its cheapest neighbour, cheapest first,
    /// until only those without a neighbour are left.
    pub fn merge_small(&mut self, job: &Job, is_small: impl Fn(&R, u32) -> bool) -> Result<()> {
        let mut small: Vec<_> = (0..self.nodes.len() as u32).collect();
        loop {
            job.check()?;
            small.retain(|&object| {
                let node = &self.nodes[object as usize];
                node.parent == object && node.best != ALONE && is_small(self.rule, object)
            });
            if small.is_empty() {
                return Ok(());
            }
            small.sort_unstable_by_key(|&object| (self.nodes[object as usize].best, object));
            for &object in &small {
                let Node { best, merged, parent, .. } = self.nodes[object as usize];
                if !merged && parent == object {
                    self.contract(edge_of(best));
                }
            }
            self.refresh();
        }
    }

    /// Drops what is gone from the graph, and returns each earlier object's new number.
    pub fn finish(self) -> Vec<u32> {
        let Self { rule, edges, mut nodes, .. } = self;
        let alive: Vec<_> = (0..)
            .zip(&nodes)
            .filter(|(object, node)| node.parent == *object)
            .map(|(object, _)| object)
            .collect();
        rule.retain(&alive);
        let mut numbers = vec![NONE; nodes.len()];
        (0..).zip(alive).for_each(|(number, object)| numbers[object as usize] = number);
        for object in 0..nodes.len() {
            let mut root = object;
            while numbers[root] == NONE {
                root = nodes[root].parent as usize;
            }
            (numbers[object], nodes[object].parent) = (numbers[root], root as u32);
        }
        edges.retain_mut(|edge| {
            edge.ends = edge.ends.map(|end| numbers[end as usize]);
            edge.border > 0
        });
        numbers
    }

    /// Merges an edge's ends, and returns the one that stays. Its list is untidy until `refresh`.
    fn contract(&mut self, edge: usize) -> u32 {
        let [a, b] = self.edges[edge].ends;
        // The smaller one's list is walked, so no edge moves more than log n times.
        let [keep, gone] = if self.rule.cells(a) >= self.rule.cells(b) { [a, b] } else { [b, a] };
        self.rule.merge(keep, gone, std::mem::take(&mut self.edges[edge].border));
        let old = self.nodes[gone as usize];
        self.nodes[gone as usize].parent = keep;
        let node = &mut self.nodes[keep as usize];
        let mut link = old.head;
        while link != NONE {
            let (edge, end) = (&mut self.edges[link as usize / 2], link as usize % 2);
            edge.ends[end] = keep;
            link = edge.next[end];
            if link == NONE {
                edge.next[end] = std::mem::replace(&mut node.head, old.head);
            }
        }
        node.degree += old.degree;
        if old.best == FROZEN {
            node.best = FROZEN;
        }
        if !std::mem::replace(&mut node.merged, true) {
            self.merged.push(keep);
        }
        keep
    }

    /// The edges of an object with the neighbours that they lead to.
    fn neighbours(&self, object: u32) -> impl Iterator<Item = (usize, u32)> {
        let first = Some(self.nodes[object as usize].head).filter(|&link| link != NONE);
        let next = |&link: &u32| {
            Some(self.edges[link as usize / 2].next[link as usize % 2]).filter(|&link| link != NONE)
        };
        let links =
            std::iter::successors(first, next).map(|link| (link as usize / 2, link as usize % 2));
        links
            .filter(|&(edge, _)| self.edges[edge].border > 0)
            .map(|(edge, end)| (edge, self.edges[edge].ends[1 - end]))
    }

    fn take_suitors(&mut self, mut hub: u32, limit: u32) {
        let prefers = |(edge, other): (usize, u32)| {
            let Node { best, merged, .. } = self.nodes[other as usize];
            (!merged && affordable(best, limit) && edge_of(best) == edge).then_some((best, other))
        };
        let mut suitors: Vec<_> = self.neighbours(hub).filter_map(prefers).collect();
        if suitors.len() < HUB {
            return;
        }
        suitors.sort_unstable();
        for (best, suitor) in suitors {
            // The hub has grown since this edge was costed.
            if rank(self.rule.cost(hub, suitor, self.edges[edge_of(best)].border)) < limit {
                hub = self.contract(edge_of(best));
            }
        }
    }

    /// Brings edges and cheapest neighbours up to date with this round's merges.
    fn refresh(&mut self) {
        let mut merged = std::mem::take(&mut self.merged);
        merged.retain(|&object| self.nodes[object as usize].parent == object);
        self.changed.clear();
        self.touched.clear();
        merged.iter().for_each(|&object| self.tidy(object));
        for &index in &self.touched {
            let edge = &mut self.edges[index as usize];
            edge.rank = rank(self.rule.cost(edge.ends[0], edge.ends[1], edge.border));
            for end in edge.ends {
                let best = &mut self.nodes[end as usize].best;
                *best = key(edge.rank, index as usize).min(*best);
            }
        }
        for index in 0..self.changed.len() {
            let object = self.changed[index];
            let best =
                self.neighbours(object).map(|(edge, _)| key(self.edges[edge].rank, edge)).min();
            let node = &mut self.nodes[object as usize];
            (node.best, node.queued) = (best.unwrap_or(ALONE), false);
        }
        merged.iter().for_each(|&object| self.nodes[object as usize].merged = false);
        self.changed.append(&mut merged);
        self.merged = merged;
    }

    /// Leaves one edge to each neighbour of a merged object, and lists what must be looked at again.
    fn tidy(&mut self, object: u32) {
        let (mut link, mut head, mut degree) = (self.nodes[object as usize].head, NONE, 0);
        let start = self.touched.len();
        while link != NONE {
            let (index, end) = (link as usize / 2, link as usize % 2);
            let Edge { ends, border, next, .. } = self.edges[index];
            let (this, other) = (std::mem::replace(&mut link, next[end]), ends[1 - end]);
            if border == 0 {
                continue;
            }
            let node = &mut self.nodes[other as usize];
            if !node.merged && !node.queued && node.best != FROZEN && edge_of(node.best) == index {
                node.queued = true;
                self.changed.push(other);
            }
            if other == object {
                self.edges[index].border = 0;
                self.rule.enclose(object, border);
            } else if node.seen != NONE {
                self.edges[index].border = 0;
                self.edges[node.seen as usize].border += border;
            } else {
                node.seen = index as u32;
                self.edges[index].next[end] = std::mem::replace(&mut head, this);
                self.touched.push(index as u32);
                degree += 1;
            }
        }
        for &index in &self.touched[start..] {
            let [a, b] = self.edges[index as usize].ends;
            self.nodes[(a ^ b ^ object) as usize].seen = NONE;
        }
        let node = &mut self.nodes[object as usize];
        (node.head, node.degree) = (head, degree);
        node.best = if node.best == FROZEN { FROZEN } else { ALONE };
    }
}
