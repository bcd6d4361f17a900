// Arpent for C++17: handles that free themselves, and failures as exceptions.
// arpent.h is the manual; get() gives the C handle for whatever has no method here.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef ARPENT_HPP
#define ARPENT_HPP

#include "arpent.h"

#include <array>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#if __has_include(<gdal.h>)
#include <gdal.h>
#endif

namespace arpent {

class Error : public std::runtime_error {
public:
    Error(arpent_status status, const char *message) : runtime_error(message), status(status) {}
    arpent_status status;
};

/// Copies are the same context. Each handle keeps alive, and calls through, the one that made it.
class Context {
public:
    Context() : state_(std::make_shared<State>()) {
        call(arpent_context_set_progress, &progress, state_.get());
        call(arpent_context_set_log, &log, state_.get());
    }

    arpent_context *get() const { return state_->raw; }
    void set_threads(size_t threads) { call(arpent_context_set_threads, threads); }
    void set_memory(size_t bytes) { call(arpent_context_set_memory, bytes); }

    /// `callback` returns false to cancel. An exception from either callback also cancels, if the
    /// work has not ended yet, and is thrown again from the call.
    void on_progress(std::function<bool(double fraction, const char *stage)> callback) {
        call(arpent_context_set_progress, &progress, state_.get()); // Throws if the old one runs.
        state_->progress = std::move(callback);
    }

    void on_log(std::function<void(const char *line)> callback) {
        call(arpent_context_set_log, &log, state_.get());
        state_->log = std::move(callback);
    }

    /// Calls a C function with this context in front of `arguments`, and throws if it fails.
    template <class Function, class... Arguments>
    void call(Function function, Arguments... arguments) const {
        const arpent_status status = function(get(), arguments...);
        if (status != ARPENT_ERROR_BUSY && state_->thrown)
            std::rethrow_exception(std::exchange(state_->thrown, nullptr));
        if (status != ARPENT_OK)
            throw Error(status, arpent_context_error(get()));
    }

    /// The same for a function that answers through its last parameter.
    template <class T, class Function, class... Arguments>
    T ask(Function function, Arguments... arguments) const {
        T answer{};
        call(function, arguments..., &answer);
        return answer;
    }

private:
    struct State {
        State() { arpent_context_new(&raw); }
        ~State() { arpent_context_free(raw); }
        arpent_context *raw = nullptr;
        std::function<bool(double, const char *)> progress;
        std::function<void(const char *)> log;
        std::exception_ptr thrown;
    };

    static int progress(double fraction, const char *stage, void *user_data) noexcept {
        State &state = *static_cast<State *>(user_data);
        try {
            return !state.thrown && (!state.progress || state.progress(fraction, stage));
        } catch (...) {
            state.thrown = std::current_exception();
            return 0;
        }
    }

    static void log(const char *line, void *user_data) noexcept {
        State &state = *static_cast<State *>(user_data);
        try {
            if (state.log && !state.thrown)
                state.log(line);
        } catch (...) {
            state.thrown = std::current_exception();
        }
    }

    std::shared_ptr<State> state_;
};

/// The arpent_type of a C++ type.
template <class T> constexpr arpent_type type_of() {
    if constexpr (std::is_same_v<T, uint8_t>) return ARPENT_UINT8;
    else if constexpr (std::is_same_v<T, int8_t>) return ARPENT_INT8;
    else if constexpr (std::is_same_v<T, uint16_t>) return ARPENT_UINT16;
    else if constexpr (std::is_same_v<T, int16_t>) return ARPENT_INT16;
    else if constexpr (std::is_same_v<T, uint32_t>) return ARPENT_UINT32;
    else if constexpr (std::is_same_v<T, int32_t>) return ARPENT_INT32;
    else if constexpr (std::is_same_v<T, float>) return ARPENT_FLOAT32;
    else {
        static_assert(std::is_same_v<T, double>, "no raster has cells of this type");
        return ARPENT_FLOAT64;
    }
}

/// Owns one C handle.
template <class T, void (*Free)(T *)> class Handle {
public:
    /// Takes the handle that `function(context, arguments..., &handle)` makes.
    template <class Function, class... Arguments>
    Handle(const Context &context, Function function, Arguments... arguments) : context_(context) {
        // Owned before `call` checks anything: a callback may throw in a call that succeeds.
        context.call([&](arpent_context *raw) {
            T *made = nullptr;
            const arpent_status status = function(raw, arguments..., &made);
            raw_.reset(made);
            return status;
        });
    }

    T *get() const { return raw_.get(); }

protected:
    template <class Function, class... Arguments>
    void call(Function function, Arguments... arguments) const {
        context_.call(function, get(), arguments...);
    }

    template <class Answer, class Function, class... Arguments>
    Answer ask(Function function, Arguments... arguments) const {
        return context_.ask<Answer>(function, get(), arguments...);
    }

    Context context_;

private:
    std::unique_ptr<T, void (*)(T *)> raw_{nullptr, Free};
};

class Raster : public Handle<arpent_raster, arpent_raster_free> {
public:
    using Handle::Handle;

