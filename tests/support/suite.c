#include "tests/support/suite.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pileus_error test_error;

bool check_that(bool holds, const char *condition, const char *file, int line, const char *format,
                ...) {
    if (!holds && CU_get_number_of_failures() < 40) {
        va_list arguments;
        va_start(arguments, format);
        printf("\n    %s:%d: ", file, line);
        vprintf(format, arguments);
        va_end(arguments);
    }
    CU_assertImplementation(holds, (unsigned)line, condition, file, "", CU_FALSE);
    return holds;
}

bool check_near(double actual, double expected, double relative, const char *name, const char *file,
                int line) {
    return check_that(fabs(actual - expected) <= relative * fabs(expected), name, file, line,
                      "%s is %.9g, not %.9g to %g", name, actual, expected, relative);
}

bool check_has(const char *text, const char *part, const char *file, int line) {
    return check_that(strstr(text, part) != NULL, part, file, line, "'%s' is not in:\n%s", part,
                      text);
}

void give_up(const char *what, const char *file, int line) {
    printf("\n%s:%d: %s failed: %s\n", file, line, what, test_error.message);
    exit(1);
}

static bool has_case(const test_case *tests, int count, const char *name) {
    for (int t = 0; t < count; t++)
        if (strcmp(name, tests[t].name) == 0)
            return true;
    fprintf(stderr, "There is no case named '%s'. The cases are:\n", name);
    for (int t = 0; t < count; t++)
        fprintf(stderr, "    %s\n", tests[t].name);
    return false;
}

int suite_run(const test_case *tests, int count, int argc, char **argv) {
    for (int a = 1; a < argc; a++)
        if (!has_case(tests, count, argv[a]))
            return 1;
    setvbuf(stdout, NULL, _IONBF, 0);
    MUST(CU_initialize_registry());
    CU_pSuite suite = CU_add_suite(basename(argv[0]), NULL, NULL);
    for (int t = 0; t < count; t++) {
        bool chosen = argc == 1;
        for (int a = 1; a < argc; a++)
            chosen |= strcmp(argv[a], tests[t].name) == 0;
        if (chosen)
            CU_add_test(suite, tests[t].name, tests[t].run);
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    const bool passed = CU_get_number_of_asserts() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? 0 : 1;
}
