/* Hills, the limits of terrain, side layers and the pressure's depth. */
#include <math.h>
#include <string.h>

#include "src/case/terrain.h"
#include "tests/case/loading.h"
#include "tests/support/mutate.h"

#define RIDGE "hill_shape=agnesi hill_height=500 hill_half_width=3000 "

static void check_height(int i, int j, double wanted) {
    REQUIRE(case_has_terrain(&storm));
    const double height = face_height(column_at(&storm, i, j), 0);
    CHECK(fabs(height - wanted) < 1e-4, "column %d, %d is at %g m, not %g", i, j, height, wanted);
}

static void hills_follow_their_formulae(void) {
    REQUIRE(SET(RIDGE));
    CHECK(!said[0], "%s", said);
    check_height(12, 0, 500.0 / (1.0 + 2.5 * 2.5 / 9.0));
    REQUIRE(SET(RIDGE "hill_shape='Bell' hill_x=4500 hill_y=1500"));
    check_height(7, 5, 500.0 / pow(1.0 + 25.0 / 9.0, 1.5));
    REQUIRE(SET(RIDGE "hill_shape=schar hill_wavelength=4000"));
    check_height(11, 3, 500.0 * exp(-0.25) * pow(cos(M_PI * 1.5 / 4.0), 2.0));
    REQUIRE(SET(RIDGE "periodic_x=t hill_x=500"));
    check_height(17, 0, 250.0);
    REQUIRE(SET(RIDGE "e_we=3 hill_y=500"));
    check_height(0, 3, 250.0);
    REQUIRE(SET(RIDGE "hill_height=0"));
    CHECK(!case_has_terrain(&storm), "a hill of no height is not flat ground");
}

static void wrfs_hill_has_no_bubble(void) {
    REQUIRE(SET("ideal_case=1"));
    check_height(9, 0, 100.0);
    check_height(14, 9, 50.0);
    CHECK(storm.bubble_count == 0, "it has %d bubbles", storm.bubble_count);
    REQUIRE(SET("ideal_case=1 e_we=22 hill_height=40"));
    check_height(10, 0, 40.0);
}

static void a_hill_must_be_whole(void) {
    REFUSED(SET("hill_height=100"), "needs hill_shape and hill_half_width");
    REFUSED(SET(RIDGE "hill_shape=schar"), "needs hill_wavelength");
    REFUSED(SET(RIDGE "hill_shape=cone"), "'cone' is not 'agnesi'");
    REFUSED(SET(RIDGE "hill_half_width=3"), "narrower than a cell of 1000 m; it is in metres");
    REFUSED(SET(RIDGE "hill_shape=schar hill_wavelength=4"), "over two cells of 1000 m");
    REFUSED(SET(RIDGE "hill_x=1e5"), "misses the domain of 20000 x 10000 m");
    LOADS(SET(RIDGE "hill_x=-2000"));
    LOADS(SET(RIDGE "hill_wavelength=9 terrain_smoothing=1"));
    CHECK_HAS(said, "hill_wavelength (hill_shape is not 'schar'); terrain_smoothing");
}

static void the_levels_must_follow_the_ground(void) {
    LOADS(SET(RIDGE "hill_height=2500 hill_half_width=900"));
    CHECK_HAS(said, "slope is 1.25 at x = 8.5 km");
    REFUSED(SET(RIDGE "dx=100 time_step=1 hill_half_width=100"), "too steep");
    CHECK_HAS(said, "(i = 8, j = 0, counted from 0), and the limit is 2; lower hill_height");
    LOADS(SET(RIDGE "hill_half_width=3e4 hill_height=3300"));
    REFUSED(SET(RIDGE "hill_half_width=3e4 hill_height=3450"), "would lose 51% of its depth");
    REFUSED(SET(RIDGE "hill_half_width=3e4 hill_height=6000 ztop=5000"), "reaches the lid");
    REFUSED(SET(RIDGE "damp_opt=3 zdamp=9600"), "reaches the damping layer, which begins at 400");
}

static void the_grid_stays_over_the_ground(void) {
    REFUSED(SET(RIDGE "frame_u=5"), "use --set frame_u=0");
    REFUSED(SET(RIDGE "frame_v=5"), "use --set frame_v=0");
    REFUSED(SET(RIDGE "follow_storm=t"), "use --set follow_storm=.false.");
}

#define PLATEAU RIDGE "hill_half_width=1e5 hill_height=3000 "

static void nothing_starts_under_the_ground(void) {
    REFUSED(SET(PLATEAU "bubble_amplitude=1"), "bubble 1 lies under the ground");
    LOADS(SET(PLATEAU "bubble_z=3000"));
    REFUSED(SET(PLATEAU "updraft_nudging=t"), "the nudging lies under the ground");
    REFUSED(SET(PLATEAU "cold_pool_amplitude=-3"), "count from z = 0");
    REFUSED(SET(PLATEAU "tracer_top=2000"), "tracer 1 starts in no cell");
}

