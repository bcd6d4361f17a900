// Segments a dataset that the program has opened with GDAL, and joins the objects that are alike.
//
//   dataset examples/data/landsat.tif objects.gpkg

#include <arpent.hpp>
#include <gdal_priv.h>

#include <algorithm>
#include <iostream>

int main(int argc, char **argv) try {
    if (argc != 3) {
        std::cerr << "usage: dataset IMAGE POLYGONS\n";
        return 2;
    }
    GDALAllRegister();
    const GDALDatasetUniquePtr dataset(GDALDataset::Open(argv[1], GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR));
    if (!dataset)
        return 1;

    arpent::Context context;
    context.on_log([](const char *line) { std::cout << line << '\n'; });
    const auto image = arpent::from_dataset(context, dataset.get());

    // The labels stay in memory on their way from one tool to the next.
    const auto segments = arpent::run(context, arpent_segment, image, arpent::Args(context).add("scale", 30));
    arpent::Args args(context);
    args.add("image", image).add("difference", 8).keep("polygons");
    const auto merged = arpent::run(context, arpent_merge_similar, segments.raster(), args);

    const auto polygons = merged.layer("polygons");
    const auto areas = polygons.rows().numbers("area");
    polygons.write(argv[2], arpent::Args(context).add("overwrite", true).get());
    std::cout << "Wrote " << areas.size() << " polygons; the largest has "
              << *std::max_element(areas.begin(), areas.end()) / 1e4 << " ha.\n";
} catch (const arpent::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
