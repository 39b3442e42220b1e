/* What the pressure's iteration leaves, how long it takes, and how it fails. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "src/storm/tables.h"
#include "tests/storm/iteration/rough.h"

/* The low side of a cell. From here on, the mass fluxes are worked out afresh in 64 bits. */
typedef struct cell_side {
    const storm_rig *rig;
    int axis, x, y;
} cell_side;

static case_column column_beside(cell_side side, int back) {
    return column_for(&side.rig->storm, side.x - back * (side.axis == AXIS_X),
                      side.y - back * (side.axis == AXIS_Y));
}

static double width_beside(cell_side side, int back) {
    const case_axis *axis = axis_of(&side.rig->storm, side.axis);
    return cell_width(axis, cell_inside(axis, (side.axis == AXIS_X ? side.x : side.y) - back));
}

static double side_mass(cell_side side, int z) {
    return z < 0 ? 0.0
                 : (width_beside(side, 1) * cell_mass(column_beside(side, 0), z) +
                    width_beside(side, 0) * cell_mass(column_beside(side, 1), z)) /
                       (width_beside(side, 0) + width_beside(side, 1));
}

static double side_flux(cell_side side, int z) {
    return side_mass(side, z) * (double)*rig_at(side.rig, FIELD_U + side.axis, side.x, side.y, z);
}

static double climbing_flux(cell_side side, int z) {
    const storm_case *storm = &side.rig->storm;
    const double rise = mass_below(storm, face_height(column_beside(side, 0), z)) -
                        mass_below(storm, face_height(column_beside(side, 1), z));
    return 2.0 * rise / (width_beside(side, 0) + width_beside(side, 1)) *
           (side_flux(side, z - 1) + side_flux(side, z)) /
           (side_mass(side, z - 1) + side_mass(side, z));
}

static cell_side high_side(const storm_rig *rig, int axis, int x, int y) {
    return (cell_side){rig, axis, x + (axis == AXIS_X), y + (axis == AXIS_Y)};
}

static double level_flux(const storm_rig *rig, int x, int y, int z) {
    double flux = air_at_face(column_at(&rig->storm, x, y), z).density *
                  (double)*rig_at(rig, FIELD_W, x, y, z);
    for (int axis = AXIS_X; axis <= AXIS_Y && z < rig->storm.z.cells; axis++)
        flux -= 0.5 * (climbing_flux((cell_side){rig, axis, x, y}, z) +
                       climbing_flux(high_side(rig, axis, x, y), z));
    return flux;
}

/* The greatest divergence times the cell's shorter side, over the greatest wind. The ground's cell
 * counts too. */
static double true_residual(const storm_rig *rig) {
    double worst = 0.0, fastest = 10.0;
    FOR_EACH_POINT (rig, FIELD_THETA, x, y, z) {
        double loss = level_flux(rig, x, y, z + 1) - (z > 0 ? level_flux(rig, x, y, z) : 0.0),
               shorter = HUGE_VAL;
        for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
            const cell_side low = {rig, axis, x, y};
            fastest = fmax(fastest, fabs((double)*rig_at(rig, FIELD_U + axis, x, y, z)));
            if (axis_of(&rig->storm, axis)->cells == 1)
                continue;
            loss += (side_flux(high_side(rig, axis, x, y), z) - side_flux(low, z)) /
                    width_beside(low, 0);
            shorter = fmin(shorter, width_beside(low, 0));
        }
        loss = fmax(fabs(loss), z == 0 ? fabs(level_flux(rig, x, y, 0)) : 0.0);
        worst = fmax(worst, loss * shorter / cell_mass(column_at(&rig->storm, x, y), z));
    }
    return worst / fastest;
}

/* The tolerance is 1e-6. The rest is for the rounding of the masses and the fluxes. */
static void the_true_residual_is_within_the_tolerance(void) {
    for (int c = 0; c < COUNT_OF(ROUGH_CASES); c++) {
        storm_rig rig;
        load_rough(&rig, &world, &ROUGH_CASES[c], 200.0);
        rig_start(&rig);
        const double unprojected = rig_survey(&rig).divergence_after;
        CHECK(true_residual(&rig) > 1e-2, "case %d starts with no divergence", c);
        for (int step = 1; step <= 4; step += 3) {
            rig_step_to(&rig, step);
            const storm_statistics s = rig_survey(&rig);
            rig_fetch(&rig);
            CHECK(true_residual(&rig) < 1.3e-6, "case %d has %g", c, true_residual(&rig));
            CHECK(s.divergence_after < 0.1 * s.divergence_allowed &&
                      s.divergence_allowed < 1e-2 * unprojected,
                  "case %d leaves %g of %g", c, s.divergence_after, s.divergence_allowed);
        }
        rig_close(&rig);
    }
}

