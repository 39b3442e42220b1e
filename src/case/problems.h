/* The faults found in a case's settings, gathered so that one message names them all. */
#ifndef CASE_PROBLEMS_H
#define CASE_PROBLEMS_H

#include "base/status.h"

/* Where a value came from, if not from a line of the file. */
enum { FROM_DEFAULT = 0, FROM_ARGUMENT = -1 };

typedef struct problem_list {
    const char *path;
    int count, shown;
    pileus_error lines;
} problem_list;

void problem_add(problem_list *problems, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* PILEUS_ERROR_INPUT if there are any. The message names as many as it has room for. */
pileus_status problems_verdict(const problem_list *problems, pileus_error *error);

#endif
