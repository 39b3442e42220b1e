/* Agreement with WRF's own schemes, whose results are the files *.expected.nc in the folder $CASES.
 * A column agrees when each field is within 0.1% of its largest change there, plus a floor for
 * rounding. */
#ifndef TESTS_AGREEMENT_H
#define TESTS_AGREEMENT_H

#include <glob.h>
#include <stdbool.h>

/* False, after saying why the tests are skipped, if there are none. */
bool find_cases(glob_t *cases);

/* The path of the file that the case starts from. It holds until the next call. */
const char *case_input(const char *expected);

double agreeing_share(const char *expected, const char *result);

/* Checks the state and the diagnostics against the share that the case requires. */
void check_agreement(const char *expected, const char *result);

#endif
