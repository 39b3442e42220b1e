/* A comma within a number is refused, and one between the values of a list is not. */
#include <string.h>

#include "tests/case/loading.h"

static bool load_line(const char *line) {
    char group[256];
    snprintf(group, sizeof group, "&pileus %s /", line);
    return load_with(group);
}

static void a_comma_within_a_number_is_named(void) {
    static const char *const NUMBERS[] = {"bubble_amplitude=2,5",
                                          "bubble_amplitude=-0,5",
                                          "bubble_amplitude=2,2",
                                          "bubble_amplitude=3,0",
                                          "bubble_z=1,500",
                                          "bubble_z=1,500.0",
                                          "bubble_z=1500,5",
                                          "bubble_z=1,5e3",
                                          "bubble_x=10,000",
                                          "bubble_x=120,500",
                                          "bubble_x=1,000,000",
                                          "bubble_radius_x=7,500",
                                          "tracer_top=1,250",
                                          "z_faces=0,2,500,5,000,7,500,10,000",
                                          "zdamp=4,000",
                                          "zdamp=4,500",
                                          "ztop=12,500",
                                          "dx=1,000",
                                          "dx=62,5",
                                          "dx=31,25",
                                          "dx=156,25",
                                          "dx=666,67",
                                          "khdif=1,5",
                                          "khdif=100,000",
                                          "dampcoef=0,2",
                                          "dampcoef=3,0e-3",
                                          "c_s=0,18",
                                          "tke_heat_flux=-0,1",
                                          "tke_heat_flux=1,2345",
                                          "run_hours=1,5",
                                          "run_hours=10,5",
                                          "run_seconds=7,200",
                                          "restart_interval=1,440",
                                          "history_interval=7,5",
                                          "history_interval=12,5",
                                          "history_interval=0,5",
                                          "history_interval_s=3,600",
                                          "e_we=1,025",
                                          "frame_u=12,5",
                                          "cold_pool_depth=2,500",
                                          "noise_seed=1,234",
                                          "stats_interval_s=1,200"};
    for (int n = 0; n < COUNT_OF(NUMBERS); n++) {
        CHECK(!load_line(NUMBERS[n]) && strstr(said, "line 13") && strstr(said, "as the comma in"),
              "%s: %s", NUMBERS[n], said);
        CHECK(!SET(NUMBERS[n]) && strstr(said, "as the comma in"), "%s: %s", NUMBERS[n], said);
    }
    REFUSED(load_line("zdamp = 4,000, 5000., 5000.,"), "the comma in 4,000 makes two values");
    REFUSED(load_line("zdamp = 4 000"), "the blank in 4 000");
    REFUSED(load_line("bubble_z = 1 500"), "the blank in 1 500");
    REFUSED(load_line("run_hours = 1, 5"), "run_hours takes one value");
    REFUSED(load_line("bubble_x = 5e3, 9e3 bubble_z = 1,500"), "the comma in 1,500");
    REFUSED(load_line("bubble_x = 5e3, 9e3 bubble_amplitude = 2,5, 3,5"), "the comma in 2,5");
}

static void lists_for_wrfs_domains_give_their_first(void) {
    static const char *const LISTS[][2] = {{"dx = 2000, 666.7", "dx = 2000\n"},
                                           {"dx = 2000,666.7", "dx = 2000\n"},
                                           {"dx = 900,300,", "dx = 900\n"},
                                           {"dx = 3000,1000", "dx = 3000\n"},
                                           {"dx = 200,67", "dx = 200\n"},
                                           {"dx = 100,33.3", "dx = 100\n"},
                                           {"dx = 1000 333", "dx = 1000\n"},
                                           {"khdif = 9,3,1", "khdif = 9\n"},
                                           {"khdif = 1,1", "khdif = 1\n"},
                                           {"khdif = 0,0", "khdif = 0\n"},
                                           {"khdif = 1, 5", "khdif = 1\n"},
                                           {"khdif = 2*500", "khdif = 500\n"},
                                           {"zdamp = 5000,4000", "zdamp = 5000\n"},
                                           {"dampcoef = 0.003,0.003", "dampcoef = 0.003\n"},
                                           {"e_we = 91,121", "e_we = 91\n"},
                                           {"e_we = 21,43", "e_we = 21\n"},
                                           {"history_interval = 60,5", "interval = 60\n"},
                                           {"history_interval = 5,1", "interval = 5\n"},
                                           {"history_interval = 60,180", "interval = 60\n"},
                                           {"mp_physics = 4,8", "physics = 4\n"},
                                           {"history_interval_s = 00,00", "interval_s = 0\n"},
                                           {"start_hour = 6,09", "hour = 6\n"}};
    for (int l = 0; l < COUNT_OF(LISTS); l++) {
        char group[128];
        snprintf(group, sizeof group, "&domains %s /", LISTS[l][0]);
        if (LOADS(load_with(group)))
            CHECK_HAS(storm.identity, LISTS[l][1]);
    }
}

static void lists_of_bubbles_and_tracers_keep_their_length(void) {
    static const char *const PAIRS[] = {"bubble_amplitude = 2, 5",
                                        "bubble_amplitude = 2.0,5.0",
                                        "bubble_amplitude = 2,-5",
                                        "bubble_x = 5000,15000",
                                        "bubble_x = 0,5000",
                                        "bubble_x = 5e3,15e3",
                                        "bubble_z = 500,900",
                                        "bubble_x = 5e3, 9e3 bubble_amplitude = 2,5",
                                        "bubble_radius_y = 0,900 bubble_y = 500"};
    for (int p = 0; p < COUNT_OF(PAIRS); p++)
        CHECK(load_line(PAIRS[p]) && storm.bubble_count == 2, "%s: %s", PAIRS[p], said);
    REQUIRE(SET("bubble_amplitude=2,5 bubble_x=5000,15000"));
    CHECK(storm.bubbles[1].amplitude == 5.0, "it is %g", storm.bubbles[1].amplitude);
    CHECK_HAS(said, "2,5 in bubble_amplitude is read as two values");
    CHECK(SET("bubble_amplitude=1,2,3") && storm.bubble_count == 3, "%s", said);
    CHECK(SET("tracer_bottom=0,900 tracer_top=900,2000") && storm.tracer_count == 2, "%s", said);
    LOADS(load_line("e_vert = 6 z_faces = 0,50,\n 90,400,\n 2000,10000"));
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_comma_within_a_number_is_named),
                               TEST(lists_for_wrfs_domains_give_their_first),
                               TEST(lists_of_bubbles_and_tracers_keep_their_length)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
