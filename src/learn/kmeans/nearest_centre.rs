//! The two algorithms that move a point to its nearest centre. Each says whether it converged.

use super::partition::{GAIN, Partition};
use super::search::{LANES, Search};
use crate::job::{Job, Result};
use crate::learn::blocks::Blocks;

impl<const D: usize> Partition<'_, D> {
    /// Lloyd (1982). The first iteration is the one that made the partition.
    #[inline(always)]
    pub fn lloyd(&mut self, job: &Job, iterations: usize) -> Result<bool> {
        for _ in 1..iterations {
            job.check()?;
            let nearest = self.points.nearest_two(&self.centres);
            if nearest.iter().zip(&self.homes).all(|(new, old)| new[0] == old[0]) {
                return Ok(true);
            }
            self.homes = nearest;
            self.find_centres();
        }
        Ok(false)
    }

    /// MacQueen (1967), repeated until no point moves.
    #[inline(always)]
    pub fn macqueen(&mut self, job: &Job, iterations: usize) -> Result<bool> {
        let mut centres = Blocks::<LANES>::new(&self.centres, self.dims());
        for _ in 0..iterations {
            job.check()?;
            let mut moved = false;
            for index in 0..self.points.count {
                let (point, home) = (self.point(index), self.home(index));
                let mut search = Search::new();
                for block in 0..centres.count() {
                    search.offer(centres.distances(block, point), home);
                }
                if let Some(nearest) = search.below(self.distance(point, home) * GAIN)
                    && self.sizes[home] > 1
                {
                    self.transfer(index, nearest);
                    centres.set(home, self.centre(home));
                    centres.set(nearest, self.centre(nearest));
                    moved = true;
                }
            }
            if !moved {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
