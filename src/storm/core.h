/* A rank's columns and modes where they are worked on, for as long as the split stands. Failures
 * are left with the workplace. All but making and freeing a core are collective. */
#ifndef STORM_CORE_H
#define STORM_CORE_H

#include "gpu/wsm5_spot_check.h"
#include "src/storm/ground.h"
#include "src/storm/host_copy.h"
#include "src/storm/model.h"
#include "src/storm/peak.h"
#include "src/storm/pressure.h"
#include "src/storm/route.h"

/* The scratch arrays hold the eddy fields, and later in a step these. */
typedef enum scratch_use {
    SCRATCH_LEVELS,
    SCRATCH_MODES,
    SCRATCH_DIVERGENCE, /* before the last projection; it stays until the next step */
    SCRATCH_REPORTED,   /* the reflectivity, or the divergence that is left */
    SCRATCH_ARRAYS = EDDY_FIELDS
} scratch_use;

enum { SIDES = 4, FIXED_ARRAYS = WSM5_ARRAYS - WSM5_DENSITY, REPORT_PLANES = COLUMN_SUM + 1 };

typedef enum core_route {
    ROUTE_WINDS,
    ROUTE_SCALARS,
    ROUTE_LIMITS,
    ROUTE_PRESSURE,
    ROUTE_TO_MODES,
    ROUTE_FROM_MODES,
    CORE_ROUTES
} core_route;

typedef struct core_request {
    const storm_case *storm;
    const rank_team *team;
    workplace *place;
    pressure_solver *solver;
    const column_box *columns, *modes; /* of each rank */
    host_copy *copy;
    bool borrows_copy; /* works in the copy's own arrays, which are then right only after a fetch */
} core_request;

typedef struct storm_core {
    core_request setting;
    storm_layout layout;
    dynamics_call usual; /* what every call has, on the rank's own cells */
    sheet now[STORM_FIELDS], mixed[CARRIED_FIELDS], staged[CARRIED_FIELDS], cuts[CARRIED_FIELDS];
    sheet scratch[SCRATCH_ARRAYS], rehearsal, fixed[FIXED_ARRAYS], report[REPORT_PLANES];
    gpu_buffer tables, transforms, right_sides, solutions;
    gpu_buffer planes; /* the fields by column, on their way to the ground */
    spot_check spot_check;
    column_box checked; /* its first column in the next step, or empty */
    storm_route route[CORE_ROUTES];
    dynamics_call queue[WORKPLACE_CALLS];
    int queued;
} storm_core;

/* From the host's copy. Free the core whatever happens; freeing it twice is harmless. */
pileus_status core_create(storm_core *core, const core_request *request);
void core_free(storm_core *core);

/* Once every rank has its core. */
void core_fill_halos(storm_core *core);

/* Not collective. `copy` is the request's if that is borrowed. */
void core_fetch(storm_core *core, host_copy *copy);

/* Neither is collective. The first `count` fields by column, on the host: of `copy`, or else of the
 * core. They last until the next call. */
grid_planes core_planes(storm_core *core, const host_copy *copy, int count);
void core_clear_planes(storm_core *core, int first_field);

/* Not collective. Calls wait in a queue, so that the host can take its rows through them together.
 * Those after one that lags lag too, so run the queue before a call that needs their other rows.
 * Nothing is run on an empty box. */
void core_queue(storm_core *core, storm_phase phase, dynamics_call call);
void core_run_queue(storm_core *core);

/* A route's copies for one field that keep to their rows, which route_start() leaves to this. There
 * are none on a GPU, or for a field that the route lacks. */
void core_queue_own_rows(storm_core *core, core_route route, int field, const float *from,
                         float *to);

/* The same for a field's halos. */
void core_queue_sides(storm_core *core, core_route route, const sheet *fields, int field);

/* The faces along `axis` that touch the rank's cells, less those on a side that is a wall, or open
 * too unless `with_open`. */
cell_box core_faces(const storm_core *core, int axis, bool with_open);

/* The rank's cells, and one more column all around. */
cell_box core_with_ring(const storm_core *core);

air_fields air_of(const sheet *fields);

/* step.c. It leaves each column's Courant number and its level in the first two report planes. */
void core_step(storm_core *core, bool is_first);

/* microphysics.c. The first is on `mixed`, and leaves the heating in the queue. The second is from
 * `now` into SCRATCH_REPORTED. */
void core_run_microphysics(storm_core *core);
void core_find_reflectivity(storm_core *core);

/* microphysics.c. On a GPU, whether the step will have a spot check, and where. `fastest` is the
 * rank's fastest cell in the step before. */
void core_choose_spot_check(storm_core *core, int64_t step, plane_peak fastest);

/* projection.c. These three in turn take the divergence out of `winds`, and messages travel
 * between them. The first and last run the queue. Unless `dt` is 0, the pressure follows. */
void core_send_divergence(storm_core *core, const sheet *winds);
void core_solve_modes(storm_core *core);
void core_correct_winds(storm_core *core, const sheet *winds, float dt);

/* projection.c. The open sides' part in a stage of `dt`, into `winds`. */
void core_queue_open_sides(storm_core *core, const sheet *from, const sheet *winds, float dt);

/* statistics.c. All but the rain and the Courant number. */
void core_survey(storm_core *core, storm_statistics *statistics);
void core_survey_divergence(storm_core *core, storm_statistics *statistics);

#endif
