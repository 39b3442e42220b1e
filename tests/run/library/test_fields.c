/* Reading and writing fields, on the host and on a simulated GPU that may fail. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/run/library/user.h"
#include "tests/sim/sim.h"
#include "tests/support/dataset.h"

#define CLOSED "open_xs=F", "open_xe=F", "open_ys=F", "open_ye=F"
#define PERIODIC_X_WALLED_Y CLOSED, "periodic_x=T", "symmetric_ys=T", "symmetric_ye=T", "frame_v=0"
#define TWO_DIMENSIONAL "e_sn=3", "open_ys=F", "open_ye=F", "periodic_y=T"

/* At the sides, and where there has been none of the rain or the tracer. */
static void disturb(pileus_storm *storm) {
    add_to_point(storm, "theta", (int[]){0, 0, 2}, 2.0f);
    add_to_point(storm, "qr", (int[]){11, 0, 5}, 2e-3f);
    add_to_point(storm, "tracer1", (int[]){0, 0, 7}, 1.0f);
    add_to_point(storm, "u", (int[]){0, 0, 3}, 5.0f);
    add_to_point(storm, "v", (int[]){4, 0, 3}, -5.0f);
    add_to_point(storm, "w", (int[]){5, 0, 4}, 5.0f);
}

static void the_fields_are_described(void) {
    pileus_storm *storm = STORM(0);
    const pileus_storm_field u = pileus_storm_get_field(storm, "u"),
                             w = pileus_storm_get_field(storm, "w"),
                             rain = pileus_storm_get_field(storm, "rain");
    CHECK(u.nx == 13 && u.ny == 10 && u.nz == 8 && u.own.nx == 13 && u.own.ny == 10,
          "u has another size");
    CHECK(w.nx == 12 && w.nz == 9 && strcmp(w.units, "m s-1") == 0 && !w.is_by_column,
          "w is amiss");
    CHECK(rain.nz == 1 && rain.is_by_column && strcmp(rain.units, "mm") == 0, "the rain is amiss");
    CHECK(!pileus_storm_get_field(storm, "tracer2").name && !pileus_storm_field_name(storm, -1),
          "it has too many");
    whole_field theta = read_whole_field(storm, "theta");
    float part[8][2][3];
    MUST(pileus_storm_read(storm, "theta", &(pileus_box){5, 3, 3, 2}, &part[0][0][0], 48,
                           &test_error));
    CHECK(part[1][1][0] == *point_of(&theta, 5, 4, 1) &&
              part[1][1][0] > *point_of(&theta, 0, 0, 1) + 1.0f,
          "the bubble is elsewhere");
    pileus_storm_destroy(storm);
}

static void writing_back_what_was_read_changes_nothing(void) {
    pileus_storm *storm = STORM(0), *untouched = STORM(0);
    for (int round = 0; round < 4; round++) {
        for (int f = 0; pileus_storm_field_name(storm, f); f++) {
            const whole_field read = read_whole_field(storm, pileus_storm_field_name(storm, f));
            if (!read.about.is_by_column)
                MUST(write_whole_field(storm, &read));
        }
        ADVANCE(storm, 20);
    }
    ADVANCE(untouched, 80);
    CHECK(storm_hash(storm) == storm_hash(untouched), "it differs");
    pileus_storm_destroy(storm);
    pileus_storm_destroy(untouched);
}

/* Clear air lies all around, which the host would skip if it took the number for empty. */
static void a_written_mass_gets_a_number_unless_it_is_given_one(void) {
    const char *const *sets = SETS("mp_physics=10");
    pileus_storm *storm = STORM(.overrides = sets), *told = STORM(.overrides = sets);
    ADVANCE(storm, 2);
    ADVANCE(told, 2);
    add_to_point(storm, "qg", (int[]){10, 8, 4}, 2e-3f);
    add_to_point(storm, "qr", (int[]){10, 8, 1}, 2e-3f);
    add_to_point(storm, "nr", (int[]){10, 8, 1}, 5e4f);
    CHECK(statistic(storm, "qg_max_kgkg") > 1e-3, "the hail is lost");
    whole_field hail = read_whole_field(storm, "ng"), drops = read_whole_field(storm, "nr");
    const float stones = *point_of(&hail, 10, 8, 4);
    CHECK(stones > 10.0f && stones < 1e4f && *point_of(&drops, 10, 8, 1) == 5e4f, "%g stones",
          stones);
    add_to_point(told, "ng", (int[]){10, 8, 4}, stones);
    add_to_point(told, "nr", (int[]){10, 8, 1}, 5e4f);
    add_to_point(told, "qg", (int[]){10, 8, 4}, 2e-3f);
    add_to_point(told, "qr", (int[]){10, 8, 1}, 2e-3f);
    ADVANCE(storm, 2);
    ADVANCE(told, 2);
    CHECK(storm_hash(storm) == storm_hash(told), "it differs");
    pileus_storm_destroy(storm);
    pileus_storm_destroy(told);
}

