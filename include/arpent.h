/*
 * Arpent: object-based image and terrain analysis. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Make a context, wrap the inputs in handles, bind options in an arpent_args, call a tool such as
 * arpent_segment(), and take the outputs from its arpent_result.
 *
 * Errors
 *   A function that can fail returns an arpent_status, and arpent_context_error() then names the
 *   cause. A failed or cancelled call sets a handle that it would have made to NULL, leaves no
 *   partial file, and leaves older files as they were. Nothing is printed. Pointers must not be
 *   NULL unless it says so; a function that tells several facts skips those given NULL.
 *
 * Ownership
 *   - A handle that arrives through `T **out` is yours: free it once, with its own function.
 *     Those functions accept NULL. Handles do not depend on each other or on a context, and may be
 *     freed in any order.
 *   - Strings and other const pointers that Arpent gives are lent by the handle that was asked,
 *     and last until it is changed or freed. Those given to a callback last until it returns.
 *   - Arpent copies the strings that it is given, but not a buffer or a GDAL dataset. Keep those
 *     alive until the last call that uses their raster, directly or through an arpent_args, and
 *     unchanged during each such call. Results never refer to them.
 *
 * Threads
 *   - A context serves one call at a time, from any thread; a second gets ARPENT_ERROR_BUSY, also
 *     when it comes from a callback. Use a context per thread to run tools at once. A context does
 *     not survive fork().
 *   - Calls may share a handle that they take as const, unless it wraps a GDAL dataset. Do not
 *     change or free a handle while a call uses it.
 *   - Callbacks fire, and datasets are read, only on the thread that made the call. A callback must
 *     return: no exception or longjmp may leave it.
 *
 * GDAL
 *   The library links to no GDAL. For files and coordinate systems it uses the one in the process,
 *   or else loads $ARPENT_GDAL or the system's. Buffers without a CRS need none.
 *
 * Strings are UTF-8 and end in NUL. Indices count from 0. No struct layout is public, and options
 * go by name, so later versions only add functions and constants.
 */

#ifndef ARPENT_H
#define ARPENT_H

/* Written by cbindgen from src/capi. Do not edit. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** UTF-8 text that ends in NUL. */
typedef const char *arpent_string;

/**
 * How a call ended. After a failure, arpent_context_error() names the cause.
 */
typedef enum {
  ARPENT_OK = 0,
  /**
   * The call is wrong: a NULL pointer, text that is not UTF-8, or a bad index or option.
   */
  ARPENT_ERROR_USAGE = 1,
  /**
   * An input cannot be read, or holds data that the tool cannot use.
   */
  ARPENT_ERROR_INPUT = 2,
  /**
   * An output or a scratch file cannot be written.
   */
  ARPENT_ERROR_OUTPUT = 3,
  /**
   * Something that cannot be split does not fit the memory budget.
   */
  ARPENT_ERROR_MEMORY = 4,
  /**
   * GDAL is needed and cannot be found.
   */
  ARPENT_ERROR_NO_GDAL = 5,
  /**
   * The progress callback asked to stop.
   */
  ARPENT_CANCELLED = 6,
  /**
   * A fault in Arpent. The context and all handles remain usable.
   */
  ARPENT_ERROR_INTERNAL = 7,
  /**
   * The context is in another call, which goes on undisturbed.
   */
  ARPENT_ERROR_BUSY = 8,
} arpent_status;

/**
 * The type of a raster's cells, in the machine's byte order.
 */
typedef enum {
  ARPENT_UINT8 = 1,
  ARPENT_INT8 = 2,
  ARPENT_UINT16 = 3,
  ARPENT_INT16 = 4,
  ARPENT_UINT32 = 5,
  ARPENT_INT32 = 6,
  ARPENT_FLOAT32 = 7,
  ARPENT_FLOAT64 = 8,
} arpent_type;

/**
 * What a field holds.
 */
typedef enum {
  ARPENT_FIELD_INTEGER = 1,
  ARPENT_FIELD_REAL = 2,
  ARPENT_FIELD_TEXT = 3,
} arpent_field_type;

/**
 * Which of the arpent_result functions gives an output.
 */
typedef enum {
  ARPENT_OUTPUT_RASTER = 1,
  ARPENT_OUTPUT_LAYER = 2,
  ARPENT_OUTPUT_TABLE = 3,
  ARPENT_OUTPUT_BYTES = 4,
} arpent_output_kind;

