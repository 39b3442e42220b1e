#include "gpu/microphysics/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/finite.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "physics/microphysics/wsm5/arguments.h"

enum { CANDIDATES = 8, PROBED_LEVELS = 8 };

static int cloudy_levels(const wsm5_call *call, int x, int y) {
    const int nz = call->grid.nz;
    int count = 0;
    for (int k = 0; k < nz; k += CEIL_DIV(nz, PROBED_LEVELS))
        for (int species = WSM5_QC; species <= WSM5_QS; species++)
            count += call->array[species][grid_cell(&call->grid, x, y, k)] > 0.0f;
    return count;
}

column_box wsm5_sample_choose(const wsm5_call *call, uint64_t *seed) {
    const int width = LESSER(call->grid.nx, WSM5_SAMPLE_COLUMNS);
    column_box best = {0};
    for (int c = 0, most = -1; c < CANDIDATES; c++) {
        const int x = (int)(random_uniform(seed) * call->grid.nx),
                  y = (int)(random_uniform(seed) * call->grid.ny);
        const int cloud = cloudy_levels(call, x, y);
        if (cloud > most)
            best = (column_box){LESSER(x, call->grid.nx - width), y, width, 1};
        most = GREATER(most, cloud);
    }
    return best;
}

void wsm5_sample_free(wsm5_sample *sample) {
    free(sample->memory);
    *sample = (wsm5_sample){0};
}

void wsm5_sample_take(wsm5_sample *sample, const wsm5_call *call, column_box box) {
    const wsm5_call part = wsm5_call_part(call, box);
    const size_t floats = wsm5_compact_floats(&part);
    if (floats > sample->floats) {
        wsm5_sample_free(sample);
        if (ALLOCATE(sample->memory, floats, NULL) != PILEUS_OK)
            return;
        sample->floats = floats;
    }
    sample->box = box;
    sample->call = wsm5_call_compact(&part, sample->memory);
    for (int a = 0; a < WSM5_ARRAYS; a++)
        if (part.array[a] && wsm5_is_read(a)) {
            const strided_copy copy = wsm5_array_copy(&sample->call, &part, a);
            strided_run(&copy, 1);
        }
}

void wsm5_sample_advance(wsm5_sample *sample, wsm5_host host, int steps) {
    host.threads = host.repeats = 1;
    sample->call.steps = steps;
    column_box column;
    if (sample->memory && (wsm5_find_non_finite(&sample->call, &column) ||
                           wsm5_host_run(&host, &sample->call, NULL) != PILEUS_OK ||
                           wsm5_find_non_finite(&sample->call, &column)))
        wsm5_sample_free(sample);
}

static const float *element(const wsm5_call *call, int array, int x, int y, int k) {
    return call->array[array] + (wsm5_is_surface(array) ? grid_column(&call->grid, x, y)
                                                        : grid_cell(&call->grid, x, y, k));
}

static uint32_t bits_at(const wsm5_call *call, int array, int x, int y, int k) {
    uint32_t bits;
    memcpy(&bits, element(call, array, x, y, k), sizeof bits);
    return bits;
}

static bool arrays_agree(const wsm5_call *a, const wsm5_call *b, int array) {
    uint32_t difference = 0;
    for (int k = 0; k < (wsm5_is_surface(array) ? 1 : a->grid.nz); k++)
        for (int y = 0; y < a->grid.ny; y++)
            for (int x = 0; x < a->grid.nx; x++)
                difference |= bits_at(a, array, x, y, k) ^ bits_at(b, array, x, y, k);
    return difference == 0;
}

/* WSM5_ARRAYS if there is none. */
static int first_difference(const wsm5_call *a, const wsm5_call *b) {
    for (int array = 0; wsm5_is_written(array); array++)
        if (a->array[array] && b->array[array] && !arrays_agree(a, b, array))
            return array;
    return WSM5_ARRAYS;
}

pileus_status wsm5_sample_check(const wsm5_sample *sample, const wsm5_call *results,
                                pileus_error *error) {
    const int array = sample->memory ? first_difference(&sample->call, results) : WSM5_ARRAYS;
    if (array == WSM5_ARRAYS)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_DEVICE,
                "it gives wrong numbers: its %s differs from the CPU's on a sample of the columns",
                wsm5_array_name(array));
}

bool wsm5_find_non_finite(const wsm5_call *call, column_box *column) {
    const pileus_grid *grid = &call->grid;
    for (int a = WSM5_THETA; a <= WSM5_SNOWFALL; a++)
        for (int k = 0; call->array[a] && k < (wsm5_is_surface(a) ? 1 : grid->nz); k++)
            for (int y = 0; y < grid->ny; y++) {
                const float *row = element(call, a, 0, y, k);
                const ptrdiff_t stride =
                    wsm5_is_surface(a) ? grid->surface_stride_x : grid->stride_x;
                if (row_is_finite(row, grid->nx, stride))
                    continue;
                *column = (column_box){0, y, 1, 1};
                while (isfinite(row[column->x * stride]))
                    column->x++;
                return true;
            }
    return false;
}
