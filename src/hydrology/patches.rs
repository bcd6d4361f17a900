//! Connected patches of equal value, held as runs of cells.

use super::COARSER;
use super::padded::each_where;
use super::sets::Sets;
use super::tiling::{Tiling, rim};
use crate::grid::{Band, Grid, Piece, Raster, TILE, Window};
use crate::job::{Job, Reservation, Result};
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Contact {
    Sides,
    SidesAndCorners,
}

#[derive(Clone, Copy)]
pub struct Patch {
    pub value: u32,
    pub cells: u32,
    /// In square metres.
    pub area: f64,
}

/// Cells `start..end` of a row of a tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Run {
    row: u16,
    start: u16,
    end: u16,
    /// A part is a patch as one tile sees it.
    part: u16,
}

pub struct Patches {
    /// In the order in which they first appear, tile by tile.
    pub all: Vec<Patch>,
    tiling: Arc<Tiling>,
    /// For each tile, its runs, and for each of its parts the patch, counted from 1; or 0.
    tiles: Vec<(Piece<Run>, Vec<u32>)>,
    _memory: Reservation,
}

struct Parts {
    runs: Piece<Run>,
    parts: Vec<Patch>,
    /// The part at each cell of the rim, if any has one.
    rim: Vec<Option<u16>>,
}

impl Patches {
    /// The patches of at least `min_area` in the cells that `values` gives for each tile.
    /// Cells of 0 are in none.
    pub fn find(
        job: &Job,
        grid: &Arc<Grid>,
        contact: Contact,
        min_area: f64,
        values: impl Fn(usize, Window) -> Result<Vec<u32>> + Sync,
    ) -> Result<Self> {
        let tiling = Tiling::of(grid);
        let _rims = tiling.reserve_rims(job, 4)?;
        let tiles = tiling.map(job, |number, tile| {
            Parts::of(job, grid, tile, &values(number, tile)?, contact, min_area)
        })?;
        let mut firsts = vec![0];
        tiles.iter().for_each(|tile| firsts.push(firsts[firsts.len() - 1] + tile.parts.len()));
        let memory = job.budget().reserve(48 * firsts[tiles.len()], "the patches", COARSER)?;
        let mut parts: Vec<_> = tiles.iter().flat_map(|tile| tile.parts.iter().copied()).collect();
        let part_at = |tile: usize, slot: usize| {
            Some(firsts[tile] + usize::from((*tiles[tile].rim.get(slot)?)?))
        };
        let mut sets = Sets::new(parts.len());
        for (number, &tile) in tiling.tiles.iter().enumerate() {
            job.check()?;
            for (slot, cell) in rim(tile).into_iter().enumerate() {
                let Some(own) = part_at(number, slot) else { continue };
                for (direction, other, slot) in tiling.beyond(tile, cell) {
                    if other > number
                        && (direction % 2 == 0 || contact == Contact::SidesAndCorners)
                        && let Some(other) = part_at(other, slot)
                        && parts[other].value == parts[own].value
                    {
                        sets.join(own as u32, other as u32);
                    }
                }
            }
        }
        let (all, numbers) = unite(&mut parts, &mut sets, |_, patch| patch.area >= min_area);
        let numbers = firsts.windows(2).map(|ends| numbers[ends[0]..ends[1]].to_vec());
        let tiles = tiles.into_iter().map(|tile| tile.runs).zip(numbers).collect();
        Ok(Self { all, tiling: tiling.into(), tiles, _memory: memory })
    }

    /// Each patch's cells get `label` of its index, and all others 0. This is cheap to read.
    pub fn paint(&self, label: impl Fn(usize) -> u32) -> Raster<u32> {
        let label = |&number: &u32| number.checked_sub(1).map_or(0, |index| label(index as usize));
        let labelled = |(runs, parts): &(Piece<Run>, Vec<u32>)| {
            (runs.clone(), Vec::from_iter(parts.iter().map(label)))
        };
        let (tiles, tiling) =
            (Vec::from_iter(self.tiles.iter().map(labelled)), self.tiling.clone());
        Raster::computed(tiling.grid.clone(), vec![Band::default()], move |_, window, out| {
            out.fill(0);
            for part in window.split(TILE, TILE) {
                let number = tiling.holding([part.x, part.y]);
                let ((runs, labels), tile) = (&tiles[number], tiling.tiles[number]);
                if labels.iter().all(|&label| label == 0) {
                    continue;
                }
                let (runs, row) = (runs.load()?, |run: &Run| tile.y + usize::from(run.row));
                let runs = &runs[runs.partition_point(|run| row(run) < part.y)..];
                for run in runs.iter().take_while(|run| row(run) < part.bottom()) {
                    let [start, end] = [run.start, run.end].map(|x| {
                        window
                            .index((tile.x + usize::from(x)).clamp(part.x, part.right()), row(run))
                    });
                    out[start..end].fill(labels[usize::from(run.part)]);
                }
            }
            Ok(())
        })
    }
}

