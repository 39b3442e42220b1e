/* Runs the dynamics' kernels on the host's cores. */
#ifndef CPU_HOST_H
#define CPU_HOST_H

#include "physics/dynamics/copies.h"
#include "physics/dynamics/laying.h"
#include "physics/dynamics/parcels/call.h"
#include "pileus/context.h"

enum { MOST_HOST_LEVELS = 1024 };

/* The calls of a list take turns on this many rows of y. */
enum { BAND_ROWS = 4 };

/* They are built for each instruction set, for flat ground and for terrain. */
typedef struct dynamics_sweeps {
    /* A call's kernel on a part of its range. */
    void (*sweep)(const dynamics_grid *grid, const dynamics_call *call, cell_box part);
    /* The same for a sparse scalar, on whole rows of y. See clear_air.h. */
    void (*sweep_cloud)(const dynamics_grid *grid, const dynamics_call *call, cell_box band);
    void (*mark_clear_air)(const dynamics_grid *grid, float *field, int j);
    void (*copy_cloud_sides)(const dynamics_grid *grid, const dynamics_call *call, int j);
} dynamics_sweeps;

extern const dynamics_sweeps dynamics_sweeps_portable, dynamics_sweeps_avx2, dynamics_sweeps_avx512;
extern const dynamics_sweeps terrain_sweeps_portable, terrain_sweeps_avx2, terrain_sweeps_avx512;

/* A call's kernel on the parcels' slots from `first` up to `end`. */
typedef void parcel_sweep(const parcel_call *call, int first, int end);
parcel_sweep parcel_sweep_portable, parcel_sweep_avx2, parcel_sweep_avx512;

typedef struct dynamics_host {
    pileus_isa isa; /* one that this processor has */
    int threads;
} dynamics_host;

/* One pass. The calls take turns on a band of rows, so that what they share stays in the cache. So
 * a call may use an earlier one's results only in its own row of y. A call that lags runs a row
 * behind the rest, and may also use the rows beside its own from calls that do not lag. The first
 * thread adds its time on each call to `seconds`. */
void dynamics_host_run(dynamics_host host, dynamics_pass pass, double *seconds);

/* After anything else has written a sparse scalar in those rows of y. */
void dynamics_host_mark(dynamics_host host, const dynamics_grid *grid, cell_box rows, float *field);

/* What a call's copies do to one row of y. */
void dynamics_host_copy_row(const dynamics_call *call, int j);

void dynamics_host_copy(int threads, const copy_call *call);
void dynamics_host_lay(int threads, const laying_call *call);
void dynamics_host_parcels(dynamics_host host, const parcel_call *call);

#endif
