#include "src/storm/placement/rates.h"

#include <math.h>

#include "src/fields/table.h"
#include "src/storm/pressure/iteration.h"

static const rate_kernel MEASURED[STORM_WORKS] = {KERNEL_STORM_CLEAR, KERNEL_STORM_MODES},
                         FROM_RUNS[STORM_WORKS] = {KERNEL_STORM_RUN, KERNEL_STORM_MODES_RUN};

/* For the guess. The STEPS are the cost of each kind of work, in microphysics steps on clear air:
 * measured on a host, and estimated from the bytes moved on a GPU. LAUNCHES counts a GPU's launches
 * and waits. Cloud costs a step CLOUD_FACTOR times what it costs the microphysics. */
static const double HOST_STEPS[STORM_WORKS] = {120.0, 30.0}, GPU_STEPS[STORM_WORKS] = {40.0, 10.0};
static const double LAUNCHES[STORM_WORKS] = {120.0, 60.0}, CLOUD_FACTOR = 3.0;

/* Host seconds to move a cell. New arrays for columns take about 40 ns, and slow the next step. New
 * factors take about 400 ns, which is tripled here: modes are solved in packs, so moving one or two
 * gains much less than their number suggests. */
static const double MOVE_PER_CELL[STORM_WORKS] = {80e-9, 1200e-9};

/* The same for the base state over terrain, which a moved rank works out again. */
static const double TERRAIN_MOVE_PER_CELL = 300e-9;

/* Rough shares of a step on the standard storm's clear columns, on a host. The rest goes to the
 * winds and theta. Fields that are mostly zero are mostly skipped. */
static const double VAPOUR_SHARE = 0.1, ENERGY_SHARE = 0.1, TRACER_SHARE = 0.06,
                    MICROPHYSICS_SHARE = 0.25, TRANSFORM_SHARE = 0.05;

/* What terrain adds to a step on a host, beside the pressure. */
static const double TERRAIN_SHARE = 0.8;

/* The floats that a GPU reads or writes for a cell in a step on the standard storm's columns, and
 * in one of its projections beside the flat solve. See docs/performance.md. */
static const double STANDARD_ACCESSES = 235.0, DIRECT_ACCESSES = 13.0;

/* The mean of a storm's solves, with multigrid or over a steep hill; see docs/planning.md. */
static const double USUAL_ITERATIONS = 2.8;

/* The standard storm's kinds of condensate. Each further species or number costs as a tracer. */
enum { STANDARD_SPECIES = 4 };

/* A rank that has modes pays for this many more: it reads their index, and a mode that is alone in
 * its group fills few lanes. */
static const double EXTRA_MODES = 2.0;
static const double STANDARD_SIDE = 128.0;

domain_size storm_domain(const storm_case *storm, int work) {
    if (work == WORK_COLUMNS)
        return (domain_size){storm->x.cells, storm->y.cells, storm->z.cells};
    const pressure_size coarsest = pressure_grid_size(storm, storm->pressure_depth);
    return (domain_size){1, coarsest.modes, coarsest.nx * coarsest.ny};
}

double assumed_iterations(const storm_case *storm) {
    return case_iterates(storm) ? USUAL_ITERATIONS : 1.0;
}

/* What one of the case's cells costs with the direct solver, in cells of the standard storm. The
 * factors grow as the logarithm of the plane's shorter side. */
static double weight_of(const storm_case *storm, int work) {
    if (work == WORK_MODES) {
        const pressure_size coarsest = pressure_grid_size(storm, storm->pressure_depth);
        return fmax(log2(fmin(coarsest.nx, coarsest.ny)), 3.0) / log2(STANDARD_SIDE);
    }
    const field_table table = field_table_of(storm);
    const int more_sparse =
        field_count(&table, IS_SPARSE) - (storm->microphysics ? STANDARD_SPECIES : 0);
    return 1.0 - VAPOUR_SHARE * !table.has[FIELD_QV] - ENERGY_SHARE * !table.has[table.energy] -
           MICROPHYSICS_SHARE * !storm->microphysics + TRACER_SHARE * more_sparse +
           TERRAIN_SHARE * case_has_terrain(storm) +
           TRANSFORM_SHARE * ((double)storm->z.cells / STANDARD_LEVELS - 1.0);
}

