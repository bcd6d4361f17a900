// Buffers, datasets and files are the same raster to a tool, and come back as they went in.

#include "harness.hpp"

#include <cmath>
#include <cstring>

TEST(any_layout_of_a_buffer_gives_the_same_cells_and_labels) {
    const Context context;
    const ptrdiff_t width = 300, height = 270, bands = 3;
    const Scene scene(width, height, bands);
    const auto expected = labels_of(context, scene.raster(context));
    const std::array<ptrdiff_t, 3> layouts[] = {
        {6, 6 * width, 2},                      // interleaved
        {8, -(8 * width + 5), -2},              // bottom-up BGRA, with rows that are not aligned
        {-2, 6 * width, 2 * width},             // mirrored, interleaved by line
        {2 * height, 2, 2 * width * height},    // column after column
    };
    for (const auto &strides : layouts) {
        std::vector<char> memory(20 * width * height);
        char *first = memory.data() + memory.size() / 2;
        for (ptrdiff_t i = 0; i < width * height * bands; ++i) {
            const ptrdiff_t x = i % width, y = i / width % height, band = i / width / height;
            std::memcpy(first + x * strides[0] + y * strides[1] + band * strides[2], &scene.cells[i], 2);
        }
        const Raster image(context, arpent_raster_from_buffer, first, ARPENT_UINT16, width, height,
                           bands, strides.data());
        CHECK(image.read<uint16_t>() == scene.cells);
        CHECK(labels_of(context, image) == expected);
    }
    const float one = 7;
    CHECK(Raster::over(context, &one, 3, 2, 2, {{0, 0, 0}}).read<int8_t>() == std::vector<int8_t>(12, 7));
}

template <class T> static void comes_back_as_it_went_in() {
    const Context context;
    const bool whole = std::is_integral_v<T>;
    const std::vector<T> cells{whole ? std::numeric_limits<T>::min() : T(-1.5), 0, 1,
                               whole ? std::numeric_limits<T>::max() : T(1e30)};
    const auto raster = Raster::over(context, cells.data(), 2, 2);
    CHECK(raster.type() == type_of<T>() && raster.template read<T>() == cells);
    CHECK(raster.template read<double>() == std::vector<double>(cells.begin(), cells.end()));
}

TEST(every_type_keeps_its_whole_range) {
    comes_back_as_it_went_in<uint8_t>();
    comes_back_as_it_went_in<int8_t>();
    comes_back_as_it_went_in<uint16_t>();
    comes_back_as_it_went_in<int16_t>();
    comes_back_as_it_went_in<uint32_t>();
    comes_back_as_it_went_in<int32_t>();
    comes_back_as_it_went_in<float>();
    comes_back_as_it_went_in<double>();
}

TEST(a_window_is_that_part_of_the_whole) {
    const Context context;
    const Scene scene(600, 700, 2);
    std::vector<uint16_t> expected;
    for (size_t band = 0; band < 2; ++band)
        for (size_t y = 250; y < 650; ++y)
            for (size_t x = 100; x < 530; ++x)
                expected.push_back(scene.cells[(band * 700 + y) * 600 + x]);
    CHECK(scene.raster(context).read<uint16_t>({{100, 250, 430, 400}}) == expected);
}

TEST(impossible_buffers_and_reads_are_refused) {
    const Context context;
    const Scene scene(20, 20);
    const auto *cells = scene.cells.data();
    const auto image = scene.raster(context);
    const auto usage = ARPENT_ERROR_USAGE, input = ARPENT_ERROR_INPUT;
    FAILS(input, "has no cells", Raster::over(context, cells, 0, 5));
    FAILS(input, "the limit is", Raster::over(context, cells, SIZE_MAX, SIZE_MAX));
    FAILS(input, "bands", Raster::over(context, cells, 5, 5, 0));
    FAILS(input, "bands", Raster::over(context, cells, 5, 5, SIZE_MAX));
    for (const ptrdiff_t stride : {PTRDIFF_MAX, PTRDIFF_MIN, PTRDIFF_MIN / 2})
        FAILS(usage, "beyond memory", Raster::over(context, cells, 2, 2, 1, {{2, stride, 0}}));
    FAILS(usage, "no arpent_type", Raster(context, arpent_raster_from_buffer, cells, arpent_type(9), 1, 1, 1, nullptr));
    FAILS(input, "no area", scene.raster(context).set_geotransform({}));
    FAILS(input, "not a coordinate", scene.raster(context).set_crs("EPSG:0"));
    FAILS(usage, "no band 3", scene.raster(context).set_band_name(3, "nir"));
    FAILS(usage, "cannot be changed", Raster::open(context, landsat).set_nodata(0));

    char small[10];
    FAILS(usage, "2400 is needed", context.call(arpent_raster_read, image.get(), nullptr, ARPENT_UINT16, small, sizeof small));
    FAILS(usage, "leaves the raster", image.read<float>({{15, 0, 6, 1}}));
    FAILS(usage, "leaves the raster", image.read<float>({{SIZE_MAX, 0, 2, 1}}));
    FAILS(input, "cannot hold", image.read<uint8_t>());
}

