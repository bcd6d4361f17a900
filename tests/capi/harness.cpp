// `abi SUITE` runs the tests of SUITE.cpp, and prints only failures.

#include "harness.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

namespace fs = std::filesystem;

struct Test {
    std::string suite, name;
    void (*run)();
};

static std::vector<Test> &tests() {
    static std::vector<Test> all;
    return all;
}

bool add_test(const char *file, const char *name, void (*test)()) {
    tests().push_back({fs::path(file).stem(), name, test});
    return true;
}

void expect(bool holds, const std::string &what, int line) {
    if (!holds)
        throw std::logic_error("line " + std::to_string(line) + ": " + what);
}

void expect_failure(const std::function<void()> &call, arpent_status status, const char *words, int line) {
    try {
        call();
    } catch (const Error &error) {
        const std::string message = error.what();
        return expect(error.status == status && message.find(words) != message.npos,
                      "got status " + std::to_string(error.status) + ", " + message, line);
    }
    expect(false, "the call should fail", line);
}

std::vector<std::string> files() {
    std::vector<std::string> names;
    for (const auto &entry : fs::directory_iterator("."))
        names.push_back(entry.path().filename());
    std::sort(names.begin(), names.end());
    return names;
}

std::string content(const std::string &path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

Scene::Scene(size_t width, size_t height, size_t bands) : width(width), height(height), bands(bands) {
    std::minstd_rand noise;
    for (size_t band = 0; band < bands; ++band)
        for (size_t y = 0; y < height; ++y)
            for (size_t x = 0; x < width; ++x)
                cells.push_back(1 + (x / 23 * 7 + y / 31 * 3 + band) % 11 * 300 + noise() % 100);
}

std::vector<uint32_t> labels_of(const Context &context, const Raster &image) {
    return Result(context, arpent_segment, image.get(), nullptr).raster().read<uint32_t>();
}

int main(int argc, char **argv) {
    GDALAllRegister();
    const fs::path start = fs::current_path();
    int passed = 0, failed = 0;
    for (const Test &test : tests()) {
        if (argc > 1 && test.suite != argv[1])
            continue;
        const fs::path folder = start / "scratch" / test.name;
        fs::remove_all(folder);
        fs::create_directories(folder);
        fs::current_path(folder);
        try {
            test.run();
            ++passed;
        } catch (const std::exception &error) {
            std::cerr << test.suite << ".cpp, " << test.name << ": " << error.what() << '\n';
            ++failed;
        }
    }
    return failed > 0 || passed == 0;
}
