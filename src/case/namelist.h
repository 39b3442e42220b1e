/* Fortran namelist input, an assignment at a time. It knows only the syntax. A fault is noted and
 * the rest of its line skipped, so that one pass finds them all. */
#ifndef CASE_NAMELIST_H
#define CASE_NAMELIST_H

#include <stdio.h>

#include "base/messenger.h"
#include "base/status.h"
#include "src/io/spans.h"

/* Where a value came from, if not from a line of the file. */
enum { FROM_DEFAULT = 0, FROM_ARGUMENT = -1 };

/* The faults found in a case's settings, gathered so that all are named together. */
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

enum { MOST_VALUES = 10000 };

typedef struct namelist_value {
    text_span text; /* without its quotes; a doubled quote within is still double */
    char quote;     /* 0 if it had none */
    int line;
    int index; /* in the key's array, from 0 */
} namelist_value;

/* Repeats are written out, and null values left out. */
typedef struct namelist_assignment {
    text_span group, key; /* an argument may have no group */
    int line;
    bool has_subscript;
    bool is_damaged; /* a problem was noted, so values may be missing */
    int count;
    namelist_value values[MOST_VALUES];
} namelist_assignment;

#define LOGICAL_WORDS "t f true false"

/* The caller sets the first three members. The text's lines end in LF. */
typedef struct namelist_reader {
    const char *at;
    int line;
    problem_list *problems;

    bool in_group;
    text_span group;
    int group_line;              /* where the last group began or ended */
    const struct key_list *keys; /* for the messages about lines and groups that set nothing */
} namelist_reader;

/* False after the last. */
bool namelist_next(namelist_reader *reader, namelist_assignment *assignment);

/* [GROUP.]KEY[(SUBSCRIPT)]=VALUES from the command line, where the shell has taken the quotes: so
 * only commas separate the values. False if it is not of that form. */
bool namelist_read_argument(const char *argument, problem_list *problems,
                            namelist_assignment *assignment);

/* For a line outside any group that begins with KEY =. It is a problem if it sets a key that
 * matters, unless it reads as prose. Otherwise it gets a warning. */
void note_stray_keys(const namelist_reader *reader, text_span line);

#endif
