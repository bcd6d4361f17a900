//! Layer handles: a table whose rows have geometries.

use super::args::ArgsHandle;
use super::context::{Context, State};
use super::guard::{Status, answer, create, guard, release, required};
use super::table::TableHandle;
use super::text::{self, Lent, Text};
use crate::gdal::Content;
use crate::job::Result;
use crate::tools::Arg;
use std::ptr::null;

/// A vector layer: a table whose rows each have a geometry.
pub struct LayerHandle {
    pub table: TableHandle,
    crs: Option<Lent>,
}

impl LayerHandle {
    pub fn open(state: &mut State, source: Arg) -> Result<Self> {
        let table = TableHandle::open(state, source)?;
        Ok(Self { crs: table.layer.crs.as_deref().map(Lent::new), table })
    }
}

/// A layer in any file that GDAL reads. "roads.gpkg|layername=main" chooses one of several.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_layer_from_path(
    context: Option<&Context>,
    path: Text,
    out: Option<&mut *mut LayerHandle>,
) -> Status {
    create(context, out, |state| {
        LayerHandle::open(state, Arg::Text(text::read(path, "path")?.into()))
    })
}

/// Frees the layer, and the table that it lent.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_layer_free(layer: Option<Box<LayerHandle>>) {
    release(layer);
}

/// The layer's rows, fields and values, for the arpent_table functions.
/// The table belongs to the layer: do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_layer_table<'a>(
    context: Option<&Context>,
    layer: Option<&'a LayerHandle>,
    out: Option<&mut Option<&'a TableHandle>>,
) -> Status {
    answer(context, out, |_| Ok(Some(&required(layer, "layer")?.table)))
}

/// The coordinate reference system as WKT, or NULL if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_layer_crs<'a>(
    context: Option<&Context>,
    layer: Option<&'a LayerHandle>,
    out: Option<&mut Text<'a>>,
) -> Status {
    answer(context, out, |_| Ok(required(layer, "layer")?.crs.as_ref().and_then(Lent::text)))
}

/// A row's geometry as two-dimensional, little-endian well-known binary, and its size in bytes.
/// A row without one gives NULL and 0.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_layer_geometry(
    context: Option<&Context>,
    layer: Option<&LayerHandle>,
    row: usize,
    wkb: Option<&mut *const u8>,
    size: Option<&mut usize>,
) -> Status {
    guard(context, |state| {
        let (wkb, size) = (required(wkb, "wkb")?, required(size, "size")?);
        let bytes = required(layer, "layer")?.table.rows(state)?.geometry(row)?;
        (*wkb, *size) = (if bytes.is_empty() { null() } else { bytes.as_ptr() }, bytes.len());
        Ok(())
    })
}

/// Writes the layer to a file, whose extension chooses the format. In a GeoPackage,
/// "|layername=NAME" after the path names it. `args` may be NULL, or hold "overwrite" and "co".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_layer_write(
    context: Option<&Context>,
    layer: Option<&LayerHandle>,
    path: Text,
    args: Option<&ArgsHandle>,
) -> Status {
    guard(context, |state| {
        let layer = required(layer, "layer")?.table.layer.clone();
        state.save(&Arg::Data(Content::Layer(layer)), path, args)
    })
}
