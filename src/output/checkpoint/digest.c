#include "src/output/checkpoint/digest.h"

#include <stdio.h>
#include <string.h>

#include "src/output/spread.h"

field_label field_name(int field) {
    static const char *const NAMES[STORM_FIELDS] = {[FIELD_U] = "u",
                                                    [FIELD_V] = "v",
                                                    [FIELD_W] = "w",
                                                    [FIELD_THETA] = "theta",
                                                    [FIELD_QV] = "qv",
                                                    [FIELD_QC] = "qc",
                                                    [FIELD_QR] = "qr",
                                                    [FIELD_QI] = "qi",
                                                    [FIELD_QS] = "qs",
                                                    [FIELD_ENERGY] = "energy",
                                                    [FIELD_PRESSURE] = "pressure",
                                                    [FIELD_HEATING] = "heating",
                                                    [FIELD_RAIN] = "rain",
                                                    [FIELD_SNOW] = "snow",
                                                    [FIELD_UPDRAFT_SWATH] = "updraft_swath",
                                                    [FIELD_HELICITY_SWATH] = "helicity_swath",
                                                    [FIELD_WIND_SWATH] = "wind_swath"};
    field_label label;
    if (NAMES[field])
        snprintf(label.text, sizeof label.text, "%s", NAMES[field]);
    else
        snprintf(label.text, sizeof label.text, "tracer%d", field - FIELD_TRACER + 1);
    return label;
}

/* One to one in the bits, so that a change of any single value changes the sum. */
static uint64_t digest_term(uint64_t place, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t mixed = (place + 1) * 0x9e3779b97f4a7c15U + bits;
    mixed = (mixed ^ (mixed >> 32)) * 0xbf58476d1ce4e5b9U;
    return mixed ^ (mixed >> 32);
}

uint64_t field_digest(const rank_team *team, const storm_case *storm, const storm_state *state,
                      int field) {
    const state_array array = state_array_of(storm, state, field);
    const pileus_grid grid = state_array_grid(storm, state, array);
    const int64_t width = field_points(storm, field).nx;
    uint64_t sum = 0;
    for (int y = 0; y < grid.ny; y++)
        for (int z = 0; z < grid.nz; z++) {
            const int64_t first =
                ((int64_t)(state->box.y + y) * grid.nz + z) * width + state->box.x;
            for (int x = 0; x < grid.nx; x++)
                sum += digest_term((uint64_t)(first + x), array.values[grid_cell(&grid, x, y, z)]);
        }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, team->all);
    return sum;
}

uint64_t ground_digest(const storm_ground *ground) {
    const uint64_t first = (uint64_t)ground->band.y * GROUND_PLANES * (uint64_t)ground->x.slots;
    uint64_t sum = 0;
    for (size_t at = 0; at < ground_band_floats(ground); at++)
        sum += digest_term(first + at, ground->kept.values[at]);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, ground->team->all);
    return sum;
}
