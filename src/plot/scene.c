#include "src/plot/scene.h"

#include <math.h>
#include <stdlib.h>

#include "src/cli/process/console.h"

static const point MAP_ROOM = {380.0, 290.0}, SECTION_ROOM = {400.0, 260.0};
static const double LEAST_MAP_SIDE = 110.0, LEAST_SECTION_HEIGHT = 160.0;

static pileus_status choose_range(interval window, interval whole, const char *name,
                                  interval *range, pileus_error *error) {
    *range = interval_is_empty(window)
                 ? whole
                 : (interval){fmax(window.low, whole.low), fmin(window.high, whole.high)};
    if (interval_is_empty(*range))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--window is outside the domain, in which %s runs from %.6g to %.6g km", name,
                    whole.low, whole.high);
    return PILEUS_OK;
}

/* True to scale, unless that would be too thin to read. */
pileus_status scene_frame(plot_scene *scene, const char *x_name, const char *y_name,
                          pileus_error *error) {
    interval x, y;
    TRY(choose_range(scene->order->window[0], scene->mesh.x_range, x_name, &x, error));
    TRY(choose_range(scene->order->window[1], scene->mesh.y_range, y_name, &y, error));
    const bool is_section = scene->mesh.ground != NULL;
    const point room = is_section ? SECTION_ROOM : MAP_ROOM;
    const double scale = fmin(room.x / (x.high - x.low), room.y / (y.high - y.low));
    const point size = {
        fmax(scale * (x.high - x.low), LEAST_MAP_SIDE),
        fmax(scale * (y.high - y.low), is_section ? LEAST_SECTION_HEIGHT : LEAST_MAP_SIDE)};
    scene->axes = (plot_axes){.size = size,
                              .x = axis_over(x, size.x, x_name, "km"),
                              .y = axis_over(y, size.y, y_name, "km")};
    return PILEUS_OK;
}

void scene_add_outline(plot_scene *scene, outline lines) {
    enum { FEW = 4 };
    const interval range = lines.values ? mesh_value_range(&scene->mesh, lines.values, &scene->axes)
                                        : interval_empty();
    const double reach = lines.step > 0.0 ? range.high : -range.low;
    if (!(reach > fabs(lines.step))) {
        free(lines.values);
        return;
    }
    if (lines.count == 0) {
        lines.step = copysign(fmax(round_step(reach / (FEW + 1)), fabs(lines.step)), lines.step);
        lines.count = (int)(reach / fabs(lines.step));
    }
    scene->outlines[scene->outline_count++] = lines;
}

float *scene_read_overlay(const plot_scene *scene, const char *name, const map_cut *map,
                          const section_cut *section) {
    if (!field_exists(scene->field->frame, name))
        return NULL;
    pileus_error cause = {""};
    plot_field field;
    float *values = NULL;
    pileus_status status = field_open(&field, scene->field->frame, name, &cause);
    if (status == PILEUS_OK && field.levels != scene->field->frame->file.size.nz)
        status = FAIL(&cause, PILEUS_ERROR_INPUT, "it has no levels");
    THEN(status, map ? cut_map(&field, *map, &values, &cause)
                     : cut_section(&field, *section, &values, &cause));
    field_close(&field);
    if (status == PILEUS_OK)
        return values;
    console_notice("%s is not drawn: %s", name, cause.message);
    free(values);
    return NULL;
}

static short_text outline_caption(const outline *lines) {
    short_text levels = {""};
    for (int n = 1; n <= lines->count; n++)
        levels =
            text_of("%s%s%s", levels.text, n > 1 ? ", " : "", number_text(n * lines->step, 3).text);
    return text_of("%s %s %s", lines->name, levels.text, lines->unit);
}

/* A blank picture says why it is blank. */
static void explain_shading(canvas *page, const plot_scene *scene, plot_key *key) {
    const interval range = scene->range;
    const double faintest = scene->scale.levels.value[0];
    if (range.low == range.high || (range.low < range.high && range.high < faintest))
        key_add(page, key, 0.0,
                text_of("%s%s %s everywhere", range.low == range.high ? "" : "below ",
                        number_text(range.low == range.high ? range.low : faintest, 4).text,
                        scene->field->unit.text)
                    .text);
    if (scene->has_gaps)
        key_add_patch(page, key, NO_VALUE_COLOUR,
                      scene->field->frame->is_ground ? "never under the grid"
                                                     : "below ground, or missing");
}

static void draw_key(canvas *page, const plot_scene *scene) {
    plot_key key = key_below(&scene->axes);
    key.right += 45.0; /* under the colour bar too */
    explain_shading(page, scene, &key);
    for (int n = 0; n < scene->outline_count; n++)
        key_add_line(page, &key, scene->outlines[n].stroke,
                     outline_caption(&scene->outlines[n]).text);
    if (!scene->wind[0])
        return;
    const double speed = round_step(0.55 * ARROW_SPACING / scene->arrow_scale),
                 length = speed * scene->arrow_scale;
    const point at =
        key_add(page, &key, length, text_of("lowest-level wind, %g m s⁻¹", speed).text);
    draw_arrow(page, (point){at.x + 0.5 * length, at.y}, (point){length, 0.0});
}

static void draw_layers(canvas *page, const plot_scene *scene) {
    const plot_axes *axes = &scene->axes;
    axes_clip(page, axes);
    mesh_shade(page, axes, &scene->mesh, scene->values, &scene->scale);
    if (scene->wind[0])
        mesh_draw_arrows(page, axes, &scene->mesh, scene->wind, scene->arrow_scale);
    for (const outline *lines = scene->outlines; lines < scene->outlines + scene->outline_count;
         lines++) {
        for (int n = 1; n <= lines->count; n++)
            mesh_trace(page, axes, &scene->mesh, lines->values, n * lines->step);
        canvas_stroke(page, lines->stroke);
    }
    cairo_restore(page->cr);
}

static void paint_scene(canvas *page, const void *subject) {
    const plot_scene *scene = subject;
    if (!page->is_draft)
        draw_layers(page, scene);
    axes_draw_frame(page, &scene->axes);
    axes_draw_heading(page, &scene->axes, &scene->heading);
    axes_draw_colour_bar(page, &scene->axes, &scene->scale, scene->field->name.text,
                         scene->field->unit.text);
    draw_key(page, scene);
}

pileus_status scene_write(plot_scene *scene, pileus_error *error) {
    scene->range = mesh_value_range(&scene->mesh, scene->values, &scene->axes);
    for (size_t c = 0; c < mesh_index(&scene->mesh, 0, scene->mesh.ny); c++)
        scene->has_gaps = scene->has_gaps || isnan(scene->values[c]);
    scene->scale = scale_choose(scene->field->colours, scene->range, scene->order->range);
    scene->heading.title = scene->order->title;
    scene->heading.right = scene->field->frame->time;
    return picture_write(scene->order->file, paint_scene, scene, error);
}

void scene_free(plot_scene *scene) {
    mesh_free(&scene->mesh);
    free(scene->values);
    free(scene->wind[0]);
    free(scene->wind[1]);
    for (int n = 0; n < scene->outline_count; n++)
        free(scene->outlines[n].values);
}
