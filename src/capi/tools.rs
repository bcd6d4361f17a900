//! One function per tool. Options never show here, so a signature never changes.

use super::args::ArgsHandle;
use super::context::Context;
use super::guard::Status;
use super::raster::RasterHandle;
use super::result::ResultHandle;
use super::run::run_on;

/// Splits an image into homogeneous objects by multiresolution segmentation.
/// Outputs: "output" (labels, a band per scale) and "polygons".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_segment(
    context: Option<&Context>,
    image: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "segment", image, args, out)
}

/// Joins neighbouring objects whose band means are alike. `args` must hold "image".
/// Outputs: "output" (labels) and "polygons".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_merge_similar(
    context: Option<&Context>,
    objects: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "merge-similar", objects, args, out)
}

/// Turns labels into valid polygons that share their borders exactly. Output: "polygons".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_polygonize(
    context: Option<&Context>,
    objects: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "polygonize", objects, args, out)
}
