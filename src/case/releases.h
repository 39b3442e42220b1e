/* Where and when a case releases its parcels. See docs/parcels.md. */
#ifndef CASE_RELEASES_H
#define CASE_RELEASES_H

#include <stdint.h>

enum { MOST_PARCELS = 10000000, MOST_PARCEL_FILE_BYTES = 1 << 30 };

/* The time of a parcel that has no minute. It starts with the run, or with the replay. */
#define AT_THE_BEGINNING (-1.0)

typedef struct parcel_release {
    double seconds;
    float place[3]; /* on the grid */
    int32_t number; /* from 1: the file's rows, and then the box's points */
} parcel_release;

typedef struct case_parcels {
    int count;
    parcel_release *release; /* in the order of their times, and then of their numbers */
    uint64_t hash;           /* of those; 0 if there are none */
} case_parcels;

#endif
