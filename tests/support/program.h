/* Runs the built program as a user would, in a scratch folder. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include <jansson.h>

#include "tests/support/suite.h"

typedef struct outcome {
    int status;
    char out[1 << 16], err[1 << 14];
} outcome;

/* Moves into an empty folder with a rate store of its own, which is removed at exit. In commands,
 * $PILEUS is the program, $DATA and $SHARED are folders, and $SIM is the simulated CUDA module. */
void enter_scratch_folder(void);

/* A shell command. The result holds until the next one. */
const outcome *shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The program on that many ranks. `environment` is assignments for the shell. */
const outcome *pileus_with(const char *environment, int ranks, const char *arguments);
const outcome *pileus(int ranks, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A rank for each shell command, up to a NULL. Open MPI 5.0.7 crashes on its own form, A : B. */
const outcome *launch_unlike_ranks(const char *environment, const char *const *commands);

bool check_success(const outcome *result);

/* That status, with one error that mentions `cause`, and no stray file. */
bool check_failure(const outcome *result, int status, const char *cause);

int count_of_text(const char *text, const char *part);
void write_text(const char *path, const char *text);

/* Looks up a path of keys and indices, such as "ranks.1.share", in a JSON file. What is absent is
 * NaN or "". A list gives its length. */
double json_number_at(const char *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *json_text_at(const char *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
