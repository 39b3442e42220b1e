/* Fortran namelist input, an assignment at a time. It knows only the syntax. A fault is
 * noted and the rest of its line skipped, so that one pass finds them all. */
#ifndef CASE_NAMELIST_H
#define CASE_NAMELIST_H

#include "src/case/problems.h"
#include "src/io/spans.h"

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

/* Returns the group of a key that Pileus uses, "" for one that it only checks, or NULL. */
typedef const char *group_finder(text_span key);

typedef struct namelist_reader {
    const char *at;
    int line;
    bool in_group;
    text_span group;
    int group_line; /* where the last group began or ended */
    group_finder *group_of;
    problem_list *problems;
} namelist_reader;

/* The text's lines end in LF. */
namelist_reader namelist_open(const char *text, group_finder *group_of, problem_list *problems);

/* False after the last. */
bool namelist_next(namelist_reader *reader, namelist_assignment *assignment);

/* [GROUP.]KEY[(SUBSCRIPT)]=VALUES from the command line, where the shell has taken the quotes: so
 * only commas separate the values. False if it is not of that form. */
bool namelist_read_argument(const char *argument, problem_list *problems,
                            namelist_assignment *assignment);

/* For a line outside any group that begins with KEY =. It is a problem if it sets a key that
 * matters, unless it reads as prose. Otherwise it gets a warning. */
void note_stray_keys(const namelist_reader *reader, text_span line);

/* Adds a key to a list for a message. Once the list is `longest` bytes long, it ends in dots. */
void list_key(pileus_error *list, text_span key, size_t longest);

#endif
