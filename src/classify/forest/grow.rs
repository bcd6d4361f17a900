//! Grows one tree in full, on a bootstrap sample.

use super::bins::Column;
use super::split::{LANES, Member, Part, Scratch, search};
use super::tree::{Node, Tree};
use crate::classify::samples::Random;
use rand::Rng;

/// What all the trees of a forest grow from.
pub struct Ground<'a> {
    pub columns: &'a [Column],
    pub classes: &'a [u32],
    pub rows_by_class: &'a [Vec<usize>],
    pub weights: &'a [f32],
    /// Draws every class equally often. Weights alone would hardly move a full tree.
    pub balance: bool,
}

pub struct Grown {
    pub tree: Tree,
    pub in_bag: Vec<bool>,
    /// The fall in weighted Gini impurity that each feature brought.
    pub gains: Vec<f32>,
}

struct Split {
    feature: usize,
    bin: u8,
    score: f32,
}

impl Ground<'_> {
    pub fn grow(&self, mut random: Random) -> Grown {
        let (mut members, in_bag) = self.bootstrap(&mut random);
        let mut tree = Tree { nodes: vec![Node::leaf(0)], mixtures: Vec::new() };
        let mut gains = vec![0.0; self.columns.len()];
        let mut features: Vec<usize> = (0..self.columns.len()).collect();
        let (mut scratch, mut parts) = (Scratch::default(), Vec::new());
        let mut spare = members.clone();

        let mut open = vec![(0, 0..members.len())];
        while let Some((node, range)) = open.pop() {
            let here = &mut members[range.clone()];
            self.find_parts(here, &mut parts);
            if let [only] = parts[..] {
                tree.nodes[node] = Node::leaf(only.class);
                continue;
            }
            let weight: f32 = parts.iter().map(|part| part.weight).sum();
            let Some(split) = self.choose(here, &parts, &mut features, &mut scratch, &mut random)
            else {
                let shares = parts.iter().map(|part| (part.class, part.weight / weight));
                tree.nodes[node] = tree.mixed_leaf(shares, self.rows_by_class.len());
                continue;
            };
            let unsplit = parts.iter().map(|part| part.weight.powi(2)).sum::<f32>() / weight;
            gains[split.feature] += (split.score - unsplit).max(0.0);

            let (count, threshold) =
                divide(here, &self.columns[split.feature], split.bin, &mut spare);
            let left = tree.nodes.len();
            tree.nodes[node] = Node { feature: split.feature as u32, threshold, next: left as u32 };
            tree.nodes.extend([Node::leaf(0); 2]);
            let middle = range.start + count;
            open.extend([(left + 1, middle..range.end), (left, range.start..middle)]);
        }
        Grown { tree, in_bag, gains }
    }

    /// The members are in order of class, and `divide` keeps them so.
    fn bootstrap(&self, random: &mut Random) -> (Vec<Member>, Vec<bool>) {
        let count = self.classes.len();
        let mut draws = vec![0u32; count];
        let present: Vec<_> = self.rows_by_class.iter().filter(|rows| !rows.is_empty()).collect();
        // Drawing a rare class more often would only repeat it, so the others are drawn less: down
        // to its size, but not so far that a few stray samples stunt every tree.
        let rarest = present.iter().map(|rows| rows.len()).min().unwrap_or(0);
        let total = if self.balance { (rarest * present.len()).max(count / 4) } else { count };
        for draw in 0..total {
            let row = if self.balance {
                let rows = present[draw % present.len()];
                rows[random.random_range(0..rows.len() as u32) as usize]
            } else {
                random.random_range(0..count as u32) as usize
            };
            draws[row] += 1;
        }
        let member = |&row: &usize| Member {
            row: row as u32,
            weight: draws[row] as f32 * self.weights[row],
        };
        let drawn = self.rows_by_class.iter().flatten().filter(|&&row| draws[row] > 0);
        (drawn.map(member).collect(), draws.iter().map(|&times| times > 0).collect())
    }

    fn find_parts(&self, members: &[Member], parts: &mut Vec<Part>) {
        parts.clear();
        let class_of = |member: &Member| self.classes[member.row as usize];
        let mut start = 0;
        while let Some(first) = members.get(start) {
            let class = class_of(first);
            let end = start + members[start..].partition_point(|member| class_of(member) == class);
            let weight = members[start..end].iter().map(|member| member.weight).sum();
            parts.push(Part { class, start, end, weight });
            start = end;
        }
    }

    /// The best split on √features drawn at random. Those constant in the node do not count.
    fn choose(
        &self,
        members: &[Member],
        parts: &[Part],
        features: &mut [usize],
        scratch: &mut Scratch,
        random: &mut Random,
    ) -> Option<Split> {
        let (mut best, mut wanted, mut drawn) = (None::<Split>, features.len().isqrt(), 0);
        while wanted > 0 && drawn < features.len() {
            let batch = drawn..features.len().min(drawn + wanted.min(LANES));
            let mut columns: [&[u8]; LANES] = Default::default();
            for (column, at) in columns.iter_mut().zip(batch.clone()) {
                features.swap(at, random.random_range(at as u32..features.len() as u32) as usize);
                *column = &self.columns[features[at]].bins;
            }
            let found = search(&columns[..batch.len()], members, parts, scratch);
            drawn = batch.end;
            for (lane, &feature) in features[batch].iter().enumerate() {
                let score = found.score[lane];
                wanted -= usize::from(score > 0.0);
                if score > best.as_ref().map_or(0.0, |best| best.score) {
                    best = Some(Split { feature, bin: found.bin[lane] as u8, score });
                }
            }
        }
        best
    }
}

/// Moves the members up to `bin` to the front, in order. Gives their count and the threshold.
fn divide(members: &mut [Member], column: &Column, bin: u8, spare: &mut [Member]) -> (usize, f32) {
    let (mut left, mut right, mut least_gap) = (0, 0, u8::MAX);
    for at in 0..members.len() {
        let member = members[at];
        let its_bin = column.bins[member.row as usize];
        (members[left], spare[right]) = (member, member);
        left += usize::from(its_bin <= bin);
        right += usize::from(its_bin > bin);
        // Bins on the left wrap round to gaps larger than any on the right.
        least_gap = least_gap.min(its_bin.wrapping_sub(bin + 1));
    }
    members[left..].copy_from_slice(&spare[..right]);
    (left, column.between(bin, bin + 1 + least_gap))
}
