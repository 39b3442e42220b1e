#include "gpu/microphysics/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/finite.h"
#include "base/memory.h"
#include "base/statistics.h"

enum { CANDIDATES = 8, PROBED_LEVELS = 8 };

static int cloudy_levels(const microphysics_call *call, int x, int y) {
    const int nz = call->grid.nz;
    int count = 0;
    for (int k = 0; k < nz; k += CEIL_DIV(nz, PROBED_LEVELS))
        for (int a = 0; a < array_count(call->scheme); a++)
            count += array_has(call->scheme, a, CONDENSATE) &&
                     call->array[a][grid_cell(&call->grid, x, y, k)] > 0.0f;
    return count;
}

column_box sample_choose(const microphysics_call *call, uint64_t *seed) {
    const int width = LESSER(call->grid.nx, SAMPLE_COLUMNS);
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

void sample_free(column_sample *sample) {
    free(sample->memory);
    *sample = (column_sample){0};
}

void sample_take(column_sample *sample, const microphysics_call *call, column_box box) {
    const microphysics_call part = microphysics_part(call, box);
    const size_t floats = microphysics_compact_floats(&part);
    if (floats > sample->floats) {
        sample_free(sample);
        if (ALLOCATE(sample->memory, floats, NULL) != PILEUS_OK)
            return;
        sample->floats = floats;
    }
    sample->box = box;
    sample->call = microphysics_compact(&part, sample->memory);
    for (int a = 0; a < array_count(call->scheme); a++)
        if (part.array[a] && array_is_read(call->scheme, a)) {
            const strided_copy copy = microphysics_array_copy(&sample->call, &part, a);
            strided_run(&copy, 1);
        }
}

void sample_advance(column_sample *sample, microphysics_host host, int steps) {
    host.threads = 1;
    sample->call.steps = steps;
    column_box column;
    if (sample->memory && (microphysics_find_non_finite(&sample->call, &column) ||
                           microphysics_host_run(&host, &sample->call, NULL) != PILEUS_OK ||
                           microphysics_find_non_finite(&sample->call, &column)))
        sample_free(sample);
}

static const float *element(const microphysics_call *call, int array, int x, int y, int k) {
    return call->array[array] + (array_is_surface(call->scheme, array)
                                     ? grid_column(&call->grid, x, y)
                                     : grid_cell(&call->grid, x, y, k));
}

static bool have_same_bits(const microphysics_call *a, const microphysics_call *b, int array) {
    for (int k = 0; k < (array_is_surface(a->scheme, array) ? 1 : a->grid.nz); k++)
        for (int y = 0; y < a->grid.ny; y++)
            for (int x = 0; x < a->grid.nx; x++)
                if (memcmp((const void *)element(a, array, x, y, k),
                           (const void *)element(b, array, x, y, k), sizeof(float)) != 0)
                    return false;
    return true;
}

pileus_status sample_check(const column_sample *sample, const microphysics_call *results,
                           pileus_error *error) {
    for (int a = 0; sample->memory && a < array_count(sample->call.scheme); a++)
        if (sample->call.array[a] && results->array[a] && array_is_written(results->scheme, a) &&
            !have_same_bits(&sample->call, results, a))
            return FAIL(
                error, PILEUS_ERROR_DEVICE,
                "it gives wrong numbers: its %s differs from the CPU's on a sample of the columns",
                array_field(results->scheme, a)->name);
    return PILEUS_OK;
}

static bool find_in_array(const microphysics_call *call, int array, column_box *column) {
    const pileus_grid *grid = &call->grid;
    const bool surface = array_is_surface(call->scheme, array);
    const ptrdiff_t stride = surface ? grid->surface_stride_x : grid->stride_x;
    for (int k = 0; k < (surface ? 1 : grid->nz); k++)
        for (int y = 0; y < grid->ny; y++) {
            const float *row = element(call, array, 0, y, k);
            if (row_is_finite(row, grid->nx, stride))
                continue;
            *column = (column_box){0, y, 1, 1};
            while (isfinite(row[column->x * stride]))
                column->x++;
            return true;
        }
    return false;
}

bool microphysics_find_non_finite(const microphysics_call *call, column_box *column) {
    for (int a = 0; a < array_count(call->scheme); a++)
        if (call->array[a] && array_is_state(call->scheme, a) && find_in_array(call, a, column))
            return true;
    return false;
}