static void blow_evenly(storm_rig *rig, float speed) {
    for (int f = FIELD_U; f <= FIELD_V; f++)
        FOR_EACH_POINT (rig, f, x, y, z) {
            *rig_at(rig, f, x, y, z) = f == FIELD_U ? speed : 0.0f;
        }
}

/* A ridge 1 km high under a lid at 20 km, whose greatest slope is 0.65 of its height over its half
 * width. It has five cells in that, and square ones at a slope of 0.5. */
static void create_ridge(storm_rig *rig, double slope) {
    char sets[256];
    snprintf(sets, sizeof sets,
             "hill_shape='agnesi' hill_height=1000 hill_half_width=%g dx=%g dy=250 e_we=129 e_sn=3 "
             "e_vert=81 ztop=20000 dz_lowest=250 time_step=1 bubble_amplitude=0",
             650.0 / slope, 130.0 / slope);
    load_rough(rig, &world, &(grid_case){sets, {LOOP, LOOP, LOOP, LOOP}}, 0.0);
    rig_create(rig);
}

/* The counts are those of a model in 64 bits, which cut the divergence by 1e-6. A second round,
 * from the true residual, may cost one more. */
static void an_even_wind_is_projected_in_few_iterations(void) {
    static const double SLOPES[] = {0.1, 0.3, 0.5, 1.0, 2.0};
    static const int EXPECTED[] = {5, 7, 9, 12, 20};
    for (int s = 0; s < COUNT_OF(SLOPES); s++) {
        storm_rig rig;
        create_ridge(&rig, SLOPES[s]);
        blow_evenly(&rig, 10.0f);
        rig_begin(&rig);
        MUST(storm_model_take_up(rig.model, true, &test_error));
        const int count = counts_of(&rig).most;
        CHECK(count > EXPECTED[s] / 2 && count <= EXPECTED[s] + 1, "slope %g took %d", SLOPES[s],
              count);
        rig_close(&rig);
    }
}

/* Without the last step's changes as a guess, these solves take twice as many. */
static void a_smooth_flow_takes_about_two_iterations(void) {
    storm_rig rig;
    create_ridge(&rig, 0.5);
    blow_evenly(&rig, 10.0f);
    rig_begin(&rig);
    rig_step_to(&rig, 3);
    const iteration_counts before = counts_of(&rig);
    rig_step_to(&rig, 13);
    const iteration_counts after = counts_of(&rig);
    CHECK(after.solves - before.solves == 30 && after.iterations - before.iterations <= 60,
          "they took %lld", (long long)(after.iterations - before.iterations));
    rig_close(&rig);
}

static void still_air_stays_exactly_still(void) {
    storm_rig rig;
    create_ridge(&rig, 1.0);
    blow_evenly(&rig, 0.0f);
    rig_begin(&rig);
    MUST(storm_model_take_up(rig.model, true, &test_error));
    const storm_statistics s = rig_survey(&rig);
    CHECK(s.u.least == 0.0 && s.u.greatest == 0.0 && s.w.least == 0.0 && s.w.greatest == 0.0 &&
              counts_of(&rig).solves == 1 && counts_of(&rig).iterations == 0,
          "w reaches %g", s.w.greatest);
    rig_close(&rig);
}

/* Flux form turns what divergence is left into a change of the tracer. */
static void a_uniform_tracer_stays_uniform(void) {
    storm_rig rig;
    grid_case grid = ROUGH_CASES[0];
    grid.sets = HILL "e_we=20 e_sn=11 tracer_adv_opt=1"; /* the usual limiter would hide it */
    load_rough(&rig, &world, &grid, 200.0);
    rig.storm.tracer_count = 1;
    rig.storm.tracers[0] = (case_region){{-1e9, -1e9, -1e9}, {1e9, 1e9, 1e9}};
    rig_start(&rig);
    rig_step_to(&rig, 100);
    rig_fetch(&rig);
    const int tracer = rig_table(&rig)->first_tracer;
    double worst = 0.0;
    FOR_EACH_POINT (&rig, tracer, x, y, z) {
        worst = fmax(worst, fabs((double)*rig_at(&rig, tracer, x, y, z) - 1.0));
    }
    CHECK(worst < 2e-6, "it is off by %g", worst);
    rig_close(&rig);
}

static double mean_divergence_left(storm_rig *rig, int steps) {
    double sum = 0.0;
    for (int step = 1; step <= steps; step++) {
        rig_step_to(rig, step);
        sum += rig_survey(rig).divergence_after;
    }
    rig_fetch(rig);
    return sum / steps;
}

/* The winds reach 30 m/s, where one rounding is 2e-6. The greatest of the divergence's rounding
 * errors varies by chance, so it is averaged over the steps. */
