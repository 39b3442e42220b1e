/* The faults found in a case's settings, gathered so that all are named together. */
#ifndef CASE_PROBLEMS_H
#define CASE_PROBLEMS_H

#include <stdio.h>

#include "base/messenger.h"
#include "base/status.h"

/* Where a value came from, if not from a line of the file. */
enum { FROM_DEFAULT = 0, FROM_ARGUMENT = -1 };

typedef struct problem_list {
    const char *path;
    const messenger *messages; /* also for the settings' notices */
    int count;
    FILE *stream; /* writes to `lines` */
    char *lines;
    size_t length;
} problem_list;

/* The list must not be copied or moved. Close it even after a failure. */
pileus_status problems_open(problem_list *problems, const char *path, const messenger *messages,
                            pileus_error *error);
void problems_close(problem_list *problems);

void problem_add(problem_list *problems, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails if there are any problems. A list too long for the message goes to the listener. */
pileus_status problems_verdict(problem_list *problems, pileus_error *error);

#endif
