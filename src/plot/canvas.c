#include "src/plot/canvas.h"

#include <cairo-svg.h>
#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "src/io/pending_file.h"

static const char FONT[] = "DejaVu Sans"; /* it has Greek, primes and superscripts */
static const double CAPITAL_HEIGHT = 0.73, MARGIN = 6.0, POINTS_PER_INCH = 72.0;

void canvas_colour(canvas *page, colour ink) {
    cairo_set_source_rgb(page->cr, (ink >> 16 & 0xff) / 255.0, (ink >> 8 & 0xff) / 255.0,
                         (ink & 0xff) / 255.0);
}

void canvas_stroke(canvas *page, pen stroke) {
    static const struct {
        int count;
        double lengths[4];
    } DASHES[DASH_STYLES] = {[DASHED] = {2, {4.0, 2.0}},
                             [DOTTED] = {2, {1.3, 1.7}},
                             [DASH_DOTTED] = {4, {6.0, 1.7, 1.3, 1.7}}};
    canvas_colour(page, stroke.ink);
    cairo_set_line_width(page->cr, stroke.width);
    cairo_set_dash(page->cr, DASHES[stroke.dash].lengths, DASHES[stroke.dash].count, 0.0);
    cairo_stroke(page->cr);
}

void canvas_line(canvas *page, point from, point to, pen stroke) {
    cairo_move_to(page->cr, from.x, from.y);
    cairo_line_to(page->cr, to.x, to.y);
    canvas_stroke(page, stroke);
}

static void make_printable(const char *text, char *printable) {
    snprintf(printable, TEXT_BYTES, "%s", text);
    json_t *if_utf8 = json_string(printable);
    for (unsigned char *c = (unsigned char *)printable; *c; c++)
        *c = *c < ' ' || *c == 0x7f ? ' ' : *c > 0x7f && !if_utf8 ? '?' : *c;
    json_decref(if_utf8);
}

double canvas_text_width(canvas *page, lettering style, const char *text) {
    char printable[TEXT_BYTES];
    make_printable(text, printable);
    cairo_select_font_face(page->cr, FONT, CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(page->cr, style.size);
    cairo_text_extents_t extents;
    cairo_text_extents(page->cr, printable, &extents);
    return extents.x_advance;
}

void canvas_text(canvas *page, point at, lettering style, const char *text) {
    char printable[TEXT_BYTES];
    make_printable(text, printable);
    const double width = canvas_text_width(page, style, text);
    cairo_save(page->cr);
    cairo_translate(page->cr, at.x, at.y);
    if (style.upwards)
        cairo_rotate(page->cr, -M_PI_2);
    cairo_move_to(page->cr, -style.anchor.x * width, style.anchor.y * CAPITAL_HEIGHT * style.size);
    cairo_text_path(page->cr, printable); /* outlines lie between pixels, as glyph images cannot */
    canvas_colour(page, style.ink);
    cairo_fill(page->cr);
    cairo_restore(page->cr);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

pileus_status picture_check(picture_file file, pileus_error *error) {
    if (!has_extension(file.path, ".png") && !has_extension(file.path, ".svg"))
        return FAIL(error, PILEUS_ERROR_INPUT, "the picture's name, %s, must end in .png or .svg",
                    file.path);
    return pending_probe_text(file.path, error);
}

typedef struct print_job {
    picture_file file;
    painter paint;
    const void *subject;
    point corner, size; /* of the page */
} print_job;

static canvas begin_page(cairo_surface_t *surface, const print_job *job) {
    canvas page = {.cr = cairo_create(surface),
                   .pixels_per_point = job->file.dpi / POINTS_PER_INCH};
    cairo_font_options_t *unhinted = cairo_font_options_create();
    cairo_font_options_set_hint_style(unhinted, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(unhinted, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(page.cr, unhinted);
    cairo_font_options_destroy(unhinted);
    cairo_set_line_join(page.cr, CAIRO_LINE_JOIN_ROUND);
    return page;
}

static cairo_status_t end_page(canvas *page) {
    const cairo_status_t status =
        page->ran_out_of_memory ? CAIRO_STATUS_NO_MEMORY : cairo_status(page->cr);
    cairo_destroy(page->cr);
    return status;
}

/* The origin stays on a pixel's corner, so that shading is copied and not resampled. */
static cairo_status_t measure_page(print_job *job) {
    cairo_surface_t *draft = cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, NULL);
    canvas page = begin_page(draft, job);
    page.is_draft = true;
    job->paint(&page, job->subject);
    point ink = {0.0, 0.0}, size = {0.0, 0.0};
    cairo_recording_surface_ink_extents(draft, &ink.x, &ink.y, &size.x, &size.y);
    const double scale = page.pixels_per_point;
    job->corner =
        (point){floor((ink.x - MARGIN) * scale) / scale, floor((ink.y - MARGIN) * scale) / scale};
    job->size = (point){size.x + 2.0 * MARGIN, size.y + 2.0 * MARGIN};
    cairo_surface_destroy(draft);
    return end_page(&page);
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned int count) {
    return fwrite(bytes, 1, count, stream) == count ? CAIRO_STATUS_SUCCESS
                                                    : CAIRO_STATUS_WRITE_ERROR;
}

static bool print_picture(FILE *stream, const void *data) {
    const print_job *job = data;
    const bool is_png = has_extension(job->file.path, ".png");
    const double scale = is_png ? job->file.dpi / POINTS_PER_INCH : 1.0;
    cairo_surface_t *surface =
        is_png ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(job->size.x * scale),
                                            (int)ceil(job->size.y * scale))
               : cairo_svg_surface_create_for_stream(write_bytes, stream, job->size.x, job->size.y);
    if (!is_png)
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    canvas page = begin_page(surface, job);
    canvas_colour(&page, WHITE);
    cairo_paint(page.cr);
    cairo_scale(page.cr, scale, scale);
    cairo_translate(page.cr, -job->corner.x, -job->corner.y);
    job->paint(&page, job->subject);
    cairo_status_t status = end_page(&page);
    if (status == CAIRO_STATUS_SUCCESS && is_png)
        status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
    cairo_surface_finish(surface);
    status = status == CAIRO_STATUS_SUCCESS ? cairo_surface_status(surface) : status;
    const int cause = status == CAIRO_STATUS_WRITE_ERROR ? errno : ENOMEM;
    cairo_surface_destroy(surface);
    errno = cause;
    return status == CAIRO_STATUS_SUCCESS;
}

pileus_status picture_write(picture_file file, painter paint, const void *subject,
                            pileus_error *error) {
    const double most_pixels = 32767.0; /* Cairo's limit */
    print_job job = {.file = file, .paint = paint, .subject = subject};
    const cairo_status_t status = measure_page(&job);
    if (status != CAIRO_STATUS_SUCCESS)
        return FAIL(error, PILEUS_ERROR_WRITE, "cannot draw %s: %s", file.path,
                    cairo_status_to_string(status));
    if (fmax(job.size.x, job.size.y) * file.dpi / POINTS_PER_INCH > most_pixels)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s would be over %.0f pixels a side; lower --dpi",
                    file.path, most_pixels);
    return pending_write_stream(file.path, print_picture, &job, error);
}