/**
 * Values bound to the names of a tool's options, inputs and outputs, which arpent_describe()
 * lists. Adding to a name again makes a list. In names, '-' and '_' are the same.
 * Names and values are checked when a tool runs, and one set may serve many runs.
 */
typedef struct arpent_args arpent_args;

/**
 * Settings, worker threads and the last error. It serves one call at a time.
 */
typedef struct arpent_context arpent_context;

/**
 * A vector layer: a table whose rows each have a geometry.
 */
typedef struct arpent_layer arpent_layer;

/**
 * A raster: a file, the host's open dataset, the host's buffer, or a tool's output.
 */
typedef struct arpent_raster arpent_raster;

/**
 * A tool's summary and outputs. It depends on none of the inputs.
 */
typedef struct arpent_result arpent_result;

/**
 * Rows of named fields: a file, a tool's output, or the attributes of a layer. The first call
 * that needs a row, or their number, loads them all into memory.
 */
typedef struct arpent_table arpent_table;

/**
 * Hears how much of a call is done, from 0 to 1, and the name of its stage: at the start, about
 * every 100 ms, and at the end. Returns 0 to cancel. It has the type of a GDALProgressFunc.
 */
typedef int (*arpent_progress_fn)(double fraction, arpent_string stage, void *user_data);

/**
 * Hears one line meant for the user, without a newline.
 */
typedef void (*arpent_log_fn)(arpent_string line, void *user_data);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "0.1.0". The string is never freed.
 */
arpent_string arpent_version(void);

/**
 * Makes a context with no callbacks and the default limits. Its threads start on first use.
 */
arpent_status arpent_context_new(arpent_context **out);

/**
 * Ends the context's threads and frees it. Handles made through it live on.
 * From one of its own callbacks, this frees nothing and returns ARPENT_ERROR_BUSY.
 */
arpent_status arpent_context_free(arpent_context *context);

/**
 * Why the last failed call on this context failed, or "" if none has. Never NULL.
 * The string lasts until another call on the context fails.
 */
arpent_string arpent_context_error(arpent_context *context);

/**
 * Sets the progress callback; NULL removes it. `user_data` is passed on untouched.
 */
arpent_status arpent_context_set_progress(arpent_context *context,
                                          arpent_progress_fn callback,
                                          void *user_data);

/**
 * Sets the log callback; NULL removes it. `user_data` is passed on untouched.
 */
arpent_status arpent_context_set_log(arpent_context *context,
                                     arpent_log_fn callback,
                                     void *user_data);

/**
 * Sets the number of worker threads, up to 1024; 0 means one per core.
 * Results do not depend on it. The option "threads" overrides it for one call.
 */
arpent_status arpent_context_set_threads(arpent_context *context, size_t threads);

/**
 * Sets each call's memory budget; 0 means 75% of what is available when the call starts. Data
 * beyond it goes to a scratch file. The option "memory" overrides it for one call.
 */
arpent_status arpent_context_set_memory(arpent_context *context, size_t bytes);

/**
 * A raster in any file that GDAL reads. Its header is read now, and its cells by each call that
 * needs them; between calls the file is closed.
 */
arpent_status arpent_raster_from_path(arpent_context *context,
                                      arpent_string path,
                                      arpent_raster **out);

/**
 * A raster over the host's open GDALDatasetH, which the host still owns. It is read only during
 * calls, and only on the calling thread, so it may be in memory or hold unsaved edits.
 *
 * `gdal_function` is the address of any function of the GDAL that opened it, such as
 * `(const void *)GDALAllRegister`. It tells Arpent which GDAL to call.
 */
arpent_status arpent_raster_from_dataset(arpent_context *context,
                                         void *dataset,
                                         const void *gdal_function,
                                         arpent_raster **out);

/**
 * Frees the handle, but not the host's buffer or dataset.
 */
void arpent_raster_free(arpent_raster *raster);

/**
 * The numbers of columns, rows and bands. An alpha band is a mask, and does not count.
 */
arpent_status arpent_raster_size(arpent_context *context,
                                 const arpent_raster *raster,
                                 size_t *width,
                                 size_t *height,
                                 size_t *bands);

/**
 * The type in which the cells are stored. Object labels are ARPENT_UINT32, with 0 for no data.
 */
arpent_status arpent_raster_type(arpent_context *context,
                                 const arpent_raster *raster,
                                 arpent_type *out);

