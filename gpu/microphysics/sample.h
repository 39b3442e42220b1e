/* A few of a call's columns, stepped again on the host. The GPU's results must have their bits. */
#ifndef MICROPHYSICS_SAMPLE_H
#define MICROPHYSICS_SAMPLE_H

#include <stdint.h>

#include "base/grid.h"
#include "physics/microphysics/common/host.h"

enum { SAMPLE_COLUMNS = 16 }; /* one vector at most, so they cost no more than one column */

/* All zeros is a sample that holds nothing, and agrees with any results. */
typedef struct column_sample {
    column_box box;
    microphysics_call call; /* on `memory` */
    float *memory;
    size_t floats;
} column_sample;

/* A piece of a row, around the cloudiest of a few random columns of host arrays. */
column_box sample_choose(const microphysics_call *call, uint64_t *seed);

/* Copies those columns of host arrays. If memory is short, the sample holds nothing. */
void sample_take(column_sample *sample, const microphysics_call *call, column_box box);

/* Steps the sample on the host. A sample with NaN or an infinity is emptied: devices differ in how
 * NaN spreads, so it would prove nothing. */
void sample_advance(column_sample *sample, microphysics_host host, int steps);

/* `results` is on the host, and has the sample's columns alone. */
pileus_status sample_check(const column_sample *sample, const microphysics_call *results,
                           pileus_error *error);
void sample_free(column_sample *sample);

/* Whether a field or total in host arrays has NaN or an infinity. If so, sets *column to one column
 * that has it. */
bool microphysics_find_non_finite(const microphysics_call *call, column_box *column);

#endif
