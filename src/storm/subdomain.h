/* A rank's columns and modes in its executor, for as long as the split stands. Failures are left
 * with the executor. The functions are collective, unless they say otherwise. */
#ifndef STORM_SUBDOMAIN_H
#define STORM_SUBDOMAIN_H

#include "src/fields/set.h"
#include "src/parallel/exchange.h"
#include "src/storm/ground/live.h"
#include "src/storm/model.h"
#include "src/storm/pressure/modes.h"

/* The scratch arrays hold the eddy fields, and later in a step these. */
typedef enum scratch_use {
    SCRATCH_LEVELS,
    SCRATCH_MODES,
    SCRATCH_DIVERGENCE, /* before the last projection; it stays until the next step */
    SCRATCH_REPORTED,   /* a diagnostic, or the divergence that is left */
    SCRATCH_IMAGE,      /* of the iteration, whose residual is in the one before */
    SCRATCH_ARRAYS = EDDY_FIELDS
} scratch_use;

enum { FIXED_ARRAYS = 4, REPORT_PLANES = COLUMN_SUM + 1 };

typedef enum exchange_use {
    EXCHANGE_WINDS,
    EXCHANGE_SCALARS,
    EXCHANGE_AMOUNTS, /* one column of the positive scalars, or of their limiter factors */
    EXCHANGE_HALFWAY, /* one column of the monotonic ones */
    EXCHANGE_PRESSURE,
    EXCHANGE_USES
} exchange_use;

/* Of the other exchanges, which may be in flight with those. */
enum { GROUND_TAG = 1 + EXCHANGE_USES, ITERATION_TAGS = 16, FLAT_SOLVER_TAGS = 32 };

/* The greatest value of a plane, and where it is. */
typedef struct plane_peak {
    float value;
    int cell[AXES];
} plane_peak;

typedef struct subdomain_request {
    const storm_case *storm;
    const rank_team *team;
    executor *place;
    pressure_solver *solver;
    const column_box *columns, *modes; /* of each rank */
    message_path path;
    storm_ground *ground;
    const parcel_list *parcels; /* on the host */
    const storm_frame *frame;
    field_set *copy;   /* the state, on the host */
    bool borrows_copy; /* works in the copy's own arrays, which are then right only after a fetch */
} subdomain_request;

typedef struct subdomain {
    subdomain_request setting;
    const field_table *table;
    field_layout layout;
    dynamics_grid grid;
    dynamics_call usual; /* what every call has, on the rank's own cells */
    float step_before;   /* in seconds: that of the heating */
    task_queue *queue;
    float nudging_rate; /* in the coming step */

    field_set now, mixed, staged; /* see step.c; the last two have only the carried fields */
    field_set factors, halfway;   /* of the limiter; the second has only the monotonic amounts */
    grid_array scratch[SCRATCH_ARRAYS], report[REPORT_PLANES];
    grid_array fixed[FIXED_ARRAYS]; /* the base state over flat ground, for the microphysics */
    gpu_buffer tables, terrain;
    struct flat_solver *flat;             /* pressure/flat.h */
    struct pressure_iteration *iteration; /* pressure/iteration.h */
    grid_array courant[2];                /* each column's greatest Courant number, and its level */
    gpu_buffer fastest;                   /* the peak of those */
    live_ground ground;
    live_parcels parcels;
    gpu_courier courier;
    box_exchange exchange[EXCHANGE_USES];

    microphysics_call microphysics; /* of the step that is queued */
    column_check column_check;
    column_box checked; /* its first column in the next step, or empty */
} subdomain;

/* Neither is collective. It starts from the host's copy. Free it whatever happens; freeing it twice
 * is harmless. */
pileus_status subdomain_create(subdomain *sub, const subdomain_request *request);
void subdomain_free(subdomain *sub);

/* Not collective. Takes up the host's copy, which is the reverse of a fetch. */
void subdomain_upload(subdomain *sub);

/* Once every rank has its subdomain. */
void subdomain_fill_halos(subdomain *sub);

/* Not collective. `copy` is the request's if that is borrowed. */
void subdomain_fetch(subdomain *sub, field_set *copy);

/* processes.c, and not collective. Sets the fields by column that have those traits to zero. */
void subdomain_clear_planes(subdomain *sub, int traits);

/* Neither is collective. The second brings the tables from an old velocity to the frame's. */
void subdomain_set_nudging(subdomain *sub, float rate);
void subdomain_take_frame(subdomain *sub, const float old[2]);

/* parcels/samples.c */
parcel_samples subdomain_sample_parcels(subdomain *sub);

/* step.c */
void subdomain_step(subdomain *sub, bool is_first);

/* microphysics.c, and none is collective. The reflectivity goes from `now` to SCRATCH_REPORTED. */
pileus_status subdomain_create_fixed(subdomain *sub);
void subdomain_find_reflectivity(subdomain *sub);

/* diagnostics.c, and not collective. Works a diagnostic out from `now`, and sends it to the host.
 */
void subdomain_diagnose(subdomain *sub, int diagnostic, const grid_array *on_host);

/* On a GPU, decides whether the step will have a column check, and where. `fastest` is the rank's
 * fastest cell in the step before. */
void subdomain_choose_column_check(subdomain *sub, int64_t step, plane_peak fastest);

/* statistics.c, and not collective. The first queues the search of the `courant` planes, and the
 * second gives its result after a wait. */
void subdomain_find_fastest(subdomain *sub);
plane_peak subdomain_fastest(const subdomain *sub);

/* statistics.c. All but the rain and the Courant number. */
void subdomain_survey(subdomain *sub, storm_statistics *statistics);

/* pressure/divergence.c */
void subdomain_survey_divergence(subdomain *sub, storm_statistics *statistics);

/* calls.c has the rest, from which the processes are made. */

/* On the rank's own cells. */
dynamics_call subdomain_call(const subdomain *sub, dynamics_kernel kernel);

/* Both only queue the work. A rank with no columns drops its calls. */
void subdomain_queue(subdomain *sub, work_phase phase, dynamics_call *call);
void subdomain_exchange_halos(subdomain *sub, exchange_use use, const field_set *fields);

/* For the halos of arrays of cells. The caller adds the reach, the tag and any arrays. */
exchange_request subdomain_halo_request(subdomain *sub);

/* The fields of such an exchange. Returns how many. */
int exchanged_fields(const field_table *table, exchange_use use, int *fields);

/* The faces along `axis` that touch the rank's cells. Those of a wall are left out, and so are
 * those of an open side unless `with_open`. Flat ground is a wall, but terrain has a w. */
cell_box subdomain_faces(const subdomain *sub, int axis, bool with_open);

/* The rank's cells, and so many more columns on the low and the high sides. */
cell_box subdomain_with_halo(const subdomain *sub, int low, int high);

static inline cell_box subdomain_with_ring(const subdomain *sub) {
    return subdomain_with_halo(sub, 1, 1);
}

air_fields air_of(const field_set *fields);

#endif
