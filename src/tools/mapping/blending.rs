//! Probabilities averaged with those of the neighbours. That clears specks and fills holes in broad
//! landforms but wears thin ones away, so the validation decides how far it goes.

use crate::features::Table;
use crate::grid::Raster;
use crate::job::{Job, Result};
use crate::objects::borders;
use ndarray::Array2;

/// The numbers of steps that are tried.
pub const STEPS: [u8; 3] = [0, 2, 6];

/// In each step, an object's probabilities go halfway to the mean of its neighbours', weighted by
/// their borders. Rows are those of `table`, and those without a verdict take no part.
pub fn blend(
    job: &Job,
    objects: &Raster<u32>,
    table: &Table,
    chances: &mut Array2<f32>,
    steps: u8,
) -> Result<()> {
    if steps == 0 {
        return Ok(());
    }
    let mut links = borders(job, objects)?;
    let need = size_of_val(&*links) + 8 * chances.len();
    let _memory = job.budget().reserve(need, "the graph of objects", "use a smaller --extent")?;
    for (ends, _) in &mut links {
        *ends = ends.map(|label| table.row(label).expect("a measured object") as u32);
    }
    links.retain(|(ends, _)| ends.iter().all(|&row| !chances[[row as usize, 0]].is_nan()));
    for mut class in chances.columns_mut() {
        for _ in 0..steps {
            job.check()?;
            let mut sums = vec![[0.0f32; 2]; class.len()];
            for &([a, b], length) in &links {
                for (own, other) in [(a, b), (b, a)] {
                    let [sum, border] = &mut sums[own as usize];
                    *sum += length as f32 * class[other as usize];
                    *border += length as f32;
                }
            }
            for (chance, [sum, border]) in class.iter_mut().zip(sums) {
                *chance = if border > 0.0 { 0.5 * (*chance + sum / border) } else { *chance };
            }
        }
    }
    Ok(())
}
