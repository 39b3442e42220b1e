/* pileus run with the toy scheme of tests/physics/drizzle, which has other species than WSM5 and
 * one more total. */
#include <math.h>
#include <stdlib.h>

#include "tests/run/small_storm.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define CLOSED                                                                                     \
    RUN FEW_COLUMNS(9) "--set mp_physics=99 --set open_xs=f --set open_xe=f --set periodic_x=t "   \
                       "--set open_ys=f --set open_ye=f --set periodic_y=t "
#define OPEN RUN FEW_COLUMNS(9) "--set mp_physics=99 "

static double sum_of(const char *path, const char *name) {
    const field read = field_read(path, name);
    double sum = read.values ? 0.0 : NAN;
    for (size_t at = 0; read.values && at < read.count; at++)
        sum += read.values[at] == NC_FILL_FLOAT ? 0.0 : read.values[at];
    free(read.values);
    return sum;
}

/* In the last row of a run's statistics. */
static double statistic(const char *folder, const char *name) {
    const outcome *found = shell("awk -F, 'NR == 1 {for (c = NF; c && $c != \"%s\"; c--);} END "
                                 "{print c ? $c : \"nan\"}' %s/stats.csv",
                                 name, folder);
    return strtod(found->out, NULL);
}

static void its_fields_are_in_the_history_the_statistics_and_the_budget(void) {
    check_success(pileus(1, CLOSED "--minutes 20 --device cpu -o closed"));
    const char *frame = "closed" FRAME_AT("20");
    CHECK(sum_of(frame, "QDRIZZLE") > 0.0 && sum_of(frame, "DYE") == 0.0 &&
              isnan(sum_of(frame, "QSNOW")),
          "the history has other fields");
    const double drizzle =
        statistic("closed", "qd_mass_kg") / statistic("closed", "water_total_kg");
    CHECK(drizzle > 1e-4 && statistic("closed", "qd_max_kgkg") > 0.0, "%g of the water is drizzle",
          drizzle);
    CHECK(fabs(statistic("closed", "water_change")) < 1e-6, "the budget is open");
}

/* The grid moves, so the ground has cells that it has left behind. */
static void its_bits_are_the_same_on_ranks_and_gpus_and_across_a_restart(void) {
    check_success(pileus(1, OPEN "--minutes 20 --device cpu -o whole"));
    check_success(pileus(3, OPEN "--minutes 15 --device cpu -o parts"));
    check_success(pileus_with("PILEUS_CUDA_MODULE=\"$SIM\"", 1,
                              OPEN "--minutes 20 --device gpu --resume -o parts"));
    check_success(shell(SAME_RUNS "whole parts"));
    const double drizzle = sum_of("whole/ground.nc", "DRIZZLENC"),
                 drops = sum_of("whole/ground.nc", "DROPSNC");
    CHECK(drizzle > 0.0 && drops > 0.0, "%g and %g mm have landed", drizzle, drops);
    CHECK_NEAR(sum_of("whole/ground.nc", "RAINNC"), drizzle + drops, 1e-5);
}

static void a_run_with_another_scheme_can_replace_it(void) {
    check_success(pileus(1, OPEN "--minutes 0 --device cpu -o either"));
    check_success(
        pileus(1, OPEN "--minutes 0 --device cpu --set mp_physics=4 --overwrite -o either"));
    CHECK(statistic("either", "qs_max_kgkg") == 0.0 && isnan(statistic("either", "qd_max_kgkg")),
          "the columns are not WSM5's");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    unsetenv("CUDA_VISIBLE_DEVICES"); /* the GPUs are simulated ones */
    const test_case tests[] = {TEST(its_fields_are_in_the_history_the_statistics_and_the_budget),
                               TEST(its_bits_are_the_same_on_ranks_and_gpus_and_across_a_restart),
                               TEST(a_run_with_another_scheme_can_replace_it)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