/**
 * The geotransform, in GDAL's order: x = t[0] + column t[1] + row t[2], and
 * y = t[3] + column t[4] + row t[5].
 *
 */
arpent_status arpent_raster_geotransform(arpent_context *context,
                                         const arpent_raster *raster,
                                         double transform[6]);

/**
 * The coordinate reference system as WKT, or NULL if there is none.
 */
arpent_status arpent_raster_crs(arpent_context *context,
                                const arpent_raster *raster,
                                arpent_string *out);

/**
 * A band's name, or "" if it has none.
 */
arpent_status arpent_raster_band_name(arpent_context *context,
                                      const arpent_raster *raster,
                                      size_t band,
                                      arpent_string *out);

/**
 * The stored value that means "no data" in a band, or NaN if no number does.
 */
arpent_status arpent_raster_nodata(arpent_context *context,
                                   const arpent_raster *raster,
                                   size_t band,
                                   double *out);

/**
 * Writes the raster to a file, whose extension chooses the format. Outputs of tools keep their
 * type; other rasters are written as floats. `args` may be NULL, or hold "overwrite" and "co".
 */
arpent_status arpent_raster_write(arpent_context *context,
                                  const arpent_raster *raster,
                                  arpent_string path,
                                  const arpent_args *args);

/**
 * A raster over the host's memory, which is neither copied nor changed, and need not be aligned.
 *
 * `data` points to the top left cell of the first band. `strides` gives the bytes from a cell to
 * the next column, to the next row and to the next band; each may be negative or 0. NULL means
 * band after band, row after row, with no gaps. Interleaved RGB bytes have {3, 3 * width, 1}.
 *
 * It starts with cells of size 1, its top left corner at (0, 0), no CRS, and only NaN as no data.
 *
 */
arpent_status arpent_raster_from_buffer(arpent_context *context,
                                        const void *data,
                                        arpent_type cell_type,
                                        size_t width,
                                        size_t height,
                                        size_t bands,
                                        const ptrdiff_t strides[3],
                                        arpent_raster **out);

/**
 * Places a buffer on the map; see arpent_raster_geotransform(). Set this before the CRS.
 *
 */
arpent_status arpent_raster_set_geotransform(arpent_context *context,
                                             arpent_raster *raster,
                                             const double transform[6]);

/**
 * Gives a buffer a CRS: WKT, a PROJ string, or a code such as "EPSG:32611". This needs GDAL.
 * Without a CRS, map units are taken as metres.
 */
arpent_status arpent_raster_set_crs(arpent_context *context,
                                    arpent_raster *raster,
                                    arpent_string crs);

/**
 * Sets the value that means "no data" in every band of a buffer.
 */
arpent_status arpent_raster_set_nodata(arpent_context *context,
                                       arpent_raster *raster,
                                       double nodata);

/**
 * Names a band of a buffer. Fields of outputs are named after it, and spectral indices find the
 * bands called "blue", "green", "red", "rededge" and "nir".
 */
arpent_status arpent_raster_set_band_name(arpent_context *context,
                                          arpent_raster *raster,
                                          size_t band,
                                          arpent_string name);

/**
 * Copies cells to `data`: band after band, row after row, with no gaps. `capacity` is the size of
 * `data` in bytes. `window` is {column, row, width, height}, or NULL for the whole raster.
 *
 * A file's scale, offset and mask are applied. Cells without data become NaN in the float types;
 * in the others, the band's arpent_raster_nodata(), or 0 if it has none. A value that an integer
 * type cannot hold exactly is an error. After a failure, `data` may be partly written.
 *
 */
arpent_status arpent_raster_read(arpent_context *context,
                                 const arpent_raster *raster,
                                 const size_t window[4],
                                 arpent_type cell_type,
                                 void *data,
                                 size_t capacity);

/**
 * A layer in any file that GDAL reads. "roads.gpkg|layername=main" chooses one of several.
 */
arpent_status arpent_layer_from_path(arpent_context *context,
                                     arpent_string path,
                                     arpent_layer **out);

/**
 * Frees the layer, and the table that it lent.
 */
void arpent_layer_free(arpent_layer *layer);

/**
 * The layer's rows, fields and values, for the arpent_table functions.
 * The table belongs to the layer: do not free it.
 */
arpent_status arpent_layer_table(arpent_context *context,
                                 const arpent_layer *layer,
                                 const arpent_table **out);

