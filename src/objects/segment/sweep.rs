//! The first rounds, within one tile.
//!
//! Here most objects change in every round, so each round sweeps plain arrays without branching
//! on the data. Once few merge, the rest is left to the graph, which follows changes instead.

use super::cost::Objects;
use crate::grid::TILE;
use crate::job::{Job, Result};
use crate::objects::graph::{ALONE, affordable, edge_of, key, rank};
use multiversion::multiversion;
use wide::f32x4;

/// Cells of a tile are numbered in 16 bits.
const CELLS: usize = 1 << 16;
const _: () = assert!(TILE * TILE <= CELLS);

#[derive(Clone, Copy, Default)]
pub struct Link {
    /// The lower object's number, and above it the higher one's.
    ends: u32,
    pub border: u32,
    rank: u32,
}

impl Link {
    #[inline(always)]
    pub fn new(lower: usize, higher: usize) -> Self {
        Self { ends: (lower | higher << 16) as u32, border: 1, rank: 0 }
    }

    #[inline(always)]
    pub fn ends(self) -> (usize, usize) {
        (usize::from(self.ends as u16), (self.ends >> 16) as usize)
    }
}

/// Arrays that one thread uses for tile after tile. Of two objects, the lower number stays.
pub struct Sweep {
    pub objects: Objects<f32x4>,
    pub links: Vec<Link>,
    pub alive: Vec<u16>,
    /// An object itself, or an earlier one that it went into.
    pub parent: Box<[u16; CELLS]>,
    /// What `best` starts from in each round: `FROZEN` or `ALONE`.
    pub floor: Box<[u64; CELLS]>,
    best: Box<[u64; CELLS]>,
    changed: Box<[bool; CELLS]>,
    pairs: Vec<u32>,
    /// Links whose ends have changed.
    stale: Vec<Link>,
    table: Vec<u32>,
}

fn array<T: Clone>(value: T) -> Box<[T; CELLS]> {
    vec![value; CELLS].into_boxed_slice().try_into().ok().expect("that many")
}

/// Runs rounds until one merges less than a pair per `patience` links.
/// The first `costed` links have their costs already.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
pub fn rounds(
    sweep: &mut Sweep,
    job: &Job,
    limit: f32,
    patience: usize,
    costed: usize,
) -> Result<()> {
    match sweep.objects.groups {
        1 => sweep.rounds(job, 1, rank(limit), patience, costed),
        2 => sweep.rounds(job, 2, rank(limit), patience, costed),
        groups => sweep.rounds(job, groups, rank(limit), patience, costed),
    }
}

impl Sweep {
    pub fn new(objects: Objects<f32x4>) -> Self {
        let (links, alive, pairs, stale, table) = Default::default();
        let (parent, floor, best, changed) = (array(0), array(0), array(0), array(false));
        Self { objects, links, alive, parent, floor, best, changed, pairs, stale, table }
    }

    /// Starts on all of `objects`, none of them frozen.
    pub fn begin(&mut self) {
        let count = self.objects.forms.len();
        self.alive.clear();
        self.alive.extend((0..count).map(|object| object as u16));
        self.parent[..count].copy_from_slice(&self.alive);
        self.floor[..count].fill(ALONE);
    }

    /// For each object that it began with, the place in `alive` of the one that it is part of now,
    /// plus `offset`; `u16::MAX` if it never was alive.
    pub fn numbers(&self, offset: usize) -> Vec<u16> {
        let mut numbers = vec![u16::MAX; self.objects.forms.len()];
        for (number, &object) in (offset..).zip(&self.alive) {
            numbers[usize::from(object)] = number as u16;
        }
        // A parent comes before its children, so its number is already final.
        for object in 0..numbers.len() {
            numbers[object] = numbers[usize::from(self.parent[object])];
        }
        numbers
    }

    /// Takes over what is left of another sweep, and returns its [`Sweep::numbers`] here.
    pub fn append(&mut self, other: &Self) -> Vec<u16> {
        let numbers = other.numbers(self.objects.forms.len());
        other.alive.iter().for_each(|&object| self.objects.add_copy(&other.objects, object.into()));
        self.links.extend(other.links.iter().map(|&link| {
            let (a, b) = link.ends();
            Link { ends: Link::new(numbers[a].into(), numbers[b].into()).ends, ..link }
        }));
        numbers
    }

    /// Without shape, equal neighbours cost 0, the least there is, so they all merge sooner or later.
    /// Left to the rounds, a uniform area would grow by one cell in each.
    pub fn join_equal_cells(&mut self) {
        let (groups, parent) = (self.objects.groups, &mut self.parent);
        let root = |parent: &mut [u16; CELLS], mut cell: usize| {
            while usize::from(parent[cell]) != cell {
                parent[cell] = parent[usize::from(parent[cell])];
                cell = usize::from(parent[cell]);
            }
            cell
        };
        let means = |cell: usize| {
            self.objects.moments[cell * groups..][..groups].iter().map(|moments| moments.mean)
        };
        for (a, b) in
            self.links.iter().map(|link| link.ends()).filter(|&(a, b)| means(a).eq(means(b)))
        {
            let (a, b) = (root(parent, a), root(parent, b));
            parent[a.max(b)] = a.min(b) as u16;
        }
        self.changed[..self.objects.forms.len()].fill(false);
        for cell in self.alive.iter().map(|&cell| usize::from(cell)) {
            let first = usize::from(parent[usize::from(parent[cell])]);
            if first != cell {
                parent[cell] = first as u16;
                // The perimeter goes wrong, but has no weight.
                self.objects.absorb(groups, first, cell, 2.0);
                self.floor[first] = self.floor[first].min(self.floor[cell]);
                (self.changed[first], self.changed[cell]) = (true, true);
            }
        }
        self.contract();
    }

