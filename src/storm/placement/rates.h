/* What a storm's columns and modes cost a device, as its rates predict. The rates are those of a
 * standard storm, input/supercell on STANDARD_LEVELS, with modes scaled to one size of plane.
 * Another case's cells are weighted to count as more or fewer of the standard storm's.
 *
 * Only pileus tune and pileus plan time the standard storm. Without their rates, a run guesses from
 * those of the microphysics, which costs no time, and its own steps then correct the guess. */
#ifndef PLACEMENT_RATES_H
#define PLACEMENT_RATES_H

#include "src/case/case.h"
#include "src/device/rates/worker.h"

enum { STANDARD_LEVELS = 40, STAGES = 3 };

/* The cloud, as cloud_map counts it, per cell of KERNEL_STORM_CLOUDY. */
#define STANDARD_STORM_CLOUD 0.57

typedef enum storm_work { WORK_COLUMNS, WORK_MODES, STORM_WORKS } storm_work;

/* The domain that is split for that work. For the modes it has one column, and a row for each
 * that the pressure's coarsest grid has. */
domain_size storm_domain(const storm_case *storm, int work);

/* The size, as rates count it, of that many of the case's cells on one rank. */
double storm_standard_cells(const storm_case *storm, int work, double cells);

/* For a rank among `ranks`, corrected by what real runs took. A record with no rates of the storm
 * must be calibrated, and gives a guess. Its transfer_per_cell is the whole cost of a move. */
worker_model storm_worker(const device_record *record, const storm_case *storm, int work,
                          int ranks);

/* The same without what an iteration and multigrid add. */
worker_model storm_direct_worker(const device_record *record, const storm_case *storm, int work,
                                 int ranks);

/* The flat solves that a stage is taken to need. Only a run can tell how many it does. */
double assumed_iterations(const storm_case *storm);

/* In seconds: to start a kernel or wait for one, and to read or write a float. */
typedef struct unit_costs {
    double kernel, access;
} unit_costs;

/* As they follow from a step of the standard storm, on that rank's share of the case's cells. */
unit_costs storm_unit_costs(const device_record *record, const storm_case *storm, int ranks);

/* What the iteration's kernels add to a step on the columns. */
worker_model iteration_worker(const storm_case *storm, unit_costs costs);

/* What the passes of multigrid cost for a cell, in accesses. Their time goes to about 150 and 230
 * instructions on a GPU, where the standard storm's step has 13 in the time of an access. */
enum { PASS_DOWN_ACCESSES = 12, PASS_UP_ACCESSES = 18 };

/* Adds a real run's time for a step with that load to `fresh`. `known` is the same device's. A case
 * that iterates adds nothing, as its time depends on its flow and says little of the device. */
void storm_refine(device_record *fresh, const device_record *known, const storm_case *storm,
                  int work, work_load load, measured_rate step);

#endif