/**
 * The coordinate reference system as WKT, or NULL if there is none.
 */
arpent_status arpent_layer_crs(arpent_context *context,
                               const arpent_layer *layer,
                               arpent_string *out);

/**
 * A row's geometry as two-dimensional, little-endian well-known binary, and its size in bytes.
 * A row without one gives NULL and 0.
 */
arpent_status arpent_layer_geometry(arpent_context *context,
                                    const arpent_layer *layer,
                                    size_t row,
                                    const uint8_t **wkb,
                                    size_t *size);

/**
 * Writes the layer to a file, whose extension chooses the format. In a GeoPackage,
 * "|layername=NAME" after the path names it. `args` may be NULL, or hold "overwrite" and "co".
 */
arpent_status arpent_layer_write(arpent_context *context,
                                 const arpent_layer *layer,
                                 arpent_string path,
                                 const arpent_args *args);

/**
 * A table in a CSV file, where every field is text, or the attributes of any layer.
 */
arpent_status arpent_table_from_path(arpent_context *context,
                                     arpent_string path,
                                     arpent_table **out);

/**
 * Frees the table.
 */
void arpent_table_free(arpent_table *table);

/**
 * The numbers of rows and fields.
 */
arpent_status arpent_table_size(arpent_context *context,
                                const arpent_table *table,
                                size_t *rows,
                                size_t *fields);

/**
 * A field's name and type.
 */
arpent_status arpent_table_field(arpent_context *context,
                                 const arpent_table *table,
                                 size_t field,
                                 arpent_string *name,
                                 arpent_field_type *field_type);

/**
 * Copies every row of an integer or real field to `data`, which has room for `capacity` numbers.
 * Empty cells become NaN.
 */
arpent_status arpent_table_numbers(arpent_context *context,
                                   const arpent_table *table,
                                   size_t field,
                                   double *data,
                                   size_t capacity);

/**
 * Copies every row of an integer field to `data`, which has room for `capacity` integers.
 * Empty cells become `empty`.
 */
arpent_status arpent_table_integers(arpent_context *context,
                                    const arpent_table *table,
                                    size_t field,
                                    int64_t empty,
                                    int64_t *data,
                                    size_t capacity);

/**
 * One cell of a text field, or NULL if it is empty.
 */
arpent_status arpent_table_text(arpent_context *context,
                                const arpent_table *table,
                                size_t field,
                                size_t row,
                                arpent_string *out);

/**
 * Writes the table, without any geometry, to a file such as "objects.csv".
 * `args` may be NULL, or hold "overwrite" and "co".
 */
arpent_status arpent_table_write(arpent_context *context,
                                 const arpent_table *table,
                                 arpent_string path,
                                 const arpent_args *args);

/**
 * Makes an empty set, in which every option has its default.
 */
arpent_status arpent_args_new(arpent_context *context, arpent_args **out);

/**
 * Frees the set.
 */
void arpent_args_free(arpent_args *args);

/**
 * Adds any value as it would be typed on the command line: "30,80", "ndvi", "2G", or the path of
 * an input or an output.
 */
arpent_status arpent_args_add_text(arpent_context *context,
                                   arpent_args *args,
                                   arpent_string name,
                                   arpent_string value);

/**
 * Adds a number, whole or not, with no loss of precision and whatever the locale.
 */
arpent_status arpent_args_add_number(arpent_context *context,
                                     arpent_args *args,
                                     arpent_string name,
                                     double value);

/**
 * Turns a flag such as "overwrite" on or off.
 */
arpent_status arpent_args_add_flag(arpent_context *context,
                                   arpent_args *args,
                                   arpent_string name,
                                   bool value);

/**
 * Adds a raster as it is now. The handle may then be freed, but not a buffer or dataset behind it.
 */
arpent_status arpent_args_add_raster(arpent_context *context,
                                     arpent_args *args,
                                     arpent_string name,
                                     const arpent_raster *raster);

/**
 * Adds a layer. The handle may then be freed.
 */
arpent_status arpent_args_add_layer(arpent_context *context,
                                    arpent_args *args,
                                    arpent_string name,
                                    const arpent_layer *layer);

/**
 * Adds a table. The handle may then be freed.
 */
arpent_status arpent_args_add_table(arpent_context *context,
                                    arpent_args *args,
                                    arpent_string name,
                                    const arpent_table *table);

