/* The whole domain's extremes of one array. */
#ifndef STORM_STATISTICS_H
#define STORM_STATISTICS_H

#include "src/storm/subdomain.h"

/* Of weight (field - base), on the lowest `levels`. */
typedef struct survey_request {
    const float *values;
    int field; /* whose points they lie on */
    int levels;
    base_profile base, weight;
} survey_request;

static inline survey_request whole_field(const subdomain *sub, int field) {
    return (survey_request){.values = sub->now.field[field].at, .field = field};
}

/* Collective. It leaves the extreme planes in the report. */
field_range survey_extremes(subdomain *sub, survey_request request);

#endif
