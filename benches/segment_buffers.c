/* Prints the seconds from an 8-bit image in memory to its labels in memory, at scale 30.
 *
 *   segment_buffers IMAGE
 */

#include <arpent.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define TRY(call) if ((call) != ARPENT_OK) return fprintf(stderr, "%s\n", arpent_context_error(context)), 1

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    arpent_context *context;
    arpent_raster *file, *image, *labels;
    arpent_result *result;
    size_t width, height, bands;
    TRY(arpent_context_new(&context));
    TRY(arpent_raster_from_path(context, argv[argc - 1], &file));
    TRY(arpent_raster_size(context, file, &width, &height, &bands));
    uint8_t *pixels = malloc(width * height * bands);
    uint32_t *cells = malloc(width * height * sizeof *cells);
    TRY(arpent_raster_read(context, file, NULL, ARPENT_UINT8, pixels, width * height * bands));

    const double start = now();
    TRY(arpent_raster_from_buffer(context, pixels, ARPENT_UINT8, width, height, bands, NULL, &image));
    TRY(arpent_segment(context, image, NULL, &result));
    TRY(arpent_result_raster(context, result, "output", &labels));
    TRY(arpent_raster_read(context, labels, NULL, ARPENT_UINT32, cells, width * height * sizeof *cells));
    printf("%.3f\n", now() - start);
}
