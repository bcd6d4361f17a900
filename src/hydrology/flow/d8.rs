//! The steepest way down from each cell, and the edges of the flats where there is none.

use crate::grid::{Cell, Grid};
use crate::hydrology::compass::{LEAVES, distances};
use crate::hydrology::padded::{Padded, is_void};
use multiversion::multiversion;

/// The cell has no lower neighbour and no way out, so its direction is still open.
pub const FLAT: u8 = 16;
/// A flat cell beside one of its own height that drains. The code holds the direction to that.
pub const LOW_EDGE: u8 = 32;
/// A flat cell beside higher ground.
pub const HIGH_EDGE: u8 = 64;

#[inline(always)]
pub fn is_flat(code: u8) -> bool {
    code & (FLAT | LEAVES) == FLAT
}

/// The codes of a tile, from its heights with a margin of two cells.
pub fn codes(grid: &Grid, padded: &Padded, heights: &[f32], precedence: [u8; 8]) -> Vec<u8> {
    if is_void(heights) {
        return vec![u8::NODATA; padded.tile.cells()];
    }
    mark_edges(padded, heights, &steepest(grid, padded, heights, precedence), precedence)
}

#[multiversion(targets("x86_64+avx2"))]
fn steepest(grid: &Grid, padded: &Padded, heights: &[f32], precedence: [u8; 8]) -> Vec<u8> {
    let (mut codes, directions) = (vec![u8::NODATA; padded.cells()], precedence.map(u32::from));
    for (below, row) in (padded.tile.y..).zip(padded.rows(1)) {
        let metres = distances(grid, below.clamp(1, grid.height) - 1);
        let per_metre = precedence.map(|direction| metres[usize::from(direction)].recip() as f32);
        let around = padded.around(heights, &row, precedence);
        let (own, codes) = (&heights[row.clone()], &mut codes[row]);
        for x in 0..own.len() {
            let (mut best, mut down, mut out) = (-1.0, u32::from(FLAT), u32::from(FLAT));
            for k in (0..8).rev() {
                let drop = own[x] - around[k][x];
                let slope = if drop > 0.0 { drop * per_metre[k] } else { -2.0 };
                down = if slope >= best { directions[k] } else { down };
                best = if slope > best { slope } else { best };
                out = if drop.is_nan() { directions[k] | u32::from(LEAVES) } else { out };
            }
            let code = if best < 0.0 { out } else { down };
            codes[x] = if own[x].is_nan() { u8::NODATA } else { code as u8 };
        }
    }
    codes
}

#[multiversion(targets("x86_64+avx2"))]
fn mark_edges(padded: &Padded, heights: &[f32], codes: &[u8], precedence: [u8; 8]) -> Vec<u8> {
    let (mut marked, directions) = (padded.strip(codes), precedence.map(u32::from));
    for (row, marked) in padded.rows(0).zip(marked.chunks_mut(padded.tile.width)) {
        let around = padded.around(heights, &row, precedence);
        let others = padded.around(codes, &row, precedence);
        let (own, marked) = (&heights[row.clone()], &mut marked[..row.len()]);
        for x in 0..own.len() {
            let (mut low, mut high) = (0, 0);
            for k in (0..8).rev() {
                let drains = (around[k][x] == own[x]) & (others[k][x] != FLAT);
                low = if drains { directions[k] | u32::from(LOW_EDGE) } else { low };
                high = if around[k][x] > own[x] { u32::from(HIGH_EDGE) } else { high };
            }
            marked[x] |= if marked[x] == FLAT { (low | high) as u8 } else { 0 };
        }
    }
    marked
}
