/* What the tests of pileus/storm.h share. They use nothing else of Pileus. */
#ifndef TESTS_LIBRARY_USER_H
#define TESTS_LIBRARY_USER_H

#include "pileus/storm.h"
#include "tests/support/program.h"

/* Starts MPI, in a scratch folder that all ranks share, and looks for leaks after the tests. */
int user_run_suite(const test_case *tests, int count, int argc, char **argv);

/* The folder `case`: 12 x 10 x 8 cells with a tracer in a moving frame, where it rains after 15
 * minutes. There are 4 steps a minute, a frame every 4 minutes and a checkpoint every 8. It is on
 * one thread, and on the CPU unless the options insist on a GPU or `may_use_gpu` is set. */
pileus_storm *storm_on(MPI_Comm ranks, pileus_storm_options options);
extern bool may_use_gpu;

#define STORM(...) storm_on(MPI_COMM_SELF, (pileus_storm_options){__VA_ARGS__})
#define SETS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ADVANCE(storm, steps) MUST(pileus_storm_advance(storm, steps, &test_error))
#define REFUSED(call, cause)                                                                       \
    (CHECK((call) == PILEUS_ERROR_INPUT, "%s", cause) && CHECK_HAS(test_error.message, cause))

enum { MOST_VALUES = 13 * 11 * 9 };

typedef struct whole_field {
    pileus_storm_field about;
    size_t count;
    float values[MOST_VALUES];
} whole_field;

whole_field read_whole_field(pileus_storm *storm, const char *name);
pileus_status write_whole_field(pileus_storm *storm, const whole_field *field);
float *point_of(whole_field *field, int x, int y, int z);

/* Adds to one point of a field, on every rank alike. */
void add_to_point(pileus_storm *storm, const char *name, const int point[3], float amount);

/* Of every field and the step. */
uint64_t storm_hash(pileus_storm *storm);
double statistic(pileus_storm *storm, const char *name);

#endif
