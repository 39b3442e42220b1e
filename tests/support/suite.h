/* A test program is one CUnit suite. Its arguments, if any, name the tests to run, and a name
 * that it does not have is an error. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <CUnit/Basic.h>
#include <stdbool.h>

#include "base/common.h"
#include "base/status.h"

enum { SKIPPED = 77 }; /* the exit status that CTest shows as a skip */

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

#define TEST(function)                                                                             \
    { #function, function }

int suite_run(const test_case *tests, int count, int argc, char **argv);

/* Print the values as well as the place, and return whether the check held. */
#define CHECK(condition, ...) check_that(condition, #condition, __FILE__, __LINE__, __VA_ARGS__)
#define CHECK_NEAR(actual, expected, relative)                                                     \
    check_near(actual, expected, relative, #actual, __FILE__, __LINE__)
#define CHECK_HAS(text, part) check_has(text, part, __FILE__, __LINE__)

bool check_that(bool holds, const char *condition, const char *file, int line, const char *format,
                ...) __attribute__((format(printf, 5, 6)));
bool check_near(double actual, double expected, double relative, const char *name, const char *file,
                int line);
bool check_has(const char *text, const char *part, const char *file, int line);

/* For set-up, without which no test means anything. Calls may leave their message in test_error. */
extern pileus_error test_error;
__attribute__((noreturn)) void give_up(const char *what, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
#define MUST(call) REQUIRE((call) == 0)

#endif