static void multigrid_gives_the_direct_solvers_winds(void) {
    enum { STEPS = 20, CALM = 2 };
    static const grid_case GRIDS[] = {{STRETCHED, {LOOP, LOOP, LOOP, LOOP}},
                                      {STRETCHED "noise_amplitude=2", {OPEN, OPEN, OPEN, OPEN}},
                                      [CALM] = {STRETCHED, {WALL, OPEN, OPEN, WALL}},
                                      {"dy=1500", {OPEN, OPEN, WALL, WALL}},
                                      {HILL, {OPEN, OPEN, OPEN, OPEN}}};
    for (int c = 0; c < COUNT_OF(GRIDS); c++) {
        storm_rig rigs[2];
        double left[2];
        for (int n = 0; n < 2; n++) {
            const text_value sets =
                formatted("%s e_we=34 e_sn=21 pressure_depth=%d", GRIDS[c].sets, 3 * n);
            grid_case grid = GRIDS[c];
            grid.sets = sets.text;
            load_rough(&rigs[n], &world, &grid, 0.0);
            rig_create(&rigs[n]);
            if (c == CALM)
                blow_evenly(&rigs[n], 0.0f);
            rig_begin(&rigs[n]);
            left[n] = mean_divergence_left(&rigs[n], STEPS);
        }
        const double worst = greatest_difference(rigs, rigs + 1, FIELD_U, FIELD_W);
        CHECK(worst > 0.0 && worst < 2e-5, "case %d differs by %g m/s", c, worst);
        CHECK(left[1] < 1.1 * left[0], "case %d leaves %g, not %g", c, left[1], left[0]);
        rig_close(&rigs[0]);
        rig_close(&rigs[1]);
    }
}

/* Such layers give the residual a net source that is large beside the tolerance. */
static void thin_layers_in_a_closed_domain_take_few_iterations(void) {
    const grid_case grid = {"hill_shape='bell' hill_height=2500 hill_half_width=6000 e_we=41 "
                            "e_sn=41 e_vert=51 dx=3000 dy=3000 ztop=18000 dz_lowest=1 "
                            "pressure_depth=2 bubble_amplitude=0",
                            {LOOP, LOOP, LOOP, LOOP}};
    storm_rig rig;
    load_rough(&rig, &world, &grid, 0.0);
    rig_start(&rig);
    rig_step_to(&rig, 3);
    CHECK(counts_of(&rig).most < 20, "a solve took %d", counts_of(&rig).most);
    rig_close(&rig);
}

static void the_steepest_ground_that_is_allowed_can_start(void) {
    const grid_case grid = {"hill_shape='agnesi' hill_height=5500 hill_half_width=1800 e_we=401 "
                            "e_sn=3 e_vert=101 dx=50 dy=50 ztop=18000 dz_lowest=2 time_step=0.04 "
                            "shear_scale=2",
                            {WALL, WALL, LOOP, LOOP}};
    storm_rig rig;
    load_rough(&rig, &world, &grid, 0.0);
    rig_start(&rig);
    rig_step_to(&rig, 2);
    CHECK(counts_of(&rig).most == MOST_ITERATIONS, "the case needs no second solve");
    rig_close(&rig);
}

static void check_message(pileus_status status, const char *first, const char *last) {
    CHECK(status == PILEUS_ERROR_RESULT && strstr(test_error.message, first) &&
              strstr(test_error.message, " km, ") && strstr(test_error.message, last),
          "status %d: %s", status, test_error.message);
}

static void a_solve_that_does_not_converge_stops_the_run(void) {
    storm_rig rig;
    load_cliffs(&rig, &world);
    rig_start(&rig);
    check_message(storm_model_take_up(rig.model, true, &test_error), "did not converge", "smooth");
    rig_close(&rig);

    load_cliffs(&rig, &world);
    rig_start(&rig);
    check_message(rig_try_step(&rig), "did not converge in 50 iterations", "smooth");
    CHECK(counts_of(&rig).most == MOST_ITERATIONS, "it took %d", counts_of(&rig).most);
    rig_close(&rig);
}

static void a_flow_with_no_bound_is_blamed_on_the_time_step(void) {
    storm_rig rig;
    load_rough(&rig, &world, &ROUGH_CASES[1], 200.0);
    rig_create(&rig);
    *rig_at(&rig, FIELD_U, 5, 5, 5) = NAN;
    rig_begin(&rig);
    check_message(rig_try_step(&rig), "unstable", "time_step");
    CHECK(counts_of(&rig).iterations == 0, "it iterated on NaN");
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_true_residual_is_within_the_tolerance),
                               TEST(an_even_wind_is_projected_in_few_iterations),
                               TEST(a_smooth_flow_takes_about_two_iterations),
                               TEST(still_air_stays_exactly_still),
                               TEST(a_uniform_tracer_stays_uniform),
                               TEST(multigrid_gives_the_direct_solvers_winds),
                               TEST(thin_layers_in_a_closed_domain_take_few_iterations),
                               TEST(the_steepest_ground_that_is_allowed_can_start),
                               TEST(a_solve_that_does_not_converge_stops_the_run),
                               TEST(a_flow_with_no_bound_is_blamed_on_the_time_step)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
