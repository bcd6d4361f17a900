//! What a tool gives back: its summary, and its outputs by name.

use super::context::Context;
use super::guard::{Status, answer, create, guard, offer, release, required, within};
use super::layer::LayerHandle;
use super::raster::RasterHandle;
use super::table::TableHandle;
use super::text::{self, Lent, Text};
use crate::job::{Error, Result, nearest_name};
use crate::tools::declare::Kind;
use crate::tools::{Arg, Entry, Outcome};

/// A tool's summary and outputs. It depends on none of the inputs.
pub struct ResultHandle {
    summary: Lent,
    outputs: Vec<Output>,
}

struct Output {
    name: &'static str,
    lent_name: Lent,
    kind: OutputKind,
    levels: Vec<Arg>,
}

/// Which of the arpent_result functions gives an output.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[allow(clippy::enum_variant_names, reason = "the constants of C share one namespace")]
pub enum OutputKind {
    OutputRaster = 1,
    OutputLayer = 2,
    OutputTable = 3,
    OutputBytes = 4,
}

impl OutputKind {
    fn noun(self) -> &'static str {
        match self {
            Self::OutputRaster => "a raster",
            Self::OutputLayer => "a layer",
            Self::OutputTable => "a table",
            Self::OutputBytes => "a file",
        }
    }
}

impl ResultHandle {
    pub fn new(tool: &Entry, mut outcome: Outcome) -> Self {
        let outputs = tool.params().into_iter().filter_map(|param| {
            let kind = match param.kind {
                Kind::RasterOutput => OutputKind::OutputRaster,
                Kind::LayerOutput => OutputKind::OutputLayer,
                Kind::TableOutput => OutputKind::OutputTable,
                _ => OutputKind::OutputBytes,
            };
            let levels = outcome.outputs.remove(param.name)?;
            Some(Output { name: param.name, lent_name: Lent::new(param.name), kind, levels })
        });
        Self { outputs: outputs.collect(), summary: Lent::new(&outcome.summary.to_string()) }
    }
}

fn output<'a>(
    result: Option<&'a ResultHandle>,
    name: Text,
    kind: OutputKind,
    level: usize,
) -> Result<&'a Arg> {
    let outputs = &required(result, "result")?.outputs;
    let name = text::read(name, "name")?.replace('-', "_");
    let Some(output) = outputs.iter().find(|output| output.name == name) else {
        let nearest = nearest_name(&name, outputs.iter().map(|output| output.name));
        return Err(Error::Usage(format!("no output '{name}' was asked for{nearest}")));
    };
    if output.kind != kind {
        let (is, wanted) = (output.kind.noun(), kind.noun());
        return Err(Error::Usage(format!("the output '{name}' is {is}, not {wanted}")));
    }
    Ok(&output.levels[within(level, output.levels.len(), "level")?])
}

/// Frees the result. Rasters, layers and tables taken from it live on.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_free(result: Option<Box<ResultHandle>>) {
    release(result);
}

/// The tool's figures as a JSON object, as `arpent TOOL --json` prints them.
/// Its member "outputs" gives the paths that were written.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_summary<'a>(
    context: Option<&Context>,
    result: Option<&'a ResultHandle>,
    out: Option<&mut Text<'a>>,
) -> Status {
    answer(context, out, |_| Ok(required(result, "result")?.summary.text()))
}

/// The number of outputs, whether kept or written.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_count(
    context: Option<&Context>,
    result: Option<&ResultHandle>,
    out: Option<&mut usize>,
) -> Status {
    answer(context, out, |_| Ok(required(result, "result")?.outputs.len()))
}

/// An output's name, kind and number of levels. Nested objects give a layer or table per level,
/// finest first; a raster has them as its bands, and so counts as one.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_output<'a>(
    context: Option<&Context>,
    result: Option<&'a ResultHandle>,
    index: usize,
    name: Option<&mut Text<'a>>,
    kind: Option<&mut OutputKind>,
    levels: Option<&mut usize>,
) -> Status {
    guard(context, |_| {
        let outputs = &required(result, "result")?.outputs;
        let output = &outputs[within(index, outputs.len(), "output")?];
        offer(name, output.lent_name.text());
        offer(kind, output.kind);
        offer(levels, output.levels.len());
        Ok(())
    })
}

/// A new handle on a raster output, whether kept or written. No cells are copied.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_raster(
    context: Option<&Context>,
    result: Option<&ResultHandle>,
    name: Text,
    out: Option<&mut *mut RasterHandle>,
) -> Status {
    create(context, out, |state| {
        RasterHandle::open(state, output(result, name, OutputKind::OutputRaster, 0)?.clone())
    })
}

/// A new handle on one level of a layer output, whether kept or written.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_layer(
    context: Option<&Context>,
    result: Option<&ResultHandle>,
    name: Text,
    level: usize,
    out: Option<&mut *mut LayerHandle>,
) -> Status {
    create(context, out, |state| {
        LayerHandle::open(state, output(result, name, OutputKind::OutputLayer, level)?.clone())
    })
}

/// A new handle on one level of a table output, whether kept or written.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_table(
    context: Option<&Context>,
    result: Option<&ResultHandle>,
    name: Text,
    level: usize,
    out: Option<&mut *mut TableHandle>,
) -> Status {
    create(context, out, |state| {
        TableHandle::open(state, output(result, name, OutputKind::OutputTable, level)?.clone())
    })
}

/// The content of a kept file, such as an HTML report, and its size. It has no closing NUL.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_result_bytes(
    context: Option<&Context>,
    result: Option<&ResultHandle>,
    name: Text,
    data: Option<&mut *const u8>,
    size: Option<&mut usize>,
) -> Status {
    guard(context, |_| {
        let (data, size) = (required(data, "data")?, required(size, "size")?);
        let Arg::Bytes(bytes) = output(result, name, OutputKind::OutputBytes, 0)? else {
            return Err(Error::Usage("this output was written to a file, not kept".into()));
        };
        (*data, *size) = (bytes.as_ptr(), bytes.len());
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(delivered: Arg) -> (Status, Vec<u8>) {
        let (name, kind) = ("report", OutputKind::OutputBytes);
        let output = Output { name, lent_name: Lent::new(name), kind, levels: vec![delivered] };
        let result = ResultHandle { summary: Lent::default(), outputs: vec![output] };
        let (context, mut data, mut size) = (Context::default(), b"".as_ptr(), 0);
        let status = arpent_result_bytes(
            Some(&context),
            Some(&result),
            Some(c"report".into()),
            Some(&mut data),
            Some(&mut size),
        );
        // SAFETY: lent by `result`, which is alive, or else still empty.
        (status, unsafe { std::slice::from_raw_parts(data, size) }.to_vec())
    }

    #[test]
    fn a_kept_file_is_lent_whole_and_a_written_one_is_not() {
        let content = b"a\0b".to_vec();
        assert_eq!(report(Arg::Bytes(content.clone().into())), (Status::Ok, content));
        assert_eq!(report(Arg::Text("report.html".into())), (Status::ErrorUsage, Vec::new()));
    }
}
