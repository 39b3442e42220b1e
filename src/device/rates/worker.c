#include "src/device/rates/worker.h"

#include <math.h>

#include "src/fields/patch.h"

static const double UPLOADED_BYTES = 40.0, DOWNLOADED_BYTES = 24.0; /* for each cell */

worker_model worker_scaled(worker_model worker, double factor) {
    worker.fixed *= factor;
    worker.per_cell *= factor;
    worker.per_cloud *= factor;
    return worker;
}

static double copy_seconds(const rate_curve *curve, double bytes) {
    return curve->sizes > 0 ? curve_seconds(curve, bytes) : 0.0;
}

double worker_transfer_per_cell(const device_record *record, double cells) {
    return (copy_seconds(&record->curve[KERNEL_UPLOAD], UPLOADED_BYTES * cells) +
            copy_seconds(&record->curve[KERNEL_DOWNLOAD], DOWNLOADED_BYTES * cells)) /
           cells;
}

/* What grows with the size, spread evenly over it. */
static double seconds_per_unit(rate_law law, double size) {
    return law.scale * pow(size, law.exponent - 1.0);
}

worker_model worker_as_calibrated(const device_record *record, double cells) {
    cells = fmax(cells, 1.0);
    const rate_law clear = curve_fit(&record->curve[KERNEL_CLEAR]),
                   cloudy = curve_fit(&record->curve[KERNEL_CLOUDY]);
    const double per_cell = seconds_per_unit(clear, cells);
    /* On a GPU one stormy column takes longer than the launch, however few columns there are. */
    return (worker_model){.fixed = record->identity.is_gpu ? cloudy.fixed : clear.fixed,
                          .per_cell = per_cell,
                          .per_cloud = fmax(seconds_per_unit(cloudy, cells) - per_cell, 0.0) /
                                       SAMPLE_STORM_CLOUD,
                          .transfer_per_cell = worker_transfer_per_cell(record, cells)};
}

/* Of the sizes that real runs have had, the nearest says how far off the calibration is. */
static double run_correction(const device_record *record, double cells) {
    const measured_rate *nearest = curve_nearest(&record->curve[KERNEL_RUN], cells);
    if (!nearest)
        return 1.0;
    const worker_model worker = worker_as_calibrated(record, nearest->size);
    return nearest->mean / worker_seconds(&worker, (work_load){nearest->size, 0.0});
}

worker_model worker_from_record(const device_record *record, double cells, step_cost cost) {
    worker_model worker = worker_scaled(worker_as_calibrated(record, cells),
                                        run_correction(record, fmax(cells, 1.0)));
    worker.fixed *= record->identity.is_gpu ? cost.per_cloud : cost.per_cell;
    worker.per_cell *= cost.per_cell;
    worker.per_cloud *= cost.per_cloud;
    worker.transfer_per_cell *= cost.transfer;
    return worker;
}

bool worker_doubts_calibration(const device_record *record) {
    const rate_curve *runs = &record->curve[KERNEL_RUN];
    for (int i = 0; i < runs->sizes; i++)
        if (fabs(log(run_correction(record, runs->at[i].size))) < log(3.0))
            return false;
    return runs->sizes > 0;
}

/* It is kept as the time of clear air, and of a power of two of cells. */
void worker_refine(device_record *fresh, const device_record *known, work_load load, int substeps,
                   measured_rate step) {
    step.size = exp2(round(log2(load.cells)));
    const worker_model at_size = worker_as_calibrated(known, step.size),
                       at_load = worker_as_calibrated(known, load.cells);
    const double scale = worker_seconds(&at_size, (work_load){step.size, 0.0}) /
                         (substeps * worker_seconds(&at_load, load));
    step.mean *= scale;
    step.deviation *= scale;
    curve_add(&fresh->curve[KERNEL_RUN], step);
}