/// Sums the pieces of each set. Returns the sums that `keep` accepts, given the set's root, and for
/// each piece the number of its sum, counted from 1; or 0.
fn unite(
    pieces: &mut [Patch],
    sets: &mut Sets,
    keep: impl Fn(usize, &Patch) -> bool,
) -> (Vec<Patch>, Vec<u32>) {
    let roots: Vec<_> = (0..pieces.len() as u32).map(|piece| sets.root(piece) as usize).collect();
    for (piece, &root) in roots.iter().enumerate().filter(|(piece, root)| piece != *root) {
        pieces[root].cells += pieces[piece].cells;
        pieces[root].area += pieces[piece].area;
    }
    let (mut kept, mut numbers) = (Vec::new(), vec![0; pieces.len()]);
    for (piece, &root) in roots.iter().enumerate() {
        if piece == root && keep(root, &pieces[root]) {
            kept.push(pieces[root]);
            numbers[root] = kept.len() as u32;
        }
        numbers[piece] = numbers[root];
    }
    (kept, numbers)
}

impl Parts {
    fn of(
        job: &Job,
        grid: &Grid,
        tile: Window,
        values: &[u32],
        contact: Contact,
        min_area: f64,
    ) -> Result<Self> {
        let (mut runs, mut pieces) = runs_of(grid, tile, values);
        let (mut sets, reach) = (Sets::new(runs.len()), u16::from(contact != Contact::Sides));
        let mut above = 0;
        for (index, run) in runs.iter().enumerate() {
            let passed = |other: &Run| (other.row + 1, other.end + reach) <= (run.row, run.start);
            while passed(&runs[above]) {
                above += 1;
            }
            let touches = |other: &&Run| other.row < run.row && other.start < run.end + reach;
            for other in above..above + runs[above..].iter().take_while(touches).count() {
                if pieces[other].value == pieces[index].value {
                    sets.join(other as u32, index as u32);
                }
            }
        }
        // A part that reaches the rim may be large in the end, however small it is here.
        let (mut open, [width, height]) = (vec![false; runs.len()], [tile.width, tile.height]);
        for (index, run) in runs.iter().enumerate() {
            if [0, height - 1].contains(&run.row.into())
                || run.start == 0
                || run.end == width as u16
            {
                open[sets.root(index as u32) as usize] = true;
            }
        }
        let (parts, numbers) =
            unite(&mut pieces, &mut sets, |root, part| open[root] || part.area >= min_area);
        let mut numbers = numbers.into_iter();
        runs.retain_mut(|run| {
            let part = numbers.next().and_then(|number| number.checked_sub(1));
            part.inspect(|&part| run.part = part as u16).is_some()
        });
        let part_at = |[x, y]: [usize; 2]| {
            let (x, y) = ((x - tile.x) as u16, (y - tile.y) as u16);
            (values[usize::from(y) * width + usize::from(x)] != 0)
                .then(|| runs[runs.partition_point(|run| (run.row, run.end) <= (y, x))].part)
        };
        let rim = if runs.is_empty() { Vec::new() } else { rim(tile) };
        let rim = rim.into_iter().map(part_at).collect();
        Ok(Self { runs: Piece::new(job, runs)?, parts, rim })
    }
}

fn runs_of(grid: &Grid, tile: Window, values: &[u32]) -> (Vec<Run>, Vec<Patch>) {
    let (mut runs, mut pieces, mut ends) = (Vec::new(), Vec::new(), vec![true; tile.width]);
    for (row, values) in values.chunks(tile.width).enumerate() {
        let (cell_area, mut start) = (grid.cell_area(tile.y + row), 0);
        ends.iter_mut()
            .zip(values.iter().zip(&values[1..]))
            .for_each(|(end, (a, b))| *end = a != b);
        let end_run = |last: usize| {
            let (value, cells) = (values[last], (last + 1 - start) as u32);
            if value != 0 {
                let [row, start, end] = [row, start, last + 1].map(|index| index as u16);
                runs.push(Run { row, start, end, part: 0 });
                pieces.push(Patch { value, cells, area: f64::from(cells) * cell_area });
            }
            start = last + 1;
        };
        each_where(&ends, |end| end, end_run);
    }
    (runs, pieces)
}
