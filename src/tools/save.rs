//! Writes what a host holds in memory, under the same rules as a tool's outputs.

use super::declare::{
    Arg, Args, Kind, LayerIn, LayerOut, Options, Param, RasterIn, RasterOut, Target,
};
use super::registry::check_names;
use super::run::{Common, Run};
use crate::gdal::Content;
use crate::grid::{Reuse, SampleType};
use crate::job::{Limits, Monitor, Result, Runner};
use serde_json::json;

/// Writes a raster or layer that a host holds to `path`. `args` may hold the options of every tool.
pub fn save(
    runner: &mut Runner,
    limits: Limits,
    monitor: &mut dyn Monitor,
    data: &Arg,
    path: &str,
    args: &Args,
) -> Result<()> {
    let mut params = Vec::new();
    Common::declare(Param::new("", ""), &mut params);
    check_names("writing", &params, args)?;
    let is_layer = matches!(data, Arg::Data(Content::Layer(_)));
    let (option, target) = ("output", Target::File);
    let kind = if is_layer { Kind::LayerOutput } else { Kind::RasterOutput };
    params.push(Param { kind, ..Param::new(option, "") });
    let mut args = args.clone();
    args.push(option, Arg::Text(path.into()));
    let work = |run: &mut Run| {
        run.job.stage("Writing", 1.0);
        let (source, output) = (data.clone(), RasterOut { option, target });
        if is_layer {
            let (layer, _) = run.layer(&LayerIn { option: "layer", source })?;
            return run.put_layer(&LayerOut { option, target }, &layer).map(|()| json!({}));
        }
        let raster = run.raster(&RasterIn { option: "raster", source }, Reuse::Once)?;
        match raster.sample {
            SampleType::U8 if raster.is_plain::<u8>() => {
                run.put_raster(&output, &raster.decode::<u8>())
            }
            SampleType::U32 if raster.is_plain::<u32>() => {
                run.put_raster(&output, &raster.decode::<u32>())
            }
            SampleType::I32 if raster.is_plain::<i32>() => {
                run.put_raster(&output, &raster.decode::<i32>())
            }
            SampleType::U32 | SampleType::I32 | SampleType::F64 => {
                run.put_raster(&output, &raster.decode::<f64>())
            }
            _ => run.put_raster(&output, &raster.decode::<f32>()),
        }?;
        Ok(json!({}))
    };
    Run::execute(runner, limits, monitor, "write", &params, &args, work).map(drop)
}
