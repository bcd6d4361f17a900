//! The first rounds, within one tile.
//!
//! Here most objects change in every round, so each round sweeps plain arrays without branching
//! on the data. Once few merge, the rest is left to the graph, which follows changes instead.

use super::Plan;
use super::block::{Block, Side};
use super::cost::{Moments, Objects, Precise};
use crate::grid::{Raster, TILE, Window};
use crate::job::{Job, Result};
use crate::objects::graph::{ALONE, Edge, FROZEN, Graph, NONE, affordable, edge_of, key, rank};
use wide::f32x4;

/// Cells of a leaf are numbered in 16 bits.
const CELLS: usize = 1 << 16;
const _: () = assert!(TILE * TILE <= CELLS);

/// A sweep costs about as much as the graph takes for one merge per this many edges.
const EDGES_PER_MERGE: usize = 100;

/// Squares of larger values would overflow.
const LARGEST: f32 = 1e12;

#[derive(Clone, Copy, Default)]
struct Link {
    /// The lower object's number, and above it the higher one's.
    ends: u32,
    border: u32,
    rank: u32,
}

impl Link {
    #[inline(always)]
    fn ends(self) -> (usize, usize) {
        (usize::from(self.ends as u16), (self.ends >> 16) as usize)
    }
}

/// Arrays that one thread uses for leaf after leaf. An object has the number of its first cell.
pub struct Leaf {
    objects: Objects<f32x4>,
    values: Vec<f32>,
    links: Vec<Link>,
    /// Links whose ends have changed.
    stale: Vec<Link>,
    /// Finds a stale link by its ends.
    table: Vec<u32>,
    alive: Vec<u16>,
    pairs: Vec<u32>,
    best: Box<[u64; CELLS]>,
    /// What `best` starts from in each round.
    floor: Box<[u64; CELLS]>,
    parent: Box<[u16; CELLS]>,
    changed: Box<[bool; CELLS]>,
}

fn array<T: Clone>(value: T) -> Box<[T; CELLS]> {
    vec![value; CELLS].into_boxed_slice().try_into().ok().expect("that many")
}

impl Leaf {
    pub fn new(plan: &Plan) -> Self {
        Self {
            objects: Objects::new(plan.bands.len().div_ceil(4), plan.weights),
            values: Vec::new(),
            links: Vec::new(),
            stale: Vec::new(),
            table: Vec::new(),
            alive: Vec::new(),
            pairs: Vec::new(),
            best: array(0),
            floor: array(0),
            parent: array(0),
            changed: array(false),
        }
    }

    /// The tile's objects, and the number of each cell's object. `u16::MAX` is no data,
    /// unless there are that many objects, which leaves no room for any.
    pub fn segment(&mut self, job: &Job, plan: &Plan, window: Window) -> Result<(Block, Vec<u16>)> {
        self.values.resize(window.cells() * plan.image.bands.len(), 0.0);
        plan.image.read_into(job, window, &mut self.values)?;
        let valid = Raster::valid_cells(&self.values, window.cells());
        if !valid.contains(&true) {
            return Ok((Block::empty(plan, window), Vec::new()));
        }
        let zones = plan.zones.map(|zones| zones.read(job, window)).transpose()?;
        self.start(plan, window, &valid, zones.as_deref());
        if plan.colour_only {
            self.join_equal_cells();
        }
        match self.objects.groups {
            1 => self.rounds(job, 1, plan.limit),
            2 => self.rounds(job, 2, plan.limit),
            groups => self.rounds(job, groups, plan.limit),
        }?;
        Ok(self.finish(plan, window, &valid, zones.as_deref()))
    }

    /// Makes each cell an object.
    fn start(&mut self, plan: &Plan, window: Window, valid: &[bool], zones: Option<&[i32]>) {
        let (Window { width, height, .. }, cells, groups) =
            (window, window.cells(), self.objects.groups);
        let objects = &mut self.objects;
        objects.moments.resize(cells * groups, Moments::default());
        for (group, bands) in plan.bands.chunks(4).enumerate() {
            let lane = |lane: usize| {
                bands.get(lane).copied().unwrap_or(super::Scaling { gain: 0.0, ..bands[0] })
            };
            let lanes = [0, 1, 2, 3].map(lane);
            let planes = lanes.map(|lane| &self.values[lane.band * cells..][..cells]);
            let (low, gain) =
                (f32x4::from(lanes.map(|lane| lane.low)), f32x4::from(lanes.map(|lane| lane.gain)));
            for (cell, moments) in objects.moments.chunks_exact_mut(groups).enumerate() {
                let mean = (f32x4::from(planes.map(|plane| plane[cell])) - low) * gain;
                let mean = mean.fast_max((-LARGEST).into()).fast_min(LARGEST.into());
                moments[group] = Moments { mean, squares: f32x4::ZERO };
            }
        }
        let mut forms = std::mem::take(&mut objects.forms);
        forms.clear();
        for y in window.y..window.bottom() {
            let row = y * plan.image.grid.width;
            forms.extend(
                (window.x as i32..window.right() as i32)
                    .map(|x| objects.cell(x as f32, y as f32, row as u32 + x as u32)),
            );
        }
        objects.forms = forms;

        self.alive.clear();
        self.alive.extend((0..cells).filter(|&cell| valid[cell]).map(|cell| cell as u16));
        (0..cells).for_each(|cell| self.parent[cell] = cell as u16);
        self.floor[..cells].fill(ALONE);
        for side in Side::ALL.into_iter().filter(|side| side.is_inner(window, &plan.image.grid)) {
            side.cells(window).for_each(|cell| self.floor[cell] = FROZEN);
        }
        self.links.resize(2 * cells, Link::default());
        let mut count = 0;
        for y in 0..height {
            for x in 0..width {
                let a = y * width + x;
                for (b, exists) in [(a + 1, x + 1 < width), (a + width, y + 1 < height)] {
                    self.links[count] = Link { ends: (a | b << 16) as u32, border: 1, rank: 0 };
                    count += usize::from(
                        exists
                            && valid[a] & valid[b]
                            && zones.is_none_or(|zones| zones[a] == zones[b]),
                    );
                }
            }
        }
        self.links.truncate(count);
    }

