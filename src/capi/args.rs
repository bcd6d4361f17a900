//! Options on their way to a tool, which is the one to check them.

use super::context::Context;
use super::guard::{Status, create, guard, release, required};
use super::layer::LayerHandle;
use super::raster::RasterHandle;
use super::table::TableHandle;
use super::text::{self, Text};
use crate::job::Result;
use crate::tools::{Arg, Args};

/// Values bound to the names of a tool's options, inputs and outputs, which arpent_describe()
/// lists. Adding to a name again makes a list. In names, '-' and '_' are the same.
/// Names and values are checked when a tool runs, and one set may serve many runs.
#[derive(Default)]
pub struct ArgsHandle(Args);

impl ArgsHandle {
    pub fn or_defaults(handle: Option<&Self>) -> Args {
        handle.map(|handle| handle.0.clone()).unwrap_or_default()
    }
}

fn add(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
    value: impl FnOnce() -> Result<Arg>,
) -> Status {
    guard(context, |_| {
        required(args, "args")?.0.push(text::read(name, "name")?, value()?);
        Ok(())
    })
}

/// Makes an empty set, in which every option has its default.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_new(
    context: Option<&Context>,
    out: Option<&mut *mut ArgsHandle>,
) -> Status {
    create(context, out, |_| Ok(ArgsHandle::default()))
}

/// Frees the set.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_free(args: Option<Box<ArgsHandle>>) {
    release(args);
}

/// Adds any value as it would be typed on the command line: "30,80", "ndvi", "2G", or the path of
/// an input or an output.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_add_text(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
    value: Text,
) -> Status {
    add(context, args, name, || Ok(Arg::Text(text::read(value, "value")?.into())))
}

/// Adds a number, whole or not, with no loss of precision and whatever the locale.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_add_number(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
    value: f64,
) -> Status {
    add(context, args, name, || Ok(Arg::Text(value.to_string())))
}

/// Turns a flag such as "overwrite" on or off.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_add_flag(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
    value: bool,
) -> Status {
    add(context, args, name, || Ok(Arg::Text(value.to_string())))
}

/// Adds a raster as it is now. The handle may then be freed, but not a buffer or dataset behind it.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_add_raster(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
    raster: Option<&RasterHandle>,
) -> Status {
    add(context, args, name, || Ok(required(raster, "raster")?.source.clone()))
}

/// Adds a layer. The handle may then be freed.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_add_layer(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
    layer: Option<&LayerHandle>,
) -> Status {
    add(context, args, name, || Ok(required(layer, "layer")?.table.source.clone()))
}

/// Adds a table. The handle may then be freed.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_add_table(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
    table: Option<&TableHandle>,
) -> Status {
    add(context, args, name, || Ok(required(table, "table")?.source.clone()))
}

/// Asks for the output `name` to be kept in the result instead of written to a file. An output
/// with neither this nor a path is not computed; if that leaves none, the tool's first is kept.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_args_keep(
    context: Option<&Context>,
    args: Option<&mut ArgsHandle>,
    name: Text,
) -> Status {
    add(context, args, name, || Ok(Arg::Keep))
}
