//! Layers: rows of attributes, each with a geometry, passed on in batches.

use super::{Crs, Piece};
use crate::job::{Job, Result};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Point,
    Line,
    Polygon,
    MultiPolygon,
    /// Whatever a user's layer holds.
    Any,
    /// No geometry: the layer is a table, and each row's geometry is empty.
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldType {
    Integer,
    Real,
    Text,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub kind: FieldType,
}

impl Field {
    pub fn new(name: impl Into<String>, kind: FieldType) -> Self {
        Self { name: name.into(), kind }
    }
}

/// The values of one field; `None` and NaN are empty cells.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    Integer(Vec<Option<i64>>),
    Real(Vec<f64>),
    Text(Vec<Option<String>>),
}

/// Some rows of a layer.
#[derive(Debug, Clone, Default)]
pub struct Batch {
    /// The rows' geometries as well-known binary, one after another.
    pub wkb: Vec<u8>,
    /// Where each row's geometry ends.
    pub ends: Vec<usize>,
    /// One per field.
    pub columns: Vec<Column>,
}

impl Batch {
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    pub fn geometry(&self, row: usize) -> &[u8] {
        &self.wkb[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// Ends the row whose geometry was just appended to `wkb`.
    pub fn end_row(&mut self) {
        self.ends.push(self.wkb.len());
    }
}

type Produce =
    dyn Fn(&Job, &mut (dyn FnMut(Batch) -> Result<()> + Send)) -> Result<()> + Send + Sync;

/// Like a raster, a layer is made on demand, so that it is written while it is computed.
#[derive(Clone)]
pub struct Layer {
    pub crs: Option<Crs>,
    pub shape: Shape,
    pub fields: Vec<Field>,
    produce: Arc<Produce>,
}

impl Layer {
    /// `produce` hands all batches, in a fixed order, to the function that it is given.
    pub fn computed(
        crs: Option<Crs>,
        shape: Shape,
        fields: Vec<Field>,
        produce: impl Fn(&Job, &mut (dyn FnMut(Batch) -> Result<()> + Send)) -> Result<()>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self { crs, shape, fields, produce: Arc::new(produce) }
    }

    pub fn each(&self, job: &Job, mut take: impl FnMut(Batch) -> Result<()> + Send) -> Result<()> {
        (self.produce)(job, &mut take)
    }

    /// Computes every row now, with the geometries in the store. The result depends on no input any more.
    pub fn stored(&self, job: &Job) -> Result<Self> {
        let mut batches = Vec::new();
        self.each(job, |mut batch| {
            batches.push((Piece::new(job, std::mem::take(&mut batch.wkb))?, batch));
            Ok(())
        })?;
        Ok(Self::computed(self.crs.clone(), self.shape, self.fields.clone(), move |job, take| {
            let pass = job.pass(batches.len());
            batches.iter().try_for_each(|(wkb, rest)| {
                pass.tick()?;
                take(Batch { wkb: wkb.load()?.to_vec(), ..rest.clone() })
            })
        }))
    }
}
