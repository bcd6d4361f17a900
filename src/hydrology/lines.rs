//! Streams as lines through the centres of their cells, drawn downstream.

use super::compass::{DIRECTION, LEAVES, STEPS, distances};
use super::padded::Padded;
use super::tiling::position;
use super::{Link, Streams};
use crate::grid::{Batch, Column, Field, FieldType, Grid, Layer, Raster, Shape, Window, wkb};
use crate::job::Job;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Vertex {
    accumulation: u32,
    cell: [u32; 2],
    direction: u8,
    shown: bool,
    /// Whether the next cell is shown and is a stream too. If not, the line stops at the border.
    goes_on: bool,
}

impl Streams<'_> {
    /// A line for each link, with `id`, `downstream`, `order`, `accumulation` and `length`.
    /// Lines are cut to where `shown` has data, which may split a link.
    pub fn lines(&self, shown: &Raster<u8>) -> Layer {
        let (grid, cells, links) =
            (self.flow.tiling.grid.clone(), self.cells.clone(), self.links.clone());
        let (shown, water) = (shown.clone(), self.water.map(|water| water.labels.clone()));
        let integers = ["id", "downstream", "order", "accumulation"];
        let mut fields = integers.map(|name| Field::new(name, FieldType::Integer)).to_vec();
        fields.push(Field::new("length", FieldType::Real));
        Layer::computed(grid.crs.clone(), Shape::Line, fields, move |job: &Job, take| {
            let vertices = |&(number, tile): &(usize, Window)| {
                let (cells, padded) = (cells[number].load()?, Padded::new(tile, 1));
                if cells.is_empty() {
                    return Ok(Vec::new());
                }
                let shown = Raster::valid_cells(&padded.read(job, &shown)?, padded.cells());
                let water = water.as_ref().map(|water| padded.read(job, water)).transpose()?;
                Ok(Vec::from_iter(cells.iter().map(|cell| {
                    let at = position(tile, cell.cell.into());
                    let next = padded.next(padded.index(at), cell.code);
                    let is_wet = water.as_ref().is_some_and(|water| water[next] != 0);
                    let vertex = Vertex {
                        accumulation: cell.accumulation,
                        cell: at.map(|index| index as u32),
                        direction: cell.code & DIRECTION,
                        shown: shown[padded.index(at)],
                        goes_on: cell.code & LEAVES == 0 && shown[next] && !is_wet,
                    };
                    (cell.link, vertex)
                })))
            };
            // A link is passed on as soon as all of its cells have come in.
            let mut waiting = FxHashMap::<u32, Vec<Vertex>>::default();
            let tiles: Vec<_> = grid.tiles().into_iter().enumerate().collect();
            job.stream(&tiles, 4, vertices, |vertices| {
                let mut columns = vec![Column::Integer(Vec::new()); integers.len()];
                columns.push(Column::Real(Vec::new()));
                let mut batch = Batch { columns, ..Batch::default() };
                for (label, vertex) in vertices {
                    let (link, line) = (&links[label as usize - 1], waiting.entry(label));
                    let line = line.or_insert_with(|| Vec::with_capacity(link.cells as usize));
                    line.push(vertex);
                    if line.len() == link.cells as usize {
                        line.sort_unstable_by_key(|vertex| vertex.accumulation);
                        for part in line.split(|vertex| !vertex.shown) {
                            add(&mut batch, &grid, label, link, part);
                        }
                        waiting.remove(&label);
                    }
                }
                if batch.rows() == 0 { Ok(()) } else { take(batch) }
            })
        })
    }
}

fn add(batch: &mut Batch, grid: &Grid, label: u32, link: &Link, line: &[Vertex]) {
    let Some(last) = line.last() else { return };
    let share = |vertex: &Vertex| if vertex.goes_on { 1.0 } else { 0.5 };
    let along = |vertex: &Vertex, share: f64| {
        let step = STEPS[usize::from(vertex.direction)];
        grid.to_map([0, 1].map(|i| f64::from(vertex.cell[i]) + 0.5 + share * step[i] as f64))
    };
    let turns = line.chunk_by(|a, b| a.direction == b.direction).map(|run| along(&run[0], 0.0));
    let points: Vec<_> = turns.chain([along(last, share(last))]).collect();
    wkb::header(&mut batch.wkb, wkb::LINE);
    wkb::points(&mut batch.wkb, points.into_iter());
    batch.end_row();
    let metres = |vertex: &Vertex| {
        share(vertex) * distances(grid, vertex.cell[1] as usize)[usize::from(vertex.direction)]
    };
    let downstream = Some(link.downstream).filter(|&next| next > 0);
    let integers = [Some(label), downstream, Some(link.order.into()), Some(last.accumulation)];
    for (index, column) in batch.columns.iter_mut().enumerate() {
        match column {
            Column::Integer(values) => values.push(integers[index].map(i64::from)),
            Column::Real(values) => values.push(line.iter().map(metres).sum()),
            Column::Text(_) => {}
        }
    }
}
