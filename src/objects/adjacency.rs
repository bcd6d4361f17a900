//! Which objects touch, and along how many cell sides.

use crate::grid::{Raster, Window};
use crate::job::{Job, Result};
use rayon::prelude::*;

/// Each pair of 4-connected labels, the lower first, with the length of their border. Sorted.
pub fn borders(job: &Job, labels: &Raster<u32>) -> Result<Vec<([u32; 2], u32)>> {
    let (what, advice) = ("the graph of objects", "use fewer objects or a smaller --extent");
    let (mut all, mut memory) = (Vec::new(), job.budget().reserve(0, what, advice)?);
    let of_tile = |&tile: &Window| {
        let (padded, stride) = (labels.read_padded(job, tile, 1)?, tile.width + 2);
        let mut pairs = Vec::new();
        for cell in (1..=tile.height).flat_map(|y| y * stride + 1..=y * stride + tile.width) {
            for (a, b) in [1, stride].map(|step| (padded[cell], padded[cell + step])) {
                if a != b && a != 0 && b != 0 {
                    pairs.push(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
                }
            }
        }
        pairs.sort_unstable();
        let border = |run: &[u64]| ([(run[0] >> 32) as u32, run[0] as u32], run.len() as u32);
        Ok(pairs.chunk_by(|a, b| a == b).map(border).collect::<Vec<_>>())
    };
    job.stream(&labels.grid.tiles(), 8, of_tile, |part| {
        all.extend(part);
        memory.grow_to(size_of_val(&*all), what, advice)
    })?;
    all.par_sort_unstable();
    all.dedup_by(|later, first| {
        let same = later.0 == first.0;
        first.1 += if same { later.1 } else { 0 };
        same
    });
    Ok(all)
}
