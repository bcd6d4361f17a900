//! One function per tool. Options never show here, so a signature never changes.

use super::args::ArgsHandle;
use super::context::Context;
use super::guard::Status;
use super::raster::RasterHandle;
use super::result::ResultHandle;
use super::run::run_on;
use super::table::TableHandle;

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

/// Computes terrain indices. Output: "output", a band per "index".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_terrain(
    context: Option<&Context>,
    dem: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "terrain", dem, args, out)
}

/// Classifies each cell as one of ten landforms. Output: "output".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_geomorphons(
    context: Option<&Context>,
    dem: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "geomorphons", dem, args, out)
}

/// Turns values into classes by "breaks", or recodes classes by "map". Output: "output".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_reclassify(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "reclassify", raster, args, out)
}

/// Fills the depressions of a DEM. Output: "output".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_fill(
    context: Option<&Context>,
    dem: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "fill", dem, args, out)
}

/// Routes water by D8. Outputs: "direction" and "accumulation".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_flow(
    context: Option<&Context>,
    dem: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "flow", dem, args, out)
}

/// Finds streams and their catchments. Outputs: "output" (labels), "polygons" and "streams".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_catchments(
    context: Option<&Context>,
    dem: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "catchments", dem, args, out)
}

/// Finds principal components. Outputs: "output", "table" and "report".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_pca(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "pca", raster, args, out)
}

/// Groups cells by k-means. Outputs: "output", "table" and "report".
/// For "samples" without a raster, call `arpent_run`.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_cluster(
    context: Option<&Context>,
    raster: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "cluster", raster, args, out)
}

/// Divides a landscape into typed slope units. Outputs: "output", "types", "polygons" and "report".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_land_parcels(
    context: Option<&Context>,
    dem: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "land-parcels", dem, args, out)
}

/// Compares a class map with its "reference". Outputs: "table" and "report".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_assess(
    context: Option<&Context>,
    map: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "assess", map, args, out)
}

/// Measures how well classes cover "reference" parcels. Outputs: "table" and "report".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_assess_parcels(
    context: Option<&Context>,
    map: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "assess-parcels", map, args, out)
}

/// Computes spectral indices. Output: "output", a band per "index".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_spectral_index(
    context: Option<&Context>,
    image: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "spectral-index", image, args, out)
}

/// Measures objects on an "image" and a "dem". Outputs: "table" and "polygons".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_features(
    context: Option<&Context>,
    objects: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "features", objects, args, out)
}

/// Suggests scales for segmentation from local variance. The summary holds them.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_estimate_scale(
    context: Option<&Context>,
    image: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "estimate-scale", image, args, out)
}

/// Measures how well objects fit "reference" polygons, on an "image".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_assess_segments(
    context: Option<&Context>,
    objects: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "assess-segments", objects, args, out)
}

/// Finds the features that best tell the classes apart. Outputs: "table" and "report".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_select_features(
    context: Option<&Context>,
    table: Option<&TableHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "select-features", table, args, out)
}

/// Fits a classifier to labelled objects. Outputs: "save_model" and "report".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_train(
    context: Option<&Context>,
    table: Option<&TableHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "train", table, args, out)
}

/// Classifies the rows of a table with "load_model". Output: "table".
#[unsafe(no_mangle)]
pub extern "C" fn arpent_predict(
    context: Option<&Context>,
    table: Option<&TableHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "predict", table, args, out)
}

/// Maps classes from "labels", or by "load_model". Outputs: "output", "polygons", "save_model", "report" and more.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_classify(
    context: Option<&Context>,
    image: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "classify", image, args, out)
}

/// Finds one landform from its "inventory", or by "load_model". Outputs: "output", "polygons", "report" and more.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_detect(
    context: Option<&Context>,
    image: Option<&RasterHandle>,
    args: Option<&ArgsHandle>,
    out: Option<&mut *mut ResultHandle>,
) -> Status {
    run_on(context, "detect", image, args, out)
}
