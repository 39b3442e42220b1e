/* What a storm's two kinds of work cost a device, as its rates predict. */
#ifndef STORM_RATES_H
#define STORM_RATES_H

#include "src/balance/worker.h"
#include "src/case/case.h"

typedef enum storm_work { WORK_COLUMNS, WORK_MODES, STORM_WORKS } storm_work;

/* What is split. Its rows are the modes, for those. */
domain_size storm_domain(const storm_case *storm, int work);

/* For a rank among `ranks`. Its transfer_per_cell is the whole cost of a move. */
worker_model storm_worker(const device_record *record, const storm_case *storm, int work,
                          int ranks);

#endif
