/* Bad arguments get an error that names them, and change nothing. */
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "tests/run/library/user.h"

static pileus_storm *survivor; /* of MPI's end */

static void bad_options_make_no_storm(void) {
    const struct {
        pileus_storm_options options;
        const char *cause;
    } bad[] = {{{.case_folder = "nowhere"}, "nowhere is not a folder"},
               {{.overrides = SETS("dx=wide")}, "dx"},
               {{.overrides = SETS("")}, "KEY=VALUE"},
               {{.overrides = SETS("restart=T")}, "no output folder"},
               {{.minutes = NAN}, "minutes is nan"},
               {{.minutes = INFINITY}, "36500 days"},
               {{.minutes = 5.0, .ends_at_start = true}, "minutes is 5"},
               {{.threads = INT_MAX}, "threads"},
               {{.device = (pileus_device)3}, "device is 3"},
               {{.resume = true}, "cannot resume"},
               {{.output = ""}, "empty"},
               {{.output = "case/input_sounding/out"}, "is a file"},
               {{.output = "out", .resume = true, .overwrite = true}, "give only one"}};
    for (int b = 0; b < COUNT_OF(bad); b++) {
        pileus_storm *storm = (pileus_storm *)&test_error;
        REFUSED(pileus_storm_create(MPI_COMM_SELF, &bad[b].options, &storm, &test_error),
                bad[b].cause);
        CHECK(!storm && pileus_storm_create(MPI_COMM_SELF, &bad[b].options, &storm, NULL) ==
                            PILEUS_ERROR_INPUT,
              "with no error");
    }
    pileus_storm *storm = NULL;
    REFUSED(pileus_storm_create(MPI_COMM_NULL, NULL, &storm, &test_error), "communicator");
    REFUSED(pileus_storm_create_f(-5, NULL, &storm, &test_error), "communicator");
}

static void no_storm_is_no_crash(void) {
    REFUSED(pileus_storm_advance(NULL, 1, &test_error), "pileus_storm_advance was given NULL");
    REFUSED(pileus_storm_advance_to(NULL, 1.0, &test_error), "NULL");
    REFUSED(pileus_storm_read(NULL, "u", NULL, NULL, 0, &test_error), "NULL");
    REFUSED(pileus_storm_write(NULL, "u", NULL, NULL, 0, &test_error), "NULL");
    REFUSED(pileus_storm_statistic(NULL, "step", NULL, &test_error), "NULL");
    REFUSED(pileus_storm_write_history(NULL, "a.nc", &test_error), "NULL");
    REFUSED(pileus_storm_write_checkpoint(NULL, &test_error), "NULL");
    CHECK(pileus_storm_get_time(NULL).last_step == 0 && pileus_storm_get_grid(NULL).nx == 0 &&
              !pileus_storm_get_field(NULL, "u").name && !pileus_storm_field_name(NULL, 0) &&
              !pileus_storm_statistic_name(NULL, 0),
          "something came of nothing");
    pileus_storm_destroy(NULL);
}

static void bad_calls_change_nothing(void) {
    pileus_storm *storm = STORM(0), *untouched = STORM(0);
    ADVANCE(storm, 4);
    const double times[] = {0.5, 20.01, NAN, INFINITY, -1.0};
    for (int t = 0; t < COUNT_OF(times); t++)
        REFUSED(pileus_storm_advance_to(storm, times[t], &test_error),
                "it is at 1, and ends at 20");
    REFUSED(pileus_storm_advance(storm, -1, &test_error), "76 left");
    REFUSED(pileus_storm_advance(storm, INT64_MAX, &test_error), "76 left");
    REFUSED(pileus_storm_statistic(storm, "w", &(double){0.0}, &test_error), "w_max_ms");
    REFUSED(pileus_storm_statistic(storm, NULL, &(double){0.0}, &test_error), "no statistic");
    REFUSED(pileus_storm_write_checkpoint(storm, &test_error), "no output folder");

    whole_field field = read_whole_field(storm, "rain");
    REFUSED(write_whole_field(storm, &field), "can only be read");
    REFUSED(pileus_storm_read(storm, "THETA", NULL, field.values, 960, &test_error),
            "it has u, v, w, theta");
    REFUSED(pileus_storm_read(storm, NULL, NULL, field.values, 960, &test_error), "no field");
    REFUSED(pileus_storm_read(storm, "u", NULL, field.values, 960, &test_error), "are 1040 values");
    REFUSED(pileus_storm_write(storm, "u", NULL, NULL, 1040, &test_error), "the array has 0");
    const pileus_box boxes[] = {
        {-1, 0, 1, 1}, {0, 10, 1, 1}, {0, 0, -1, -1}, {INT_MAX, 0, INT_MAX, 1}};
    for (int b = 0; b < COUNT_OF(boxes); b++)
        REFUSED(pileus_storm_read(storm, "qv", &boxes[b], field.values, 8, &test_error),
                "not within");
    const struct {
        const char *name, *cause;
        float value;
    } bad[] = {{"w", "w would be nan at the point x = 3, y = 2, z = 0", NAN},
               {"pressure", "finite", INFINITY},
               {"theta", "above 0 K", 0.0f},
               {"qr", "0 or more", -1e-9f}};
    for (int b = 0; b < COUNT_OF(bad); b++) {
        field = read_whole_field(storm, bad[b].name);
        *point_of(&field, 0, 0, 0) += 1.0f;
        *point_of(&field, 3, 2, 0) = bad[b].value;
        REFUSED(write_whole_field(storm, &field), bad[b].cause);
    }
    ADVANCE(storm, 2);
    ADVANCE(untouched, 6);
    CHECK(storm_hash(storm) == storm_hash(untouched), "a refusal changed the storm");
    pileus_storm_destroy(storm);
    pileus_storm_destroy(untouched);
}

