/* From heights that a file or the caller gives to the case's terrain. */
#include "base/common.h"
#include "src/case/parts.h"
#include "src/case/terrain.h"

/* Beyond these a height is some mark of a gap, or the floor of the sea. */
static const float LEAST_HEIGHT = -1000.0f, MOST_HEIGHT = 10000.0f;
static const double SPACING_TOLERANCE = 1e-3;

static pileus_status check_grid(const given_ground *ground, const storm_case *storm,
                                pileus_error *error) {
    static const char *const COUNT_KEYS[2] = {"e_we", "e_sn"};
    pileus_error remedy = {""};
    for (int a = 0; a < 2; a++) {
        const case_axis *axis = axis_of(storm, a);
        const double spacing = axis->cells > 1 ? ground->spacing[a] : 0.0;
        /* WRF has two rows where a two-dimensional case has one. */
        if (axis->cells > 1 ? ground->columns[a] != (size_t)axis->cells : ground->columns[a] > 2)
            error_append(&remedy, " --set %s=%zu", COUNT_KEYS[a],
                         GREATER(ground->columns[a], 2) + 1);
        if (spacing > 0.0 && fabs(spacing - axis->step) > SPACING_TOLERANCE * spacing)
            error_append(&remedy, " --set d%c=%.7g", "xy"[a], spacing);
        if (spacing > 0.0 && cell_width(axis, 0) > (1.0 + SPACING_TOLERANCE) * axis->step)
            error_append(&remedy, " --set stretch_%c=1", "xy"[a]);
    }
    if (!*remedy.message)
        return PILEUS_OK;
    error_set(error, "%s has %zu x %zu columns", ground->name, ground->columns[0],
              ground->columns[1]);
    if (ground->spacing[0] > 0.0 && ground->spacing[1] > 0.0)
        error_append(error, " of %.7g x %.7g m", ground->spacing[0], ground->spacing[1]);
    const bool looks_transposed = ground->columns[0] != ground->columns[1] &&
                                  ground->columns[0] == (size_t)storm->y.cells &&
                                  ground->columns[1] == (size_t)storm->x.cells;
    error_append(error, " along x and y, and the case has %d x %d of %g x %g m; %suse%s",
                 storm->x.cells, storm->y.cells, storm->x.step, storm->y.step,
                 looks_transposed ? "transpose it if its order is not (y, x), or else " : "",
                 remedy.message);
    return PILEUS_ERROR_INPUT;
}

pileus_status take_heights(given_ground ground, storm_case *storm, pileus_error *error) {
    if (storm->x.cells == 1 && ground.columns[1] == 1) /* a single row serves along y too */
        ground = (given_ground){.name = ground.name,
                                .first = ground.first,
                                .columns = {1, ground.columns[0]},
                                .stride = {0, ground.stride[0]},
                                .spacing = {0.0, ground.spacing[0]}};
    TRY(check_grid(&ground, storm, error));
    size_t gaps = 0, first_gap = 0, at = 0;
    float *height = storm->terrain.height;
    for (int j = 0; j < storm->y.cells; j++)
        for (int i = 0; i < storm->x.cells; i++, at++) {
            height[at] = ground.first[i * ground.stride[0] + j * ground.stride[1]];
            if (!(height[at] >= LEAST_HEIGHT && height[at] <= MOST_HEIGHT) && gaps++ == 0)
                first_gap = at;
        }
    if (gaps == 0)
        return terrain_file_keep(storm, ground.spacing, error);
    const text_value found = isnan(height[first_gap])
                                 ? formatted("NaN, masked or a fill value")
                                 : formatted("%g m, which is not within %g to %g m",
                                             height[first_gap], LEAST_HEIGHT, MOST_HEIGHT);
    return BAD_INPUT(error,
                     "%s has %zu gap%s in the ground: at %s, the height is %s; fill each from its "
                     "neighbours, or with 0 over the sea",
                     ground.name, gaps, gaps == 1 ? "" : "s", column_name(storm, first_gap).text,
                     found.text);
}

/* The heights along x or y, in one row or column of the grid. */
typedef struct ground_line {
    float *first, *last;
    size_t stride;
} ground_line;