    static Raster open(const Context &context, const std::string &path) {
        return {context, arpent_raster_from_path, path.c_str()};
    }

    /// `cells` must outlive the raster's use. `strides` are in bytes.
    template <class T>
    static Raster over(const Context &context, const T *cells, size_t width, size_t height,
                       size_t bands = 1, std::optional<std::array<ptrdiff_t, 3>> strides = {}) {
        return {context, arpent_raster_from_buffer, cells, type_of<T>(), width, height, bands,
                strides ? strides->data() : nullptr};
    }

    size_t width() const { return size()[0]; }
    size_t height() const { return size()[1]; }
    size_t bands() const { return size()[2]; }
    arpent_type type() const { return ask<arpent_type>(arpent_raster_type); }
    double nodata(size_t band) const { return ask<double>(arpent_raster_nodata, band); }

    std::array<double, 6> geotransform() const {
        std::array<double, 6> transform;
        call(arpent_raster_geotransform, transform.data());
        return transform;
    }

    /// WKT, or "" if there is none.
    std::string crs() const {
        const char *wkt = ask<arpent_string>(arpent_raster_crs);
        return wkt ? wkt : "";
    }

    void set_geotransform(const std::array<double, 6> &transform) {
        call(arpent_raster_set_geotransform, transform.data());
    }
    void set_crs(const std::string &crs) { call(arpent_raster_set_crs, crs.c_str()); }
    void set_nodata(double nodata) { call(arpent_raster_set_nodata, nodata); }
    void set_band_name(size_t band, const std::string &name) {
        call(arpent_raster_set_band_name, band, name.c_str());
    }

    /// Band after band, row after row. `window` is {column, row, width, height}.
    template <class T> std::vector<T> read(std::optional<std::array<size_t, 4>> window = {}) const {
        const auto area = window.value_or(std::array<size_t, 4>{0, 0, width(), height()});
        std::vector<T> cells(area[2] * area[3] * bands());
        call(arpent_raster_read, area.data(), type_of<T>(), cells.data(), cells.size() * sizeof(T));
        return cells;
    }

    void write(const std::string &path, const arpent_args *args = nullptr) const {
        call(arpent_raster_write, path.c_str(), args);
    }

private:
    std::array<size_t, 3> size() const {
        std::array<size_t, 3> size;
        call(arpent_raster_size, &size[0], &size[1], &size[2]);
        return size;
    }
};

#if __has_include(<gdal.h>)
/// A raster over an open dataset, which must outlive its use. A GDALDataset * converts by itself.
inline Raster from_dataset(const Context &context, GDALDatasetH dataset) {
    return {context, arpent_raster_from_dataset, dataset,
            reinterpret_cast<const void *>(&GDALAllRegister)};
}
#endif

/// The fields and values of a table or a layer, which must outlive this.
class Rows {
public:
    Rows(const Context &context, const arpent_table *table) : context_(context), table_(table) {}

    size_t count() const {
        size_t rows = 0;
        context_.call(arpent_table_size, table_, &rows, nullptr);
        return rows;
    }

    std::vector<std::string> fields() const {
        std::vector<std::string> names(context_.ask<size_t>(arpent_table_size, table_, nullptr));
        for (size_t field = 0; field < names.size(); ++field) {
            const char *name = nullptr;
            context_.call(arpent_table_field, table_, field, &name, nullptr);
            names[field] = name;
        }
        return names;
    }