static void absurd_fields_fail_a_step_and_nothing_else(void) {
    const char *const names[] = {"u",  "w",      "theta",    "qv",     "qr",
                                 "qi", "energy", "pressure", "heating"};
    for (int n = 0; n < COUNT_OF(names); n++) {
        pileus_storm *storm = STORM(0);
        add_to_point(storm, names[n], (int[]){3, 3, 3}, 3e38f);
        pileus_status status = pileus_storm_advance(storm, 4, &test_error);
        THEN(status, pileus_storm_read(storm, "u", &(pileus_box){0}, NULL, 0, &test_error));
        CHECK(status == PILEUS_ERROR_RESULT, "%s gave status %d", names[n], (int)status);
        CHECK(pileus_storm_advance(storm, 0, &test_error) == status, "it went on");
        CHECK_HAS(test_error.message, "has failed earlier");
        pileus_storm_destroy(storm);
    }
}

static void no_file_of_anothers_is_replaced(void) {
    pileus_storm *storm = STORM(.output = "mine"), *second = NULL;
    const pileus_storm_options same = {"case", .output = "./mine", .overwrite = true};
    REFUSED(pileus_storm_create(MPI_COMM_SELF, &same, &second, &test_error),
            "another run is writing");
    ADVANCE(storm, 1);
    const char *const paths[][2] = {{NULL, "NULL"},
                                    {"", "cannot write"},
                                    {"case", "folder"},
                                    {"no/where.nc", "does not exist"},
                                    {"case/namelist.input", "would replace"},
                                    {"mine/wrfout_d01_2000-01-01_00:00:00", "file of the run"},
                                    {"mine/ground.nc", "file of the run"}};
    for (int p = 0; p < COUNT_OF(paths); p++)
        REFUSED(pileus_storm_write_history(storm, paths[p][0], &test_error), paths[p][1]);
    MUST(pileus_storm_write_history(storm, "mine/extra.nc", &test_error));
    MUST(chdir("case"));
    REFUSED(pileus_storm_advance(storm, 1, &test_error), "working folder has changed");
    MUST(chdir(".."));
    ADVANCE(storm, 1);
    pileus_storm_destroy(storm);
    pileus_storm_destroy(storm_on(MPI_COMM_SELF, same));
}

static bool calls_back(void *storm) {
    REFUSED(pileus_storm_advance(*(pileus_storm **)storm, 1, &test_error), "own callback");
    return pileus_storm_get_time(*(pileus_storm **)storm).step == 2;
}

static void a_callback_can_look_but_not_act(void) {
    survivor = STORM(.should_stop = calls_back, .data = (void *)&survivor);
    CHECK(pileus_storm_advance(survivor, 9, NULL) == PILEUS_STOPPED &&
              pileus_storm_get_time(survivor).step == 3,
          "it did not stop");
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(bad_options_make_no_storm),       TEST(no_storm_is_no_crash),
        TEST(bad_calls_change_nothing),        TEST(absurd_fields_fail_a_step_and_nothing_else),
        TEST(no_file_of_anothers_is_replaced), TEST(a_callback_can_look_but_not_act)};
    REQUIRE(pileus_storm_create_f(0, NULL, &survivor, &test_error) == PILEUS_ERROR_INPUT &&
            strstr(test_error.message, "MPI_Init"));
    const int status = user_run_suite(tests, COUNT_OF(tests), argc, argv);
    REQUIRE(pileus_storm_advance(survivor, 1, NULL) == PILEUS_ERROR_INPUT);
    pileus_storm_destroy(survivor);
    return status;
}
