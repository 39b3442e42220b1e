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
    error_append(error, " along x and y, and the case has %d x %d of %g x %g m; use%s",
                 storm->x.cells, storm->y.cells, storm->x.step, storm->y.step, remedy.message);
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

/* The greatest of each, along one axis. */
typedef struct side_survey {
    float height; /* at a side */
    float step, step_at_side, step_across_sides;
} side_survey;

static side_survey survey_sides(const storm_case *storm, int a) {
    const size_t stride = a == 0 ? 1 : (size_t)storm->x.cells;
    const int last = axis_of(storm, a)->cells - 1;
    const float *height = storm->terrain.height;
    side_survey most = {0};
    for (int j = 0; j < storm->y.cells; j++)
        for (int i = 0; i < storm->x.cells; i++, height++) {
            const int cell = a == 0 ? i : j;
            const float step = cell < last ? fabsf(height[stride] - *height) : 0.0f;
            most.step = GREATER(most.step, step);
            if (cell == 0 || cell == last - 1)
                most.step_at_side = GREATER(most.step_at_side, step);
            if (cell > 0)
                continue;
            const float opposite = height[(size_t)last * stride];
            most.step_across_sides = fmaxf(most.step_across_sides, fabsf(opposite - *height));
            most.height = fmaxf(most.height, fmaxf(*height, opposite));
        }
    return most;
}

/* Ground that already joins across periodic sides, or is level across open ones, is left alone.
 * Otherwise the blend is wide enough to be gentle, if a quarter of the axis allows that. */
static int usual_blend_cells(const storm_case *storm, int a) {
    static const double LEAST = 5.0, GENTLE_SLOPE = 0.3, STEEPEST_OVER_MEAN = 1.6;
    static const float JOINED = 1.5f, NEGLIGIBLE = 0.1f;
    const case_axis *axis = axis_of(storm, a);
    const side_survey most = survey_sides(storm, a);
    const float misfit = axis->low == SIDE_PERIODIC
                             ? most.step_across_sides - JOINED * most.step_at_side
                             : most.step_at_side;
    const double gentle = STEEPEST_OVER_MEAN * most.height / (GENTLE_SLOPE * cell_width(axis, 0));
    return misfit > NEGLIGIBLE * most.step ? LESSER((int)ceil(fmax(gentle, LEAST)), axis->cells / 4)
                                           : 0;
}

/* It rises as sin^2 from 0 in the outermost cell. Walls hold any ground. */
static float blend_weight(const case_axis *axis, int cell, int cells) {
    const int from_side = LESSER(axis->low == SIDE_WALL ? cells : cell,
                                 axis->high == SIDE_WALL ? cells : axis->cells - 1 - cell);
    return from_side < cells ? (float)(0.5 - 0.5 * exact_cos_pi((double)from_side / cells)) : 1.0f;
}

static int blend_cells(case_settings *s, const storm_case *storm, int a) {
    const setting *key = &s->terrain_blend_cells;
    const case_axis *axis = axis_of(storm, a);
    if (axis->cells == 1 || (axis->low == SIDE_WALL && axis->high == SIDE_WALL))
        return 0;
    const int cells = is_given(key) ? (int)key->value : usual_blend_cells(storm, a);
    if (2 * cells >= axis->cells)
        problem_add(&s->problems, key->line,
                    "terrain_blend_cells = %d at each side would fill the %d cells along %c", cells,
                    axis->cells, "xy"[a]);
    else if (cells > 0 && !is_given(key))
        tell_notice(s->problems.messages,
                    "the ground is blended down to its least height over the outer %d cells along "
                    "%c; terrain_blend_cells sets that",
                    cells, "xy"[a]);
    return cells;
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
    if (least != 0.0f)
        tell_notice(s->problems.messages,
                    "the lowest ground, %.1f m above the sea, is taken as z = 0: the sounding "
                    "starts there, and the case's heights count from there",
                    least);
    const int along_x = blend_cells(s, storm, 0), along_y = blend_cells(s, storm, 1);
    for (int j = 0; j < storm->y.cells; j++) {
        const float row = blend_weight(&storm->y, j, along_y);
        for (int i = 0; i < storm->x.cells; i++)
            *height++ *= row * blend_weight(&storm->x, i, along_x);
    }
    TRY(terrain_smooth(storm, terrain->height, (int)s->terrain_smoothing.value, error));
    TRY(terrain_split(storm, error));
    if (!case_has_terrain(storm))
        tell_notice(s->problems.messages, "the terrain that is given is flat");
    return PILEUS_OK;
}