static double extra_cells(const storm_case *storm, int work) {
    return work == WORK_MODES ? EXTRA_MODES * storm_domain(storm, work).nz : 0.0;
}

double storm_standard_cells(const storm_case *storm, int work, double cells) {
    return weight_of(storm, work) * (cells + extra_cells(storm, work));
}

/* Caches make a cell's time change in steps, which no one law follows. So it is interpolated
 * between the sizes that were measured, and held beyond them. */
static double seconds_per_cell(const rate_curve *curve, double fixed, double size) {
    const measured_rate *low = curve->at, *last = curve->at + curve->sizes - 1;
    while (low < last && low[1].size <= size)
        low++;
    const measured_rate *high = low < last && low->size < size ? low + 1 : low;
    const double part = high > low ? log(size / low->size) / log(high->size / low->size) : 0.0;
    const double at_low = fmax(low->mean - fixed, 0.01 * low->mean) / low->size,
                 at_high = fmax(high->mean - fixed, 0.01 * high->mean) / high->size;
    return at_low + part * (at_high - at_low);
}

static worker_model line_near(const rate_curve *curve, double size) {
    const double fixed = fmin(curve_fit(curve).fixed, curve->at[0].mean);
    return (worker_model){.fixed = fixed, .per_cell = seconds_per_cell(curve, fixed, size)};
}

static worker_model measured_worker(const device_record *record, int work, double size) {
    worker_model worker = line_near(&record->curve[MEASURED[work]], size);
    if (work == WORK_COLUMNS) {
        const worker_model cloudy = line_near(&record->curve[KERNEL_STORM_CLOUDY], size);
        worker.per_cloud = fmax(cloudy.per_cell - worker.per_cell, 0.0) / STANDARD_STORM_CLOUD;
    }
    return worker;
}

/* A launch is taken to cost what the smallest copy does. */
static worker_model guessed_worker(const device_record *record, int work, double size) {
    const worker_model calibrated = worker_as_calibrated(record, size);
    const rate_curve *upload = &record->curve[KERNEL_UPLOAD];
    const double latency = upload->sizes > 0 ? curve_fit(upload).fixed : 0.0;
    const double steps = (record->identity.is_gpu ? GPU_STEPS : HOST_STEPS)[work];
    return (worker_model){.fixed = LAUNCHES[work] * latency,
                          .per_cell = steps * calibrated.per_cell,
                          .per_cloud =
                              work == WORK_COLUMNS ? CLOUD_FACTOR * calibrated.per_cloud : 0.0};
}

static worker_model standard_worker(const device_record *record, int work, double size) {
    return (record_has_storm_rates(record) ? measured_worker : guessed_worker)(record, work, size);
}

static double clear_seconds(const device_record *record, int work, double size) {
    const worker_model worker = standard_worker(record, work, size);
    return worker_seconds(&worker, (work_load){size, 0.0});
}

static worker_model uncorrected_worker(const device_record *record, const storm_case *storm,
                                       int work, double cells) {
    worker_model worker = standard_worker(record, work, storm_standard_cells(storm, work, cells));
    worker.per_cell *= weight_of(storm, work);
    worker.fixed += worker.per_cell * extra_cells(storm, work);
    return worker;
}

static double share_of_cells(const storm_case *storm, int work, int ranks) {
    const domain_size size = storm_domain(storm, work);
    return fmax(domain_cells(size) / ranks, size.nz);
}

