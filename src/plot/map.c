/* A field seen from above. */
#include <math.h>
#include <stdlib.h>

#include "src/plot/chart.h"
#include "src/plot/scene.h"

static const colour COLD_POOL_COLOUR = 0x1f3fbf;
static const map_cut LOWEST = {.kind = MAP_LOWEST};

static void add_wind(plot_scene *scene) {
    float *u = scene_read_overlay(scene, "U", &LOWEST, NULL),
          *v = scene_read_overlay(scene, "V", &LOWEST, NULL);
    const size_t count = u && v ? mesh_index(&scene->mesh, 0, scene->mesh.ny) : 0;
    double fastest = 0.0, mean = 0.0;
    for (size_t c = 0; c < count; c++) {
        const double speed = fmax(hypotf(u[c], v[c]), 0.0); /* a gap is calm */
        fastest = fmax(fastest, speed);
        mean += speed / (double)count;
    }
    if (fastest < 0.1) {
        free(u);
        free(v);
        return;
    }
    scene->wind[0] = u;
    scene->wind[1] = v;
    /* A usual arrow fills most of its room, unless the longest would then reach over two others. */
    scene->arrow_scale = ARROW_SPACING * fmin(0.7 / mean, 2.2 / fastest);
}

/* Theta's departure on a level means little over real terrain. */
static void add_storm_overlays(plot_scene *scene, const plot_frame *frame, map_cut cut) {
    add_wind(scene);
    if (file_is_idealised(&frame->file))
        scene_add_outline(
            scene, (outline){.values = scene_read_overlay(scene, "THETA_PERT", &LOWEST, NULL),
                             .step = -1.0,
                             .count = 1,
                             .stroke = {COLD_POOL_COLOUR, 0.9, DASHED},
                             .name = "cold pool, θ′ =",
                             .unit = "K"});
    cut.kind = cut.kind == MAP_AT_HEIGHT ? MAP_AT_HEIGHT : MAP_GREATEST;
    scene_add_outline(scene, (outline){.values = scene_read_overlay(scene, "W", &cut, NULL),
                                       .step = 1.0,
                                       .stroke = {BLACK, 0.7, SOLID},
                                       .name = cut.kind == MAP_GREATEST ? "greatest w =" : "w =",
                                       .unit = "m s⁻¹"});
}

static short_text map_caption(const plot_field *field, map_cut cut) {
    if (field->levels == 1)
        return field->name;
    if (cut.kind == MAP_AT_HEIGHT)
        return text_of("%s at z = %g km", field->name.text, cut.height);
    if (cut.kind == MAP_GREATEST && field->colours == PALETTE_RADAR)
        return text_of("Composite reflectivity");
    return text_of("%s, %s", field->name.text,
                   cut.kind == MAP_GREATEST ? "column maximum" : "lowest level");
}

/* The map of a two-dimensional case is a curve. */
static pileus_status write_curve(const plot_scene *scene, pileus_error *error) {
    const plot_field *field = scene->field;
    const int along = frame_long_axis(field->frame);
    const frame_axis *axis = &field->frame->axis[along];
    double *values = calloc((size_t)axis->cells, sizeof *values);
    if (!values)
        return FAIL(error, PILEUS_ERROR_MEMORY, "out of memory for a curve of %d points",
                    axis->cells);
    for (int i = 0; i < axis->cells; i++)
        values[i] = scene->values[along == ALONG_X ? mesh_index(&scene->mesh, i, 0)
                                                   : mesh_index(&scene->mesh, 0, i)];
    const line_chart chart = {
        .heading = {scene->order->title, scene->heading.left, field->frame->time},
        .x_name = along == ALONG_X ? "x" : "y",
        .x_unit = "km",
        .x_range = along == ALONG_X ? scene->axes.x.range : scene->axes.y.range,
        .y_range = scene->order->range,
        .panel_count = 1,
        .panels = {{.name = field->name,
                    .unit = field->unit,
                    .curves = {{axis->middle, values, axis->cells}}}}};
    const pileus_status status = chart_write(scene->order->file, &chart, error);
    free(values);
    return status;
}

pileus_status draw_map(const plot_order *order, plot_field *field, pileus_error *error) {
    const plot_frame *frame = field->frame;
    const map_cut cut = {!isnan(order->height)          ? MAP_AT_HEIGHT
                         : field->is_mapped_by_greatest ? MAP_GREATEST
                                                        : MAP_LOWEST,
                         order->height};
    if (cut.kind == MAP_AT_HEIGHT && field->levels == 1)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s: %s has no levels; leave out --height",
                    frame->file.path, field->terms[0].variable.stored.name);
    plot_scene scene = {.order = order, .field = field, .heading.left = map_caption(field, cut)};
    pileus_status status = map_mesh(frame, &scene.mesh, error);
    THEN(status, scene_frame(&scene, "x", "y", error));
    THEN(status, cut_map(field, cut, &scene.values, error));
    if (status == PILEUS_OK && field->colours == PALETTE_RADAR && !order->plain &&
        !frame_is_two_dimensional(frame))
        add_storm_overlays(&scene, frame, cut);
    THEN(status,
         frame_is_two_dimensional(frame) ? write_curve(&scene, error) : scene_write(&scene, error));
    scene_free(&scene);
    return status;
}
