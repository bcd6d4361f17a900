//! The cheapest cluster for one point, found without a branch per cluster.

use crate::learn::blocks::lesser;
use std::hint::{black_box, select_unpredictable};

pub(super) const LANES: usize = 8;

/// Clusters are numbered in `f64`, so that one vector register holds a block of them.
pub(super) struct Search {
    next: [f64; LANES],
    /// Each lane's least cost so far, and its cluster.
    costs: [f64; LANES],
    clusters: [f64; LANES],
}

impl Search {
    #[inline(always)]
    pub fn new() -> Self {
        let next = std::array::from_fn(|lane| lane as f64);
        Self { next, costs: [f64::INFINITY; LANES], clusters: next }
    }

    /// Takes the costs of the next block of clusters, but for the point's own.
    #[inline(always)]
    pub fn offer(&mut self, costs: [f64; LANES], home: usize) {
        for (lane, cost) in costs.into_iter().enumerate() {
            let (cluster, least) = (self.next[lane], self.costs[lane]);
            let cost = select_unpredictable(cluster == home as f64, f64::INFINITY, cost);
            self.clusters[lane] = select_unpredictable(cost < least, cluster, self.clusters[lane]);
            self.costs[lane] = lesser(cost, least);
            self.next[lane] += LANES as f64;
        }
    }

    /// The first of the cheapest clusters, if it costs less than `bar`.
    #[inline(always)]
    pub fn below(self, bar: f64) -> Option<usize> {
        // Or the compiler narrows the whole search to suit the steps that follow.
        let (costs, mut clusters) = (black_box(self.costs), black_box(self.clusters));
        let cheapest = least(costs);
        for (cluster, cost) in clusters.iter_mut().zip(costs) {
            *cluster = select_unpredictable(cost == cheapest, *cluster, f64::INFINITY);
        }
        (cheapest < bar).then(|| least(clusters) as usize)
    }
}

#[inline(always)]
fn least([a, b, c, d, e, f, g, h]: [f64; LANES]) -> f64 {
    lesser(lesser(lesser(a, e), lesser(c, g)), lesser(lesser(b, f), lesser(d, h)))
}
