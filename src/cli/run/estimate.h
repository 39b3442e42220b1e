/* What a case would take on the ranks of this job, for pileus run --dry-run. */
#ifndef CLI_RUN_ESTIMATE_H
#define CLI_RUN_ESTIMATE_H

#include "src/cli/inventory/inventory.h"
#include "src/run/cost.h"
#include "src/storm/placement/forecast.h"
#include "src/study/study.h"

typedef struct job_devices {
    const cli_options *options;
    rank_hardware hardware;
    study_room room;
    item_list items; /* on rank 0, the inventory_item with which each rank would work */

    /* The ranks that a case is taken to have. */
    forecast_device *crew;
    int crew_size, crew_gpus;
} job_devices;

/* The first two are collective. Free the devices whatever happens. */
pileus_status devices_bind(job_devices *devices, const cli_options *options, const rank_team *team,
                           pileus_error *error);

/* Times those that have no rates, and stores nothing. A case gets the first of so many crews. */
pileus_status devices_measure(job_devices *devices, const rank_team *team, int crews,
                              pileus_error *error);
void devices_free(job_devices *devices);

typedef struct run_estimate {
    run_size size;
    double host_bytes, gpu_bytes; /* of a rank */
    double seconds;
    pileus_error misfit; /* why it is too big for these ranks, or empty */
} run_estimate;

/* For rank 0. `resumed` is the folder of a run that it goes on from, or NULL. */
pileus_status estimate_run(const job_devices *devices, const storm_case *storm, const char *resumed,
                           run_estimate *estimate, pileus_error *error);

#endif
