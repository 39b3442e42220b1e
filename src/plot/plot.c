#include "src/plot/plot.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "src/cli/process/console.h"
#include "src/io/pending_file.h"
#include "src/plot/ground.h"
#include "src/plot/scene.h"
#include "src/wrf/read.h"

static pileus_status has_echo(const plot_frame *frame, bool *found, pileus_error *error) {
    const float faintest_dbz = 5.0f, least_grams = 1e-3f;
    static const char *const SIGNS[] = {"QRAIN", "QSNOW", "QGRAUP", "REFL_10CM"};
    *found = false;
    for (int s = 0; s < COUNT_OF(SIGNS) && !*found; s++) {
        if (wrf_find(&frame->file, SIGNS[s]) == NO_VARIABLE)
            continue;
        plot_field field;
        float *map = NULL;
        pileus_status status = field_open(&field, frame, SIGNS[s], error);
        THEN(status, cut_map(&field, (map_cut){.kind = MAP_GREATEST}, &map, error));
        const float least = field.colours == PALETTE_RADAR ? faintest_dbz : least_grams;
        for (size_t c = 0;
             c < (size_t)frame->file.size.nx * (size_t)frame->file.size.ny && status == PILEUS_OK;
             c++)
            *found = *found || map[c] > least;
        field_close(&field);
        free(map);
        TRY(status);
    }
    return PILEUS_OK;
}

/* The radar's view if it would see anything. If not, a section of theta's departure, which shows a
 * bubble or a density current. */
static pileus_status choose_field(const plot_frame *frame, plot_kind *kind, const char **name,
                                  pileus_error *error) {
    *name = *kind == PLOT_RAIN ? "RAIN" : "REFL_10CM";
    if (*kind == PLOT_RAIN || *kind == PLOT_RADAR)
        return PILEUS_OK;
    bool echoes = false;
    if (field_exists(frame, "THETA_PERT"))
        TRY(has_echo(frame, &echoes, error));
    if (field_exists(frame, "THETA_PERT") && !echoes) {
        *name = file_is_idealised(&frame->file) ? "THETA_PERT" : "THETA";
        *kind = *kind == PLOT_AUTO && field_exists(frame, "HEIGHT") ? PLOT_SECTION : *kind;
    } else if (!field_exists(frame, "REFL_10CM") && field_exists(frame, "RAIN")) {
        *name = "RAIN";
    }
    return PILEUS_OK;
}

static pileus_status draw_frame(const plot_order *order, const plot_frame *frame,
                                pileus_error *error) {
    plot_kind kind = order->kind;
    const char *name = order->fields.name[0].text;
    if (order->fields.count == 0)
        TRY(choose_field(frame, &kind, &name, error));
    plot_field field;
    pileus_status status = field_open(&field, frame, name, error);
    if (status == PILEUS_OK && field.is_worked_out) {
        console_notice("%s holds no reflectivity, so it is worked out as %s does", frame->file.path,
                       field.echo.scheme->title);
        wrf_give_notices(&field.echo.file, field.echo.scheme, console_messenger());
        wrf_name_supplied_numbers(&field.echo.file, field.echo.scheme, console_messenger());
    }
    if (status == PILEUS_OK && field_is_on_ground(name))
        ground_note_frame(frame);
    if ((kind == PLOT_AUTO || kind == PLOT_RADAR) && frame_is_two_dimensional(frame) &&
        field.levels > 1 && isnan(order->height))
        kind = PLOT_SECTION;
    THEN(status, kind == PLOT_SECTION ? draw_section(order, &field, error)
                                      : draw_map(order, &field, error));
    field_close(&field);
    return status;
}

/* With no time chosen, what lies on the ground is drawn for the whole run. */
static bool wants_whole_track(const plot_order *order) {
    const plot_request *request = order->request;
    return request->input_count == 1 && request->time == -1 && request->minutes < 0.0 &&
           (order->kind == PLOT_RAIN ||
            (order->fields.count > 0 && field_is_on_ground(order->fields.name[0].text)));
}

static pileus_status list_frames(const plot_order *order, frame_list *list, pileus_error *error) {
    const plot_request *request = order->request;
    char ground[PATH_MAX];
    if (wants_whole_track(order) && ground_find(request->inputs[0], ground))
        return frames_add(list, ground, error);
    int count = 1;
    while (count < request->input_count && !path_is_folder(request->inputs[0]) &&
           !path_is_folder(request->inputs[count]))
        count++;
    TRY(frames_add_run(list, request->inputs, &count, error));
    if (count < request->input_count)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "a map or a section shows one run, and %s and %s are not one; draw each by "
                    "itself, or compare them with --kind series",
                    request->inputs[0], request->inputs[count]);
    return PILEUS_OK;
}

static pileus_status draw_history(const plot_order *order, pileus_error *error) {
    const plot_request *request = order->request;
    frame_list list = {0};
    const frame_place *place = NULL;
    plot_frame frame = {0};
    pileus_status status = list_frames(order, &list, error);
    THEN(status, frames_choose(&list, request->time, request->minutes, &place, error));
    if (status == PILEUS_OK && request->input_count > 1)
        console_notice("of the %d files, %s is drawn; --minutes or --time chooses the frame",
                       request->input_count, place->path);
    THEN(status, frame_open(&frame, place, error));
    THEN(status, draw_frame(order, &frame, error));
    frame_close(&frame);
    frames_free(&list);
    return status;
}

pileus_status plot_draw(const plot_request *request, pileus_error *error) {
    plot_order order;
    TRY(order_make(request, &order, error));
    return order.kind == PLOT_SERIES  ? draw_series(&order, error)
           : order.kind == PLOT_BENCH ? draw_benchmark(&order, error)
                                      : draw_history(&order, error);
}
