/* From the public arguments to a wsm5_call, and other views of one. */
#ifndef WSM5_ARGUMENTS_H
#define WSM5_ARGUMENTS_H

#include "base/strided.h"
#include "physics/microphysics/wsm5/call.h"

/* Checks the arguments and describes one step. */
pileus_status wsm5_call_make(const pileus_grid *grid, const pileus_wsm5_fields *fields,
                             const pileus_wsm5_settings *settings, wsm5_call *call,
                             pileus_error *error);

/* The public form of WSM5_ARRAYS host arrays. */
pileus_wsm5_fields wsm5_fields_of(float *const *array);

/* The array's name in pileus_wsm5_fields. */
const char *wsm5_array_name(int array);

/* No step: only the diagnostics, which leave the surface arrays alone. */
wsm5_call wsm5_call_diagnostics(const wsm5_call *call);

/* The same work, on the columns of `box` alone. */
wsm5_call wsm5_call_part(const wsm5_call *call, column_box box);

/* The same work on the compact arrays of wsm5_compact_floats() floats from `memory` on. */
wsm5_call wsm5_call_compact(const wsm5_call *call, float *memory);
size_t wsm5_compact_floats(const wsm5_call *call);

/* One array, between two calls on as many columns. */
strided_copy wsm5_array_copy(const wsm5_call *to, const wsm5_call *from, int array);

#endif
