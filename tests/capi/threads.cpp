// Who calls the host, and what may happen at once.

#include "harness.hpp"

#include <algorithm>
#include <future>
#include <set>
#include <thread>

TEST(callbacks_fire_on_the_calling_thread_and_progress_rises_to_one) {
    Context context;
    std::set<std::thread::id> threads;
    std::vector<double> fractions;
    std::string lines;
    context.set_threads(4);
    context.on_progress([&](double fraction, const char *) {
        threads.insert(std::this_thread::get_id());
        fractions.push_back(fraction);
        return true;
    });
    context.on_log([&](const char *line) {
        threads.insert(std::this_thread::get_id());
        lines += line;
    });
    const Scene scene(1200, 1200);
    // Not the thread that made the context, either.
    const auto caller = std::async(std::launch::async, [&] {
        run(context, arpent_segment, scene.raster(context), Args(context));
        return std::this_thread::get_id();
    }).get();
    CHECK(threads == std::set{caller} && lines.find("Scale 30") != lines.npos);
    CHECK(fractions.front() == 0 && fractions.back() == 1 && std::is_sorted(fractions.begin(), fractions.end()));
}

TEST(a_dataset_is_read_only_on_the_calling_thread) {
    // A band whose cells come from a function of ours shows who reads it.
    static std::set<std::thread::id> readers;
    GDALAddDerivedBandPixelFunc("spy", [](void **, int, void *, int, int, GDALDataType, GDALDataType, int, int) {
        readers.insert(std::this_thread::get_id());
        return CE_None;
    });
    GDALDatasetH dataset = GDALOpen(R"(<VRTDataset rasterXSize="700" rasterYSize="700">
        <VRTRasterBand dataType="Byte" band="1" subClass="VRTDerivedRasterBand">
        <PixelFunctionType>spy</PixelFunctionType></VRTRasterBand></VRTDataset>)", GA_ReadOnly);
    Context context;
    context.set_threads(4);
    labels_of(context, from_dataset(context, dataset));
    GDALClose(dataset);
    CHECK(readers == std::set{std::this_thread::get_id()});
}

TEST(two_contexts_run_at_once_on_one_raster) {
    const Context owner;
    const Scene scene(500, 500);
    const auto image = scene.raster(owner);
    std::promise<void> started[2];
    const auto work = [&](int me) {
        Context context;
        context.set_threads(1 + me);
        // Each waits inside its call for the other, so neither could run alone.
        context.on_log([&, first = true](const char *) mutable {
            if (std::exchange(first, false)) {
                started[me].set_value();
                CHECK(started[1 - me].get_future().wait_for(std::chrono::seconds(60)) == std::future_status::ready);
            }
        });
        return labels_of(context, image);
    };
    auto other = std::async(std::launch::async, work, 1);
    const auto mine = work(0);
    CHECK(mine == other.get() && mine == labels_of(owner, image));
}

TEST(a_busy_context_refuses_calls_and_carries_on) {
    Context context;
    const Context another;
    const Scene scene(60, 60);
    const auto image = scene.raster(another);
    const auto expected = labels_of(another, image);
    int tried = 0;
    context.on_log([&](const char *) {
        FAILS(ARPENT_ERROR_BUSY, "busy", labels_of(context, image));
        FAILS(ARPENT_ERROR_BUSY, "busy", context.on_log(nullptr));
        FAILS(ARPENT_ERROR_BUSY, "busy", std::async(std::launch::async, [&] { context.set_threads(1); }).get());
        CHECK(arpent_context_free(context.get()) == ARPENT_ERROR_BUSY);
        CHECK(labels_of(another, image) == expected);
        ++tried;
    });
    CHECK(labels_of(context, image) == expected && tried > 0);
}
