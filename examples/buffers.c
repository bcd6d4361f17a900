/* Segments an image that lies in the program's own memory. No file and no GDAL is involved.
 *
 *   cc buffers.c $(pkg-config --cflags --libs arpent) -o buffers
 */

#include <arpent.h>

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 96, HEIGHT = 64, BANDS = 3, FIELD = 32 };

/* Six square fields, each a colour with some noise, as interleaved RGB bytes. */
static void paint(uint8_t pixels[HEIGHT][WIDTH][BANDS]) {
    static const uint8_t colours[2][3][BANDS] = {
        {{60, 140, 50}, {200, 180, 90}, {40, 70, 160}},
        {{130, 90, 60}, {20, 80, 30}, {220, 220, 210}},
    };
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int band = 0; band < BANDS; band++)
                pixels[y][x][band] = (uint8_t)(colours[y / FIELD][x / FIELD][band] + rand() % 16);
}

static void print_line(const char *line, void *stream) { fprintf(stream, "%s\n", line); }

#define TRY(call) do { if ((status = (call)) != ARPENT_OK) goto done; } while (0)

int main(void) {
    static uint8_t pixels[HEIGHT][WIDTH][BANDS];
    static uint32_t cells[HEIGHT][WIDTH];
    const ptrdiff_t strides[3] = {BANDS, WIDTH * BANDS, 1};
    const double half_metre_cells[6] = {0, 0.5, 0, 0, 0, -0.5};
    paint(pixels);

    arpent_status status;
    arpent_context *context = NULL;
    arpent_raster *image = NULL, *labels = NULL;
    arpent_args *args = NULL;
    arpent_result *result = NULL;
    arpent_layer *polygons = NULL;

    TRY(arpent_context_new(&context));
    TRY(arpent_context_set_log(context, print_line, stdout));
    TRY(arpent_raster_from_buffer(context, pixels, ARPENT_UINT8, WIDTH, HEIGHT, BANDS, strides, &image));
    TRY(arpent_raster_set_geotransform(context, image, half_metre_cells));

    TRY(arpent_args_new(context, &args));
    TRY(arpent_args_add_number(context, args, "scale", 60));
    TRY(arpent_args_keep(context, args, "output"));
    TRY(arpent_args_keep(context, args, "polygons"));
    TRY(arpent_segment(context, image, args, &result));

    TRY(arpent_result_raster(context, result, "output", &labels));
    TRY(arpent_raster_read(context, labels, NULL, ARPENT_UINT32, cells, sizeof cells));
    for (int y = 0; y < HEIGHT; y += 16)
        for (int x = 0; x < WIDTH; x += 8)
            printf(x + 8 < WIDTH ? "%u " : "%u\n", cells[y][x]);

    const arpent_table *attributes;
    size_t rows, fields;
    TRY(arpent_result_layer(context, result, "polygons", 0, &polygons));
    TRY(arpent_layer_table(context, polygons, &attributes));
    TRY(arpent_table_size(context, attributes, &rows, &fields));
    printf("%zu polygons, with the fields", rows);
    for (size_t field = 0; field < fields; field++) {
        const char *name;
        TRY(arpent_table_field(context, attributes, field, &name, NULL));
        printf(" %s", name);
    }
    printf("\n");

done:
    if (status != ARPENT_OK)
        fprintf(stderr, "%s\n", arpent_context_error(context));
    arpent_layer_free(polygons);
    arpent_raster_free(labels);
    arpent_result_free(result);
    arpent_args_free(args);
    arpent_raster_free(image);
    arpent_context_free(context);
    return status == ARPENT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
