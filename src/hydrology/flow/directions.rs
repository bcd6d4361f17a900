//! A direction for every cell. Flats drain towards lower ground and away from higher ground
//! (Barnes, Lehman and Mulla 2014).

use super::d8::{self, FLAT, HIGH_EDGE, LOW_EDGE, is_flat};
use super::distance::Distances;
use crate::grid::{Band, Raster};
use crate::hydrology::compass::{Compass, DIRECTION};
use crate::hydrology::padded::Padded;
use crate::hydrology::tiling::Tiling;
use crate::job::{Job, Result};
use multiversion::multiversion;

/// The flow codes of a surface without depressions, stored.
pub fn directions(job: &Job, tiling: &Tiling, filled: &Raster<f32>) -> Result<Raster<u8>> {
    let _memory = tiling.reserve_rims(job, 16)?;
    let precedence = Compass::of(&tiling.grid).precedence();
    let tiles = tiling.map(job, |_, tile| {
        let padded = Padded::new(tile, 2);
        let codes = d8::codes(&tiling.grid, &padded, &padded.read(job, filled)?, precedence);
        let [low, high] = [LOW_EDGE, HIGH_EDGE].map(|edge| Distances::alone(tile, &codes, edge));
        Ok((Raster::store_tile(job, tile, &codes)?, low, high))
    })?;
    let (tiles, low, high): (Vec<_>, Vec<_>, Vec<_>) = tiles.into_iter().collect();
    let open = Raster::from_tiles(tiling.grid.clone(), vec![Band::default()], tiles);
    let settle = |edge, rims| Distances::settle(job, tiling, &open, edge, rims);
    let (low, high) = rayon::join(|| settle(LOW_EDGE, low), || settle(HIGH_EDGE, high));
    let (low, high) = (low?, high?);
    tiling.raster(job, Band::default(), |number, tile| {
        let mut codes = open.read(job, tile)?;
        if codes.iter().fold(false, |any, &code| any | is_flat(code)) {
            let [low, high] = [&low, &high].map(|from| from.in_tile(number, &codes));
            drain(&Padded::new(tile, 1), &mut codes, &low, high, precedence);
        }
        Ok(codes)
    })
}

/// Sends each flat cell to the neighbour with the least 2 × `low` − `high`, which are its steps
/// from the two kinds of edge. The paper adds a constant for each flat, which changes no choice.
#[multiversion(targets("x86_64+avx2"))]
fn drain(padded: &Padded, codes: &mut [u8], low: &[u32], high: Vec<u32>, precedence: [u8; 8]) {
    let (mut relief, directions) = (high, precedence.map(u32::from));
    // Neighbours differ by at most 3, so wrapping does no harm.
    relief.iter_mut().zip(low).for_each(|(high, low)| *high = (low << 1).wrapping_sub(*high));
    for (row, codes) in padded.rows(0).zip(codes.chunks_mut(padded.tile.width)) {
        let around = padded.around(&relief, &row, precedence);
        let on_flat = padded.around(low, &row, precedence);
        let (own, codes) = (&relief[row.clone()], &mut codes[..row.len()]);
        for x in 0..own.len() {
            let (mut best, mut down) = (0, 0);
            for k in 0..8 {
                let rise = around[k][x].wrapping_sub(own[x]) as i32;
                let rise = if on_flat[k][x] == 0 { 0 } else { rise };
                down = if rise < best { directions[k] } else { down };
                best = best.min(rise);
            }
            let code = codes[x];
            let inner = code & (FLAT | LOW_EDGE) == FLAT;
            let chosen = if inner { down as u8 } else { code & DIRECTION };
            codes[x] = if is_flat(code) { chosen } else { code };
        }
    }
}
