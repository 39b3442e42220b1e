/* What a step of a storm, or of a scheme alone, would take on many ranks, from their rates alone.
 */
#ifndef PLACEMENT_FORECAST_H
#define PLACEMENT_FORECAST_H

#include "base/memory.h"
#include "src/device/rates/step_cost.h"
#include "src/storm/placement/rates.h"

/* Seconds that a rank spends on each message, besides its bytes. */
#define FORECAST_MESSAGE_SECONDS 2e-6

typedef struct forecast_device {
    const device_record *record;
    double gpu_memory; /* bytes; 0 if that is not known */
} forecast_device;

typedef struct forecast_request {
    const storm_case *storm; /* NULL for a scheme alone, which has the next three */
    const microphysics_scheme *scheme;
    int extra_arrays;
    step_cost cost;
    const cloud_map *cloud; /* repeated over the domain */

    domain_size size;
    const forecast_device *node; /* rank r has the device r % per_node */
    int per_node, ranks;
    /* Bytes a second that a rank can send, and receive, with all others busy. */
    double link_speed, node_link_speed; /* to other nodes, and within its own */
    bool may_go_back;                   /* the hosts keep what they need to take over from a GPU */
} forecast_request;

/* The ranks wait for each other after each part, so a step is the sum of the slowest times. */
typedef enum forecast_part {
    FORECAST_COLUMNS = WORK_COLUMNS,
    FORECAST_MODES = WORK_MODES,
    FORECAST_HALOS,
    FORECAST_TRANSPOSES,
    FORECAST_MULTIGRID, /* its passes and all its messages, in place of the transposes */
    FORECAST_ITERATION, /* its kernels and its sums */
    FORECAST_PARTS
} forecast_part;

typedef struct rank_forecast {
    column_box box[STORM_WORKS];
    work_load load; /* of its columns */
    double seconds[STORM_WORKS];
    double host_bytes, gpu_bytes;
    double solver_messages, solver_bytes; /* that it sends in an iteration, if it was counted */
} rank_forecast;

typedef struct step_forecast {
    rank_forecast *rank;
    double seconds[FORECAST_PARTS], step_seconds;
    double column_latency; /* the part of the columns' time that is the same for any share */
    double lost;           /* to imbalance, as a run reports it */
    double host_bytes, node_bytes, gpu_bytes; /* the most of any */
    int idle, with_modes, overfull;           /* ranks; an overfull one's GPU is too small */
} step_forecast;

enum { EVEN_SPLIT, BALANCED_SPLIT, SPLITS };

/* A mature storm is taken to fill the middle quarter of the columns. The forecasts start as zeros,
 * and their ranks are put in the pool. */
pileus_status forecast_make(const forecast_request *request, step_forecast forecast[SPLITS],
                            memory_pool *pool, pileus_error *error);

#endif
