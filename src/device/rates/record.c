#include "src/device/rates/record.h"

#include <string.h>

#include "src/device/rates/solver_rates.h"

const knob_description tuning_knobs[KNOBS] = {
    [KNOB_TILE_COLUMNS] = {"tile_columns", false, {32, 64, 128}},
    [KNOB_BLOCK_THREADS] = {"block_threads", true, {32, 64, 128, 256}},
    [KNOB_CHUNK_CELLS] = {"chunk_cells",
                          true,
                          {1 << 16, 1 << 17, 1 << 18, 1 << 19, 1 << 20, 1 << 21}},
    [KNOB_STREAMS] = {"streams", true, {1, 2, 3, 4, 6}},
};

const char *const kernel_names[KERNELS] = {
    [KERNEL_CLEAR] = "wsm5_clear",
    [KERNEL_CLOUDY] = "wsm5_cloudy",
    [KERNEL_STREAMED] = "wsm5_streamed",
    [KERNEL_RUN] = "wsm5_run",
    [KERNEL_STORM_CLEAR] = "storm_clear",
    [KERNEL_STORM_CLOUDY] = "storm_cloudy",
    [KERNEL_STORM_MODES] = "storm_modes",
    [KERNEL_STORM_RUN] = "storm_run",
    [KERNEL_STORM_MODES_RUN] = "storm_modes_run",
    [KERNEL_UPLOAD] = "upload",
    [KERNEL_DOWNLOAD] = "download",
    [KERNEL_COPY] = "copy",
};

int *knob_value(pileus_tuning *tuning, int knob) {
    int *const values[KNOBS] = {&tuning->tile_columns, &tuning->block_threads, &tuning->chunk_cells,
                                &tuning->streams};
    return values[knob];
}

bool identity_equal(const device_identity *a, const device_identity *b) {
    return strcmp(a->name, b->name) == 0 && strcmp(a->uuid, b->uuid) == 0;
}

bool record_is_calibrated(const device_record *record) {
    return record->curve[KERNEL_CLEAR].sizes > 0 && record->curve[KERNEL_CLOUDY].sizes > 0;
}

bool record_has_storm_rates(const device_record *record) {
    return record->curve[KERNEL_STORM_CLEAR].sizes > 0 &&
           record->curve[KERNEL_STORM_CLOUDY].sizes > 0 &&
           record->curve[KERNEL_STORM_MODES].sizes > 0;
}

/* If most of a kernel's sizes say that the device has changed, its other sizes are stale too. */
static bool merge_curve(rate_curve *stored, const rate_curve *fresh) {
    int relearned = 0;
    for (int i = 0; i < fresh->sizes; i++)
        relearned += curve_add(stored, fresh->at[i]);
    const bool changed = 2 * relearned > fresh->sizes;
    if (changed)
        *stored = *fresh;
    return changed;
}

bool record_merge(device_record *stored, const device_record *fresh) {
    bool changed = false;
    for (int kernel = 0; kernel < KERNELS; kernel++) {
        if (kernel_is_run(kernel) && changed) /* it is a correction to the rates before it */
            stored->curve[kernel].sizes = 0;
        const bool relearned = merge_curve(&stored->curve[kernel], &fresh->curve[kernel]);
        changed |= relearned && !kernel_is_run(kernel);
    }
    for (int knob = 0; knob < KNOBS; knob++)
        for (int trial = 0; trial < MOST_TRIALS; trial++)
            if (fresh->trials[knob].seconds[trial] > 0.0)
                stored->trials[knob] = fresh->trials[knob];
    if (fresh->has_crossover) {
        stored->has_crossover = true;
        stored->crossover_cells = fresh->crossover_cells;
    }
    solver_rates_merge(&stored->solver, &fresh->solver);
    return changed;
}
