// Each tool's own function, on real data.

#include "harness.hpp"

/// The function gives what the tool of its name gives. Its type decides how `input` is opened.
template <class Input>
static void same_as_by_name(int line, const std::string &function_name,
                            arpent_status (*function)(arpent_context *, const Input *, const arpent_args *, arpent_result **),
                            const std::string &input, std::vector<std::pair<const char *, std::string>> options) {
    using Opened = std::conditional_t<std::is_same_v<Input, arpent_raster>, Raster,
                                      std::conditional_t<std::is_same_v<Input, arpent_layer>, Layer, Table>>;
    const Context context;
    Args args(context);
    args.add("overwrite", true);
    for (const auto &[name, value] : options)
        args.add(name, value);
    const auto typed = run(context, function, Opened::open(context, input), args);
    const auto named = run(context, function_name.substr(function_name.find('_') + 1), args.add("input", input));
    expect(typed.summary() == named.summary(), typed.summary() + " differs from " + named.summary(), line);
}

#define TOOL(function, input, ...) same_as_by_name(__LINE__, #function, function, input, {__VA_ARGS__})

// One line per tool: its main input, then its options. Later lines may use files of earlier ones.
TEST(each_function_runs_its_tool) {
    TOOL(arpent_segment, landsat, {"scale", "40"}, {"output", "labels.tif"});
    TOOL(arpent_merge_similar, "labels.tif", {"image", landsat});
    TOOL(arpent_polygonize, "labels.tif", {"polygons", "objects.gpkg"});
    TOOL(arpent_terrain, DATA "dem.tif", {"index", "slope,twi"}, {"output", "indices.tif"});
    TOOL(arpent_geomorphons, DATA "dem.tif", {"output", "forms.tif"});
    TOOL(arpent_reclassify, "indices.tif", {"breaks", "5,15"}, {"output", "steepness.tif"});
    TOOL(arpent_fill, DATA "dem.tif");
    TOOL(arpent_flow, DATA "dem.tif");
    TOOL(arpent_catchments, DATA "dem.tif");
    TOOL(arpent_pca, landsat);
    TOOL(arpent_cluster, landsat, {"classes", "4"}, {"output", "classes.tif"});
    TOOL(arpent_land_parcels, DATA "dem.tif", {"polygons", "parcels.gpkg"});
    TOOL(arpent_assess, "steepness.tif", {"reference", "forms.tif"});
    TOOL(arpent_assess_parcels, "steepness.tif", {"reference", "parcels.gpkg|layername=parcels_level3"}, {"field", "type"});
    TOOL(arpent_spectral_index, landsat, {"index", "ndvi"}, {"bands", "red=3,nir=4"});
    TOOL(arpent_features, "labels.tif", {"image", landsat}, {"polygons", "features.gpkg"});
    TOOL(arpent_estimate_scale, landsat);
    TOOL(arpent_assess_segments, "labels.tif", {"image", landsat}, {"reference", "objects.gpkg"});
    TOOL(arpent_select_features, "features.gpkg", {"labels", "classes.tif"});
    TOOL(arpent_train, "features.gpkg", {"labels", "classes.tif"}, {"save_model", "land.arpent"});
    TOOL(arpent_predict, "features.gpkg", {"load_model", "land.arpent"});
    TOOL(arpent_classify, landsat, {"labels", DATA "training.geojson"});
    TOOL(arpent_detect, landsat, {"inventory", DATA "training.geojson"});
}

TEST(further_inputs_follow_the_main_one) {
    const Context context;
    const Scene scene(80, 80);
    const auto band = [&](size_t band) { return Raster::over(context, &scene.cells[band * 80 * 80], 80, 80); };
    Args args(context);
    args.add("weights", "1,0,0").keep("polygons");
    const auto together = run(context, arpent_segment, scene.raster(context), args).layer("polygons");
    args.add("input", band(1)).add("input", band(2));
    const auto apart = run(context, arpent_segment, band(0), args).layer("polygons");
    for (const auto &field : together.rows().fields())
        CHECK(field == "parent" || apart.rows().numbers(field) == together.rows().numbers(field));
}

TEST(the_library_describes_itself) {
    const Context context;
    const std::string all = context.ask<arpent_string>(arpent_describe, nullptr);
    const std::string one = context.ask<arpent_string>(arpent_describe, "merge_similar");
    CHECK(all.find(std::string("\"version\":\"") + arpent_version()) != all.npos);
    CHECK(one.find("\"name\":\"merge-similar\"") != one.npos && all.find(one) != all.npos);
    FAILS(ARPENT_ERROR_USAGE, "no tool 'x'", context.ask<arpent_string>(arpent_describe, "x"));
}
