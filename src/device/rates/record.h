/* All that is known of one device: who it is, its rates, and how its settings fared. It is plain
 * data, so ranks can exchange it as it is. */
#ifndef RATES_RECORD_H
#define RATES_RECORD_H

#include "pileus/context.h"
#include "pileus/lu_rates.h"
#include "src/device/rates/rate.h"

typedef enum rate_kernel {
    KERNEL_CLEAR,  /* a step of the default scheme on clear air that is where the device wants it */
    KERNEL_CLOUDY, /* the same inside a storm */
    KERNEL_STREAMED, /* the storm again, from and to the host's arrays; GPUs only */
    KERNEL_RUN,      /* steps of real runs, scaled to clear air and to a power of two of cells */

    /* A step of the storm model: its work on columns, in clear air and in a storm, and its pressure
     * modes. The last two come from real runs, and correct them. See src/storm/placement/rates.h.
     */
    KERNEL_STORM_CLEAR,
    KERNEL_STORM_CLOUDY,
    KERNEL_STORM_MODES,
    KERNEL_STORM_RUN,
    KERNEL_STORM_MODES_RUN,

    KERNEL_UPLOAD, /* these three are sized in bytes, and the others in cells */
    KERNEL_DOWNLOAD,
    KERNEL_COPY, /* within the device's own memory */
    KERNELS
} rate_kernel;

typedef enum tuning_knob {
    KNOB_TILE_COLUMNS,
    KNOB_BLOCK_THREADS,
    KNOB_CHUNK_CELLS,
    KNOB_STREAMS,
    KNOBS
} tuning_knob;

enum { MOST_TRIALS = 6 };

/* The seconds that each candidate of a knob took; 0 where it was not tried, or was wrong. */
typedef struct knob_trials {
    double seconds[MOST_TRIALS];
} knob_trials;

typedef struct knob_description {
    const char *name;
    bool for_gpu;
    int candidates[MOST_TRIALS]; /* up to the first 0 */
} knob_description;

extern const knob_description tuning_knobs[KNOBS];
extern const char *const kernel_names[KERNELS];

typedef struct device_identity {
    bool is_gpu;
    char name[320]; /* for people: the model, and how it is being used */
    char uuid[48];  /* empty for a CPU, whose name says all that matters */
    char vendor[16], architecture[16];
} device_identity;

typedef struct device_record {
    device_identity identity;
    rate_curve curve[KERNELS];
    knob_trials trials[KNOBS];
    bool has_crossover;
    double crossover_cells; /* below which the host wins; infinity for always */
    pileus_lu_rates solver; /* see solver_rates.h */
} device_record;

static inline bool kernel_is_copy(int kernel) {
    return kernel >= KERNEL_UPLOAD;
}

static inline bool kernel_is_storm(int kernel) {
    return kernel >= KERNEL_STORM_CLEAR && kernel <= KERNEL_STORM_MODES_RUN;
}

static inline bool kernel_is_run(int kernel) {
    return kernel == KERNEL_RUN || kernel == KERNEL_STORM_RUN || kernel == KERNEL_STORM_MODES_RUN;
}

int *knob_value(pileus_tuning *tuning, int knob);
bool identity_equal(const device_identity *a, const device_identity *b);

/* Whether it has what the balancer needs. */
bool record_is_calibrated(const device_record *record);

/* Whether the storm model has been timed on it, other than by real runs. */
bool record_has_storm_rates(const device_record *record);

/* Adds what was freshly measured on the same device. Returns true if the device had changed. */
bool record_merge(device_record *stored, const device_record *fresh);

#endif
