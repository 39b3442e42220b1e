/* The first guess of the pressure may save iterations, and must change nothing else. */
#include "tests/storm/iteration/rough.h"

/* A constant in the guesses stands for the roundings of many steps. Only the last step's three may
 * show in the pressure. */
static void the_pressure_of_a_closed_domain_does_not_drift(void) {
    storm_rig rigs[2];
    for (int n = 0; n < 2; n++) {
        load_rough(&rigs[n], &world, &ROUGH_CASES[0], 200.0);
        rig_create(&rigs[n]);
        FOR_EACH_FIELD (f, rig_table(&rigs[n]), IS_GUESS)
            FOR_EACH_POINT (&rigs[n], FIELD_THETA, x, y, z) {
                *rig_at(&rigs[n], f, x, y, z) = (float)n;
            }
        rig_begin(&rigs[n]);
        rig_step_to(&rigs[n], 10);
        rig_fetch(&rigs[n]);
    }
    const int pressure = rig_table(rigs)->pressure;
    CHECK_NEAR(greatest_difference(rigs, rigs + 1, pressure, pressure), GUESSES, 0.05);
    rig_close(&rigs[0]);
    rig_close(&rigs[1]);
}

/* Each step damps w to about a hundredth at the lid. */
static void the_guess_changes_no_wind_under_strong_damping(void) {
    grid_case grid = ROUGH_CASES[4];
    grid.sets = HILL "e_we=22 e_sn=3 damp_opt=3 dampcoef=50";
    storm_rig rigs[2];
    uint64_t seed = 1;
    for (int n = 0; n < 2; n++) {
        load_rough(&rigs[n], &world, &grid, 0.0);
        rig_create(&rigs[n]);
        FOR_EACH_FIELD (f, rig_table(&rigs[n]), IS_GUESS)
            FOR_EACH_POINT (&rigs[n], f, x, y, z) {
                *rig_at(&rigs[n], f, x, y, z) = (float)(n * 10.0 * random_uniform(&seed));
            }
        rig_begin(&rigs[n]);
        rig_step_to(&rigs[n], 5);
        rig_fetch(&rigs[n]);
    }
    const double worst = greatest_difference(rigs, rigs + 1, FIELD_U, FIELD_W);
    CHECK(worst > 0.0 && worst < 1e-4, "the winds differ by %g m/s", worst);
    rig_close(&rigs[0]);
    rig_close(&rigs[1]);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_pressure_of_a_closed_domain_does_not_drift),
                               TEST(the_guess_changes_no_wind_under_strong_damping)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