static void a_rate_is_read_as_in_the_frame_and_cannot_be_written(void) {
    pileus_storm *storm = STORM(.output = "rates", .overrides = SETS("history_fields=RATE_COND"));
    ADVANCE(storm, 32);
    whole_field rate = read_whole_field(storm, "RATE_COND");
    const field framed = field_read("rates/wrfout_d01_2000-01-01_00:08:00", "RATE_COND");
    REQUIRE(framed.count == rate.count);
    double sum = 0.0, gap = 0.0;
    for (size_t at = 0; at < rate.count; at++) {
        sum += fmax(framed.values[at], 0.0);
        gap += fabs(framed.values[at] - rate.values[at]);
    }
    CHECK(sum > 0.0 && gap == 0.0, "%g condenses, and they differ by %g", sum, gap);
    REFUSED(write_whole_field(storm, &rate), "can only be read");
    CHECK(!pileus_storm_get_field(storm, "HEAT_COND").name, "it has a rate that was not named");
    free(framed.values);
    pileus_storm_destroy(storm);
}

/* A resumed storm has only the fields' own points, so stale halos or marks would show. */
static void check_against_resumed(const char *const *sets, int steps_before) {
    pileus_storm *storm = STORM(.output = "out", .overwrite = true, .overrides = sets),
                 *unsaved = STORM(.overrides = sets);
    ADVANCE(storm, steps_before);
    ADVANCE(unsaved, steps_before);
    disturb(storm);
    disturb(unsaved);
    MUST(pileus_storm_write_checkpoint(storm, &test_error));
    pileus_storm_destroy(storm);
    storm = STORM(.output = "out", .resume = true, .overrides = sets);
    whole_field tracer = read_whole_field(storm, "tracer1");
    CHECK(*point_of(&tracer, 0, 0, 7) >= 1.0f, "the checkpoint lacks what was written");
    ADVANCE(storm, 4);
    ADVANCE(unsaved, 4);
    CHECK(storm_hash(storm) == storm_hash(unsaved), "with %s, after %d steps", sets[0],
          steps_before);
    pileus_storm_destroy(storm);
    pileus_storm_destroy(unsaved);
}

static void a_written_field_acts_as_one_from_a_checkpoint(void) {
    for (int steps = 0; steps <= 3; steps += 3) {
        check_against_resumed(SETS("history_interval=0"), steps);
        check_against_resumed(SETS(PERIODIC_X_WALLED_Y, "history_interval=0"), steps);
        check_against_resumed(SETS(TWO_DIMENSIONAL, "history_interval=0"), steps);
    }
}

static void written_winds_keep_the_sides_and_lose_their_divergence(void) {
    pileus_storm *storm = STORM(.overrides = SETS(PERIODIC_X_WALLED_Y));
    ADVANCE(storm, 2);
    const whole_field pressure = read_whole_field(storm, "pressure");
    whole_field u = read_whole_field(storm, "u");
    add_to_point(storm, "w", (int[]){3, 3, 0}, 1.0f);
    add_to_point(storm, "w", (int[]){3, 3, 8}, 1.0f);
    disturb(storm);
    whole_field later = read_whole_field(storm, "u");
    CHECK(*point_of(&later, 0, 0, 3) == *point_of(&u, 0, 0, 3) + 5.0f,
          "u changed before v and w were written");
    const double divergence = statistic(storm, "divergence_after");
    CHECK(divergence < 4.0 * statistic(storm, "divergence_rounding"), "the divergence is %g",
          divergence);
    later = read_whole_field(storm, "u");
    whole_field v = read_whole_field(storm, "v"), w = read_whole_field(storm, "w");
    CHECK(*point_of(&later, 0, 0, 3) > *point_of(&u, 0, 0, 3) + 1.0f, "the written wind is lost");
    CHECK(*point_of(&later, 0, 0, 3) == *point_of(&later, 12, 0, 3), "u is not periodic");
    CHECK(*point_of(&v, 4, 0, 3) == 0.0f && *point_of(&w, 3, 3, 0) == 0.0f &&
              *point_of(&w, 3, 3, 8) == 0.0f,
          "wind crosses a wall");
    later = read_whole_field(storm, "pressure");
    for (size_t i = 0; i < later.count; i++)
        CHECK(later.values[i] == pressure.values[i], "the pressure has changed");
    pileus_storm_destroy(storm);
}

/* A shear along x has no divergence, so it stays as it is written. */
static void a_diagnostic_follows_what_was_written(void) {
    pileus_storm *storm = STORM(.overrides = SETS("history_fields=ZVORT,REFL_10CM"));
    const pileus_storm_grid grid = pileus_storm_get_grid(storm);
    whole_field u = read_whole_field(storm, "u"), v = read_whole_field(storm, "v");
    for (size_t at = 0; at < u.count; at++)
        u.values[at] = 0.0f;
    for (size_t at = 0; at < v.count; at++)
        v.values[at] = 0.0f;
    for (int k = 0; k < grid.nz; k++)
        for (int j = 0; j < grid.ny; j++)
            for (int i = 0; i <= grid.nx; i++)
                *point_of(&u, i, j, k) = (float)(-1e-3 * grid.y_faces[j]);
    MUST(write_whole_field(storm, &u));
    MUST(write_whole_field(storm, &v));
    whole_field zeta = read_whole_field(storm, "ZVORT"),
                echo = read_whole_field(storm, "REFL_10CM");
    CHECK_NEAR(*point_of(&zeta, 0, 0, 2), 1e-3, 1e-3);
    CHECK(*point_of(&echo, 3, 3, 3) == -35.0f, "clear air has an echo");
    CHECK(write_whole_field(storm, &zeta) == PILEUS_ERROR_INPUT, "a diagnostic was written");
    CHECK(!pileus_storm_get_field(storm, "XVORT").name, "it has one that was not named");
    pileus_storm_destroy(storm);
}