    std::vector<double> numbers(const std::string &field) const {
        std::vector<double> values(count());
        context_.call(arpent_table_numbers, table_, index(field), values.data(), values.size());
        return values;
    }

    /// Empty cells are "".
    std::vector<std::string> texts(const std::string &field) const {
        std::vector<std::string> values(count());
        for (size_t row = 0, column = index(field); row < values.size(); ++row)
            if (auto text = context_.ask<arpent_string>(arpent_table_text, table_, column, row))
                values[row] = text;
        return values;
    }

private:
    size_t index(const std::string &field) const {
        const auto names = fields();
        for (size_t index = 0; index < names.size(); ++index)
            if (names[index] == field)
                return index;
        throw Error(ARPENT_ERROR_USAGE, ("there is no field '" + field + "'").c_str());
    }

    Context context_;
    const arpent_table *table_;
};

class Table : public Handle<arpent_table, arpent_table_free> {
public:
    using Handle::Handle;

    static Table open(const Context &context, const std::string &path) {
        return {context, arpent_table_from_path, path.c_str()};
    }

    Rows rows() const { return {context_, get()}; }

    void write(const std::string &path, const arpent_args *args = nullptr) const {
        call(arpent_table_write, path.c_str(), args);
    }
};

class Layer : public Handle<arpent_layer, arpent_layer_free> {
public:
    using Handle::Handle;

    static Layer open(const Context &context, const std::string &path) {
        return {context, arpent_layer_from_path, path.c_str()};
    }

    Rows rows() const { return {context_, ask<const arpent_table *>(arpent_layer_table)}; }

    std::vector<uint8_t> wkb(size_t row) const {
        const uint8_t *bytes = nullptr;
        const size_t size = ask<size_t>(arpent_layer_geometry, row, &bytes);
        return {bytes, bytes + size};
    }

    void write(const std::string &path, const arpent_args *args = nullptr) const {
        call(arpent_layer_write, path.c_str(), args);
    }
};

class Args : public Handle<arpent_args, arpent_args_free> {
public:
    explicit Args(const Context &context) : Handle(context, arpent_args_new) {}

    /// `value` is text, a number, a bool, a Raster, a Layer or a Table.
    template <class T> Args &add(const char *name, const T &value) {
        if constexpr (std::is_same_v<T, bool>) call(arpent_args_add_flag, name, value);
        else if constexpr (std::is_arithmetic_v<T>) call(arpent_args_add_number, name, double(value));
        else if constexpr (std::is_same_v<T, Raster>) call(arpent_args_add_raster, name, value.get());
        else if constexpr (std::is_same_v<T, Layer>) call(arpent_args_add_layer, name, value.get());
        else if constexpr (std::is_same_v<T, Table>) call(arpent_args_add_table, name, value.get());
        else call(arpent_args_add_text, name, std::string(value).c_str());
        return *this;
    }

    Args &keep(const char *output) {
        call(arpent_args_keep, output);
        return *this;
    }
};

class Result : public Handle<arpent_result, arpent_result_free> {
public:
    using Handle::Handle;

    /// JSON.
    std::string summary() const { return ask<arpent_string>(arpent_result_summary); }

    Raster raster(const char *name = "output") const {
        return {context_, arpent_result_raster, get(), name};
    }
    Layer layer(const char *name, size_t level = 0) const {
        return {context_, arpent_result_layer, get(), name, level};
    }
    Table table(const char *name, size_t level = 0) const {
        return {context_, arpent_result_table, get(), name, level};
    }

    std::string bytes(const char *name) const {
        const uint8_t *bytes = nullptr;
        const size_t size = ask<size_t>(arpent_result_bytes, name, &bytes);
        return {bytes, bytes + size};
    }
};

/// Runs a tool through its C function: `run(context, arpent_segment, image, args)`.
template <class Tool, class Input>
Result run(const Context &context, Tool tool, const Input &input, const Args &args) {
    return {context, tool, input.get(), args.get()};
}

/// Runs a tool by its name. The main input is "input" in `args`.
inline Result run(const Context &context, const std::string &tool, const Args &args) {
    return {context, arpent_run, tool.c_str(), args.get()};
}

} // namespace arpent

#endif
