//! Hartigan and Wong (1979).
//!
//! Taking a point out of a cluster of n lowers the sum of squares by n / (n - 1) times its squared
//! distance from the centre, and adding it to one raises the sum by n / (n + 1) times that. An
//! optimal-transfer stage offers each point every live cluster; a quick-transfer stage then swaps
//! points between their two best clusters until none gains.

use super::partition::{GAIN, Partition};
use super::search::{LANES, Search};
use crate::job::{Job, Result};
use crate::learn::blocks::Blocks;
use std::hint::select_unpredictable;

/// The most passes of one quick-transfer stage. The next stage goes on from where it stopped.
const QUICK_PASSES: usize = 50;

/// What is kept for each cluster, made up to whole blocks.
struct Ledger {
    /// The factor for a point that leaves; 0 for the last one, which therefore stays.
    leave: Vec<f64>,
    join: Vec<f64>,
    /// The optimal-transfer step before which the cluster is live: it has changed since the point
    /// in hand was last offered it.
    live_until: Vec<f64>,
    /// Optimal-transfer steps so far, and since the last transfer of either kind.
    step: f64,
    idle: usize,
}

impl Ledger {
    #[inline(always)]
    fn record(&mut self, cluster: usize, size: usize, points: usize) {
        let size = size as f64;
        self.leave[cluster] = if size > 1.0 { GAIN * size / (size - 1.0) } else { 0.0 };
        self.join[cluster] = size / (size + 1.0);
        self.live_until[cluster] = self.step + points as f64;
        self.idle = 0;
    }
}

impl<const D: usize> Partition<'_, D> {
    /// Says whether it converged.
    #[inline(always)]
    pub fn hartigan_wong(&mut self, job: &Job, iterations: usize) -> Result<bool> {
        let blank = vec![1.0; self.sizes.len().next_multiple_of(LANES)];
        let (leave, join) = (blank.clone(), blank.clone());
        let mut ledger = Ledger { leave, join, live_until: blank, step: 0.0, idle: 0 };
        for (cluster, &size) in self.sizes.iter().enumerate() {
            ledger.record(cluster, size, self.points.count);
        }
        for _ in 0..iterations {
            if self.optimal_transfers(&mut ledger) {
                return Ok(true);
            }
            // With two clusters there is no third to offer.
            if self.quick_transfers(job, &mut ledger)? && self.sizes.len() == 2 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// One pass. It ends early, with true, once every point in turn has stayed.
    #[inline(always)]
    fn optimal_transfers(&mut self, ledger: &mut Ledger) -> bool {
        let mut centres = Blocks::<LANES>::new(&self.centres, self.dims());
        for index in 0..self.points.count {
            let (point, [home, second]) =
                (self.point(index), self.homes[index].map(|c| c as usize));
            ledger.idle += 1;
            if self.sizes[home] > 1 {
                // From a live cluster all others are on offer; from another, only the live ones.
                let since = if ledger.step < ledger.live_until[home] { -1.0 } else { ledger.step };
                let mut search = Search::new();
                let joins = ledger.join.as_chunks::<LANES>().0.iter();
                let blocks = joins.zip(ledger.live_until.as_chunks::<LANES>().0);
                for (block, (join, live_until)) in blocks.enumerate() {
                    let mut costs = centres.distances(block, point);
                    for lane in 0..LANES {
                        let (live, cost) = (since < live_until[lane], costs[lane] * join[lane]);
                        costs[lane] = select_unpredictable(live, cost, f64::INFINITY);
                    }
                    search.offer(costs, home);
                }
                let bar = self.distance(point, second) * ledger.join[second] * GAIN;
                let target = search.below(bar).unwrap_or(second);
                self.homes[index][1] = target as u32;
                if self.gains(ledger, point, home, target) {
                    self.transfer_on(ledger, index, target);
                    centres.set(home, self.centre(home));
                    centres.set(target, self.centre(target));
                }
            }
            ledger.step += 1.0;
            if ledger.idle == self.points.count {
                return true;
            }
        }
        false
    }

    /// Says whether every point in turn has stayed.
    #[inline(always)]
    fn quick_transfers(&mut self, job: &Job, ledger: &mut Ledger) -> Result<bool> {
        let count = self.points.count;
        let mut idle = 0;
        for _ in 0..QUICK_PASSES {
            job.check()?;
            for index in 0..count {
                // Measuring every point is quicker than asking whether its clusters have changed.
                let [home, second] = self.homes[index].map(|cluster| cluster as usize);
                idle += 1;
                if self.gains(ledger, self.point(index), home, second) {
                    self.transfer_on(ledger, index, second);
                    idle = 0;
                } else if idle == count {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn gains(&self, ledger: &Ledger, point: &[f64], from: usize, to: usize) -> bool {
        self.distance(point, to) * ledger.join[to] < self.distance(point, from) * ledger.leave[from]
    }

    #[inline(always)]
    fn transfer_on(&mut self, ledger: &mut Ledger, index: usize, to: usize) {
        let from = self.home(index);
        self.transfer(index, to);
        ledger.record(from, self.sizes[from], self.points.count);
        ledger.record(to, self.sizes[to], self.points.count);
    }
}