    /// Without shape, equal neighbours cost 0, the least there is, so they all merge sooner or later.
    /// Left to the rounds, a uniform area would grow by one cell in each.
    fn join_equal_cells(&mut self) {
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
        self.changed.fill(false);
        for cell in self.alive.iter().map(|&cell| usize::from(cell)) {
            let first = usize::from(parent[usize::from(parent[cell])]);
            if first != cell {
                parent[cell] = first as u16;
                // The perimeter goes wrong, but has no weight.
                self.objects.absorb(groups, first, cell, 2);
                self.floor[first] = self.floor[first].min(self.floor[cell]);
                (self.changed[first], self.changed[cell]) = (true, true);
            }
        }
        self.contract();
    }

    #[inline(always)]
    fn rounds(&mut self, job: &Job, groups: usize, limit: f32) -> Result<()> {
        let (limit, mut costed) = (rank(limit), 0);
        self.prepare_round();
        while !self.links.is_empty() {
            job.check()?;
            for link in &mut self.links[costed..] {
                let (a, b) = link.ends();
                link.rank = rank(self.objects.growth(groups, a, b, link.border));
            }
            self.find_pairs(limit);
            for &index in &self.pairs {
                let link = self.links[index as usize];
                let (a, b) = link.ends();
                self.objects.absorb(groups, a, b, link.border);
                self.parent[b] = a as u16;
                (self.changed[a], self.changed[b]) = (true, true);
            }
            costed = self.contract();
            if self.pairs.len() * EDGES_PER_MERGE < self.links.len() {
                break;
            }
        }
        Ok(())
    }

    /// Lists the links that are the cheapest of both their ends.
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

    /// Moves links to the merged objects and joins those that now run in parallel.
    /// Returns how many links, at the front, are unchanged.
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
            let is_stale = changed[a] | changed[b];
            let (a, b) = (u32::from(parent[a]), u32::from(parent[b]));
            links[kept] = link;
            stale[moved] = Link { ends: a.min(b) | a.max(b) << 16, ..link };
            kept += usize::from(!is_stale);
            moved += usize::from(is_stale & (a != b));
        }
        let bits = (4 * moved).max(2).next_power_of_two().ilog2();
        self.table.clear();
        self.table.resize(1 << bits, NONE);
        let (table, mut count) = (&mut self.table[..], kept);
        for &link in &stale[..moved] {
            let mut slot = (link.ends.wrapping_mul(0x9E37_79B9) >> (32 - bits)) as usize;
            loop {
                let Some(twin) = links.get_mut(table[slot] as usize) else {
                    (table[slot], links[count]) = (count as u32, link);
                    count += 1;
                    break;
                };
                if twin.ends == link.ends {
                    twin.border += link.border;
                    break;
                }
                slot = (slot + 1) & (table.len() - 1);
            }
        }
        self.links.truncate(count);
        self.prepare_round();
        kept
    }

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

    fn finish(
        &mut self,
        plan: &Plan,
        window: Window,
        valid: &[bool],
        zones: Option<&[i32]>,
    ) -> (Block, Vec<u16>) {
        let mut numbers = vec![u16::MAX; window.cells()];
        for (number, &object) in self.alive.iter().enumerate() {
            numbers[usize::from(object)] = number as u16;
        }
        // A parent comes before its children, so its number is already final.
        for cell in 0..numbers.len() {
            numbers[cell] = numbers[usize::from(self.parent[cell])];
        }
        let rule = Precise::widen(&self.objects, plan.bands.len(), &self.alive);
        let edge = |link: &Link| {
            Edge::new(
                &rule,
                <[usize; 2]>::from(link.ends()).map(|end| numbers[end].into()),
                link.border,
            )
        };
        let edges = self.links.iter().map(edge).collect();
        let rim = |cell: usize| {
            (
                if valid[cell] { numbers[cell].into() } else { NONE },
                zones.map_or(0, |zones| zones[cell]),
            )
        };
        let sides = Side::ALL.map(|side| side.cells(window).map(rim).collect());
        (Block { window, graph: Graph { rule, edges }, sides }, numbers)
    }
}
