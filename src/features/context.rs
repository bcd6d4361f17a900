//! Means of features over neighbours, weighted by the length of the common border.

use super::ADVICE;
use super::hierarchy::Level;
use super::rows::{Rows, chunks};
use crate::grid::Raster;
use crate::job::{Job, Reservation, Result};
use crate::objects::borders;
use multiversion::multiversion;
use std::ops::Range;

/// Keeps a neighbour of the very same colour from taking all the weight.
const LEAST_DIFFERENCE: f64 = 1.0 / 16.0;

pub struct Neighbours {
    /// Where each row's neighbours start, and where the last row's end.
    starts: Vec<usize>,
    /// A neighbour's row, and its weight: at first, the length of the border in cell sides.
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

    /// Lets each neighbour count by its border over its squared difference in `colours`, so that
    /// means spread along a road or through a field rather than across its edge. Differences are
    /// measured against the object's own mean one in each band, so no unit matters.
    pub fn favour_alike(&mut self, job: &Job, table: &Rows, colours: &[usize]) -> Result<()> {
        let of_chunk = |rows: &Range<usize>| {
            let (mut reader, mut weights) = (table.reader(), Vec::new());
            let (mut own, mut squares) = (Vec::new(), Vec::new());
            for row in rows.clone() {
                let (links, values) = (self.of(row), reader.row(row)?);
                own.clear();
                own.extend(colours.iter().map(|&column| f64::from(values[column])));
                squares.clear();
                let (mut sums, mut border) = (vec![0.0; colours.len()], 0.0);
                for &(other, length) in links {
                    let values = reader.row(other as usize)?;
                    for ((&column, own), sum) in colours.iter().zip(&own).zip(&mut sums) {
                        // Without data, there is no difference.
                        let square = (f64::from(values[column]) - own).powi(2).max(0.0);
                        *sum += f64::from(length) * square;
                        squares.push(square);
                    }
                    border += f64::from(length);
                }
                for (at, &(_, length)) in links.iter().enumerate() {
                    let bands = squares[at * colours.len()..].iter().zip(&sums);
                    let shares = bands.map(|(square, sum)| (square * border / sum).max(0.0));
                    let difference = shares.sum::<f64>() / colours.len().max(1) as f64;
                    weights.push((f64::from(length) / (difference + LEAST_DIFFERENCE)) as f32);
                }
            }
            Ok(weights)
        };
        let need = 4 * self.links.len();
        let _memory = job.budget().reserve(need, "the graph of objects", ADVICE)?;
        let weights = job.map(&chunks(self.starts.len() - 1), of_chunk)?;
        self.links.iter_mut().zip(weights.iter().flatten()).for_each(|(link, &new)| link.1 = new);
        Ok(())
    }

    fn of(&self, row: usize) -> &[(u32, f32)] {
        &self.links[self.starts[row]..self.starts[row + 1]]
    }

    /// The means of some `columns`, taken `steps` times over.
    pub fn means(&self, job: &Job, table: &Rows, columns: &[usize], steps: usize) -> Result<Rows> {
        let all = Vec::from_iter(0..columns.len());
        (1..steps)
            .try_fold(self.step(job, table, columns)?, |means, _| self.step(job, &means, &all))
    }

    /// One step outward. Where no neighbour has a value, an object keeps its own.
    fn step(&self, job: &Job, table: &Rows, columns: &[usize]) -> Result<Rows> {
        let of_chunk = |rows: &Range<usize>| {
            let (mut reader, mut means) = (table.reader(), Vec::new());
            let [mut sums, mut weights] = [(); 2].map(|()| vec![0.0; columns.len()]);
            let mut chosen = Vec::new();
            for row in rows.clone() {
                sums.fill(0.0);
                weights.fill(0.0);
                for &(other, weight) in self.of(row) {
                    let mut values = reader.row(other as usize)?;
                    if columns.len() < table.width {
                        chosen.clear();
                        chosen.extend(columns.iter().map(|&column| values[column]));
                        values = &chosen;
                    }
                    add(&mut sums, &mut weights, values, weight.into());
                }
                let (own, totals) = (reader.row(row)?, sums.iter().zip(&weights));
                means.extend(totals.zip(columns).map(|((sum, &weight), &column)| {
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

#[multiversion(targets("x86_64+avx2"))]
fn add(sums: &mut [f64], weights: &mut [f64], values: &[f32], weight: f64) {
    for ((sum, total), &value) in sums.iter_mut().zip(weights).zip(values) {
        *sum += if value.is_nan() { 0.0 } else { weight * f64::from(value) };
        *total += if value.is_nan() { 0.0 } else { weight };
    }
}
