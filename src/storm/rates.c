#include "src/storm/rates.h"

/* A step of each kind of work, in steps of the microphysics on clear air. */
static const double CLEAR_STEPS[STORM_WORKS] = {15.0, 4.0};

/* Measured seconds a cell, on the host: fresh arrays for columns, and fresh factors for modes. */
static const double MOVE_PER_CELL[STORM_WORKS] = {40e-9, 400e-9};

domain_size storm_domain(const storm_case *storm, int work) {
    const int nx = storm->x.cells, ny = storm->y.cells, nz = storm->z.cells;
    return work == WORK_COLUMNS ? (domain_size){nx, ny, nz} : (domain_size){1, nz, nx * ny};
}

worker_model storm_worker(const device_record *record, const storm_case *storm, int work,
                          int ranks) {
    const double cells = domain_cells(storm_domain(storm, work)) / ranks;
    worker_model worker = worker_from_record(record, cells, 1);
    worker.fixed *= CLEAR_STEPS[work];
    worker.per_cell *= CLEAR_STEPS[work];
    worker.transfer_per_cell += MOVE_PER_CELL[work];
    return worker;
}
