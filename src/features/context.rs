//! Means of features over neighbours, weighted by the length of the common border.

use super::ADVICE;
use super::hierarchy::Level;
use super::rows::{Rows, chunks};
use crate::grid::Raster;
use crate::job::{Job, Reservation, Result};
use crate::objects::borders;
use std::ops::Range;

pub struct Neighbours {
    /// Where each row's neighbours start, and where the last row's end.
    starts: Vec<usize>,
    /// A neighbour's row, and the length of the border in cell sides.
    links: Vec<(u32, f32)>,
    _memory: Reservation,
}

impl Neighbours {
    /// `labels` has the one band whose objects are `level`.
    pub fn find(job: &Job, labels: &Raster<u32>, level: &Level) -> Result<Self> {
        let (mut borders, count) = (borders(job, labels)?, level.members.len());
        let bytes = size_of_val(&*borders) + 16 * borders.len() + 8 * count;
        let memory = job.budget().reserve(bytes, "the graph of objects", ADVICE)?;
        let mut starts = vec![0; count + 1];
        for (ends, _) in &mut borders {
            *ends = ends.map(|label| level.rows[&label]);
            ends.iter().for_each(|&row| starts[row as usize] += 1);
        }
        (0..count).for_each(|row| starts[row + 1] += starts[row]);
        // Each list is filled from its end, which leaves `starts` at its start.
        let mut links = vec![(0, 0.0); 2 * borders.len()];
        for ([a, b], length) in borders {
            for (from, to) in [(a, b), (b, a)] {
                starts[from as usize] -= 1;
                links[starts[from as usize]] = (to, length as f32);
            }
        }
        Ok(Self { starts, links, _memory: memory })
    }

    /// One step outward: the means of some `columns`. Where no neighbour has a value, an object keeps its own.
    pub fn means(&self, job: &Job, table: &Rows, columns: &[usize]) -> Result<Rows> {
        let of_chunk = |rows: &Range<usize>| {
            let (mut reader, mut means) = (table.reader(), Vec::new());
            let mut sums = vec![[0.0f64; 2]; columns.len()];
            for row in rows.clone() {
                sums.fill([0.0; 2]);
                for &(other, length) in &self.links[self.starts[row]..self.starts[row + 1]] {
                    let (values, length) = (reader.row(other as usize)?, f64::from(length));
                    for (sum, &column) in sums.iter_mut().zip(columns) {
                        if !values[column].is_nan() {
                            *sum = [sum[0] + length * f64::from(values[column]), sum[1] + length];
                        }
                    }
                }
                let own = reader.row(row)?;
                means.extend(sums.iter().zip(columns).map(|(&[sum, weight], &column)| {
                    if weight > 0.0 { (sum / weight) as f32 } else { own[column] }
                }));
            }
            Ok(means)
        };
        let mut means = Rows::new(columns.len());
        job.stream(&chunks(self.starts.len() - 1), 4, of_chunk, |values| means.push(job, &values))?;
        Ok(means)
    }
}
