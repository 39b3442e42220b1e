/* Splits the domain into one rectangle for each worker, by weighted recursive bisection. */
#ifndef BALANCE_PARTITION_H
#define BALANCE_PARTITION_H

#include "src/device/rates/worker.h"

/* Equal areas, as near as whole columns allow. Ranks beyond the columns get empty boxes. */
void partition_even(domain_size size, int count, column_box *boxes);

/* The boxes with which the workers finish soonest. One too slow to help gets an empty box. Small
 * changes of the workers move the boundaries only a little. */
pileus_status partition_balanced(const cloud_map *map, const worker_model *workers, int count,
                                 column_box *boxes, pileus_error *error);

/* When the last worker finishes a step. */
double partition_makespan(const cloud_map *map, const worker_model *workers, int count,
                          const column_box *boxes);

/* Gives `tasks` equal tasks to workers that take seconds[w] for each, so that the last ends as
 * early as is possible, and returns when that is. */
double partition_tasks(const double *seconds, int count, long tasks, long *given);

#endif
