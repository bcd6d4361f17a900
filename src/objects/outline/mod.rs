//! Polygons from a label raster, tile by tile.
//!
//! Every vertex is a cell corner, and both sides of a border get the same ones, so neighbours
//! share their borders exactly. An object is passed on as soon as its last tile is traced.

mod rings;
mod trace;

use super::Census;
use crate::grid::{
    Batch, Column, Field, FieldType, Grid, Layer, Raster, Shape, Window, column_names,
};
use rustc_hash::{FxHashMap, FxHashSet};
use trace::Chains;

/// A feature per label, with id, parent, area and band means. `census` is that of `labels`.
/// `shape` may be `Polygon` only if every object is 4-connected.
pub fn polygons(labels: Raster<u32>, census: Census, shape: Shape) -> Layer {
    Layer::computed(labels.grid.crs.clone(), shape, fields(&census), move |job, take| {
        let writer = Writer { grid: &labels.grid, census: &census, shape };
        let tiles: Vec<_> = (0..).zip(labels.grid.tiles()).collect();
        let trace = |&(number, tile): &(u32, Window)| {
            let traced = Chains::trace(&labels.read_padded(job, tile, 1)?, tile);
            let (mut batch, mut parts) = (writer.batch(), Vec::new());
            for (label, chains) in traced.by_label() {
                let row = census.row(label);
                if census.objects[row].tiles == [number; 2] {
                    writer.add(&mut batch, row, chains, &traced.corners);
                } else {
                    parts.push((row, Chains::copy(chains, &traced.corners)));
                }
            }
            Ok((number, batch, parts))
        };
        let mut waiting = FxHashMap::<usize, Chains>::default();
        job.stream(&tiles, 4, trace, |(number, mut batch, parts)| {
            for (row, part) in parts {
                waiting.entry(row).or_default().append(part);
                if census.objects[row].tiles[1] == number {
                    let mut whole = waiting.remove(&row).expect("just added");
                    whole.sort();
                    writer.add(&mut batch, row, &whole.chains, &whole.corners);
                }
            }
            if batch.rows() == 0 { Ok(()) } else { take(batch) }
        })
    })
}

fn fields(census: &Census) -> Vec<Field> {
    let names = column_names(&census.bands, FxHashSet::default());
    let own =
        [("id", FieldType::Integer), ("parent", FieldType::Integer), ("area", FieldType::Real)];
    let means = names.into_iter().map(|name| Field::new(format!("mean_{name}"), FieldType::Real));
    own.into_iter().map(|(name, kind)| Field::new(name, kind)).chain(means).collect()
}

struct Writer<'a> {
    grid: &'a Grid,
    census: &'a Census,
    shape: Shape,
}

impl Writer<'_> {
    fn batch(&self) -> Batch {
        let mut columns = vec![Column::Integer(Vec::new()); 2];
        columns.resize(3 + self.census.bands.len(), Column::Real(Vec::new()));
        Batch { columns, ..Batch::default() }
    }

    fn add(
        &self,
        batch: &mut Batch,
        row: usize,
        chains: &[trace::Chain],
        corners: &[trace::Corner],
    ) {
        rings::write(&mut batch.wkb, chains, corners, self.grid, self.shape == Shape::MultiPolygon);
        batch.end_row();
        let object = &self.census.objects[row];
        for (index, column) in batch.columns.iter_mut().enumerate() {
            match column {
                Column::Integer(values) => values.push(
                    Some(i64::from([object.label, object.parent][index]))
                        .filter(|&label| label > 0),
                ),
                Column::Real(values) => values.push(if index == 2 {
                    object.area
                } else {
                    self.census.mean(row, index - 3)
                }),
                Column::Text(_) => {}
            }
        }
    }
}
