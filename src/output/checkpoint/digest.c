#include "src/output/checkpoint/digest.h"

#include <string.h>

/* Each value gives a different term, so a change of any single value changes the sum. */
static uint64_t digest_term(uint64_t place, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t mixed = (place + 1) * 0x9e3779b97f4a7c15U + bits;
    mixed = (mixed ^ (mixed >> 32)) * 0xbf58476d1ce4e5b9U;
    return mixed ^ (mixed >> 32);
}

uint64_t field_digest(const rank_team *team, const field_set *fields, int field) {
    const column_box box = field_box(fields->table, field, fields->layout.box);
    const int levels = field_levels(fields->table, field);
    const int64_t width = field_points(fields->table, field).nx;
    uint64_t sum = 0;
    for (int y = 0; y < box.ny; y++)
        for (int z = 0; z < levels; z++) {
            const float *row = array_row(&fields->field[field], y, z);
            const int64_t first = ((int64_t)(box.y + y) * levels + z) * width + box.x;
            for (int x = 0; x < box.nx; x++)
                sum += digest_term((uint64_t)(first + x), row[x]);
        }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, team->all);
    return sum;
}

uint64_t ground_digest(const storm_ground *ground) {
    const uint64_t first =
        (uint64_t)ground->band.y * (uint64_t)ground->planes * (uint64_t)ground->x.slots;
    uint64_t sum = 0;
    for (size_t at = 0; at < ground_band_floats(ground); at++)
        sum += digest_term(first + at, ground->kept.values[at]);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, ground->team->all);
    return sum;
}
