/* A rank's columns and modes where they are worked on, for as long as the split stands. Failures
 * are left with the executor. All but making and freeing a subdomain are collective. */
#ifndef STORM_SUBDOMAIN_H
#define STORM_SUBDOMAIN_H

#include "src/executor/column_check.h"
#include "src/storm/exchange.h"
#include "src/storm/ground/ground.h"
#include "src/storm/model.h"
#include "src/storm/peak.h"
#include "src/storm/placement/host_copy.h"
#include "src/storm/pressure/modes.h"

/* The scratch arrays hold the eddy fields, and later in a step these. */
typedef enum scratch_use {
    SCRATCH_LEVELS,
    SCRATCH_MODES,
    SCRATCH_DIVERGENCE, /* before the last projection; it stays until the next step */
    SCRATCH_REPORTED,   /* the reflectivity, or the divergence that is left */
    SCRATCH_ARRAYS = EDDY_FIELDS
} scratch_use;

enum { SIDES = 4, FIXED_ARRAYS = MP_THICKNESS + 1, REPORT_PLANES = COLUMN_SUM + 1 };

typedef enum exchange_use {
    EXCHANGE_WINDS,
    EXCHANGE_SCALARS,
    EXCHANGE_LIMITS,
    EXCHANGE_PRESSURE,
    EXCHANGE_TO_MODES,
    EXCHANGE_FROM_MODES,
    EXCHANGE_USES
} exchange_use;

typedef struct subdomain_request {
    const storm_case *storm;
    const rank_team *team;
    executor *place;
    pressure_solver *solver;
    const column_box *columns, *modes; /* of each rank */
    host_copy *copy;
    bool borrows_copy; /* works in the copy's own arrays, which are then right only after a fetch */
} subdomain_request;

typedef struct subdomain {
    subdomain_request setting;
    storm_layout layout;
    dynamics_call usual; /* what every call has, on the rank's own cells */
    grid_array now[STORM_FIELDS], mixed[CARRIED_FIELDS], staged[CARRIED_FIELDS],
        factors[CARRIED_FIELDS];
    grid_array scratch[SCRATCH_ARRAYS], rehearsal, fixed[FIXED_ARRAYS], report[REPORT_PLANES];
    gpu_buffer tables, transforms, right_sides, solutions;
    gpu_buffer planes; /* the fields by column, on their way to the ground */
    column_check column_check;
    column_box checked; /* its first column in the next step, or empty */
    box_exchange exchange[EXCHANGE_USES];
    dynamics_call queue[EXECUTOR_CALLS];
    int queued;
} subdomain;

/* From the host's copy. Free the subdomain whatever happens; freeing it twice is harmless. */
pileus_status subdomain_create(subdomain *sub, const subdomain_request *request);
void subdomain_free(subdomain *sub);

/* Once every rank has its subdomain. */
void subdomain_fill_halos(subdomain *sub);

/* Not collective. `copy` is the request's if that is borrowed. */
void subdomain_fetch(subdomain *sub, host_copy *copy);

/* Neither is collective. The first `count` fields by column, on the host: of `copy`, or else of the
 * subdomain. They last until the next call. */
grid_planes subdomain_planes(subdomain *sub, const host_copy *copy, int count);
void subdomain_clear_planes(subdomain *sub, int first_field);

/* Not collective. Calls wait in a queue, so that the host can take its rows through them together.
 * Those after one that lags lag too, so run the queue before a call that needs their other rows.
 * Nothing is run on an empty box. */
void subdomain_queue(subdomain *sub, storm_phase phase, dynamics_call call);
void subdomain_run_queue(subdomain *sub);

/* An exchange's copies for one field that keep to their rows, which exchange_start() leaves to
 * this. There are none on a GPU, or for a field that the exchange lacks. */
void subdomain_queue_own_rows(subdomain *sub, exchange_use exchange, int field, const float *from,
                              float *to);

/* The same for a field's halos. */
void subdomain_queue_sides(subdomain *sub, exchange_use exchange, const grid_array *fields,
                           int field);

/* The faces along `axis` that touch the rank's cells, less those on a side that is a wall, or open
 * too unless `with_open`. */
cell_box subdomain_faces(const subdomain *sub, int axis, bool with_open);

/* The rank's cells, and one more column all around. */
cell_box subdomain_with_ring(const subdomain *sub);

air_fields air_of(const grid_array *fields);

/* step.c. It leaves each column's Courant number and its level in the first two report planes. */
void subdomain_step(subdomain *sub, bool is_first);

/* microphysics.c. The first is on `mixed`, and leaves the heating in the queue. The second is from
 * `now` into SCRATCH_REPORTED. */
void subdomain_run_microphysics(subdomain *sub);
void subdomain_find_reflectivity(subdomain *sub);

/* microphysics.c. On a GPU, whether the step will have a column check, and where. `fastest` is the
 * rank's fastest cell in the step before. */
void subdomain_choose_column_check(subdomain *sub, int64_t step, plane_peak fastest);

/* projection.c. These three in turn take the divergence out of `winds`, and messages travel
 * between them. The first and last run the queue. Unless `dt` is 0, the pressure follows. */
void subdomain_send_divergence(subdomain *sub, const grid_array *winds);
void subdomain_solve_modes(subdomain *sub);
void subdomain_correct_winds(subdomain *sub, const grid_array *winds, float dt);

/* projection.c. The open sides' part in a stage of `dt`, into `winds`. */
void subdomain_queue_open_sides(subdomain *sub, const grid_array *from, const grid_array *winds,
                                float dt);

/* statistics.c. All but the rain and the Courant number. */
void subdomain_survey(subdomain *sub, storm_statistics *statistics);
void subdomain_survey_divergence(subdomain *sub, storm_statistics *statistics);

#endif
