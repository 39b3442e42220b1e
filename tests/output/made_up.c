#include "tests/output/made_up.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "src/storm/ground/ground.h"
#include "tests/support/suite.h"

enum { WIDEST = 200, TRACERS = 2, GAP = 3 };

field_table made_up_table;

storm_case *made_up_case(int nx, int ny, int nz) {
    static double faces[WIDEST + 1];
    static base_level levels[WIDEST + 1];
    static char identity[64];
    static storm_case storm;
    for (int i = 0; i <= WIDEST; i++) {
        faces[i] = 500.0 * i + i * i;
        levels[i] =
            (base_level){.theta = 300.0 + i, .pressure = 1e5 - 400.0 * i, .density = 1.0 / (2 + i)};
    }
    snprintf(identity, sizeof identity, "e_we = %d\ne_sn = %d\ntime_step = 20\n", nx + 1, ny + 1);
    storm = (storm_case){
        .x = {nx, faces, 500.0},
        .y = {ny, faces, 500.0},
        .z = {nz, faces, 500.0},
        .level = levels,
        .interface = levels,
        .clock = {.ticks_per_second = 3, .step = 60, .history = 180, .start = 1704067140},
        .dynamics = {.mixing.scheme = MIXING_ENERGY},
        .first_velocity = {12.0f, -3.0f},
        .microphysics = scheme_at(0),
        .tracer_count = TRACERS,
        .frames_per_file = 1,
        .identity = identity};
    made_up_table = field_table_of(&storm);
    return &storm;
}

/* The sample of version 1 has these values, with the fields numbered as if there were 16 tracers.
 */
float made_up_value(int field, int64_t step, int x, int y, int z) {
    const int number = field < made_up_table.pressure ? field : field + MOST_TRACERS - TRACERS;
    uint64_t seed = (uint64_t)((((step * 64 + number) * 256 + z) * 256 + y) * 256 + x);
    const double noise = random_uniform(&seed);
    return field < MOST_FIELDS && field_is(&made_up_table, field, CONDENSATE) && noise < 0.9
               ? 0.0f
               : (float)noise;
}

/* Sets the values of a field, or only counts those that are wrong. */
static long visit(const storm_state *state, int field, bool sets) {
    const int like = field == REFLECTIVITY ? FIELD_THETA : field;
    const grid_array *array = field == REFLECTIVITY ? &state->diagnostic[RADAR_REFLECTIVITY]
                                                    : &state->fields.field[field];
    const column_box box = field_box(&made_up_table, like, state->fields.layout.box);
    long faults = 0;
    for (int z = 0; z < field_levels(&made_up_table, like); z++)
        for (int y = 0; y < box.ny; y++)
            for (int x = 0; x < box.nx; x++) {
                float *value = array_row(array, y, z) + x;
                const float right = made_up_value(field, state->step, box.x + x, box.y + y, z);
                faults += *value != right;
                *value = sets ? right : *value;
            }
    return faults;
}

/* The same for the ground. */
static long visit_ground(const storm_state *state, bool sets) {
    const storm_ground *ground = state->ground;
    long faults = 0;
    for (int y = ground->band.y; y < ground->band.y + ground->band.ny; y++)
        for (int p = 0; p < ground->planes; p++)
            for (int x = 0; x < ground->x.slots; x++) {
                float *value = ground->kept.values + ground_row(ground, y, p) + x;
                const float right = made_up_value(REFLECTIVITY + 1, state->step, x, y, p);
                faults += *value != (ground->kept.laid_at < 0.0 ? 0.0f : right);
                *value = sets ? right : *value;
            }
    return faults;
}

static float *filled_with_nan(size_t floats) {
    float *values = malloc(floats * sizeof *values);
    REQUIRE(values);
    for (size_t i = 0; i < floats; i++)
        values[i] = NAN;
    return values;
}

storm_state made_up_state(const storm_case *storm, const rank_team *team, column_box box,
                          int64_t step) {
    const ptrdiff_t row = box.nx + GAP, slab = row * (storm->z.cells + GAP);
    const field_layout layout = {box,
                                 storm->z.cells,
                                 {slab, row, 0, slab * (box.ny + 1)},
                                 {box.nx + 1, 0, 0, (size_t)(box.nx + 1) * box.ny + 1}};
    storm_state state = {.fields = {&made_up_table, layout},
                         .step = step,
                         .ticks = step * storm->clock.step,
                         .pace = {.seconds = case_dt(storm), .wanted = storm->clock.step}};
    state.diagnostic[RADAR_REFLECTIVITY] =
        (grid_array){.shape = layout.cells, .at = filled_with_nan(layout.cells.size)};
    visit(&state, REFLECTIVITY, true);
    state.on_ground.at = filled_with_nan(MOST_COLUMN_FIELDS * layout.columns.size);
    FOR_EACH_FIELD (f, &made_up_table, 0) {
        const int plane = f - made_up_table.first_column;
        const array_shape shape = shape_of(&layout, &made_up_table.row[f]);
        state.fields.field[f] =
            (grid_array){.shape = shape,
                         .at = plane < 0 ? filled_with_nan(shape.size)
                                         : state.on_ground.at + plane * shape.size};
        visit(&state, f, true);
    }
    state.ground = calloc(1, sizeof *state.ground);
    REQUIRE(state.ground);
    state.frame = frame_of_case(storm);
    state.ground->team = team;
    static storm_frame frame; /* the state is returned by value */
    frame = state.frame;
    state.ground->frame = &frame;
    MUST(ground_create(state.ground, storm, &test_error));
    state.ground->kept.laid_at = 0.0;
    visit_ground(&state, true);
    return state;
}

void made_up_free(storm_state *state) {
    for (int field = 0; field < made_up_table.first_column; field++)
        free(state->fields.field[field].at);
    free(state->on_ground.at);
    free(state->diagnostic[RADAR_REFLECTIVITY].at);
    ground_free(state->ground);
    free(state->ground);
}

long made_up_faults(const storm_state *state) {
    long faults = visit_ground(state, false);
    for (int field = 0; field < made_up_table.count; field++)
        faults += visit(state, field, false);
    return faults;
}
