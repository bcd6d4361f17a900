//! The textbook algorithms, on whole north-up grids and with no thought for speed.

use arpent::grid::Grid;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// ArcGIS's codes with their steps: sides first, which is how ties are settled.
pub const CODES: [(u8, [isize; 2]); 8] = [
    (1, [1, 0]),
    (4, [0, 1]),
    (16, [-1, 0]),
    (64, [0, -1]),
    (2, [1, 1]),
    (8, [-1, 1]),
    (32, [-1, -1]),
    (128, [1, -1]),
];

pub fn neighbour(grid: &Grid, cell: usize, [dx, dy]: [isize; 2]) -> Option<usize> {
    let x = (cell % grid.width).checked_add_signed(dx).filter(|&x| x < grid.width)?;
    let y = (cell / grid.width).checked_add_signed(dy).filter(|&y| y < grid.height)?;
    Some(y * grid.width + x)
}

/// Each code, and the neighbour in its direction if that has a height.
fn around(grid: &Grid, heights: &[f32], cell: usize) -> [(u8, Option<usize>); 8] {
    CODES.map(|(code, step)| (code, neighbour(grid, cell, step).filter(|&n| !heights[n].is_nan())))
}

pub fn priority_flood(grid: &Grid, heights: &[f32]) -> Vec<f32> {
    let key = |z: f32| (z.to_bits() as i32) ^ (((z.to_bits() as i32) >> 31) & i32::MAX);
    let (mut filled, mut queue) = (vec![f32::NAN; heights.len()], BinaryHeap::new());
    for (cell, &z) in heights.iter().enumerate() {
        if !z.is_nan() && around(grid, heights, cell).iter().any(|(_, other)| other.is_none()) {
            filled[cell] = z;
            queue.push(Reverse((key(z), cell)));
        }
    }
    while let Some(Reverse((_, cell))) = queue.pop() {
        for other in around(grid, heights, cell).into_iter().filter_map(|(_, other)| other) {
            if filled[other].is_nan() {
                filled[other] = heights[other].max(filled[cell]);
                queue.push(Reverse((key(filled[other]), other)));
            }
        }
    }
    filled
}

/// D8 on square cells, with flats resolved as Barnes, Lehman and Mulla (2014) describe it.
pub fn directions(grid: &Grid, z: &[f32]) -> Vec<u8> {
    let near = |cell| around(grid, z, cell).into_iter().filter_map(|(code, n)| Some((code, n?)));
    let steepest = |cell: usize| {
        let slope = |&(code, n): &(u8, usize)| {
            (z[cell] - z[n]) * if code & 0b0101_0101 != 0 { 1.0 } else { 0.5f32.sqrt() }
        };
        let down = near(cell).filter(|n| slope(n) > 0.0);
        let down = down.min_by(|a, b| slope(b).total_cmp(&slope(a))).map(|(code, _)| code);
        let out = around(grid, z, cell).into_iter().find(|(_, other)| other.is_none());
        if z[cell].is_nan() { 255 } else { down.or(out.map(|(code, _)| code)).unwrap_or(0) }
    };
    let codes: Vec<_> = (0..z.len()).map(steepest).collect();
    let steps_from = |is_edge: &dyn Fn(usize) -> bool| {
        let mut steps: Vec<_> = (0..z.len()).map(|cell| i64::from(is_edge(cell))).collect();
        let mut queue: VecDeque<_> = (0..z.len()).filter(|&cell| steps[cell] == 1).collect();
        while let Some(cell) = queue.pop_front() {
            for (_, other) in near(cell) {
                if codes[other] == 0 && z[other] == z[cell] && steps[other] == 0 {
                    steps[other] = steps[cell] + 1;
                    queue.push_back(other);
                }
            }
        }
        steps
    };
    let away = steps_from(&|c| codes[c] == 0 && near(c).any(|(_, n)| z[n] > z[c]));
    let towards =
        steps_from(&|c| codes[c] != 0 && near(c).any(|(_, n)| codes[n] == 0 && z[n] == z[c]));
    let flats = regions(grid, 8, |cell| (!z[cell].is_nan()).then(|| (z[cell] + 0.0).to_bits()));
    let mut tallest = vec![0; z.len() + 1];
    (0..z.len()).for_each(|cell| tallest[flats[cell]] = away[cell].max(tallest[flats[cell]]));
    let mask =
        |c: usize| 2 * towards[c] + if away[c] > 0 { tallest[flats[c]] - away[c] } else { 0 };
    let resolved = |cell: usize| {
        let same_flat = near(cell).filter(|&(_, other)| flats[other] == flats[cell]);
        same_flat.min_by_key(|&(_, other)| mask(other)).expect("a filled surface").0
    };
    (0..z.len()).map(|cell| if codes[cell] == 0 { resolved(cell) } else { codes[cell] }).collect()
}

/// Numbers from 1 the 4- or 8-connected regions of equal `value`.
pub fn regions(grid: &Grid, ways: usize, value: impl Fn(usize) -> Option<u32>) -> Vec<usize> {
    let (mut regions, mut count) = (vec![0; grid.width * grid.height], 0);
    for first in 0..regions.len() {
        if regions[first] == 0 && value(first).is_some() {
            count += 1;
            regions[first] = count;
            let mut stack = vec![first];
            while let Some(cell) = stack.pop() {
                for other in CODES[..ways].iter().filter_map(|way| neighbour(grid, cell, way.1)) {
                    if regions[other] == 0 && value(other) == value(first) {
                        regions[other] = count;
                        stack.push(other);
                    }
                }
            }
        }
    }
    regions
}

/// The paths that a raster of codes describes.
pub struct Paths {
    /// None where the water leaves, and without data.
    pub receivers: Vec<Option<usize>>,
    /// The cells with data, each after all that drain to it.
    pub downwards: Vec<usize>,
}

impl Paths {
    /// Fails unless every cell with data drains to an edge or to nodata.
    pub fn of(grid: &Grid, codes: &[u8]) -> Self {
        let receiver = |cell: usize| {
            let way = CODES.iter().find(|way| way.0 == codes[cell]);
            assert!(way.is_some() || codes[cell] == 255, "cell {cell} has no direction");
            neighbour(grid, cell, way?.1).filter(|&other| codes[other] != 255)
        };
        let receivers: Vec<_> = (0..codes.len()).map(receiver).collect();
        let mut waiting = vec![0u8; codes.len()];
        receivers.iter().flatten().for_each(|&cell| waiting[cell] += 1);
        let mut ready: Vec<_> = (0..codes.len()).filter(|&cell| waiting[cell] == 0).collect();
        let mut downwards = Vec::new();
        while let Some(cell) = ready.pop() {
            downwards.push(cell);
            if let Some(next) = receivers[cell] {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(next));
            }
        }
        assert_eq!(downwards.len(), codes.len(), "the flow has a cycle");
        downwards.retain(|&cell| codes[cell] != 255);
        Self { receivers, downwards }
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.downwards.iter().filter_map(|&cell| Some((cell, self.receivers[cell]?)))
    }

    pub fn upstream(&self) -> Vec<i32> {
        let mut counts = vec![i32::MIN; self.receivers.len()];
        self.downwards.iter().for_each(|&cell| counts[cell] = 0);
        self.steps().for_each(|(cell, next)| counts[next] += counts[cell] + 1);
        counts
    }
}
