//! Makes valid polygons of one object's chains.

use super::trace::{Chain, Corner};
use crate::grid::{Grid, wkb};
use rustc_hash::FxHashMap;

type Ring = Vec<[u32; 2]>;

/// Appends the object as well-known binary. `chains` are sorted by their start.
pub fn write(out: &mut Vec<u8>, chains: &[Chain], corners: &[Corner], grid: &Grid, multi: bool) {
    let rings = simple_rings(chains, corners);
    let parts = parts(&rings);
    assert!(
        multi || parts.len() == 1,
        "an object that should be connected has {} parts",
        parts.len()
    );
    if multi {
        wkb::header(out, wkb::MULTI_POLYGON);
        wkb::count(out, parts.len());
    }
    for part in parts {
        wkb::header(out, wkb::POLYGON);
        wkb::count(out, part.len());
        for ring in part.into_iter().map(|ring| &rings[ring]) {
            let points = ring.iter().map(|corner| grid.to_map(corner.map(f64::from)));
            // On the map, shells run anticlockwise.
            if grid.determinant() < 0.0 {
                wkb::points(out, points.rev())
            } else {
                wkb::points(out, points)
            }
        }
    }
}

/// Closed rings that pass no corner twice. A border that touches itself is cut there, which
/// leaves a hole that touches its shell or another hole at a point, as the standard allows.
fn simple_rings(chains: &[Chain], corners: &[Corner]) -> Vec<Ring> {
    let (mut rings, mut used) = (Vec::new(), vec![false; chains.len()]);
    let mut pinches = FxHashMap::default();
    for first in 0..chains.len() {
        let (mut ring, mut index) = (Ring::with_capacity(chains[first].corners.len() + 1), first);
        while !std::mem::replace(&mut used[index], true) {
            for &Corner { x, y, pinch } in &corners[chains[index].corners.clone()] {
                ring.push([x, y]);
                // The place may be left from another ring, or from a loop that was cut out.
                if pinch
                    && let Some(earlier) = pinches.insert([x, y], ring.len() - 1)
                    && ring[..ring.len() - 1].get(earlier) == Some(&[x, y])
                {
                    rings.push(ring[earlier..].to_vec());
                    ring.truncate(earlier + 1);
                }
            }
            index = chains
                .binary_search_by_key(&chains[index].next, |chain| chain.start)
                .expect("borders are closed");
        }
        if let Some(&start) = ring.first() {
            ring.push(start);
            rings.push(ring);
        }
    }
    rings
}

/// Each shell with its holes, as places in `rings`.
fn parts(rings: &[Ring]) -> Vec<Vec<usize>> {
    if rings.len() == 1 {
        return vec![vec![0]];
    }
    // Each ring's leftmost upright side, as x and top y. A shell's runs up, and a hole's down.
    let leftmost = |ring: &Ring| {
        let upright = ring.windows(2).filter(|side| side[0][0] == side[1][0]);
        upright
            .map(|side| (side[0][0], side[0][1].min(side[1][1]), side[1][1] < side[0][1]))
            .min()
            .expect("a ring has area")
    };
    let mut sides: Vec<_> = rings.iter().map(leftmost).zip(0..).collect();
    let mut parts: Vec<_> = sides
        .iter()
        .filter(|((_, _, is_shell), _)| *is_shell)
        .map(|&(_, ring)| vec![ring])
        .collect();
    sides.retain(|((_, _, is_shell), _)| !is_shell);
    if let [only] = &mut parts[..] {
        only.extend(sides.iter().map(|&(_, hole)| hole));
        return parts;
    }
    // Going left from a hole stays within its part until a border: of the shell, or of an earlier hole.
    let mut left_sides = Vec::new();
    for (index, ring) in rings.iter().enumerate().filter(|_| !sides.is_empty()) {
        for side in ring.windows(2) {
            left_sides.extend((side[1][1]..side[0][1]).map(|y| (y, side[0][0], index)));
        }
    }
    left_sides.sort_unstable();
    let mut part_of = vec![0; rings.len()];
    parts.iter().enumerate().for_each(|(part, rings)| part_of[rings[0]] = part);
    sides.sort_unstable();
    for ((x, y, _), hole) in sides {
        let (_, _, met) =
            left_sides[left_sides.partition_point(|&(row, column, _)| (row, column) < (y, x)) - 1];
        part_of[hole] = part_of[met];
        parts[part_of[hole]].push(hole);
    }
    parts
}
