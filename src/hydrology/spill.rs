//! Floods a graph of pits that are joined by passes.

use super::sets::Sets;

/// Water at `height` can go from either pit to the other.
#[derive(Clone, Copy)]
pub struct Pass {
    pub pits: [u32; 2],
    pub height: f32,
}

/// A pit holds water up to `level`, and then spills towards `outlet`.
#[derive(Clone, Copy)]
pub struct Spill {
    pub outlet: u32,
    pub level: f32,
}

/// Finds where each of `count` pits spills, when those numbered below `outlets` hold no water.
/// Also returns the few passes that decide at what height those outlets meet.
///
/// This is Kruskal's algorithm: the water rises everywhere at once, and a lake stops rising when
/// it joins one that has an outlet. `passes` are sorted from low to high.
pub fn flood(count: usize, outlets: u32, passes: &[Pass]) -> (Vec<Spill>, Vec<Pass>) {
    let dry = |outlet| Spill { outlet, level: f32::NEG_INFINITY };
    let mut spills: Vec<_> = (0..count as u32).map(dry).collect();
    let (mut lakes, mut between) = (Sets::new(count), Vec::new());
    // The pits of each lake that is still rising form a ring.
    let mut ring: Vec<u32> = (0..count as u32).collect();
    for &Pass { pits, height } in passes {
        let [a, b] = pits.map(|pit| lakes.root(pit));
        // A lake's root is its lowest number, so it is an outlet if the lake has one.
        let (low, high) = (a.min(b), a.max(b));
        if low == high {
            continue;
        }
        lakes.attach(high, low);
        if high < outlets {
            between.push(Pass { pits: [low, high], height });
        } else if low >= outlets {
            ring.swap(low as usize, high as usize);
        } else {
            let mut pit = high as usize;
            while spills[pit].outlet >= outlets {
                spills[pit] = Spill { outlet: low, level: height };
                pit = ring[pit] as usize;
            }
        }
    }
    (spills, between)
}
