// What the tests share. Each runs in an empty folder of its own.
#pragma once

#include <arpent.hpp>

#include <filesystem>
#include <fstream>
#include <random>

using namespace arpent;

bool add_test(const char *file, const char *name, void (*test)());
void expect(bool holds, const std::string &what, int line);
void expect_failure(const std::function<void()> &call, arpent_status, const char *words, int line);

#define TEST(name) \
    static void name(); \
    static const bool name##_added = add_test(__FILE__, #name, name); \
    static void name()

#define CHECK(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)

/// The expression throws an Error with this status, and these words in its message.
#define FAILS(status, words, ...) expect_failure([&] { __VA_ARGS__; }, status, words, __LINE__)

inline const std::string landsat = DATA "landsat.tif";

/// The names in the test's folder, hidden ones too.
std::vector<std::string> files();
std::string content(const std::string &path);

/// Patches with noise, band after band.
struct Scene {
    Scene(size_t width, size_t height, size_t bands = 3);
    Raster raster(const Context &context) const {
        return Raster::over(context, cells.data(), width, height, bands);
    }
    size_t width, height, bands;
    std::vector<uint16_t> cells;
};

/// The labels of a segmentation with default options.
std::vector<uint32_t> labels_of(const Context &context, const Raster &image);
