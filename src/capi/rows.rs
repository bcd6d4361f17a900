//! A layer's rows in memory, in any order and in the form that is lent to the host.

use super::guard::within;
use super::text::Lent;
use crate::grid::{Batch, Column, FieldType, Layer};
use crate::job::{Job, Result};

pub enum Values {
    Integer(Vec<Option<i64>>),
    Real(Vec<f64>),
    Text(Vec<Option<Lent>>),
}

pub struct Rows {
    geometries: Batch,
    fields: Vec<Values>,
}

impl Rows {
    pub fn load(job: &Job, layer: &Layer) -> Result<Self> {
        let empty = layer.fields.iter().map(|field| match field.kind {
            FieldType::Integer => Values::Integer(Vec::new()),
            FieldType::Real => Values::Real(Vec::new()),
            FieldType::Text => Values::Text(Vec::new()),
        });
        let mut rows = Self { geometries: Batch::default(), fields: empty.collect() };
        job.stage("Reading", 1.0);
        layer.each(job, |batch| {
            rows.append(batch);
            Ok(())
        })?;
        Ok(rows)
    }

    fn append(&mut self, batch: Batch) {
        let Batch { wkb, ends, .. } = &mut self.geometries;
        ends.extend(batch.ends.iter().map(|end| wkb.len() + end));
        wkb.extend(batch.wkb);
        for pair in self.fields.iter_mut().zip(batch.columns) {
            match pair {
                (Values::Integer(all), Column::Integer(more)) => all.extend(more),
                (Values::Real(all), Column::Real(more)) => all.extend(more),
                (Values::Text(all), Column::Text(more)) => {
                    all.extend(more.iter().map(|text| text.as_deref().map(Lent::new)))
                }
                _ => unreachable!("a column has the type of its field"),
            }
        }
    }

    pub fn count(&self) -> usize {
        self.geometries.rows()
    }

    pub fn row(&self, row: usize) -> Result<usize> {
        within(row, self.count(), "row")
    }

    pub fn geometry(&self, row: usize) -> Result<&[u8]> {
        Ok(self.geometries.geometry(self.row(row)?))
    }

    pub fn field(&self, field: usize) -> Result<&Values> {
        Ok(&self.fields[within(field, self.fields.len(), "field")?])
    }
}