static void checks_allow_for_thin_layers_and_side_layers(void) {
    LOADS(SET("km_opt=1 kvdif=2e4"));
    REFUSED(SET("km_opt=1 kvdif=2e4 " PLATEAU), "the mixing by khdif and kvdif");
    REFUSED(SET("side_damping_width=2000 side_damping_rate=1"), "by side_damping_rate");
}

static void side_layers_must_fit(void) {
    REQUIRE(SET("side_damping_width=2000"));
    CHECK(storm.side_damping.width == 2000.0 && storm.side_damping.rate == 0.05, "rate %g",
          storm.side_damping.rate);
    REFUSED(SET("side_damping_width=5000"), "would fill the domain's 10000 m along y");
    LOADS(SET("side_damping_width=5000 e_sn=3"));
    REFUSED(SET("side_damping_width=20"), "it is in metres");
}

static void tiles_repeat_the_ground(void) {
    REQUIRE(SET(RIDGE "hill_x=500"));
    REQUIRE(case_tile(&storm, 3, 2, &test_error) == PILEUS_OK);
    check_height(36, 15, 250.0);
    check_height(43, 0, 250.0);
    REQUIRE(SET(RIDGE "hill_x=500 periodic_x=t"));
    REQUIRE(case_tile(&storm, 2, 1, &test_error) == PILEUS_OK);
    check_height(23, 0, 250.0);
}

static int depth_after(const char *identity) {
    const char *sets[] = {"e_we=2049", "e_sn=2049"};
    const case_request request = {".", sets, COUNT_OF(sets), -1.0};
    AUTO(case_free) storm_case large = {0};
    REQUIRE(case_load_with_copies(&request, (case_copies){.identity = identity}, &TEAM_ALONE,
                                  &large, &test_error) == PILEUS_OK);
    if (large.pressure_depth > 0)
        CHECK_HAS(large.identity, formatted("\npressure_depth = %d\n", large.pressure_depth).text);
    return large.pressure_depth;
}

static void the_depth_is_the_grids_or_the_stored_one(void) {
    REFUSED(SET("pressure_depth=9"), "20 x 10 columns allows at most");
    CHECK(depth_after(NULL) > 1, "a large grid has no multigrid");
    CHECK(depth_after("dx = 1000\npressure_depth = 1\n") == 1, "the stored depth is lost");
    CHECK(depth_after("dx = 1000\n") == 0, "a run from before the key changes its solver");
    for (int is_chosen = 0; is_chosen < 2; is_chosen++) {
        REQUIRE(SET(is_chosen ? "pressure_depth=0" : ""));
        REQUIRE(case_tile(&storm, 100, 200, &test_error) == PILEUS_OK);
        CHECK((storm.pressure_depth == 0) == is_chosen, "tiles have %d", storm.pressure_depth);
    }
}

static void a_damaged_file_is_refused_or_gives_sound_ground(void) {
    enum { NX = 20, NY = 10, HEADER_BYTES = 256 };
    float heights[NX * NY];
    for (int c = 0; c < NX * NY; c++)
        heights[c] = (float)(c % 37);
    REQUIRE(SET(""));
    AUTO(case_free) storm_case good = {0};
    REQUIRE(case_load_with_copies(&(case_request){.folder = ".", .minutes = -1.0},
                                  (case_copies){.heights = {heights, {NX, NY}}}, &TEAM_ALONE, &good,
                                  &test_error) == PILEUS_OK);
    const long rounds = mutate_rounds(200);
    long loaded = 0;
    for (long r = 0; r < rounds; r++) {
        char bytes[HEADER_BYTES + sizeof heights];
        const size_t size = good.terrain_file.size;
        REQUIRE(size <= sizeof bytes);
        memcpy(bytes, good.terrain_file.bytes, size);
        bytes[mutate_below(r % 2 ? size : HEADER_BYTES)] = (char)mutate_below(256);
        remove("ground.nc");
        FILE *file = fopen("ground.nc", "wb");
        REQUIRE(file && fwrite(bytes, r % 10 ? size : 1 + mutate_below(size), 1, file) == 1);
        fclose(file);
        const bool loads = SET("terrain_file=ground.nc");
        CHECK(loads ? !case_has_terrain(&storm) || terrain_survey(&storm).slope <= 2.0
                    : strlen(said) > 20,
              "round %ld: %s", r, said);
        loaded += loads;
    }
    CHECK(loaded > 0 && loaded < rounds, "%ld of %ld loaded", loaded, rounds);
    REFUSED(SET("terrain_file=input_sounding"), "cannot read the terrain_file input_sounding");
    REFUSED(SET("terrain_file=gone.nc"), "gone.nc");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(hills_follow_their_formulae),
                               TEST(wrfs_hill_has_no_bubble),
                               TEST(a_hill_must_be_whole),
                               TEST(the_levels_must_follow_the_ground),
                               TEST(the_grid_stays_over_the_ground),
                               TEST(nothing_starts_under_the_ground),
                               TEST(checks_allow_for_thin_layers_and_side_layers),
                               TEST(side_layers_must_fit),
                               TEST(tiles_repeat_the_ground),
                               TEST(the_depth_is_the_grids_or_the_stored_one),
                               TEST(a_damaged_file_is_refused_or_gives_sound_ground)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
