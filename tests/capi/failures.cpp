// Whatever goes wrong comes back as a status and a message, and leaves nothing behind.

#include "harness.hpp"

#include <cmath>

/// `function` accepts `good`, and refuses it with any one of the pointers NULL.
template <class Function, class... Arguments>
static void needs_every_pointer(int line, const Context &context, Function function, Arguments... good) {
    const auto without = [&](auto &argument) {
        if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(argument)>>) {
            const auto kept = std::exchange(argument, nullptr);
            expect_failure([&] { context.call(function, good...); }, ARPENT_ERROR_USAGE, "is NULL", line);
            argument = kept;
        }
    };
    (without(good), ...);
    expect(function(nullptr, good...) == ARPENT_ERROR_USAGE, "a NULL context is refused", line);
    context.call(function, good...);
}

#define NEEDS(...) needs_every_pointer(__LINE__, context, __VA_ARGS__)

TEST(null_pointers_are_refused) {
    const Context context;
    const Scene scene(40, 40);
    const auto image = scene.raster(context);
    Args args(context);
    const auto result = run(context, arpent_segment, image, args.keep("output").keep("polygons"));
    const auto layer = result.layer("polygons");
    double numbers[100] = {0, 1, 0, 0, 0, -1};
    int64_t integers[100];
    const char *text;
    const uint8_t *bytes;
    const arpent_table *table;
    arpent_type type;
    size_t size;

    NEEDS(arpent_raster_set_geotransform, image.get(), numbers);
    NEEDS(arpent_raster_set_crs, image.get(), "EPSG:32611");
    NEEDS(arpent_raster_set_nodata, image.get(), 0.0);
    NEEDS(arpent_raster_set_band_name, image.get(), 0, "red");
    NEEDS(arpent_raster_type, image.get(), &type);
    NEEDS(arpent_raster_geotransform, image.get(), numbers);
    NEEDS(arpent_raster_crs, image.get(), &text);
    NEEDS(arpent_raster_band_name, image.get(), 0, &text);
    NEEDS(arpent_raster_nodata, image.get(), 0, numbers);
    NEEDS(arpent_raster_size, image.get(), nullptr, nullptr, nullptr);
    NEEDS(arpent_raster_write, image.get(), "image.tif", nullptr);
    NEEDS(arpent_layer_table, layer.get(), &table);
    NEEDS(arpent_layer_crs, layer.get(), &text);
    NEEDS(arpent_layer_geometry, layer.get(), 0, &bytes, &size);
    NEEDS(arpent_layer_write, layer.get(), "layer.gpkg", nullptr);
    NEEDS(arpent_table_size, table, nullptr, nullptr);
    NEEDS(arpent_table_field, table, 0, nullptr, nullptr);
    NEEDS(arpent_table_numbers, table, 0, numbers, 100);
    NEEDS(arpent_table_integers, table, 0, 0, integers, 100);
    NEEDS(arpent_table_write, table, "table.csv", nullptr);
    NEEDS(arpent_result_summary, result.get(), &text);
    NEEDS(arpent_result_count, result.get(), &size);
    NEEDS(arpent_result_output, result.get(), 0, nullptr, nullptr, nullptr);
    NEEDS(arpent_describe, nullptr, &text);
    NEEDS(arpent_segment, image.get(), nullptr, nullptr);
    NEEDS(arpent_args_add_text, args.get(), "a", "b");
    NEEDS(arpent_args_add_number, args.get(), "a", 1.0);
    NEEDS(arpent_args_add_flag, args.get(), "a", true);
    NEEDS(arpent_args_add_raster, args.get(), "a", image.get());
    NEEDS(arpent_args_add_layer, args.get(), "a", layer.get());
    NEEDS(arpent_args_add_table, args.get(), "a", table);
    NEEDS(arpent_args_keep, args.get(), "a");

    const auto usage = ARPENT_ERROR_USAGE;
    FAILS(usage, "'out' is NULL", context.call(arpent_args_new, nullptr));
    FAILS(usage, "'path' is NULL", Raster(context, arpent_raster_from_path, nullptr));
    FAILS(usage, "'path' is NULL", Layer(context, arpent_layer_from_path, nullptr));
    FAILS(usage, "'dataset' is NULL", from_dataset(context, nullptr));
    FAILS(usage, "'gdal_function' is NULL", Raster(context, arpent_raster_from_dataset, &size, nullptr));
    FAILS(usage, "'data' is NULL", Raster::over<float>(context, nullptr, 1, 1));
    FAILS(usage, "'data' is NULL", context.call(arpent_raster_read, image.get(), nullptr, type, nullptr, 1 << 20));
    FAILS(usage, "'tool' is NULL", Result(context, arpent_run, nullptr, nullptr));
    FAILS(usage, "'name' is NULL", result.raster(nullptr));
    CHECK(arpent_context_new(nullptr) == usage);
    CHECK(std::string(arpent_context_error(nullptr)) == "the context is NULL");

    CHECK(arpent_context_free(nullptr) == ARPENT_OK);
    arpent_raster_free(nullptr);
    arpent_layer_free(nullptr);
    arpent_table_free(nullptr);
    arpent_args_free(nullptr);
    arpent_result_free(nullptr);
}

