//! The steps by which water goes from tile to tile, as a graph (Barnes 2017).

use crate::hydrology::compass::step;
use crate::hydrology::tiling::{Tiling, position, slot};
use std::ops::Range;

/// The flow between the cells of one tile's rim.
pub struct Rim {
    /// The cells that drain to other tiles, sorted, and their codes.
    pub exits: Vec<(u16, u8)>,
    /// For each cell of the rim, the exit that its water takes, counted from 1; or 0.
    pub taken: Vec<u16>,
}

#[derive(Clone, Copy)]
pub struct Crossing {
    /// A cell of the tile that the water leaves.
    pub from: u16,
    /// A cell of the tile that it enters.
    pub to: u16,
    /// The crossing by which it leaves that tile in turn.
    pub next: Option<u32>,
}

pub struct Crossings {
    /// By the tile that they leave, and then by cell.
    pub all: Vec<Crossing>,
    /// For each tile, the crossings into it.
    pub entering: Vec<Vec<u32>>,
    /// Each comes after all that lead to it.
    pub order: Vec<u32>,
    firsts: Vec<usize>,
}

impl Crossings {
    pub fn join(tiling: &Tiling, rims: &[Rim]) -> Self {
        let mut firsts = vec![0];
        rims.iter().for_each(|rim| firsts.push(firsts[firsts.len() - 1] + rim.exits.len()));
        let count = firsts[rims.len()];
        let (mut all, mut entering) = (Vec::with_capacity(count), vec![Vec::new(); rims.len()]);
        let mut waiting = vec![0u16; count];
        for (rim, &tile) in rims.iter().zip(&tiling.tiles) {
            for &(from, code) in &rim.exits {
                let cell @ [x, y] = step(position(tile, from.into()), code);
                let (number, other) = (tiling.holding(cell), tiling.tiles[tiling.holding(cell)]);
                let exit = rims[number].taken[slot(other, cell)].checked_sub(1);
                let next = exit.map(|exit| firsts[number] as u32 + u32::from(exit));
                next.inspect(|&next| waiting[next as usize] += 1);
                entering[number].push(all.len() as u32);
                all.push(Crossing { from, to: other.index(x, y) as u16, next });
            }
        }
        let mut order: Vec<_> = (0..count as u32).filter(|&id| waiting[id as usize] == 0).collect();
        let mut head = 0;
        while let Some(&id) = order.get(head) {
            head += 1;
            if let Some(next) = all[id as usize].next {
                waiting[next as usize] -= 1;
                order.extend((waiting[next as usize] == 0).then_some(next));
            }
        }
        Self { all, entering, order, firsts }
    }

    /// The crossings out of a tile.
    pub fn leaving(&self, tile: usize) -> Range<usize> {
        self.firsts[tile]..self.firsts[tile + 1]
    }

    /// The cells at which the crossings into a tile arrive.
    pub fn entries(&self, tile: usize) -> impl Iterator<Item = usize> {
        self.entering[tile].iter().map(|&id| self.all[id as usize].to.into())
    }

    /// A value for each crossing, from those of each tile's [`Crossings::entries`].
    pub fn by_entry<T: Copy + Default>(&self, tiles: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
        let mut values = vec![T::default(); self.all.len()];
        for (ids, found) in self.entering.iter().zip(tiles) {
            ids.iter().zip(found).for_each(|(&id, value)| values[id as usize] = value);
        }
        values
    }
}