/* How much longer real runs of about that size took than the rates say. */
static double correction(const device_record *record, int work, double size) {
    const measured_rate *run = curve_nearest(&record->curve[FROM_RUNS[work]], size);
    return run ? run->mean / clear_seconds(record, work, run->size) : 1.0;
}

unit_costs storm_unit_costs(const device_record *record, const storm_case *storm, int ranks) {
    const double size =
        storm_standard_cells(storm, WORK_COLUMNS, share_of_cells(storm, WORK_COLUMNS, ranks));
    const worker_model step = worker_scaled(standard_worker(record, WORK_COLUMNS, size),
                                            correction(record, WORK_COLUMNS, size));
    return (unit_costs){step.fixed / LAUNCHES[WORK_COLUMNS], step.per_cell / STANDARD_ACCESSES};
}

worker_model storm_direct_worker(const device_record *record, const storm_case *storm, int work,
                                 int ranks) {
    const double cells = share_of_cells(storm, work, ranks);
    worker_model worker =
        worker_scaled(uncorrected_worker(record, storm, work, cells),
                      correction(record, work, storm_standard_cells(storm, work, cells)));
    worker.transfer_per_cell =
        MOVE_PER_CELL[work] + worker_transfer_per_cell(record, cells) +
        (work == WORK_COLUMNS && case_has_terrain(storm) ? TERRAIN_MOVE_PER_CELL : 0.0);
    return worker;
}

/* Each further flat solve has two transforms. */
worker_model iteration_worker(const storm_case *storm, unit_costs costs) {
    const iteration_work each = work_of_iteration(storm), around = work_around_iterations(storm);
    const double iterations = assumed_iterations(storm),
                 transforms =
                     TRANSFORM_SHARE * STANDARD_ACCESSES * storm->z.cells / STANDARD_LEVELS;
    return (worker_model){
        .fixed = STAGES * costs.kernel *
                 (around.kernels + iterations * each.kernels + (iterations - 1.0) * 2.0),
        .per_cell =
            costs.access * (STAGES * (around.floats + iterations * each.floats - DIRECT_ACCESSES) +
                            (iterations - 1.0) * transforms)};
}

/* For each of the case's cells, without the halos. A grid is also copied once. */
static double cycle_accesses(const storm_case *storm) {
    double cells = 0.0;
    for (int depth = 0; depth < storm->pressure_depth; depth++) {
        const pressure_size grid = pressure_grid_size(storm, depth);
        cells += (double)grid.nx * grid.ny * grid.modes;
    }
    return (PASS_DOWN_ACCESSES + PASS_UP_ACCESSES + 2.0) * cells /
           domain_cells(storm_domain(storm, WORK_COLUMNS));
}

worker_model storm_worker(const device_record *record, const storm_case *storm, int work,
                          int ranks) {
    worker_model worker = storm_direct_worker(record, storm, work, ranks);
    if (work == WORK_MODES || !case_iterates(storm))
        return worker_scaled(worker, assumed_iterations(storm));
    const unit_costs costs = storm_unit_costs(record, storm, ranks);
    const worker_model iteration = iteration_worker(storm, costs);
    worker.fixed += iteration.fixed;
    worker.per_cell += iteration.per_cell +
                       STAGES * assumed_iterations(storm) * cycle_accesses(storm) * costs.access;
    return worker;
}

/* The time is stored as that of clear air, at the nearest power of two of cells. */
void storm_refine(device_record *fresh, const device_record *known, const storm_case *storm,
                  int work, work_load load, measured_rate step) {
    if (case_iterates(storm))
        return;
    const worker_model worker = uncorrected_worker(known, storm, work, load.cells);
    step.size = exp2(round(log2(storm_standard_cells(storm, work, load.cells))));
    const double scale = clear_seconds(known, work, step.size) / worker_seconds(&worker, load);
    step.mean *= scale;
    step.deviation *= scale;
    curve_add(&fresh->curve[FROM_RUNS[work]], step);
}
