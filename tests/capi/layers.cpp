// Layers, tables and the other outputs of a result.

#include "harness.hpp"

#include <ogr_api.h>

#include <cmath>
#include <map>

static Result two_levels(const Context &context, const Scene &scene) {
    Args args(context);
    args.add("scale", 20).add("scale", 90).keep("output").keep("polygons");
    return run(context, arpent_segment, scene.raster(context), args);
}

TEST(each_row_has_the_area_of_its_label_by_count_and_by_gdal) {
    const Context context;
    const Scene scene(300, 200);
    const auto result = two_levels(context, scene);
    const auto labels = result.raster().read<uint32_t>();
    for (size_t level = 0; level < 2; ++level) {
        std::map<double, double> cells;
        for (size_t i = 0; i < 300 * 200; ++i)
            ++cells[labels[level * 300 * 200 + i]];
        const auto layer = result.layer("polygons", level);
        const auto ids = layer.rows().numbers("id"), areas = layer.rows().numbers("area");
        CHECK(ids.size() == cells.size());
        for (size_t row = 0; row < ids.size(); ++row) {
            const auto wkb = layer.wkb(row);
            OGRGeometryH polygon = nullptr;
            CHECK(!OGR_G_CreateFromWkb(wkb.data(), nullptr, &polygon, int(wkb.size())));
            CHECK(areas[row] == cells[ids[row]] && OGR_G_Area(polygon) == areas[row]);
            OGR_G_DestroyGeometry(polygon);
        }
    }
}

TEST(a_result_lists_its_outputs_and_explains_wrong_requests) {
    const Context context;
    const auto result = two_levels(context, Scene(60, 60));
    const char *name;
    arpent_output_kind kind;
    CHECK(context.ask<size_t>(arpent_result_count, result.get()) == 2);
    CHECK(context.ask<size_t>(arpent_result_output, result.get(), 0, &name, &kind) == 1);
    CHECK(name == std::string("output") && kind == ARPENT_OUTPUT_RASTER);
    CHECK(context.ask<size_t>(arpent_result_output, result.get(), 1, &name, &kind) == 2);
    CHECK(name == std::string("polygons") && kind == ARPENT_OUTPUT_LAYER);

    const auto usage = ARPENT_ERROR_USAGE;
    FAILS(usage, "no output 2", context.ask<size_t>(arpent_result_output, result.get(), 2, &name, &kind));
    FAILS(usage, "did you mean 'polygons'", result.layer("polygon"));
    FAILS(usage, "is a layer, not a raster", result.raster("polygons"));
    FAILS(usage, "is a raster, not a file", result.bytes("output"));
    FAILS(usage, "no level 2", result.layer("polygons", 2));
    FAILS(usage, "no row 100000", result.layer("polygons").wkb(100000));
}

TEST(written_outputs_open_as_the_kept_ones) {
    const Context context;
    // More rows than are read from a file at a time.
    const Scene scene(200, 200);
    const auto segment = [&](Args &args) {
        return run(context, arpent_segment, scene.raster(context), args.add("scale", "2,90"));
    };
    const auto kept = segment(Args(context).keep("output").keep("polygons"));
    const auto written = segment(Args(context).add("output", "a.tif").add("polygons", "a.gpkg"));
    CHECK(written.raster().read<uint32_t>() == kept.raster().read<uint32_t>());
    CHECK(kept.layer("polygons").rows().count() > 5000);
    for (size_t level = 0; level < 2; ++level) {
        const auto a = kept.layer("polygons", level), b = written.layer("polygons", level);
        const size_t last = a.rows().count() - 1;
        CHECK(a.rows().numbers("area") == b.rows().numbers("area") && a.wkb(last) == b.wkb(last));
    }
}

TEST(a_layer_bounds_objects_from_memory_as_from_its_file) {
    const Context context;
    const Scene scene(120, 120);
    const auto coarse = two_levels(context, scene).layer("polygons", 1);
    coarse.write("coarse.gpkg");
    const auto within = [&](const Layer &layer) {
        Args args(context);
        args.add("scale", 1e6).add("boundaries", layer).keep("polygons");
        return run(context, arpent_segment, scene.raster(context), args).layer("polygons");
    };
    const auto expected = coarse.rows().numbers("area");
    CHECK(within(coarse).rows().numbers("area") == expected);
    CHECK(within(Layer::open(context, "coarse.gpkg")).rows().numbers("area") == expected);
}

TEST(a_table_keeps_text_large_integers_and_empty_cells) {
    const Context context;
    std::ofstream("sites.geojson") << R"({"type": "FeatureCollection", "features": [
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]},
         "properties": {"class": "forêt", "key": 9007199254740993, "depth": 0.25}},
        {"type": "Feature", "geometry": null, "properties": {"class": null, "key": null, "depth": null}}]})";
    const auto table = Table::open(context, "sites.geojson");
    const auto rows = table.rows();
    CHECK(rows.fields() == std::vector<std::string>{"class", "key", "depth"});
    CHECK(context.ask<arpent_field_type>(arpent_table_field, table.get(), 1, nullptr) == ARPENT_FIELD_INTEGER);
    CHECK(rows.texts("class") == std::vector<std::string>{"forêt", ""});
    CHECK(rows.numbers("depth")[0] == 0.25 && std::isnan(rows.numbers("depth")[1]));
    int64_t keys[2];
    context.call(arpent_table_integers, table.get(), 1, -1, keys, 2);
    CHECK(keys[0] == 9007199254740993 && keys[1] == -1);
    CHECK(Layer::open(context, "sites.geojson").wkb(1).empty());

    const auto usage = ARPENT_ERROR_USAGE;
    FAILS(usage, "'class' holds no numbers", rows.numbers("class"));
    FAILS(usage, "'depth' holds no text", rows.texts("depth"));
    FAILS(usage, "2 is needed", context.call(arpent_table_integers, table.get(), 1, -1, keys, 1));
    FAILS(usage, "no field 3", context.call(arpent_table_integers, table.get(), 3, -1, keys, 2));

    table.write("sites.csv");
    const auto copy = Table::open(context, "sites.csv");
    CHECK(copy.rows().fields() == rows.fields() && copy.rows().texts("key")[0] == "9007199254740993");
}