TEST(no_data_gets_no_label_and_reads_as_nan_or_itself) {
    const Context context;
    const std::vector<int16_t> cells{5, -99, 5, 5};
    auto image = Raster::over(context, cells.data(), 2, 2);
    CHECK(std::isnan(image.nodata(0)));
    image.set_nodata(-99);
    CHECK(image.nodata(0) == -99 && image.read<int16_t>() == cells && std::isnan(image.read<float>()[1]));
    CHECK(labels_of(context, image) == std::vector<uint32_t>{1, 0, 1, 1});
}

TEST(band_names_give_indices_their_bands) {
    const Context context;
    const Scene scene(90, 90);
    auto image = scene.raster(context);
    const auto by_ndvi = [&](Args &&args) {
        args.add("index", "ndvi").add("weights", "0,0,0,1");
        return run(context, arpent_segment, image, args).raster().read<uint32_t>();
    };
    FAILS(ARPENT_ERROR_USAGE, "ndvi needs", by_ndvi(Args(context)));
    const auto expected = by_ndvi(std::move(Args(context).add("bands", "red=3,nir=1")));
    image.set_band_name(0, "Near infrared");
    image.set_band_name(2, "red");
    CHECK(by_ndvi(Args(context)) == expected);
}

TEST(gdal_finds_a_written_result_where_the_buffer_was_placed) {
    const Context context;
    const Scene scene(70, 50);
    const std::array<double, 6> transform{500000, 10, 0, 4000000, 0, -10};
    auto image = scene.raster(context);
    CHECK(image.crs().empty());
    image.set_geotransform(transform);
    image.set_crs("EPSG:32611");
    const auto labels = run(context, arpent_segment, image, Args(context)).raster();
    CHECK(labels.type() == ARPENT_UINT32 && labels.nodata(0) == 0 && labels.geotransform() == transform);
    labels.write("labels é.tif");
    FAILS(ARPENT_ERROR_OUTPUT, "overwrite", labels.write("labels é.tif"));
    labels.write("labels é.tif", Args(context).add("overwrite", true).get());

    GDALDatasetH file = GDALOpen("labels é.tif", GA_ReadOnly);
    std::array<double, 6> found;
    std::vector<uint32_t> cells(70 * 50);
    GDALGetGeoTransform(file, found.data());
    CHECK(found == transform && std::strstr(GDALGetProjectionRef(file), "UTM zone 11N"));
    CHECK(!GDALRasterIO(GDALGetRasterBand(file, 1), GF_Read, 0, 0, 70, 50, cells.data(), 70, 50, GDT_UInt32, 0, 0));
    CHECK(cells == labels.read<uint32_t>());
    GDALClose(file);
}

TEST(a_dataset_and_a_copy_in_memory_give_the_labels_of_their_path) {
    const Context context;
    const auto path = Raster::open(context, landsat);
    const auto expected = labels_of(context, path);
    GDALDatasetH file = GDALOpen(landsat.c_str(), GA_ReadOnly);
    GDALDatasetH copy = GDALCreateCopy(GDALGetDriverByName("MEM"), "", file, true, nullptr, nullptr, nullptr);
    for (GDALDatasetH dataset : {file, copy}) {
        const auto image = from_dataset(context, dataset);
        CHECK(image.bands() == 6 && int(image.width()) == GDALGetRasterXSize(file));
        CHECK(image.geotransform() == path.geotransform() && !image.crs().empty());
        CHECK(image.read<int32_t>() == path.read<int32_t>() && labels_of(context, image) == expected);
        GDALClose(dataset);
    }
}

TEST(a_result_outlives_its_input_and_its_context) {
    auto scene = std::make_unique<Scene>(300, 300);
    const Context later;
    const auto expected = labels_of(later, scene->raster(later));
    arpent_result *result = nullptr;
    {
        const Context first;
        first.call(arpent_segment, scene->raster(first).get(), nullptr, &result);
    }
    scene.reset();
    const Raster labels(later, arpent_result_raster, result, "output");
    arpent_result_free(result);
    CHECK(labels.read<uint32_t>() == expected);
}

TEST(a_file_that_has_changed_size_is_not_read_into_the_old_room) {
    const Context context;
    Scene(10, 10).raster(context).write("image.tif");
    const auto image = Raster::open(context, "image.tif");
    Scene(20, 20).raster(context).write("image.tif", Args(context).add("overwrite", true).get());
    FAILS(ARPENT_ERROR_INPUT, "has changed", image.read<float>());
}
