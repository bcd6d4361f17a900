//! The cells of a tile in an order in which water passes through them.

use crate::grid::Window;
use crate::hydrology::compass::{DIRECTION, LEAVES, STEPS, opposite};
use crate::hydrology::padded::{Padded, RING, each_where};
use multiversion::multiversion;
use std::sync::Arc;

/// Added to the count of a cell's donors, so that it never runs out and the cell is never queued.
const LAST: u8 = 64;

pub struct FlowTile {
    pub window: Window,
    pub codes: Vec<u8>,
    /// The cells that drain to another of the tile, each after all that drain to it.
    pub(super) order: Arc<Vec<u16>>,
    offsets: [isize; 8],
}

impl FlowTile {
    pub(super) fn new(window: Window, codes: Vec<u8>, order: Arc<Vec<u16>>) -> Self {
        let offsets = STEPS.map(|[dx, dy]| dy * window.width as isize + dx);
        Self { window, codes, order, offsets }
    }

    /// Finds the order by Kahn's algorithm. `exits` are the cells that drain to other tiles.
    pub(super) fn sorted(window: Window, codes: Vec<u8>, exits: &[u16]) -> Self {
        let this = Self::new(window, codes, Arc::default());
        let mut waiting = donors(&Padded::new(window, 1), &this.codes);
        exits.iter().for_each(|&exit| waiting[usize::from(exit)] += LAST);
        let (mut order, mut head, mut end) = (vec![0; window.cells() + 1], 0, 0);
        let source = |cell| {
            order[end] = cell as u16;
            end += 1;
        };
        each_where(&waiting, |donors| donors == 0, source);
        while head < end {
            let next = this.receiver(order[head].into());
            head += 1;
            waiting[next] -= 1;
            order[end] = next as u16;
            end += usize::from(waiting[next] == 0);
        }
        order.truncate(end);
        Self { order: order.into(), ..this }
    }

    /// For a cell that drains within the tile.
    #[inline(always)]
    pub fn receiver(&self, cell: usize) -> usize {
        cell.wrapping_add_signed(self.offsets[usize::from(self.codes[cell] & DIRECTION)])
    }

    /// Each step within the tile, as a cell and its receiver, from the divides downwards.
    #[inline(always)]
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.order.iter().map(|&cell| (cell.into(), self.receiver(cell.into())))
    }

    /// Gives each cell whose label is 0 the first label downstream of it in the tile.
    pub fn inherit(&self, labels: &mut [u32]) {
        for (cell, receiver) in self.steps().rev() {
            let (own, below) = (labels[cell], labels[receiver]);
            labels[cell] = if own == 0 { below } else { own };
        }
    }
}

/// How many cells of the tile drain to each.
#[multiversion(targets("x86_64+avx2"))]
fn donors(padded: &Padded, codes: &[u8]) -> Vec<u8> {
    let (wrapped, mut counts) = (padded.wrap(codes, LEAVES), codes.to_vec());
    for (row, counts) in padded.rows(0).zip(counts.chunks_mut(padded.tile.width)) {
        let around = padded.around(&wrapped, &row, RING);
        for (x, count) in counts[..row.len()].iter_mut().enumerate() {
            *count = if *count & LEAVES == 0 { 0 } else { LAST };
            for (direction, other) in RING.into_iter().zip(around) {
                *count += u8::from(other[x] == opposite(direction));
            }
        }
    }
    counts
}
