/* Loads cases from a scratch folder, and keeps what was said. */
#ifndef TESTS_CASE_LOADING_H
#define TESTS_CASE_LOADING_H

#include "src/case/case.h"
#include "tests/support/program.h"

/* 20 x 10 x 10 cells of 1 km, with open sides, in 12 lines. */
extern const char PLAIN_NAMELIST[];
/* Dry and neutral at 300 K up to 20 km, with u = z / 1 km. */
extern const char PLAIN_SOUNDING[];

extern rank_team team;
extern storm_case storm;   /* the last that was loaded */
extern char said[1 << 16]; /* its notices and warnings, and then its error */

/* `sets` holds the arguments of --set, between blanks, with or without the option. */
bool load_folder(const char *folder, const char *sets, double minutes);

/* NULL stands for the plain file. */
bool load_texts(const char *namelist, const char *sounding, const char *sets);

#define SET(sets) load_texts(NULL, NULL, sets)

/* The plain case, with more groups after its own. */
bool load_with(const char *groups);

/* A case that must load, and one that must be refused for that cause. */
#define LOADS(call) CHECK(call, "%s", said)
#define REFUSED(call, cause)                                                                       \
    (CHECK(!(call), "not refused for '%s'", cause) && CHECK_HAS(said, cause))

/* The result holds until the next call. */
const char *path_under(const char *variable, const char *path);

int case_suite_run(const test_case *tests, int count, int argc, char **argv);

#endif
