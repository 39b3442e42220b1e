/* pileus/wrf.h as a C program uses it. tests/python holds its results to the command's. */
#include <string.h>

#include "base/common.h"
#include "pileus/wrf.h"
#include "tests/support/atmosphere.h"

enum { LEVELS = 3, VARIABLES = 7 };

/* One column, from the top down, with rain in its highest layer. */
static const char *const NAMES[VARIABLES] = {"PH", "PHB", "T", "P", "PB", "QVAPOR", "QRAIN"};
static const float VALUES[VARIABLES][LEVELS + 1] = {{0.0f},
                                                    {29430.0f, 19620.0f, 9810.0f, 0.0f},
                                                    {8.0f, 4.0f, 0.0f},
                                                    {0.0f},
                                                    {75e3f, 84e3f, 94e3f},
                                                    {0.008f, 0.01f, 0.012f},
                                                    {2e-3f, 0.0f, 0.0f}};

typedef struct column {
    pileus_wrf_variable variables[VARIABLES];
    pileus_wrf_dataset dataset;
    int unreadable;
} column;

static pileus_context *host;
static const pileus_wrf_request REQUEST = {.settings.dt = 60.0f, .diagnostics = true};

static bool read_block(int variable, const size_t *start, const size_t *count, float *values,
                       void *data) {
    memcpy(values, &VALUES[variable][start[0]], count[0] * sizeof *values);
    return variable != ((const column *)data)->unreadable;
}

static void describe(column *c) {
    static const pileus_wrf_dimension CELLS = {"z", LEVELS}, FACES = {"z_stag", LEVELS + 1};
    static const double WSM6 = 6.0;
    static const pileus_wrf_attribute SCHEME = {"MP_PHYSICS", NULL, &WSM6, 1};
    for (int v = 0; v < VARIABLES; v++)
        c->variables[v] = (pileus_wrf_variable){NAMES[v], v < 2 ? &FACES : &CELLS, 1};
    c->dataset =
        (pileus_wrf_dataset){"a column", c->variables, VARIABLES, &SCHEME, 1, read_block, NULL, c};
    c->unreadable = -1;
}

static void read_result(pileus_wrf_state *state, const char *name, float *values) {
    pileus_wrf_result result;
    int index = -1;
    do
        REQUIRE(pileus_wrf_result_at(state, ++index, &result));
    while (strcmp(result.name, name) != 0);
    MUST(pileus_wrf_read_result(state, index, values, &test_error));
}

static void results_follow_the_steps(void) {
    column c;
    describe(&c);
    pileus_wrf_state *state = NULL;
    MUST(pileus_wrf_create(host, &c.dataset, &REQUEST, &state, &test_error));
    CHECK_HAS(pileus_wrf_get_info(state)->scheme.name, "wsm6");
    CHECK(pileus_wrf_keeps(state, "PB") && !pileus_wrf_keeps(state, "QRAIN"), "what is kept");
    float echo[LEVELS], rain = 0.0f;
    read_result(state, "REFL_10CM", echo);
    CHECK(echo[0] > 40.0f && echo[2] == -35.0f, "at first, %g and %g", (double)echo[0],
          (double)echo[2]);
    MUST(pileus_wrf_advance(state, 6, &test_error));
    read_result(state, "REFL_10CM", echo);
    read_result(state, "RAINNC", &rain);
    CHECK(echo[2] > 20.0f && rain > 0.0f, "then %g dBZ and %g mm", (double)echo[2], (double)rain);
    CHECK(pileus_wrf_read_result(state, -1, echo, &test_error) == PILEUS_ERROR_INPUT, "index -1");
    pileus_wrf_destroy(state);
}

static void check_refused(column *c, const char *cause) {
    pileus_wrf_state *state = NULL;
    const pileus_status status =
        pileus_wrf_create(host, &c->dataset, &REQUEST, &state, &test_error);
    CHECK(status == PILEUS_ERROR_INPUT && !state, "%s", cause);
    CHECK_HAS(test_error.message, cause);
    describe(c);
}

static void bad_descriptions_are_named(void) {
    column c;
    describe(&c);
    c.dataset.read = NULL;
    check_refused(&c, "its reader is NULL");
    c.dataset.attributes = NULL;
    check_refused(&c, "a column has a name or a list that is NULL");
    c.variables[2].rank = -1;
    check_refused(&c, "variables[2]");
    c.variables[6].integer_bytes = 3;
    check_refused(&c, "QRAIN is not a field of numbers");
    c.dataset.variable_count = 5;
    check_refused(&c, "has no QVAPOR");
    c.unreadable = 4;
    check_refused(&c, "PB cannot be read");
}

int main(int argc, char **argv) {
    host = context_for((pileus_options){.device = PILEUS_DEVICE_CPU, .threads = 1});
    const test_case tests[] = {TEST(results_follow_the_steps), TEST(bad_descriptions_are_named)};
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    pileus_context_destroy(host);
    return status;
}
