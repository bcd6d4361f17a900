//! Turns one tile of cells into a block of objects.
//!
//! The first rounds run in patches that fit the processor's cache. What they leave, about a
//! quarter as many objects as cells, fits it as a whole tile.

use super::block::{Block, Side};
use super::cost::{Moments, Objects, Precise};
use super::sweep::{self, Link, Sweep};
use super::{Plan, Scaling};
use crate::grid::{Raster, TILE, Window};
use crate::job::{Job, Result};
use crate::objects::graph::{Edge, FROZEN, Graph, NONE};
use wide::f32x4;

const PATCH: usize = 64;

/// Sweeps end when a round merges less than one pair per this many links.
const PATCH_PATIENCE: usize = 20;
const TILE_PATIENCE: usize = 100;

/// Squares of larger values would overflow.
const LARGEST: f32 = 1e12;

/// Memory that one thread uses for tile after tile.
pub struct Leaf {
    values: Vec<f32>,
    patch: Sweep,
    tile: Sweep,
}

/// Which cells of a tile can be neighbours.
struct Cells {
    window: Window,
    valid: Vec<bool>,
    zones: Option<Vec<i32>>,
}

impl Cells {
    #[inline(always)]
    fn linked(&self, a: usize, b: usize) -> bool {
        self.valid[a] & self.valid[b] & self.zones.as_ref().is_none_or(|zones| zones[a] == zones[b])
    }
}

impl Leaf {
    pub fn new(plan: &Plan) -> Self {
        let sweep = || Sweep::new(Objects::new(plan.bands.len().div_ceil(4), plan.weights));
        Self { values: Vec::new(), patch: sweep(), tile: sweep() }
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
        let cells = Cells {
            window,
            valid,
            zones: plan.zones.map(|zones| zones.read(job, window)).transpose()?,
        };
        let inner = |window| {
            Side::ALL.into_iter().filter(move |side| side.is_inner(window, &plan.image.grid))
        };

        self.tile.objects.forms.clear();
        self.tile.objects.moments.clear();
        self.tile.links.clear();
        let mut numbers = vec![0; window.cells()];
        // Equal cells are joined across a whole tile, so that the cells along patches stay single.
        let side = if plan.colour_only { TILE } else { PATCH };
        for patch in window.split(side, side) {
            self.start_patch(plan, &cells, patch);
            inner(patch)
                .flat_map(|side| side.cells(patch))
                .for_each(|cell| self.patch.floor[cell] = FROZEN);
            if plan.colour_only {
                self.patch.join_equal_cells();
            }
            sweep::rounds(&mut self.patch, job, plan.limit, PATCH_PATIENCE, 0)?;
            for (row, found) in
                window.rows_of(patch).zip(self.tile.append(&self.patch).chunks(patch.width))
            {
                numbers[row].copy_from_slice(found);
            }
        }

        let costed = self.tile.links.len();
        for patch in window.split(side, side) {
            let corner = window.index(patch.x, patch.y);
            let top =
                (0..patch.width).filter(|_| patch.y > window.y).map(|x| (corner + x, window.width));
            let left = (0..patch.height)
                .filter(|_| patch.x > window.x)
                .map(|y| (corner + y * window.width, 1));
            let seam = top
                .chain(left)
                .map(|(cell, back)| (cell - back, cell))
                .filter(|&(a, b)| cells.linked(a, b));
            self.tile
                .links
                .extend(seam.map(|(a, b)| Link::new(numbers[a].into(), numbers[b].into())));
        }
        self.tile.begin();
        for cell in
            inner(window).flat_map(|side| side.cells(window)).filter(|&cell| cells.valid[cell])
        {
            self.tile.floor[usize::from(numbers[cell])] = FROZEN;
        }
        sweep::rounds(&mut self.tile, job, plan.limit, TILE_PATIENCE, costed)?;
        Ok((self.block(plan, &cells, &mut numbers), numbers))
    }

    /// Makes each cell of `patch` an object, linked to its neighbours.
    fn start_patch(&mut self, plan: &Plan, cells: &Cells, patch: Window) {
        let (window, objects) = (cells.window, &mut self.patch.objects);
        let groups = objects.groups;
        objects.forms.clear();
        objects.moments.resize(patch.cells() * groups, Moments::default());
        for y in patch.y..patch.bottom() {
            objects.add_cells(
                [patch.x, y],
                plan.image.grid.window().index(patch.x, y) as u32,
                patch.width,
            );
        }
        for (group, bands) in plan.bands.chunks(4).enumerate() {
            let lanes = [0, 1, 2, 3]
                .map(|lane| bands.get(lane).copied().unwrap_or(Scaling { gain: 0.0, ..bands[0] }));
            let (low, gain) =
                (f32x4::from(lanes.map(|lane| lane.low)), f32x4::from(lanes.map(|lane| lane.gain)));
            for (row, moments) in
                window.rows_of(patch).zip(objects.moments.chunks_mut(patch.width * groups))
            {
                let [a, b, c, d] = lanes.map(|lane| {
                    &self.values[lane.band * window.cells() + row.start..][..patch.width]
                });
                for x in 0..patch.width {
                    let mean = (f32x4::from([a[x], b[x], c[x], d[x]]) - low) * gain;
                    let mean = mean.fast_max((-LARGEST).into()).fast_min(LARGEST.into());
                    moments[x * groups + group] = Moments { mean, squares: f32x4::ZERO };
                }
            }
        }
        self.patch.begin();
        self.patch.links.resize(2 * patch.cells(), Link::default());
        let (links, alive) = (&mut self.patch.links[..], &mut self.patch.alive[..]);
        let (mut linked, mut living) = (0, 0);
        for (y, row) in window.rows_of(patch).enumerate() {
            for (x, cell) in row.enumerate() {
                let object = y * patch.width + x;
                alive[living] = object as u16;
                living += usize::from(cells.valid[cell]);
                links[linked] = Link::new(object, object + 1);
                linked += usize::from(x + 1 < patch.width && cells.linked(cell, cell + 1));
                links[linked] = Link::new(object, object + patch.width);
                linked +=
                    usize::from(y + 1 < patch.height && cells.linked(cell, cell + window.width));
            }
        }
        self.patch.links.truncate(linked);
        self.patch.alive.truncate(living);
    }

    /// What the tile's sweep has left. `numbers` become those of the block's objects.
    fn block(
        &self,
        plan: &Plan,
        &Cells { window, ref valid, ref zones }: &Cells,
        numbers: &mut [u16],
    ) -> Block {
        let last = self.tile.numbers(0);
        numbers.iter_mut().for_each(|number| {
            *number = last.get(usize::from(*number)).copied().unwrap_or(u16::MAX)
        });
        let rule = Precise::widen(&self.tile.objects, plan.bands.len(), &self.tile.alive);
        let edge = |link: &Link| {
            let (a, b) = link.ends();
            Edge::new(&rule, [last[a].into(), last[b].into()], link.border)
        };
        let edges = self.tile.links.iter().map(edge).collect();
        let zone = |cell: usize| zones.as_ref().map_or(0, |zones| zones[cell]);
        let rim = |cell: usize| (if valid[cell] { numbers[cell].into() } else { NONE }, zone(cell));
        let sides = Side::ALL.map(|side| side.cells(window).map(rim).collect());
        Block { window, graph: Graph { rule, edges }, sides }
    }
}