static void the_output_holds_what_was_written(void) {
    const char *const *sets = SETS("frames_per_outfile=2", "restart_interval=16");
    pileus_storm *storm = STORM(.output = "first", .overrides = sets);
    add_to_point(storm, "qr", (int[]){0, 0, 0}, 0x1p-10f);
    ADVANCE(storm, 1);
    CHECK(field_value("first/wrfout_d01_2000-01-01_00:00:00", "QRAIN", 0) == 0x1p-10,
          "the first frame lacks it");
    ADVANCE(storm, 49);
    pileus_storm_destroy(storm);

    /* The first frame came with a checkpoint. The frames after it are of another storm now. */
    storm = STORM(.output = "first", .overrides = sets, .resume = true);
    pileus_storm *fresh = STORM(.output = "second", .overrides = sets);
    add_to_point(fresh, "qr", (int[]){0, 0, 0}, 0x1p-10f);
    pileus_storm *both[] = {storm, fresh};
    for (int s = 0; s < 2; s++) {
        ADVANCE(both[s], 2);
        disturb(both[s]);
        ADVANCE(both[s], 78);
        pileus_storm_destroy(both[s]);
    }
    check_success(shell("diff -r first second"));
}

static void count_alerts(const pileus_message *message, void *count) {
    *(int *)count += message->kind == PILEUS_MESSAGE_ALERT;
}

/* Notes the GPU's kernels so far after each stage. */
static uint64_t disturbed_hash(pileus_device device, int *alerts, long kernels[4]) {
    pileus_storm *storm = STORM(.device = device, .listener = count_alerts, .data = alerts);
    ADVANCE(storm, 1);
    kernels[0] = sim_counts_of(0).kernels;
    ADVANCE(storm, 1);
    disturb(storm);
    kernels[1] = sim_counts_of(0).kernels;
    ADVANCE(storm, 0);
    kernels[2] = sim_counts_of(0).kernels;
    ADVANCE(storm, 1);
    add_to_point(storm, "qv", (int[]){11, 9, 1}, 1e-3f);
    kernels[3] = sim_counts_of(0).kernels;
    ADVANCE(storm, 1);
    const uint64_t hash = storm_hash(storm);
    pileus_storm_destroy(storm);
    return hash;
}

static void no_fault_of_a_gpu_loses_what_was_written(void) {
    long kernels[4], unused[4];
    int alerts = 0;
    const uint64_t right = disturbed_hash(PILEUS_DEVICE_CPU, &alerts, unused);
    MUST(unsetenv("CUDA_VISIBLE_DEVICES"));
    may_use_gpu = true;
    sim_reset();
    CHECK(disturbed_hash(PILEUS_DEVICE_GPU, &alerts, unused) == right, "the GPU differs");
    sim_reset();
    CHECK(disturbed_hash(PILEUS_DEVICE_AUTO, &alerts, kernels) == right && alerts == 0 &&
              kernels[0] > 0,
          "a sound GPU was not used");
    for (int f = 0; f < 6; f++) {
        char fault[64];
        snprintf(fault, sizeof fault, "0:%s:%ld", f < 4 ? "kernel" : "wrong",
                 kernels[f < 4 ? f : 2 * f - 7] + 3);
        MUST(setenv("PILEUS_SIM_FAULT", fault, 1));
        sim_reset();
        alerts = 0;
        CHECK(disturbed_hash(PILEUS_DEVICE_AUTO, &alerts, unused) == right && alerts == 1,
              "%s gave %d alerts", fault, alerts);
    }
    MUST(unsetenv("PILEUS_SIM_FAULT"));
    sim_reset();
    may_use_gpu = false;
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_fields_are_described),
                               TEST(a_written_mass_gets_a_number_unless_it_is_given_one),
                               TEST(a_rate_is_read_as_in_the_frame_and_cannot_be_written),
                               TEST(writing_back_what_was_read_changes_nothing),
                               TEST(a_written_field_acts_as_one_from_a_checkpoint),
                               TEST(written_winds_keep_the_sides_and_lose_their_divergence),
                               TEST(a_diagnostic_follows_what_was_written),
                               TEST(the_output_holds_what_was_written),
                               TEST(no_fault_of_a_gpu_loses_what_was_written)};
    return user_run_suite(tests, COUNT_OF(tests), argc, argv);
}
