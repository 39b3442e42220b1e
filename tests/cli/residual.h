/* Checks a solution file with none of the solver's code. */
#ifndef TESTS_SOLVER_RESIDUAL_H
#define TESTS_SOLVER_RESIDUAL_H

#include "tests/support/program.h"

/* The run succeeded, and x.mtx has a backward error of 1e-14 at most in every column. It removes
 * the file. Without `b`, the right-hand side is A times ones. */
bool check_solved(const outcome *result, const char *a, const char *b, bool transposed);

/* It failed with that status and cause, and there is no x.mtx. */
bool check_unsolved(const outcome *result, int status, const char *cause);

#endif
