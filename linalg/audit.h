/* Finds out whether a device that reports no error gives wrong numbers. Stable factors solve any
 * system to a tiny backward error, whatever its condition. So a device is to blame if its solution
 * of a trial system is poor, and the host's is not. All of these are collective. */
#ifndef LINALG_AUDIT_H
#define LINALG_AUDIT_H

#include "linalg/solver.h"

/* Whether any rank's device made some of the latest factors, or did the latest sweep. */
bool audit_is_due(const pileus_lu *lu);

/* The backward error of one unrefined solve, in the infinity norm under the factors' scales. */
pileus_status audit_try(pileus_lu *lu, const pileus_sparse *matrix, bool transposed,
                        double *backward, pileus_error *error);

bool audit_is_sound(double backward);

/* If the two errors show the devices to be wrong, they are dropped, or else it is an error. */
pileus_status audit_compare(pileus_lu *lu, double of_device, double of_host, pileus_error *error);

/* Tries the device's sweeps and, if need be, the host's, with the same factors. */
pileus_status audit_sweeps(pileus_lu *lu, const pileus_sparse *matrix, bool transposed,
                           bool *were_wrong, pileus_error *error);

#endif