/**
 * Asks for the output `name` to be kept in the result instead of written to a file. An output
 * with neither this nor a path is not computed; if that leaves none, the tool's first is kept.
 */
arpent_status arpent_args_keep(arpent_context *context,
                               arpent_args *args,
                               arpent_string name);

/**
 * Frees the result. Rasters, layers and tables taken from it live on.
 */
void arpent_result_free(arpent_result *result);

/**
 * The tool's figures as a JSON object, as `arpent TOOL --json` prints them.
 * Its member "outputs" gives the paths that were written.
 */
arpent_status arpent_result_summary(arpent_context *context,
                                    const arpent_result *result,
                                    arpent_string *out);

/**
 * The number of outputs, whether kept or written.
 */
arpent_status arpent_result_count(arpent_context *context,
                                  const arpent_result *result,
                                  size_t *out);

/**
 * An output's name, kind and number of levels. Nested objects give a layer or table per level,
 * finest first; a raster has them as its bands, and so counts as one.
 */
arpent_status arpent_result_output(arpent_context *context,
                                   const arpent_result *result,
                                   size_t index,
                                   arpent_string *name,
                                   arpent_output_kind *kind,
                                   size_t *levels);

/**
 * A new handle on a raster output, whether kept or written. No cells are copied.
 */
arpent_status arpent_result_raster(arpent_context *context,
                                   const arpent_result *result,
                                   arpent_string name,
                                   arpent_raster **out);

/**
 * A new handle on one level of a layer output, whether kept or written.
 */
arpent_status arpent_result_layer(arpent_context *context,
                                  const arpent_result *result,
                                  arpent_string name,
                                  size_t level,
                                  arpent_layer **out);

/**
 * A new handle on one level of a table output, whether kept or written.
 */
arpent_status arpent_result_table(arpent_context *context,
                                  const arpent_result *result,
                                  arpent_string name,
                                  size_t level,
                                  arpent_table **out);

/**
 * The content of a kept file, such as an HTML report, and its size. It has no closing NUL.
 */
arpent_status arpent_result_bytes(arpent_context *context,
                                  const arpent_result *result,
                                  arpent_string name,
                                  const uint8_t **data,
                                  size_t *size);

/**
 * The declaration of a tool as JSON: its help, and each option's name, kind, default and range.
 * With `tool` NULL: {"version": ..., "tools": [...]}. The string belongs to the context, and
 * lasts until the next arpent_describe() on it.
 */
arpent_status arpent_describe(arpent_context *context,
                              arpent_string tool,
                              arpent_string *out);

/**
 * Runs the tool called `tool`, such as "segment", whose main input is "input" in `args`.
 * `out` may be NULL if the files that it writes are all that is wanted.
 *
 * The functions below are the same call with the main input as an argument. There `args` may be
 * NULL for the defaults, and any "input" that it holds comes after the argument.
 */
arpent_status arpent_run(arpent_context *context,
                         arpent_string tool,
                         const arpent_args *args,
                         arpent_result **out);

/**
 * Splits an image into homogeneous objects by multiresolution segmentation.
 * Outputs: "output" (labels, a band per scale) and "polygons".
 */
arpent_status arpent_segment(arpent_context *context,
                             const arpent_raster *image,
                             const arpent_args *args,
                             arpent_result **out);

/**
 * Joins neighbouring objects whose band means are alike. `args` must hold "image".
 * Outputs: "output" (labels) and "polygons".
 */
arpent_status arpent_merge_similar(arpent_context *context,
                                   const arpent_raster *objects,
                                   const arpent_args *args,
                                   arpent_result **out);

/**
 * Turns labels into valid polygons that share their borders exactly. Output: "polygons".
 */
arpent_status arpent_polygonize(arpent_context *context,
                                const arpent_raster *objects,
                                const arpent_args *args,
                                arpent_result **out);

/**
 * Computes terrain indices. Output: "output", a band per "index".
 */
arpent_status arpent_terrain(arpent_context *context,
                             const arpent_raster *dem,
                             const arpent_args *args,
                             arpent_result **out);

/**
 * Classifies each cell as one of ten landforms. Output: "output".
 */
arpent_status arpent_geomorphons(arpent_context *context,
                                 const arpent_raster *dem,
                                 const arpent_args *args,
                                 arpent_result **out);

