//! Follows the borders of all objects in one tile.
//!
//! A border runs clockwise (with y down) along the sides of the object's own cells. Where two of
//! its cells touch only at a corner, it stays with the cell that it is on.

use crate::grid::Window;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Corner {
    pub x: u32,
    pub y: u32,
    /// Whether the object touches itself here, so that a ring may come by twice.
    pub pinch: bool,
}

/// A stretch of border. It goes on with the chain whose `start` is its `next`.
#[derive(Clone)]
pub struct Chain {
    label: u32,
    pub start: u64,
    pub next: u64,
    pub corners: Range<usize>,
}

#[derive(Default)]
pub struct Chains {
    pub chains: Vec<Chain>,
    pub corners: Vec<Corner>,
}

/// For the top, right, bottom and left side of a cell: the way along it, and where it ends.
const ALONG: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
const END: [[i32; 2]; 4] = [[1, 0], [1, 1], [0, 1], [0, 0]];

impl Chains {
    /// `padded` holds the labels of `tile` and one cell around it.
    pub fn trace(padded: &[u32], tile: Window) -> Self {
        let stride = tile.width + 2;
        // A bit for each side that is a border of this tile and not yet traced.
        let mut open = vec![0u8; padded.len()];
        for y in 1..=tile.height {
            let line = |offset: usize| &padded[y * stride + offset - stride..][..tile.width];
            let (above, left, own, right, below) =
                (line(1), line(stride), line(stride + 1), line(stride + 2), line(2 * stride + 1));
            for (x, sides) in open[y * stride + 1..][..tile.width].iter_mut().enumerate() {
                let differs = |other: &[u32]| u8::from(other[x] != own[x]);
                *sides = (differs(above)
                    | differs(right) << 1
                    | differs(below) << 2
                    | differs(left) << 3)
                    * u8::from(own[x] != 0);
            }
        }
        let mut this = Self::default();
        for cell in 0..open.len() {
            while open[cell] != 0 {
                let at = [(tile.x + cell % stride) as i32 - 1, (tile.y + cell / stride) as i32 - 1];
                this.follow(padded, &mut open, stride, cell, at);
            }
        }
        this.sort();
        this
    }

    fn follow(
        &mut self,
        padded: &[u32],
        open: &mut [u8],
        stride: usize,
        mut cell: usize,
        mut at: [i32; 2],
    ) {
        let steps = ALONG.map(|[x, y]| x as isize + y as isize * stride as isize);
        let name = |[x, y]: [i32; 2], side: usize| (y as u64) << 34 | (x as u64) << 2 | side as u64;
        let (label, mut side) = (padded[cell], open[cell].trailing_zeros() as usize % 4);
        let (start, first) = (name(at, side), self.corners.len());
        while open[cell] & 1 << side != 0 {
            open[cell] &= !(1 << side);
            let outward = (side + 3) % 4;
            let ahead = cell.wrapping_add_signed(steps[side]);
            let (diagonal, outside) = (
                padded[ahead.wrapping_add_signed(steps[outward])],
                padded[cell.wrapping_add_signed(steps[outward])],
            );
            let goes_on = padded[ahead] == label;
            let turns_out = goes_on & (diagonal == label);
            let [x, y] = [0, 1].map(|axis| (at[axis] + END[side][axis]) as u32);
            self.corners.push(Corner { x, y, pinch: !goes_on & (diagonal == label) });
            // A straight border keeps a corner only where the neighbour changes.
            self.corners
                .truncate(self.corners.len() - usize::from(goes_on & (diagonal == outside)));
            cell = cell.wrapping_add_signed(
                steps[side] * isize::from(goes_on) + steps[outward] * isize::from(turns_out),
            );
            at = [0, 1].map(|axis| {
                at[axis]
                    + ALONG[side][axis] * i32::from(goes_on)
                    + ALONG[outward][axis] * i32::from(turns_out)
            });
            side = (side + usize::from(!goes_on) + 3 * usize::from(turns_out)) % 4;
        }
        self.chains.push(Chain {
            label,
            start,
            next: name(at, side),
            corners: first..self.corners.len(),
        });
    }

    pub fn sort(&mut self) {
        self.chains.sort_unstable_by_key(|chain| (chain.label, chain.start));
    }

    pub fn by_label(&self) -> impl Iterator<Item = (u32, &[Chain])> {
        self.chains.chunk_by(|a, b| a.label == b.label).map(|chains| (chains[0].label, chains))
    }

    pub fn copy(chains: &[Chain], corners: &[Corner]) -> Self {
        let mut this = Self::default();
        this.extend(chains, corners);
        this
    }

    pub fn append(&mut self, other: Self) {
        self.extend(&other.chains, &other.corners);
    }

    fn extend(&mut self, chains: &[Chain], corners: &[Corner]) {
        for chain in chains {
            let first = self.corners.len();
            self.corners.extend_from_slice(&corners[chain.corners.clone()]);
            self.chains.push(Chain { corners: first..self.corners.len(), ..*chain });
        }
    }
}
