/* WSM5's fields and rates, as a call's arrays. */
#ifndef WSM5_ARRAYS_H
#define WSM5_ARRAYS_H

#define HAS_GRAUPEL 0
#include "physics/microphysics/wsm/arrays.h"

#define PROCESSES WSM_PROCESSES

enum { LAST_FIELD = WSM_ARRAYS - 1, PROCESSES(MOVE_ARRAY, CHANGE_ARRAYS) };

extern const microphysics_scheme wsm5_scheme;

#endif
