/* A few of a call's columns, stepped again on the host, whose bits the GPU's results must have. */
#ifndef MICROPHYSICS_SAMPLE_H
#define MICROPHYSICS_SAMPLE_H

#include "base/grid.h"
#include "physics/microphysics/wsm5/host.h"

enum { WSM5_SAMPLE_COLUMNS = 16 }; /* the widest vector's, which cost no more than one */

/* All zeros is a sample that holds nothing, and agrees with any results. */
typedef struct wsm5_sample {
    column_box box;
    wsm5_call call; /* on `memory` */
    float *memory;
    size_t floats;
} wsm5_sample;

/* A piece of a row, around the cloudiest of a few random columns of host arrays. */
column_box wsm5_sample_choose(const wsm5_call *call, uint64_t *seed);

/* Copies those columns of host arrays. If memory is short, the sample holds nothing. */
void wsm5_sample_take(wsm5_sample *sample, const wsm5_call *call, column_box box);

/* Columns that the host cannot keep finite are dropped. They would prove nothing, since NaN passes
 * through each device in its own way. */
void wsm5_sample_advance(wsm5_sample *sample, wsm5_host host, int steps);

/* `results` is on the host, and has the sample's columns alone. */
pileus_status wsm5_sample_check(const wsm5_sample *sample, const wsm5_call *results,
                                pileus_error *error);
void wsm5_sample_free(wsm5_sample *sample);

/* Whether any advanced field or total of host arrays has NaN or an infinity, and one column that
 * does. */
bool wsm5_find_non_finite(const wsm5_call *call, column_box *column);

#endif
