#include "tests/plot/image.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { TEST_DPI = 100, LEAST_SIDE = 36 }; /* a frame's side is longer than any letter's stroke */

static colour pixel(const image *picture, int x, int y) {
    const unsigned char *row = cairo_image_surface_get_data(picture->surface) +
                               (ptrdiff_t)y * cairo_image_surface_get_stride(picture->surface);
    return x >= 0 && x < picture->width && y >= 0 && y < picture->height
               ? ((const uint32_t *)(const void *)row)[x] & WHITE
               : WHITE;
}

static bool is_near(colour a, colour b, int tolerance) {
    bool near = true;
    for (int shift = 0; shift <= 16; shift += 8)
        near = near && abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff)) <= tolerance;
    return near;
}

/* A thin black line may be shared between two pixels. */
static int dark_run(const image *picture, int x, int y, int dx, int dy) {
    int length = 0;
    while (is_near(pixel(picture, x + length * dx, y + length * dy), BLACK, 170))
        length++;
    return length;
}

/* Ticks lengthen a frame's left and lower sides, so it is found from its upper right corner. */
static pixel_box find_frame(const image *picture, int first_x, int least_width) {
    for (int x = first_x; x < picture->width; x++)
        for (int y = 0; y < picture->height; y++) {
            if (dark_run(picture, x, y, 0, 1) < LEAST_SIDE ||
                dark_run(picture, x, y, 1, 0) < least_width)
                continue;
            pixel_box box = {x, y, x + dark_run(picture, x, y, 1, 0) - 1,
                             y + dark_run(picture, x, y, 0, 1) - 1};
            while (box.bottom > y && dark_run(picture, x, box.bottom, 1, 0) < least_width)
                box.bottom--;
            return box;
        }
    return (pixel_box){0};
}

const image *image_read(const char *path) {
    static image picture;
    cairo_surface_destroy(picture.surface);
    picture = (image){.surface = cairo_image_surface_create_from_png(path)};
    MUST(cairo_surface_status(picture.surface));
    picture.width = cairo_image_surface_get_width(picture.surface);
    picture.height = cairo_image_surface_get_height(picture.surface);
    picture.panel = find_frame(&picture, 0, 3 * LEAST_SIDE);
    REQUIRE(picture.panel.right > 0);
    picture.bar = find_frame(&picture, picture.panel.right + 3, 12);
    picture.bar.right = picture.bar.right ? picture.bar.left + 12 : 0;
    return &picture;
}

const image *draw(plot_request request) {
    request.options.dpi = TEST_DPI;
    MUST(plot_draw(&request, &test_error));
    return image_read(request.output);
}

void check_refused(plot_request request, const char *cause) {
    pileus_error error = {""};
    struct stat kept;
    write_text("out.png", "old");
    CHECK(plot_draw(&request, &error) == PILEUS_ERROR_INPUT, "%s", cause);
    CHECK_HAS(error.message, cause);
    CHECK(stat("out.png", &kept) == 0 && kept.st_size == 3, "%s", cause);
}

static point place_in(pixel_box box, double across, double up) {
    return (point){round(box.left + across * (box.right - box.left)),
                   round(box.bottom - up * (box.bottom - box.top))};
}

colour colour_in(const image *picture, pixel_box box, double across, double up) {
    const point at = place_in(box, across, up);
    return pixel(picture, (int)at.x, (int)at.y);
}

colour band_colour(const image *picture, int band, int bands) {
    REQUIRE(picture->bar.right > 0);
    return colour_in(picture, picture->bar, 0.5, (band + 0.5) / bands);
}

bool has_colour_near(const image *picture, double across, double up, colour wanted) {
    const point at = place_in(picture->panel, across, up);
    bool found = false;
    for (int n = 0; n < 25; n++)
        found = found ||
                is_near(pixel(picture, (int)at.x + n % 5 - 2, (int)at.y + n / 5 - 2), wanted, 60);
    return found;
}

uint64_t image_hash(const image *picture) {
    uint64_t hash = 0;
    for (int n = 0; n < picture->width * picture->height; n++)
        hash = 1099511628211U * hash + pixel(picture, n % picture->width, n / picture->width);
    return hash;
}