static ground_line line_along(const storm_case *storm, int a, int number) {
    const size_t nx = (size_t)storm->x.cells, stride = a == 0 ? 1 : nx;
    float *first = storm->terrain.height + (size_t)number * (a == 0 ? nx : 1);
    return (ground_line){first, first + (size_t)(axis_of(storm, a)->cells - 1) * stride, stride};
}

/* Ground joins if it steps across the periodic sides much as it does beside them. Otherwise the
 * blend is wide enough to add slopes of only about 1/4, if a quarter of the axis allows that. */
static int usual_blend_cells(const storm_case *storm, int a) {
    static const double LEAST_CELLS_BLENDED = 5.0, WIDTH_OVER_STEP = 3.0;
    static const float MOST_RATIO = 1.5f, NEGLIGIBLE_METRES = 1.0f;
    const case_axis *axis = axis_of(storm, a);
    float across = 0.0f, beside = 0.0f;
    for (int n = 0; n < axis_of(storm, 1 - a)->cells; n++) {
        const ground_line line = line_along(storm, a, n);
        across = fmaxf(across, fabsf(*line.last - *line.first));
        beside = fmaxf(beside, fmaxf(fabsf(line.first[line.stride] - *line.first),
                                     fabsf(*(line.last - line.stride) - *line.last)));
    }
    if (across <= MOST_RATIO * beside + NEGLIGIBLE_METRES)
        return 0;
    const double gentle = WIDTH_OVER_STEP * across / cell_width(axis, 0);
    return (int)fmin(ceil(fmax(gentle, LEAST_CELLS_BLENDED)), floor(0.25 * axis->cells));
}

/* Both ends go to their mean height, by a weight that falls inwards as cos^2. */
static void blend_ends(ground_line line, int cells) {
    const float mean = 0.5f * (*line.first + *line.last);
    for (int c = 0; c < cells; c++, line.first += line.stride, line.last -= line.stride) {
        const float weight = (float)(0.5 + 0.5 * exact_cos_pi((double)c / cells));
        *line.first += weight * (mean - *line.first);
        *line.last += weight * (mean - *line.last);
    }
}

/* Other sides keep their ground, since a ramp there would lift the air and make rain of its own. */
static void join_periodic_sides(case_settings *s, storm_case *storm, int a) {
    const setting *key = &s->terrain_blend_cells;
    const case_axis *axis = axis_of(storm, a);
    if (!wraps_around(axis))
        return;
    const int cells = is_given(key) ? (int)key->value : usual_blend_cells(storm, a);
    if (2 * cells >= axis->cells) {
        problem_add(&s->problems, key->line,
                    "terrain_blend_cells = %d at each side would fill the %d cells along %c", cells,
                    axis->cells, "xy"[a]);
        return;
    }
    if (cells > 0 && !is_given(key))
        tell_notice(
            s->problems.messages,
            "the ground does not join across the periodic sides along %c, so its outer %d "
            "cells are blended, and their slopes are not real; terrain_blend_cells sets that",
            "xy"[a], cells);
    for (int n = 0; n < axis_of(storm, 1 - a)->cells; n++)
        blend_ends(line_along(storm, a, n), cells);
}

pileus_status fit_real_ground(case_settings *s, storm_case *storm, pileus_error *error) {
    case_terrain *terrain = &storm->terrain;
    const size_t count = column_count(storm);
    float least = INFINITY, *height = terrain->height;
    for (size_t c = 0; c < count; c++)
        least = LESSER(least, height[c]);
    for (size_t c = 0; c < count; c++)
        height[c] = height[c] - least + 0.0f; /* -0 is 0 */
    terrain->datum = least + 0.0f;
    for (int a = 0; a < 2; a++)
        join_periodic_sides(s, storm, a);
    TRY(terrain_smooth(storm, terrain->height, (int)s->terrain_smoothing.value, error));
    TRY(terrain_split(storm, error));
    if (!case_has_terrain(storm))
        tell_notice(s->problems.messages,
                    "the terrain that is given is flat, so all heights count from the ground");
    else if (least != 0.0f)
        tell_notice(s->problems.messages,
                    "the lowest ground, %.1f m above the sea, is taken as z = 0: the sounding "
                    "starts there, and the case's heights count from there",
                    least);
    return PILEUS_OK;
}