    #[inline(always)]
    fn rounds(
        &mut self,
        job: &Job,
        groups: usize,
        limit: u32,
        patience: usize,
        mut costed: usize,
    ) -> Result<()> {
        self.prepare_round();
        let mut pays = true;
        while !self.links.is_empty() {
            job.check()?;
            self.cost(groups, costed);
            if !pays {
                break;
            }
            self.find_pairs(limit);
            for &index in &self.pairs {
                let link = self.links[index as usize];
                let (a, b) = link.ends();
                self.objects.absorb(groups, a, b, link.border as f32);
                self.parent[b] = a as u16;
                (self.changed[a], self.changed[b]) = (true, true);
            }
            costed = self.contract();
            pays = self.pairs.len() * patience >= self.links.len();
        }
        Ok(())
    }

    /// Costs the links from `start` on, four at a time.
    #[inline(always)]
    fn cost(&mut self, groups: usize, start: usize) {
        let count = self.links.len();
        self.links.extend([self.links[0]; 3]);
        for four in self.links[start..].as_chunks_mut::<4>().0 {
            let pair = |index: usize| {
                (four[index].ends().0, four[index].ends().1, four[index].border as f32)
            };
            let costs = self.objects.costs(groups, [pair(0), pair(1), pair(2), pair(3)]);
            four.iter_mut().zip(costs).for_each(|(link, cost)| link.rank = rank(cost));
        }
        self.links.truncate(count);
    }

    /// Lists the links that are the cheapest of both their ends.
    #[inline(always)]
    fn find_pairs(&mut self, limit: u32) {
        let (best, links) = (&mut *self.best, &self.links[..]);
        for (index, link) in links.iter().enumerate() {
            let ((a, b), key) = (link.ends(), key(link.rank, index));
            best[a] = best[a].min(key);
            best[b] = best[b].min(key);
        }
        self.pairs.resize(self.alive.len() / 2 + 1, 0);
        let (pairs, mut count) = (&mut self.pairs[..], 0);
        for &object in &self.alive {
            let own = best[usize::from(object)];
            let index = edge_of(own).min(links.len() - 1);
            let (_, higher) = links[index].ends();
            pairs[count] = index as u32;
            count += usize::from(
                affordable(own, limit) & (higher != usize::from(object)) & (best[higher] == own),
            );
        }
        self.pairs.truncate(count);
    }

    /// Moves links to the merged objects. Returns how many, at the front, are unchanged.
    #[inline(always)]
    fn contract(&mut self) -> usize {
        if self.stale.len() < self.links.len() {
            self.stale.resize(self.links.len(), Link::default());
        }
        let (links, stale, parent, changed) =
            (&mut self.links[..], &mut self.stale[..], &*self.parent, &*self.changed);
        let (mut kept, mut moved) = (0, 0);
        for index in 0..links.len() {
            let link = links[index];
            let (a, b) = link.ends();
            let is_stale = usize::from(changed[a] | changed[b]);
            (links[kept], stale[moved]) = (link, link);
            (kept, moved) = (kept + 1 - is_stale, moved + is_stale);
        }
        for link in &mut stale[..moved] {
            let (a, b) = link.ends();
            let (a, b) = (u32::from(parent[a]), u32::from(parent[b]));
            link.ends = a.min(b) | a.max(b) << 16;
        }
        let count = kept + join_parallel(&mut stale[..moved], &mut links[kept..], &mut self.table);
        self.links.truncate(count);
        self.prepare_round();
        kept
    }

    #[inline(always)]
    fn prepare_round(&mut self) {
        let (alive, mut count) = (&mut self.alive[..], 0);
        for index in 0..alive.len() {
            let object = alive[index];
            let at = usize::from(object);
            (self.best[at], self.changed[at]) = (self.floor[at], false);
            alive[count] = object;
            count += usize::from(self.parent[at] == object);
        }
        self.alive.truncate(count);
    }
}

/// Puts one link per pair of ends into `out`, with the sum of their borders, and returns the count.
/// Links from an object to itself are dropped.
///
/// Each link claims a slot of a hash table, and the last claim stands. The others join the
/// winner if they have its ends, and otherwise try again under another hash.
#[inline(always)]
fn join_parallel(mut links: &mut [Link], out: &mut [Link], table: &mut Vec<u32>) -> usize {
    let (mut count, mut factor) = (0, 0x9E37_79B9u32);
    while !links.is_empty() {
        let bits = (3 * links.len()).next_power_of_two().ilog2();
        table.resize(table.len().max(1 << bits), 0);
        let slot = |link: &Link| (link.ends.wrapping_mul(factor) >> (32 - bits)) as usize;
        for (index, link) in (0..).zip(&*links) {
            table[slot(link)] = index;
        }
        // A winner comes after all that join it, and the losers overwrite only what has been read.
        let mut lost = 0;
        for index in 0..links.len() {
            let link = links[index];
            let winner = table[slot(&link)] as usize;
            let same = links[winner].ends == link.ends;
            links[winner].border += link.border * u32::from(same);
            (out[count], links[lost]) = (link, link);
            count += usize::from((winner == index) & (link.ends().0 != link.ends().1));
            lost += usize::from(!same);
        }
        links = &mut links[..lost];
        factor = factor.wrapping_mul(0x2C1B_3C6D);
    }
    count
}
