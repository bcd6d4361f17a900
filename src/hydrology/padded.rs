//! A tile with a margin, in which every cell has eight neighbours at fixed offsets.

use super::compass::{DIRECTION, STEPS};
use crate::grid::{Cell, Raster, Window};
use crate::job::{Job, Result};
use std::ops::Range;
use wide::i8x16;

#[derive(Clone, Copy)]
pub struct Padded {
    pub tile: Window,
    margin: usize,
    stride: usize,
    offsets: [isize; 8],
}

impl Padded {
    pub fn new(tile: Window, margin: usize) -> Self {
        let stride = tile.width + 2 * margin;
        Self { tile, margin, stride, offsets: STEPS.map(|[dx, dy]| dy * stride as isize + dx) }
    }

    pub fn cells(&self) -> usize {
        self.stride * (self.tile.height + 2 * self.margin)
    }

    pub fn read<T: Cell>(&self, job: &Job, raster: &Raster<T>) -> Result<Vec<T>> {
        raster.read_padded(job, self.tile, self.margin)
    }

    /// Where the grid's cell `[x, y]` lies.
    pub fn index(&self, [x, y]: [usize; 2]) -> usize {
        (y + self.margin - self.tile.y) * self.stride + x + self.margin - self.tile.x
    }

    /// The neighbour in the direction that `code` holds.
    #[inline(always)]
    pub fn next(&self, cell: usize, code: u8) -> usize {
        cell.wrapping_add_signed(self.offsets[usize::from(code & DIRECTION)])
    }

    /// The rows of the tile, widened all round by `reach` cells of the margin.
    pub fn rows(&self, reach: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (Self { tile, stride, .. }, skip) = (*self, self.margin - reach);
        (skip..skip + tile.height + 2 * reach)
            .map(move |y| y * stride + skip..(y + 1) * stride - skip)
    }

    /// The neighbours of a row's cells in each of `directions`, for loops that vectorise.
    #[inline(always)]
    pub fn around<'a, T>(
        &self,
        values: &'a [T],
        row: &Range<usize>,
        directions: [u8; 8],
    ) -> [&'a [T]; 8] {
        let mut rows = [values; 8];
        for (shifted, direction) in rows.iter_mut().zip(directions) {
            *shifted = &values[self.next(row.start, direction)..][..row.len()];
        }
        rows
    }

    /// The tile's `values` with a margin of `blank`.
    pub fn wrap<T: Copy>(&self, values: &[T], blank: T) -> Vec<T> {
        let mut padded = Vec::with_capacity(self.cells());
        for (row, values) in self.rows(0).zip(values.chunks(self.tile.width)) {
            padded.resize(row.start, blank);
            padded.extend_from_slice(values);
        }
        padded.resize(self.cells(), blank);
        padded
    }

    /// The tile's own cells.
    pub fn strip<T: Copy>(&self, padded: &[T]) -> Vec<T> {
        let mut values = Vec::with_capacity(self.tile.cells());
        self.rows(0).for_each(|row| values.extend_from_slice(&padded[row]));
        values
    }
}

/// All directions, in their own order.
pub const RING: [u8; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Whether no cell has data. It looks at rows of cells at a time, and stops at the first that has.
pub fn is_void<T: Cell>(values: &[T]) -> bool {
    values.chunks(256).all(|row| row.iter().fold(true, |void, value| void & !value.is_valid()))
}

/// Gives `take` the index of each value that passes `test`, quickly where most do not.
#[inline(always)]
pub fn each_where<T: Copy>(values: &[T], test: impl Fn(T) -> bool, mut take: impl FnMut(usize)) {
    let (chunks, rest) = values.as_chunks::<64>();
    for (number, chunk) in chunks.iter().enumerate() {
        let mut flags = [0i8; 64];
        flags.iter_mut().zip(chunk).for_each(|(flag, &value)| *flag = -i8::from(test(value)));
        let mask = |bits: u64, lanes: &[i8; 16]| bits << 16 | i8x16::new(*lanes).move_mask() as u64;
        let mut bits = flags.as_chunks().0.iter().rev().fold(0, mask);
        while bits != 0 {
            take(number * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
    (values.len() - rest.len()..values.len()).filter(|&index| test(values[index])).for_each(take);
}