/**
 * Turns values into classes by "breaks", or recodes classes by "map". Output: "output".
 */
arpent_status arpent_reclassify(arpent_context *context,
                                const arpent_raster *raster,
                                const arpent_args *args,
                                arpent_result **out);

/**
 * Fills the depressions of a DEM. Output: "output".
 */
arpent_status arpent_fill(arpent_context *context,
                          const arpent_raster *dem,
                          const arpent_args *args,
                          arpent_result **out);

/**
 * Routes water by D8. Outputs: "direction" and "accumulation".
 */
arpent_status arpent_flow(arpent_context *context,
                          const arpent_raster *dem,
                          const arpent_args *args,
                          arpent_result **out);

/**
 * Finds streams and their catchments. Outputs: "output" (labels), "polygons" and "streams".
 */
arpent_status arpent_catchments(arpent_context *context,
                                const arpent_raster *dem,
                                const arpent_args *args,
                                arpent_result **out);

/**
 * Finds principal components. Outputs: "output", "table" and "report".
 */
arpent_status arpent_pca(arpent_context *context,
                         const arpent_raster *raster,
                         const arpent_args *args,
                         arpent_result **out);

/**
 * Groups cells by k-means. Outputs: "output", "table" and "report".
 * For "samples" without a raster, call `arpent_run`.
 */
arpent_status arpent_cluster(arpent_context *context,
                             const arpent_raster *raster,
                             const arpent_args *args,
                             arpent_result **out);

/**
 * Divides a landscape into typed slope units. Outputs: "output", "types", "polygons" and "report".
 */
arpent_status arpent_land_parcels(arpent_context *context,
                                  const arpent_raster *dem,
                                  const arpent_args *args,
                                  arpent_result **out);

/**
 * Compares a class map with its "reference". Outputs: "table" and "report".
 */
arpent_status arpent_assess(arpent_context *context,
                            const arpent_raster *map,
                            const arpent_args *args,
                            arpent_result **out);

/**
 * Measures how well classes cover "reference" parcels. Outputs: "table" and "report".
 */
arpent_status arpent_assess_parcels(arpent_context *context,
                                    const arpent_raster *map,
                                    const arpent_args *args,
                                    arpent_result **out);

/**
 * Computes spectral indices. Output: "output", a band per "index".
 */
arpent_status arpent_spectral_index(arpent_context *context,
                                    const arpent_raster *image,
                                    const arpent_args *args,
                                    arpent_result **out);

/**
 * Measures objects on an "image" and a "dem". Outputs: "table" and "polygons".
 */
arpent_status arpent_features(arpent_context *context,
                              const arpent_raster *objects,
                              const arpent_args *args,
                              arpent_result **out);

/**
 * Suggests scales for segmentation from local variance. The summary holds them.
 */
arpent_status arpent_estimate_scale(arpent_context *context,
                                    const arpent_raster *image,
                                    const arpent_args *args,
                                    arpent_result **out);

/**
 * Measures how well objects fit "reference" polygons, on an "image".
 */
arpent_status arpent_assess_segments(arpent_context *context,
                                     const arpent_raster *objects,
                                     const arpent_args *args,
                                     arpent_result **out);

/**
 * Finds the features that best tell the classes apart. Outputs: "table" and "report".
 */
arpent_status arpent_select_features(arpent_context *context,
                                     const arpent_table *table,
                                     const arpent_args *args,
                                     arpent_result **out);

/**
 * Fits a classifier to labelled objects. Outputs: "save_model" and "report".
 */
arpent_status arpent_train(arpent_context *context,
                           const arpent_table *table,
                           const arpent_args *args,
                           arpent_result **out);

/**
 * Classifies the rows of a table with "load_model". Output: "table".
 */
arpent_status arpent_predict(arpent_context *context,
                             const arpent_table *table,
                             const arpent_args *args,
                             arpent_result **out);

/**
 * Maps classes from "labels", or by "load_model". Outputs: "output", "polygons", "save_model", "report" and more.
 */
arpent_status arpent_classify(arpent_context *context,
                              const arpent_raster *image,
                              const arpent_args *args,
                              arpent_result **out);

/**
 * Finds one landform from its "inventory", or by "load_model". Outputs: "output", "polygons", "report" and more.
 */
arpent_status arpent_detect(arpent_context *context,
                            const arpent_raster *image,
                            const arpent_args *args,
                            arpent_result **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ARPENT_H */
