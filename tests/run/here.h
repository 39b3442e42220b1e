/* Runs in the test's own process, which is far quicker than starting the program. */
#ifndef TESTS_RUN_HERE_H
#define TESTS_RUN_HERE_H

#include "src/run/run.h"
#include "tests/support/program.h"

#define HERE_FRAME(minutes) "/wrfout_d01_2000-01-01_00:" minutes ":00"

/* In a scratch folder that holds `case`: 8 x 6 x 8 cells in a fast frame, where it rains after 15
 * minutes. There are 4 steps a minute, a frame every 4 minutes and a checkpoint every 8. */
int here_run_suite(const test_case *tests, int count, int argc, char **argv);

extern double here_seconds_between_saves;

/* The words of pileus run, of which KEY=VALUE stands for --set. Its message is in test_error. */
pileus_status run_here(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define RUNS(...) CHECK(run_here(__VA_ARGS__) == PILEUS_OK, "%s", test_error.message)
#define REFUSES(cause, ...)                                                                        \
    (CHECK(run_here(__VA_ARGS__) == PILEUS_ERROR_INPUT, "%s", cause) &&                            \
     CHECK_HAS(test_error.message, cause))

/* Gives a checkpoint whose second line was edited the hash that fits it. */
void here_rehash(const char *path);

#endif
