//! One pass that measures where numbered features meet the values of a map.

use crate::grid::{Cell, Raster, Window};
use crate::job::{Job, Reservation, Result};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// The cells that have one feature and one value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Meeting<T> {
    /// 0 outside every feature.
    pub feature: u32,
    pub value: T,
    pub cells: u32,
    /// On the ground, in square metres.
    pub area: f64,
}

pub struct Crossing<T> {
    /// Sorted by feature, then by value.
    pub meetings: Vec<Meeting<T>>,
    _memory: Reservation,
}

type Sums<T> = FxHashMap<(u32, T), (u32, f64)>;

fn add<T: Hash + Eq>(sums: &mut Sums<T>, pair: (u32, T), (cells, area): (u32, f64)) {
    let sum = sums.entry(pair).or_default();
    *sum = (sum.0 + cells, sum.1 + area);
}

impl<T: Cell + Hash + Ord> Crossing<T> {
    /// Both rasters have one band, on one grid. Cells where `map` has no data are left out.
    pub fn of(job: &Job, features: &Raster<u32>, map: &Raster<T>) -> Result<Self> {
        let of_tile = |&tile: &Window| {
            let (features, values) = (features.read(job, tile)?, map.read(job, tile)?);
            let mut sums = Sums::default();
            for (y, (features, mut values)) in
                (tile.y..).zip(features.chunks(tile.width).zip(values.chunks(tile.width)))
            {
                let area = map.grid.cell_area(y);
                for feature in features.chunk_by(|a, b| a == b) {
                    let under = values.split_off(..feature.len()).expect("as many cells");
                    for run in under.chunk_by(|a, b| a == b).filter(|run| run[0].is_valid()) {
                        add(
                            &mut sums,
                            (feature[0], run[0]),
                            (run.len() as u32, run.len() as f64 * area),
                        );
                    }
                }
            }
            Ok(sums)
        };
        let (what, advice) = ("the table of overlaps", "use a smaller --extent");
        let (mut all, mut memory) = (Sums::default(), job.budget().reserve(0, what, advice)?);
        job.stream(&map.grid.tiles(), 8, of_tile, |sums| {
            sums.into_iter().for_each(|(pair, sum)| add(&mut all, pair, sum));
            memory.grow_to(3 * all.len() * size_of::<Meeting<T>>(), what, advice)
        })?;
        let meeting = |((feature, value), (cells, area))| Meeting { feature, value, cells, area };
        let mut meetings: Vec<_> = all.into_iter().map(meeting).collect();
        meetings.sort_unstable_by_key(|meeting| (meeting.feature, meeting.value));
        Ok(Self { meetings, _memory: memory })
    }

    /// The meetings of each feature in turn.
    pub fn features(&self) -> impl Iterator<Item = &[Meeting<T>]> + Clone {
        self.meetings.chunk_by(|a, b| a.feature == b.feature).filter(|all| all[0].feature > 0)
    }
}
