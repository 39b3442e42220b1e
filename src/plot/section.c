/* A field in a vertical plane along x or y. */
#include <math.h>
#include <stdlib.h>

#include "src/plot/scene.h"

static const char *const AXIS_LETTERS[] = {[ALONG_X] = "x", [ALONG_Y] = "y"};

/* Moves the cut to the field's greatest value within the window, if any stands out. */
static pileus_status move_to_greatest(plot_field *field, interval window, section_cut *cut,
                                      bool *moved, pileus_error *error) {
    const plot_frame *frame = field->frame;
    float *map = NULL;
    const pileus_status status = cut_map(field, (map_cut){.kind = MAP_GREATEST}, &map, error);
    interval seen = interval_empty();
    int row = cut->row;
    for (int j = 0; j < frame->file.size.ny && status == PILEUS_OK; j++)
        for (int i = 0; i < frame->file.size.nx; i++) {
            const double value = map[(size_t)i + (size_t)j * (size_t)frame->file.size.nx],
                         place = frame->axis[cut->along].middle[cut->along == ALONG_X ? i : j];
            if (!interval_is_empty(window) && (place < window.low || place > window.high))
                continue;
            row = value > seen.high ? (cut->along == ALONG_X ? j : i) : row;
            seen = interval_with(seen, value);
        }
    *moved = !interval_is_empty(seen);
    cut->row = *moved ? row : cut->row;
    free(map);
    return status;
}

static pileus_status move_to_place(const plot_frame *frame, double at, section_cut *cut,
                                   pileus_error *error) {
    const frame_axis *across = &frame->axis[!cut->along];
    if (at < across->face[0] || at > across->face[across->cells])
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--at %g km is outside the domain, in which %s runs from %.6g to %.6g km", at,
                    AXIS_LETTERS[!cut->along], across->face[0], across->face[across->cells]);
    cut->row = bracket_of(across->face, across->cells, at).below;
    return PILEUS_OK;
}

/* Through the strongest updraft; failing that the field's greatest value, or else the middle. */
static pileus_status choose_cut(const plot_order *order, plot_field *field, section_cut *cut,
                                pileus_error *error) {
    const plot_frame *frame = field->frame;
    cut->along = order->along >= 0 ? order->along : frame_long_axis(frame);
    cut->row = frame->axis[!cut->along].cells / 2;
    if (!isnan(order->at))
        return move_to_place(frame, order->at, cut, error);
    bool placed = frame->axis[!cut->along].cells <= 2;
    if (!placed && field_exists(frame, "W")) {
        plot_field w;
        pileus_status status = field_open(&w, frame, "W", error);
        THEN(status, move_to_greatest(&w, order->window[0], cut, &placed, error));
        field_close(&w);
        TRY(status);
    }
    return placed ? PILEUS_OK : move_to_greatest(field, order->window[0], cut, &placed, error);
}

static void add_overlays(plot_scene *scene, section_cut cut) {
    const plot_frame *frame = scene->field->frame;
    scene_add_outline(scene, (outline){.values = scene_read_overlay(scene, "CLOUD", NULL, &cut),
                                       .step = 0.01,
                                       .count = 1,
                                       .stroke = {0x707070, 1.3, SOLID},
                                       .name = "cloud edge,",
                                       .unit = "g kg⁻¹"});
    if (scene->field->terms[0].variable.stored.id == wrf_find(&frame->file, "W"))
        return;
    for (int sign = 1; sign >= -1; sign -= 2)
        scene_add_outline(scene, (outline){.values = scene_read_overlay(scene, "W", NULL, &cut),
                                           .step = sign,
                                           .stroke = {BLACK, 0.6, sign > 0 ? SOLID : DOTTED},
                                           .name = "w =",
                                           .unit = "m s⁻¹"});
}

pileus_status draw_section(const plot_order *order, plot_field *field, pileus_error *error) {
    const plot_frame *frame = field->frame;
    if (field->levels == 1)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s: %s has no levels to make a section of; use --kind map", frame->file.path,
                    field->terms[0].variable.stored.name);
    section_cut cut;
    TRY(choose_cut(order, field, &cut, error));
    const frame_axis *across = &frame->axis[!cut.along];
    plot_scene scene = {.order = order,
                        .field = field,
                        .heading.left =
                            across->cells <= 2
                                ? field->name
                                : text_of("%s at %s = %.6g km", field->name.text,
                                          AXIS_LETTERS[!cut.along], across->middle[cut.row])};
    pileus_status status = section_mesh(frame, cut, &scene.mesh, error);
    THEN(status, scene_frame(&scene, AXIS_LETTERS[cut.along], "z", error));
    THEN(status, cut_section(field, cut, &scene.values, error));
    if (status == PILEUS_OK && !order->plain)
        add_overlays(&scene, cut);
    THEN(status, scene_write(&scene, error));
    scene_free(&scene);
    return status;
}
