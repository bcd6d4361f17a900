//! A user's table, read once: its features go into the store, chunk by chunk.

use crate::grid::{Batch, Column, Layer, Piece};
use crate::job::{Error, Job, Result};
use crate::tools::learning::number::Cells;
use crate::tools::learning::table::place;
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use std::sync::Arc;

pub struct FeatureTable {
    /// What messages call it.
    name: String,
    pub columns: Vec<Feature>,
    /// The geometry, and the columns that were not read as features.
    pub rest: Layer,
    /// One for each batch of `rest`, a column after another.
    chunks: Vec<(usize, Piece<f32>)>,
}

#[derive(Default)]
pub struct Feature {
    pub name: String,
    /// How many of its cells hold numbers, and how many text.
    pub numbers: usize,
    pub texts: usize,
    /// The first cell that is no number, and why.
    fault: Option<(usize, String)>,
}

impl FeatureTable {
    /// Reads the columns `sources` as numbers. Empty cells are NaN.
    pub fn read(job: &Job, table: &Layer, name: &str, sources: &[usize]) -> Result<Self> {
        let named = |&at: &usize| Feature {
            name: table.fields[at].name.trim().into(),
            ..Feature::default()
        };
        let mut columns: Vec<_> = sources.iter().map(named).collect();
        let others: Vec<_> = (0..table.fields.len()).filter(|at| !sources.contains(at)).collect();
        let (mut chunks, mut batches, mut first, mut marks) =
            (Vec::new(), Vec::new(), 0, [false; 2]);
        table.each(job, |mut batch| {
            let parse = |&at: &usize| {
                let mut cells = Cells::default();
                cells.extend(&batch.columns[at]);
                cells
            };
            let parsed: Vec<Cells> = sources.par_iter().map(parse).collect();
            marks = [0, 1]
                .map(|mark| marks[mark] || parsed.iter().any(|cells| cells.needs[mark].is_some()));
            let mut values = Vec::with_capacity(batch.rows() * sources.len());
            for (column, cells) in columns.iter_mut().zip(&parsed) {
                let mark = cells.mark(marks).unwrap_or_else(|((row, text), why)| {
                    column.fault.get_or_insert((first + row, format!("'{}' {why}", text.trim())));
                    0
                });
                (column.numbers, column.texts) =
                    (column.numbers + cells.numbers, column.texts + cells.texts);
                values.extend(cells.values.iter().map(|readings| readings[mark] as f32));
            }
            first += batch.rows();
            chunks.push((batch.rows(), Piece::new(job, values)?));
            batch.columns = others.iter().map(|&at| batch.columns[at].clone()).collect();
            batches.push((Piece::new(job, std::mem::take(&mut batch.wkb))?, batch));
            job.check()
        })?;
        if first == 0 {
            return Err(Error::Input(format!("{name} has no rows")));
        }
        let (fields, batches) =
            (others.iter().map(|&at| table.fields[at].clone()).collect(), Arc::new(batches));
        let rest = Layer::computed(table.crs.clone(), table.shape, fields, move |_, take| {
            batches.iter().try_for_each(|(wkb, rest)| {
                take(Batch { wkb: wkb.load()?.to_vec(), ..rest.clone() })
            })
        });
        Ok(Self { name: name.into(), columns, rest, chunks })
    }

    /// Fails if one of these columns has a cell that is no number.
    pub fn require_numbers(&self, columns: &[usize]) -> Result<()> {
        let faulty = columns
            .iter()
            .map(|&at| &self.columns[at])
            .find_map(|it| Some((it, it.fault.as_ref()?)));
        faulty.map_or(Ok(()), |(column, (row, why))| {
            Err(Error::Input(format!(
                "{}, column '{}': {why}",
                place(&self.name, *row),
                column.name
            )))
        })
    }

    pub fn row_count(&self) -> usize {
        self.chunks.iter().map(|(rows, _)| rows).sum()
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// Some columns of one chunk.
    pub fn chunk(&self, index: usize, columns: &[usize]) -> Result<Array2<f32>> {
        let (rows, piece) = &self.chunks[index];
        let values = piece.load()?;
        Ok(Array2::from_shape_fn((*rows, columns.len()), |(row, at)| {
            values[columns[at] * rows + row]
        }))
    }

    /// Some columns of some rows, in any order.
    pub fn rows(&self, job: &Job, rows: &[usize], columns: &[usize]) -> Result<Array2<f32>> {
        let mut all = Array2::zeros((rows.len(), columns.len()));
        let mut span = 0..0;
        for index in 0..self.chunk_count() {
            job.check()?;
            let chunk = self.chunk(index, columns)?;
            span = span.end..span.end + chunk.nrows();
            for (mut to, row) in
                all.axis_iter_mut(Axis(0)).zip(rows).filter(|(_, row)| span.contains(row))
            {
                to.assign(&chunk.row(row - span.start));
            }
        }
        Ok(all)
    }

    /// The cells of a column of `rest`, as text. Empty ones are `None`.
    pub fn texts(&self, job: &Job, column: usize) -> Result<Vec<Option<String>>> {
        let mut cells = Vec::new();
        self.rest.each(job, |batch| {
            cells.extend((0..batch.rows()).map(|row| {
                match &batch.columns[column] {
                    Column::Integer(values) => values[row].map(|value| value.to_string()),
                    Column::Real(values) => {
                        (!values[row].is_nan()).then(|| values[row].to_string())
                    }
                    Column::Text(values) => values[row]
                        .as_deref()
                        .map(str::trim)
                        .filter(|text| !text.is_empty())
                        .map(Into::into),
                }
            }));
            Ok(())
        })?;
        Ok(cells)
    }
}
