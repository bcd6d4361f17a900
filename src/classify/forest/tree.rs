//! A grown tree, and the way of rows through it.

use crate::classify::{Fault, packed, require};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::hint::select_unpredictable;

const LEAF: u32 = u32::MAX;
/// The steps that rows take before those in a leaf are set aside.
const STRIDE: usize = 6;

/// Values above the threshold go on to node `next + 1`, and others to `next`.
/// In a leaf, `next` is a class, or the count of classes plus the number of a mixture.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    pub feature: u32,
    pub threshold: f32,
    pub next: u32,
}

impl Node {
    pub fn leaf(next: u32) -> Self {
        Self { feature: LEAF, threshold: 0.0, next }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    #[serde(with = "packed")]
    pub nodes: Vec<Node>,
    /// The share of every class, for each leaf whose samples no feature tells apart.
    #[serde(with = "packed")]
    pub mixtures: Vec<f32>,
}

impl Tree {
    pub fn mixed_leaf(&mut self, shares: impl Iterator<Item = (u32, f32)>, classes: usize) -> Node {
        let start = self.mixtures.len();
        self.mixtures.resize(start + classes, 0.0);
        shares.for_each(|(class, share)| self.mixtures[start + class as usize] = share);
        Node::leaf((classes + start / classes) as u32)
    }

    /// Adds this tree's vote for each of the `chosen` rows of `table` to its row of `votes`.
    pub fn vote(
        &self,
        (table, width): (&[f32], usize),
        chosen: impl Iterator<Item = usize>,
        (votes, classes): (&mut [f32], usize),
    ) {
        // All rows take one step at a time, so that no step waits for another, or branches.
        let mut walking: Vec<(u32, u32)> = chosen.map(|row| (row as u32, 0)).collect();
        let mut arrived = vec![(0, 0); walking.len() + 1];
        let mut done = 0;
        while !walking.is_empty() {
            for _ in 0..STRIDE {
                for (row, node) in &mut walking {
                    let Node { feature, threshold, next } = self.nodes[*node as usize];
                    let value = table[*row as usize * width + (feature as usize).min(width - 1)];
                    *node = select_unpredictable(
                        feature == LEAF,
                        *node,
                        next + u32::from(value > threshold),
                    );
                }
            }
            let mut kept = 0;
            for at in 0..walking.len() {
                let (row, node) = walking[at];
                let Node { feature, next, .. } = self.nodes[node as usize];
                (walking[kept], arrived[done]) = ((row, node), (row, next));
                kept += usize::from(feature != LEAF);
                done += usize::from(feature == LEAF);
            }
            walking.truncate(kept);
        }
        for &(row, leaf) in &arrived[..done] {
            let votes = &mut votes[row as usize * classes..][..classes];
            match (leaf as usize).checked_sub(classes) {
                None => votes[leaf as usize] += 1.0,
                Some(mixture) => {
                    let shares = &self.mixtures[mixture * classes..];
                    votes.iter_mut().zip(shares).for_each(|(vote, share)| *vote += share);
                }
            }
        }
    }

    pub fn check(&self, width: usize, classes: usize) -> Result<(), Fault> {
        let leaves = classes + self.mixtures.len() / classes;
        let sound = |(at, node): (usize, &Node)| match node.feature {
            LEAF => (node.next as usize) < leaves,
            // Every step leads forward, so every walk ends.
            feature => {
                (feature as usize) < width
                    && (at + 1..self.nodes.len() - 1).contains(&(node.next as usize))
            }
        };
        require(!self.nodes.is_empty(), "a tree is empty")?;
        require(
            self.nodes.iter().enumerate().all(sound),
            "a tree has a branch that leads nowhere",
        )?;
        let shares = self.mixtures.iter().all(|share| (0.0..=1.0).contains(share));
        require(shares, "a leaf has shares outside 0 to 1")
    }
}
