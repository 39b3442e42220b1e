/* pileus run with graupel, numbers and rates: the same files from any ranks and devices. */
#include <stdlib.h>

#include "tests/run/small_storm.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=2 "
#define STORM                                                                                      \
    RUN FEW_COLUMNS(9) "--set history_interval=15 --set history_fields=DEFAULT,RATES "             \
                       "--set mp_physics=%d "

/* It stops at a frame and between two. The GPU goes wrong in the second step after the resume. */
static void check_same_files(int mp_physics) {
    check_success(shell("rm -rf whole parts"));
    check_success(pileus(1, STORM "--minutes 30 --device cpu -o whole", mp_physics));
    check_success(pileus(3, STORM "--minutes 15 --device cpu -o parts", mp_physics));
    check_success(
        pileus_with(SIM, 1, "run --threads 1 --minutes 17 --device gpu --resume -o parts"));
    const outcome *faulty =
        pileus_with(SIM "PILEUS_SIM_FAULT=1:wrong:14:microphysics", 2,
                    "run --threads 1 --minutes 30 --balance off --resume -o parts");
    if (check_success(faulty))
        CHECK_HAS(faulty->err, "wrong numbers");
    check_success(shell(SAME_RUNS "whole parts"));
}

static void with_graupel(void) {
    check_same_files(6);
    const field graupel = field_read("whole" FRAME_AT("30"), "QGRAUP");
    size_t cells = 0;
    for (size_t at = 0; at < graupel.count; at++)
        cells += graupel.values[at] > 1e-5;
    CHECK(cells > 10, "%zu cells have graupel", cells);
    free(graupel.values);
}

static void with_numbers_that_go_wherever_their_masses_do(void) {
    static const char *const PAIRS[][2] = {
        {"QRAIN", "QNRAIN"}, {"QICE", "QNICE"}, {"QSNOW", "QNSNOW"}, {"QGRAUP", "QNGRAUPEL"}};
    check_same_files(10);
    for (int p = 0; p < COUNT_OF(PAIRS); p++) {
        const field mass = field_read("whole" FRAME_AT("30"), PAIRS[p][0]),
                    number = field_read("whole" FRAME_AT("30"), PAIRS[p][1]);
        REQUIRE(mass.values && number.values);
        size_t cells = 0, wrong = 0;
        for (size_t at = 0; at < mass.count; at++) {
            cells += mass.values[at] > 0.0;
            wrong += mass.values[at] > 0.0 ? !(number.values[at] > 0.0) : number.values[at] != 0.0;
        }
        CHECK(cells > 10 && wrong == 0, "%s: %zu cells, %zu wrong", PAIRS[p][1], cells, wrong);
        free(mass.values);
        free(number.values);
    }
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    unsetenv("CUDA_VISIBLE_DEVICES"); /* the GPUs are simulated ones */
    const test_case tests[] = {TEST(with_graupel),
                               TEST(with_numbers_that_go_wherever_their_masses_do)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
