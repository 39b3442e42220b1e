/* A rank's parcels in its executor. They go with a subdomain, as the state's list goes with the
 * host's copy of the fields. Failures are left with the executor. In a case with no parcels, none
 * of this does anything. */
#ifndef PARCELS_LIVE_H
#define PARCELS_LIVE_H

#include "src/fields/set.h"
#include "src/storm/parcels/list.h"

typedef struct parcels_request {
    const storm_case *storm;
    const rank_team *team;
    executor *place;
    const column_box *boxes; /* of each rank */
    const dynamics_grid *grid;
    const field_set *now;
} parcels_request;

typedef struct live_parcels {
    parcels_request setting;
    parcel_call call;
    gpu_buffer slots, first_winds, left, traffic, crossing, sampled, samples;
    grid_array level_wind; /* over terrain */
    int used;              /* slots, some of which are empty again */
    int unsorted_steps;    /* since the parcels were last put in order */
    parcel_list moving;    /* between ranks or from their release, after a step */
} live_parcels;

/* What was recorded of a rank's parcels, until the next step. Slots may be empty. */
typedef struct parcel_samples {
    int count;
    const air_parcel *parcels;
    const float
        *values; /* in the columns of call.h: each water, the vorticities and buoyancy last */
    size_t pitch;
} parcel_samples;

enum { PARCEL_WATER = IS_CARRIED | IS_WATER, PARCEL_DIAGNOSTICS = AIR_BUOYANCY + 1 };

static inline int sample_columns(const field_table *table) {
    return SAMPLE_PLAIN + field_count(table, PARCEL_WATER) + PARCEL_DIAGNOSTICS;
}

/* The most that a rank holds for them, where it works and on its host together. */
double live_parcels_bytes(const storm_case *storm, double share);

/* None of these is collective. `copy` has the parcels of the rank's box. Free them whatever
 * happens. */
pileus_status live_parcels_create(live_parcels *live, const parcels_request *request,
                                  const parcel_list *copy);
void live_parcels_free(live_parcels *live);
void live_parcels_upload(live_parcels *live, const parcel_list *copy);
void live_parcels_download(live_parcels *live, parcel_list *copy);

/* These two only queue work, before a step's other tasks and after them. The winds of `now` have
 * their halos. */
void live_parcels_predict(live_parcels *live, float step);
void live_parcels_move(live_parcels *live);

/* After the step's wait. */
bool live_parcels_leave(const live_parcels *live);

/* Then, collective. Hands over the parcels that have left their boxes, if `any_leave`, and releases
 * those that are due. */
pileus_status live_parcels_settle(live_parcels *live, bool any_leave, double seconds,
                                  pileus_error *error);

/* It waits. The diagnostics have a ring of halo. */
parcel_samples live_parcels_sample(live_parcels *live, float *const *diagnostics);

#endif