TEST(a_failed_call_gives_a_null_handle) {
    const Context context;
    const auto image = Raster::open(context, landsat);
    for (arpent_context *raw : {context.get(), static_cast<arpent_context *>(nullptr)}) {
        arpent_raster *raster = image.get();
        CHECK(arpent_raster_from_path(raw, "absent.tif", &raster) != ARPENT_OK && !raster);
    }
}

TEST(text_must_be_utf8) {
    const Context context;
    FAILS(ARPENT_ERROR_USAGE, "'path' is not valid UTF-8", Raster::open(context, "caf\xe9.tif"));
    FAILS(ARPENT_ERROR_USAGE, "'name' is not valid UTF-8", Args(context).add("\xff", 1));
    FAILS(ARPENT_ERROR_USAGE, "'value' is not valid UTF-8", Args(context).add("output", "\xc3"));
    FAILS(ARPENT_ERROR_USAGE, "'tool' is not valid UTF-8", run(context, "\x80", Args(context)));
}

TEST(bad_options_are_named) {
    const Context context;
    const Scene scene(20, 20);
    const auto image = scene.raster(context);
    const auto segment = [&](const char *name, const auto &value) {
        run(context, arpent_segment, image, Args(context).add("output", "labels.tif").add(name, value));
    };
    const auto usage = ARPENT_ERROR_USAGE;
    FAILS(usage, "did you mean 'scale'", segment("scael", 30));
    FAILS(usage, "--scale must be more than 0", segment("scale", -1));
    FAILS(usage, "--scale takes a number", segment("scale", "large"));
    FAILS(usage, "--scale takes a number", segment("scale", NAN));
    FAILS(usage, "--scale takes a number", segment("scale", true));
    FAILS(usage, "not a handle", segment("scale", image));
    FAILS(usage, "takes a whole number", segment("min-size", 2.5));
    FAILS(usage, "takes a path", segment("polygons", image));
    FAILS(usage, "cannot be kept", run(context, arpent_segment, image, Args(context).keep("mask")));
    FAILS(usage, "is missing", run(context, arpent_merge_similar, image, Args(context)));
    FAILS(usage, "did you mean 'segment'", run(context, "segmnet", Args(context)));
    FAILS(usage, "at most 1024", Context().set_threads(size_t(-1)));
    CHECK(files().empty());
}

TEST(unreadable_inputs_and_unwritable_outputs_are_named) {
    const Context context;
    const std::string whole = content(landsat);
    std::ofstream("cut.tif") << whole.substr(0, whole.size() / 2);
    std::ofstream("words.tif") << "no image";
    const auto segment = [&](const std::string &input, const char *output) {
        run(context, "segment", Args(context).add("input", input).add("output", output));
    };
    for (const char *path : {"absent.tif", "words.tif", "cut.tif"}) {
        FAILS(ARPENT_ERROR_INPUT, path, Raster::open(context, path).read<float>());
        FAILS(ARPENT_ERROR_INPUT, path, segment(path, "labels.tif"));
    }
    FAILS(ARPENT_ERROR_INPUT, "no vector layer", Layer::open(context, landsat));
    FAILS(ARPENT_ERROR_OUTPUT, "absent", segment(landsat, "absent/labels.tif"));
    CHECK(files() == std::vector<std::string>{"cut.tif", "words.tif"});
}

TEST(a_cancel_leaves_no_new_file_and_older_ones_as_they_were) {
    Context context;
    context.set_threads(1);
    // Large enough that it is still running at the first report after the start.
    const Scene scene(2000, 1500);
    std::ofstream("labels.tif") << "older";
    Args args(context);
    args.add("output", "labels.tif").add("polygons", "objects.gpkg").add("overwrite", true);
    for (const int reports : {1, 2}) {
        int heard = 0;
        context.on_progress([&](double, const char *) { return ++heard < reports; });
        FAILS(ARPENT_CANCELLED, "cancelled", run(context, arpent_segment, scene.raster(context), args));
        CHECK(files() == std::vector<std::string>{"labels.tif"} && content("labels.tif") == "older");
    }
    context.on_progress(nullptr);
    CHECK(labels_of(context, Scene(1, 1).raster(context)) == std::vector<uint32_t>{1});
}

TEST(a_budget_too_small_is_refused) {
    Context context;
    context.set_memory(1000);
    FAILS(ARPENT_ERROR_MEMORY, "memory", labels_of(context, Raster::open(context, landsat)));
}

TEST(an_exception_in_a_callback_reaches_the_caller) {
    Context context;
    const Scene scene(40, 40);
    context.on_log([](const char *) { throw Error(ARPENT_OK, "from the log"); });
    FAILS(ARPENT_OK, "from the log", labels_of(context, scene.raster(context)));
    context.on_progress([](double, const char *) -> bool { throw Error(ARPENT_OK, "from progress"); });
    FAILS(ARPENT_OK, "from progress", labels_of(context, scene.raster(context)));
}
