/* What a step costs a rank, as its device's rates predict. */
#ifndef RATES_WORKER_H
#define RATES_WORKER_H

#include "src/device/rates/record.h"
#include "src/device/rates/step_cost.h"
#include "src/fields/cloud_map.h"

/* All in seconds. A step takes fixed + per_cell cells + per_cloud cloud. */
typedef struct worker_model {
    double fixed, per_cell, per_cloud;
    double transfer_per_cell; /* to bring a cell's state to the host and back; 0 on a CPU */
} worker_model;

typedef struct work_load {
    double cells, cloud;
} work_load;

static inline work_load load_of_box(const cloud_map *map, column_box box) {
    return (work_load){(double)box_columns(box) * map->size.nz, cloud_in_box(map, box)};
}

static inline double worker_seconds(const worker_model *worker, work_load load) {
    return load.cells > 0.0
               ? worker->fixed + worker->per_cell * load.cells + worker->per_cloud * load.cloud
               : 0.0;
}

worker_model worker_scaled(worker_model worker, double factor);

double worker_transfer_per_cell(const device_record *record, double cells);

/* From a calibrated record, for about that many cells. */
worker_model worker_as_calibrated(const device_record *record, double cells);

/* The same, corrected by what real runs took, for a step of that cost. */
worker_model worker_from_record(const device_record *record, double cells, step_cost cost);

/* Whether real runs contradict the calibration threefold, so that it should be repeated. */
bool worker_doubts_calibration(const device_record *record);

/* Adds a real run's time for a step with that load to `fresh`. `known` is the same device's. */
void worker_refine(device_record *fresh, const device_record *known, work_load load, int substeps,
                   measured_rate step);

#endif
