#include "tests/output/made_up.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "src/storm/ground/ground.h"
#include "tests/support/suite.h"

enum { WIDEST = 200, TRACERS = 2, GAP = 3 };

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
        .dynamics = {.mixing.scheme = MIXING_ENERGY, .frame_u = 12.0f, .frame_v = -3.0f},
        .microphysics = scheme_at(0),
        .tracer_count = TRACERS,
        .frames_per_file = 1,
        .identity = identity};
    return &storm;
}

float made_up_value(int field, int64_t step, int x, int y, int z) {
    uint64_t seed = (uint64_t)((((step * 64 + field) * 256 + z) * 256 + y) * 256 + x);
    const double noise = random_uniform(&seed);
    return field >= FIELD_QC && field <= FIELD_QS && noise < 0.9 ? 0.0f : (float)noise;
}

/* Sets the values of a field, or only counts those that are wrong. */
static long visit(const storm_case *storm, const storm_state *state, int field, bool sets) {
    const int like = field == STORM_FIELDS ? FIELD_THETA : field;
    float *values = field == STORM_FIELDS ? state->reflectivity : state->field[field];
    const column_box box = field_box(storm, like, state->box);
    const ptrdiff_t stride_y = field_is_by_column(like) ? state->surface_stride_y : state->stride_y;
    long faults = 0;
    for (int z = 0; values && z < field_levels(storm, like); z++)
        for (int y = 0; y < box.ny; y++)
            for (int x = 0; x < box.nx; x++) {
                float *value = values + x + y * stride_y + z * state->stride_z;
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
        for (int p = 0; p < GROUND_PLANES; p++)
            for (int x = 0; x < ground->x.slots; x++) {
                float *value = ground->kept.values + ground_row(ground, y, p) + x;
                const float right = made_up_value(STORM_FIELDS + 1, state->step, x, y, p);
                faults += *value != (ground->kept.laid_at < 0.0 ? 0.0f : right);
                *value = sets ? right : *value;
            }
    return faults;
}

storm_state made_up_state(const storm_case *storm, const rank_team *team, column_box box,
                          int64_t step) {
    storm_state state = {.box = box, .step = step, .stride_z = box.nx + GAP};
    state.stride_y = state.stride_z * (storm->z.cells + GAP);
    state.surface_stride_y = box.nx + 1;
    const size_t floats = (size_t)state.stride_y * (size_t)(box.ny + 1);
    for (int field = 0; field <= STORM_FIELDS; field++) {
        if (field >= FIELD_TRACER + TRACERS && field < CARRIED_FIELDS)
            continue;
        float *values = malloc(floats * sizeof *values);
        REQUIRE(values);
        for (size_t i = 0; i < floats; i++)
            values[i] = NAN;
        *(field == STORM_FIELDS ? &state.reflectivity : &state.field[field]) = values;
        visit(storm, &state, field, true);
    }
    memcpy(state.on_ground, &state.field[FIELD_RAIN], sizeof state.on_ground);
    state.ground = calloc(1, sizeof *state.ground);
    REQUIRE(state.ground);
    state.ground->team = team;
    MUST(ground_create(state.ground, storm, &test_error));
    state.ground->kept.laid_at = 0.0;
    visit_ground(&state, true);
    return state;
}

void made_up_free(storm_state *state) {
    for (int field = 0; field < STORM_FIELDS; field++)
        free(state->field[field]);
    free(state->reflectivity);
    ground_free(state->ground);
    free(state->ground);
}

long made_up_faults(const storm_case *storm, const storm_state *state) {
    long faults = visit_ground(state, false);
    for (int field = 0; field < STORM_FIELDS; field++)
        faults += visit(storm, state, field, false);
    return faults;
}
