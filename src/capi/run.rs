//! Describes and runs any tool by its name.

use super::args::ArgsHandle;
use super::context::{Context, State};
use super::guard::{Status, answer, create, guard, required};
use super::layer::LayerHandle;
use super::raster::RasterHandle;
use super::result::ResultHandle;
use super::table::TableHandle;
use super::text::{self, Lent, Text};
use crate::job::Result;
use crate::tools::{self, Arg, Args};

/// The declaration of a tool as JSON: its help, and each option's name, kind, default and range.
/// With `tool` NULL: {"version": ..., "tools": [...]}. The string belongs to the context, and
/// lasts until the next arpent_describe() on it.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_describe<'a>(
    context: Option<&'a Context>,
    tool: Text,
    out: Option<&mut Text<'a>>,
) -> Status {
    answer(context, out, |state| {
        let tool = tool.map(|_| text::read(tool, "tool")).transpose()?;
        state.description = Lent::new(&tools::describe(tool)?.to_string());
        // SAFETY: the header tells the host how long the string lasts.
        Ok(unsafe { state.description.beyond_lock() })
    })
}

/// Runs the tool called `tool`, such as "segment", whose main input is "input" in `args`.
/// `out` may be NULL if the files that it writes are all that is wanted.
///
/// The functions below are the same call with the main input as an argument. There `args` may be
/// NULL for the defaults, and any "input" that it holds comes after the argument.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_run(
    context: Option<&Context>,
    tool: Text,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    deliver(context, out, |state| {
        run(state, text::read(tool, "tool")?, &ArgsHandle::or_defaults(args))
    })
}

/// A handle that can be a tool's main input.
pub trait Input {
    fn source(&self) -> &Arg;
}

impl Input for RasterHandle {
    fn source(&self) -> &Arg {
        &self.source
    }
}

impl Input for LayerHandle {
    fn source(&self) -> &Arg {
        &self.table.source
    }
}

impl Input for TableHandle {
    fn source(&self) -> &Arg {
        &self.source
    }
}

/// The body of every tool's own function.
pub fn run_on(
    context: Option<&Context>,
    tool: &str,
    input: Option<&impl Input>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    deliver(context, out, |state| {
        let mut args = ArgsHandle::or_defaults(args);
        let main = std::slice::from_ref(required(input, "input")?.source());
        args.set("input", [main, args.get("input")].concat());
        run(state, tool, &args)
    })
}

fn run(state: &mut State, tool: &str, args: &Args) -> Result<ResultHandle> {
    let tool = tools::find(tool)?;
    let outcome = tool.run(&mut state.runner, state.limits, &mut state.callbacks, args)?;
    Ok(ResultHandle::new(tool, outcome))
}

fn deliver(
    context: Option<&Context>,
    out: Option<&mut *mut ResultHandle>,
    make: impl FnOnce(&mut State) -> Result<ResultHandle>,
) -> Status {
    match out {
        Some(_) => create(context, out, make),
        None => guard(context, |state| make(state).map(drop)),
    }
}
