//! Table handles, which also serve the attributes of layers.

use super::args::ArgsHandle;
use super::context::{Context, State};
use super::guard::{Status, answer, create, guard, offer, release, required, room, within};
use super::rows::{Rows, Values};
use super::text::{self, Lent, Text};
use crate::gdal::{self, Content, Wanted};
use crate::grid::{Batch, FieldType, Layer, Reuse, Shape};
use crate::job::{Error, Result};
use crate::tools::Arg;
use std::sync::OnceLock;

/// Rows of named fields: a file, a tool's output, or the attributes of a layer. The first call
/// that needs a row, or their number, loads them all into memory.
pub struct TableHandle {
    pub source: Arg,
    pub layer: Layer,
    names: Vec<Lent>,
    rows: OnceLock<Rows>,
}

/// What a field holds.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(clippy::enum_variant_names, reason = "the constants of C share one namespace")]
pub enum FieldKind {
    FieldInteger = 1,
    FieldReal = 2,
    FieldText = 3,
}

impl TableHandle {
    pub fn open(state: &mut State, source: Arg) -> Result<Self> {
        let content = match &source {
            Arg::Text(path) => {
                state.glance(|job| gdal::open(job, path, Wanted::Layer, Reuse::Once))?.content
            }
            Arg::Data(content) => content.clone(),
            _ => unreachable!("a layer is a path or data"),
        };
        let Content::Layer(layer) = content else { unreachable!("a layer was asked for") };
        let names = layer.fields.iter().map(|field| Lent::new(&field.name)).collect();
        Ok(Self { source, layer, names, rows: OnceLock::new() })
    }

    pub fn rows(&self, state: &mut State) -> Result<&Rows> {
        if let Some(rows) = self.rows.get() {
            return Ok(rows);
        }
        let rows = state.run(|job| Rows::load(job, &self.layer))?;
        Ok(self.rows.get_or_init(|| rows))
    }

    fn holds_no(&self, field: usize, what: &str) -> Error {
        Error::Usage(format!("the field '{}' holds no {what}", self.layer.fields[field].name))
    }
}

/// A table in a CSV file, where every field is text, or the attributes of any layer.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_table_from_path(
    context: Option<&Context>,
    path: Text,
    out: Option<&mut *mut TableHandle>,
) -> Status {
    create(context, out, |state| {
        TableHandle::open(state, Arg::Text(text::read(path, "path")?.into()))
    })
}

/// Frees the table.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_table_free(table: Option<Box<TableHandle>>) {
    release(table);
}

/// The numbers of rows and fields.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_table_size(
    context: Option<&Context>,
    table: Option<&TableHandle>,
    rows: Option<&mut usize>,
    fields: Option<&mut usize>,
) -> Status {
    guard(context, |state| {
        let table = required(table, "table")?;
        if let Some(rows) = rows {
            *rows = table.rows(state)?.count();
        }
        offer(fields, table.names.len());
        Ok(())
    })
}

/// A field's name and type.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_table_field<'a>(
    context: Option<&Context>,
    table: Option<&'a TableHandle>,
    field: usize,
    name: Option<&mut Text<'a>>,
    field_type: Option<&mut FieldKind>,
) -> Status {
    guard(context, |_| {
        let table = required(table, "table")?;
        offer(name, table.names[within(field, table.names.len(), "field")?].text());
        let kind = match table.layer.fields[field].kind {
            FieldType::Integer => FieldKind::FieldInteger,
            FieldType::Real => FieldKind::FieldReal,
            FieldType::Text => FieldKind::FieldText,
        };
        offer(field_type, kind);
        Ok(())
    })
}

/// Copies every row of an integer or real field to `data`, which has room for `capacity` numbers.
/// Empty cells become NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_table_numbers(
    context: Option<&Context>,
    table: Option<&TableHandle>,
    field: usize,
    data: *mut f64,
    capacity: usize,
) -> Status {
    guard(context, |state| {
        let table = required(table, "table")?;
        let rows = table.rows(state)?;
        // SAFETY: the host's statement of its capacity.
        let out = unsafe { room(data, capacity, rows.count())? };
        match rows.field(field)? {
            Values::Real(values) => out.copy_from_slice(values),
            Values::Integer(values) => (out.iter_mut().zip(values))
                .for_each(|(out, value)| *out = value.map_or(f64::NAN, |value| value as f64)),
            Values::Text(_) => return Err(table.holds_no(field, "numbers")),
        }
        Ok(())
    })
}

/// Copies every row of an integer field to `data`, which has room for `capacity` integers.
/// Empty cells become `empty`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_table_integers(
    context: Option<&Context>,
    table: Option<&TableHandle>,
    field: usize,
    empty: i64,
    data: *mut i64,
    capacity: usize,
) -> Status {
    guard(context, |state| {
        let table = required(table, "table")?;
        let Values::Integer(values) = table.rows(state)?.field(field)? else {
            return Err(table.holds_no(field, "integers"));
        };
        // SAFETY: the host's statement of its capacity.
        let out = unsafe { room(data, capacity, values.len())? };
        out.iter_mut().zip(values).for_each(|(out, value)| *out = value.unwrap_or(empty));
        Ok(())
    })
}

/// One cell of a text field, or NULL if it is empty.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_table_text<'a>(
    context: Option<&Context>,
    table: Option<&'a TableHandle>,
    field: usize,
    row: usize,
    out: Option<&mut Text<'a>>,
) -> Status {
    answer(context, out, |state| {
        let table = required(table, "table")?;
        let rows = table.rows(state)?;
        let Values::Text(values) = rows.field(field)? else {
            return Err(table.holds_no(field, "text"));
        };
        Ok(values[rows.row(row)?].as_ref().and_then(Lent::text))
    })
}

/// Writes the table, without any geometry, to a file such as "objects.csv".
/// `args` may be NULL, or hold "overwrite" and "co".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_table_write(
    context: Option<&Context>,
    table: Option<&TableHandle>,
    path: Text,
    args: Option<&ArgsHandle>,
) -> Status {
    guard(context, |state| {
        let layer = required(table, "table")?.layer.clone();
        let bare = Layer::computed(None, Shape::None, layer.fields.clone(), move |job, take| {
            layer.each(job, |batch| {
                take(Batch { wkb: Vec::new(), ends: vec![0; batch.rows()], ..batch })
            })
        });
        state.save(&Arg::Data(Content::Layer(bare)), path, args)
    })
}
