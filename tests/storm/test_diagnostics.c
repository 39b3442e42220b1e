/* The diagnostics and the storm's statistics against flows whose answers are known, and the budget
 * of w against w itself. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/constants.h"
#include "src/storm/tables.h"
#include "tests/storm/channel.h"

#define ALL_DIAGNOSTICS "history_fields=XVORT,YVORT,ZVORT,BUOYANCY,TILTING,STRETCHING "

#define HILL "frame_u=0 frame_v=0 hill_shape=bell hill_height=3000 "

static const double CORIOLIS = 1e-3;

static double length_of(const storm_case *storm, int axis) {
    return axis_of(storm, axis)->face[axis_of(storm, axis)->cells];
}

/* The widest cells become three times as wide as the finest, smoothly across a periodic side. */
static void stretch(storm_case *storm, int along) {
    const case_axis *axis = axis_of(storm, along);
    const double length = length_of(storm, along);
    for (int i = 1; i < axis->cells; i++) {
        const double angle = 2.0 * M_PI * i / axis->cells;
        axis->face[i] = length * (angle + 0.5 * (sin(angle + 1.0) - sin(1.0))) / (2.0 * M_PI);
    }
}

/* Each wind is a product of waves along the axes. This gives its derivative along one of them, or
 * with CENTRES the wind. The phases leave a gradient at every side, and no w at the ground. */
static double wave(const storm_case *storm, int of, int along, const double *place) {
    double product = 10.0;
    for (int axis = 0; axis < AXES; axis++) {
        const double number = (axis == AXIS_Z ? 1.0 : 2.0) * M_PI / length_of(storm, axis),
                     angle = number * place[axis] + (of == axis ? 0.0 : 0.4 + 0.3 * of);
        if (axis_of(storm, axis)->cells == 1)
            product *= axis != along;
        else
            product *= axis == along ? number * cos(angle) : sin(angle);
    }
    return product;
}

static void place_of(const storm_case *storm, int faces, const int *point, double *place) {
    for (int axis = 0; axis < AXES; axis++)
        place[axis] = axis == faces ? axis_of(storm, axis)->face[point[axis]]
                                    : cell_middle(axis_of(storm, axis), point[axis]);
    const int i = point[AXIS_X], j = point[AXIS_Y], k = point[AXIS_Z];
    const case_column own = column_for(storm, i, j),
                      low = column_for(storm, i - (faces == AXIS_X), j - (faces == AXIS_Y));
    place[AXIS_Z] = faces == AXIS_Z ? face_height(own, k)
                                    : 0.5 * (centre_height(low, k) + centre_height(own, k));
}

static double exact_diagnostic(const storm_case *storm, int diagnostic, const double *at) {
    double d[AXES][AXES];
    for (int of = 0; of < AXES; of++)
        for (int along = 0; along < AXES; along++)
            d[of][along] = wave(storm, of, along, at);
    const double xi = d[2][1] - d[1][2], eta = d[0][2] - d[2][0], zeta = d[1][0] - d[0][1];
    const double exact[FLOW_DIAGNOSTICS] = {[X_VORTICITY] = xi,
                                            [Y_VORTICITY] = eta,
                                            [Z_VORTICITY] = zeta,
                                            [VORTICITY_TILTING] = xi * d[2][0] + eta * d[2][1],
                                            [VORTICITY_STRETCHING] =
                                                -(zeta + CORIOLIS) * (d[0][0] + d[1][1])};
    return exact[diagnostic];
}

typedef struct wave_case {
    side_kind x_low, x_high, y_low, y_high;
    bool is_line, has_hill;
} wave_case;

/* Each diagnostic's greatest error anywhere, as a share of its greatest value. */
static void find_errors(wave_case sides, int cells, double *errors) {
    char sets[256];
    snprintf(sets, sizeof sets,
             ALL_DIAGNOSTICS "mp_physics=0 e_we=%d e_sn=%d e_vert=%d dx=%d dy=%d %s", cells + 1,
             sides.is_line ? 3 : cells + 1, cells + 1, 32000 / cells, 48000 / cells,
             sides.has_hill ? HILL "hill_half_width=8000" : "");
    storm_rig rig;
    rig_load(&rig, &world, "supercell", sets);
    storm_case *storm = &rig.storm;
    storm->x.low = sides.x_low, storm->x.high = sides.x_high;
    storm->y.low = sides.y_low, storm->y.high = sides.y_high;
    storm->dynamics.coriolis = (float)CORIOLIS;
    for (int axis = 0; axis < AXES; axis++)
        stretch(storm, axis);
    rig_create(&rig);
    double place[AXES];
    for (int of = 0; of < AXES; of++)
        FOR_EACH_POINT (&rig, wind_field(of), x, y, z) {
            place_of(storm, of, (int[]){x, y, z}, place);
            *rig_at(&rig, wind_field(of), x, y, z) = (float)wave(storm, of, CENTRES, place);
        }
    rig_begin(&rig);
    rig_fetch(&rig);
    for (int d = 0; d < FLOW_DIAGNOSTICS; d++) {
        double error = 0.0, greatest = 0.0;
        FOR_EACH_POINT (&rig, FIELD_THETA, x, y, z) {
            place_of(storm, CENTRES, (int[]){x, y, z}, place);
            const double exact = exact_diagnostic(storm, d, place),
                         found = *rig_at(&rig, diagnostic_row(rig_table(&rig), d), x, y, z);
            error = fmax(error, fabs(found - exact));
            greatest = fmax(greatest, fabs(exact));
        }
        errors[d] = error / greatest;
    }
    rig_close(&rig);
}

static void vorticity_and_its_sources_are_of_second_order_on_stretched_and_sloping_grids(void) {
    static const wave_case CASES[] = {
        {SIDE_OPEN, SIDE_WALL, SIDE_PERIODIC, SIDE_PERIODIC, false},
        {SIDE_PERIODIC, SIDE_PERIODIC, SIDE_WALL, SIDE_OPEN, false},
        {SIDE_WALL, SIDE_OPEN, SIDE_PERIODIC, SIDE_PERIODIC, true},
        {SIDE_OPEN, SIDE_OPEN, SIDE_OPEN, SIDE_OPEN, .has_hill = true}};
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        double coarse[FLOW_DIAGNOSTICS], fine[FLOW_DIAGNOSTICS];
        find_errors(CASES[c], 20, coarse);
        find_errors(CASES[c], 40, fine);
        for (int d = 0; d < FLOW_DIAGNOSTICS; d++)
            CHECK(d == AIR_BUOYANCY || (fine[d] < 0.03 && coarse[d] > 3.3 * fine[d]),
                  "case %d, diagnostic %d: errors of %.3g and %.3g", c, d, coarse[d], fine[d]);
    }
}

static void buoyancy_counts_warmth_vapour_and_rain(void) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell", ALL_DIAGNOSTICS "e_we=7 e_sn=7 e_vert=9");
    rig.storm.bubble_count = 0;
    rig_create(&rig);
    *rig_at(&rig, FIELD_THETA, 1, 2, 3) += 2.0f;
    *rig_at(&rig, FIELD_QV, 2, 2, 3) += 3e-3f;
    *rig_at(&rig, rig_field(&rig, "qr"), 3, 2, 3) = 5e-3f;
    rig_begin(&rig);
    rig_fetch(&rig);
    const float *row = rig_at(&rig, diagnostic_row(rig_table(&rig), AIR_BUOYANCY), 0, 2, 3);
    CHECK(row[0] == 0.0f, "air at rest has %g", (double)row[0]);
    CHECK_NEAR(row[1], GRAVITY * 2.0 / rig.storm.level[3].theta, 1e-3);
    CHECK_NEAR(row[2], GRAVITY * 0.608 * 3e-3, 1e-2);
    CHECK_NEAR(row[3], -GRAVITY * 5e-3, 1e-2);
    rig_close(&rig);
}

/* The air turns as a solid, and rises at 4 m/s. The chill of the western columns falls linearly to
 * none at 3000 m, and so to 1 K at 2500 m or at 2000 m. The cold air aloft does not count. */
static void the_statistics_measure_a_vortex_and_a_cold_pool(void) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell", "mp_physics=0 e_we=10 e_sn=8 e_vert=31 dz_lowest=100");
    const storm_case *storm = &rig.storm;
    rig.storm.bubble_count = 0;
    rig_create(&rig);
    FOR_EACH_POINT (&rig, FIELD_U, x, y, z)
        *rig_at(&rig, FIELD_U, x, y, z) = (float)(-0.002 * cell_middle(&storm->y, y));
    FOR_EACH_POINT (&rig, FIELD_V, x, y, z)
        *rig_at(&rig, FIELD_V, x, y, z) = (float)(0.002 * cell_middle(&storm->x, x));
    FOR_EACH_POINT (&rig, FIELD_THETA, x, y, z) {
        const double share = 1.0 - cell_middle(&storm->z, z) / 3000.0;
        const double chill = x == 0 ? 6.0 * share : x < 3 ? 3.0 * share : 0.9;
        *rig_at(&rig, FIELD_THETA, x, y, z) -= (float)(z == 25 ? 5.0 : chill);
        *rig_at(&rig, FIELD_W, x, y, z) = z > 0 ? 4.0f : 0.0f;
    }
    rig_begin(&rig);
    const storm_statistics s = rig_survey(&rig);
    CHECK_NEAR(s.lowest_vorticity, 0.004, 1e-5);
    CHECK_NEAR(s.updraft_helicity, 4.0 * 0.004 * 3000.0, 1e-5);
    CHECK_NEAR(s.cold_pool.area, storm->x.face[3] * length_of(storm, AXIS_Y), 1e-12);
    CHECK_NEAR(s.cold_pool.greatest_depth, 2500.0, 1e-4);
    CHECK_NEAR(s.cold_pool.mean_depth, (2500.0 + 2.0 * 2000.0) / 3.0, 1e-4);
    rig_close(&rig);
}

/* The vortex lies in a shear that would add half as much again along the levels. Only one column on
 * the hill's flank rises, and its chill is 1 K at 2000 m above its ground. Its cloud is the higher
 * of two, though it is on the lower level. */
static void the_statistics_take_true_heights_over_terrain(void) {
    enum { FLANK_X = 4, FLANK_Y = 5 };
    storm_rig rig;
    rig_load(&rig, &world, "supercell", HILL "hill_half_width=6000 e_we=14 e_sn=12 e_vert=21");
    rig.storm.bubble_count = 0;
    rig_create(&rig);
    const storm_case *storm = &rig.storm;
    double at[AXES];
    for (int of = AXIS_X; of <= AXIS_Y; of++)
        FOR_EACH_POINT (&rig, wind_field(of), x, y, z) {
            place_of(storm, of, (int[]){x, y, z}, at);
            *rig_at(&rig, wind_field(of), x, y, z) =
                (float)(of == AXIS_X ? -0.002 * at[AXIS_Y]
                                     : 0.002 * at[AXIS_X] + 0.01 * at[AXIS_Z]);
        }
    const case_column flank = column_at(storm, FLANK_X, FLANK_Y);
    const double ground = face_height(flank, 0);
    for (int z = 0; z < storm->z.cells; z++) {
        const double above = face_height(flank, z) - ground;
        *rig_at(&rig, FIELD_W, FLANK_X, FLANK_Y, z) = z == 15 ? 9.0f : above > 1000.0 ? 4.0f : 0.0f;
        *rig_at(&rig, FIELD_THETA, FLANK_X, FLANK_Y, z) -=
            (float)fmax(3.0 - 1e-3 * (centre_height(flank, z) - ground), 0.0);
    }
    *rig_at(&rig, rig_field(&rig, "qc"), FLANK_X, FLANK_Y, 4) = 1e-3f;
    *rig_at(&rig, rig_field(&rig, "qc"), 0, 0, 5) = 1e-3f;
    rig_begin(&rig);
    const storm_statistics s = rig_survey(&rig);
    CHECK_NEAR(s.lowest_vorticity, 0.004, 1e-4);
    CHECK_NEAR(s.updraft_helicity, 4.0 * 0.004 * 3000.0, 1e-4);
    CHECK_NEAR(s.cold_pool.greatest_depth, 2000.0, 1e-4);
    CHECK_NEAR(s.updraft_at[AXIS_Z], face_height(flank, 15), 0.0);
    CHECK_NEAR(s.cloud_top, centre_height(flank, 4), 0.0);
    CHECK_NEAR(s.mass[rig_field(&rig, "qc")],
               1e-3 * (cell_mass(flank, 4) + cell_mass(column_at(storm, 0, 0), 5)) * 1e6, 1e-6);
    rig_close(&rig);
}

static storm_statistics survey_after_a_minute(const char *folder, const char *sets) {
    storm_rig rig;
    rig_load(&rig, &world, folder, sets);
    rig_start(&rig);
    rig_run_to(&rig, 60.0);
    const storm_statistics s = rig_survey(&rig);
    rig_close(&rig);
    return s;
}

#define THIN_LAYERS "e_we=41 dx=500 e_vert=41 ztop=4000 time_step=5 "

/* In the thermal, the air crosses layers faster than columns. Over the ridge, it only climbs. */
static void the_courant_number_counts_the_air_that_crosses_the_levels(void) {
    const storm_statistics flat = survey_after_a_minute("dry_bubble", THIN_LAYERS),
                           nearly = survey_after_a_minute(
                               "dry_bubble", THIN_LAYERS
                               "hill_shape=agnesi hill_height=0.01 hill_half_width=2000");
    CHECK_NEAR(flat.courant, flat.w.greatest * 5.0 / 100.0, 1e-5);
    CHECK_NEAR(nearly.courant, flat.courant, 1e-3);

    const storm_statistics ridge = survey_after_a_minute(
        "mountain_waves", THIN_LAYERS "dz_lowest=10 hill_x=10000 hill_half_width=2000 damp_opt=0 "
                                      "side_damping_width=0");
    const double upright = magnitude(ridge.w) * 5.0 / 10.0;
    CHECK(ridge.courant < 0.4 * upright, "%g, and %g by w", ridge.courant, upright);
}

#define SMALL_STORM "e_we=15 e_sn=12 e_vert=21 ztop=12000 bubble_x=7000 bubble_y=5000 "

/* `w` has the last frame's on entry, and this one's on return. Gives the terms that are at work. */
static unsigned check_budget(storm_rig *rig, double seconds, float *w, const char *sets) {
    rig_run_to(rig, seconds);
    rig_fetch(rig);
    unsigned at_work = 0;
    double error = 0.0, greatest = 0.0;
    FOR_EACH_POINT (rig, FIELD_W, x, y, z) {
        double left = (double)*rig_at(rig, FIELD_W, x, y, z) - (double)*w;
        *w++ = *rig_at(rig, FIELD_W, x, y, z);
        for (int term = 0; term < W_TERMS; term++) {
            const double sum = *rig_at(rig, rig_table(rig)->w_term[term], x, y, z);
            left -= sum;
            greatest = fmax(greatest, fabs(sum));
            at_work |= (unsigned)(sum != 0.0) << term;
        }
        error = fmax(error, fabs(left));
    }
    CHECK(error <= 2e-6 * greatest, "%s: %.3g m/s of %.3g is left", sets, error, greatest);
    storm_model_end_frame(rig->model);
    return at_work;
}

static uint64_t flow_after(storm_rig *rig, double seconds) {
    rig_run_to(rig, seconds);
    rig_fetch(rig);
    uint64_t sum = 0;
    FOR_EACH_FIELD (f, rig_table(rig), IS_CARRIED) {
        sum += field_digest(rig->team, &rig->state->fields, f);
    }
    rig_close(rig);
    return sum;
}

enum { MIXES = 1 << W_MIXING, DAMPS = 1 << W_DAMPING, NUDGES = 1 << W_NUDGING };

/* Against walls, the first projection turns the sounding's wind up and down. */
static void the_terms_add_up_to_the_change_of_w_and_change_no_bit(void) {
    static const struct {
        const char *sets;
        unsigned terms;
    } CASES[] = {{"damp_opt=2 open_xs=F open_xe=F symmetric_xs=T symmetric_xe=T", MIXES | DAMPS},
                 {"damp_opt=3 dampcoef=0.2 updraft_nudging=T dz_lowest=200 km_opt=3",
                  MIXES | DAMPS | NUDGES},
                 {"damp_opt=0 diff_opt=0 w_damping=1 w_crit_cfl=0.1 bubble_amplitude=12 "
                  "use_adaptive_time_step=T",
                  DAMPS},
                 {"damp_opt=0 diff_opt=0 diff_6th_opt=2 follow_storm=T", MIXES},
                 {"damp_opt=0 diff_opt=0 e_sn=3 v_mom_adv_order=5", 0},
                 {HILL "hill_half_width=6000 damp_opt=3 dampcoef=0.2 zdamp=4000", MIXES | DAMPS}};
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        char sets[256];
        storm_rig rig;
        snprintf(sets, sizeof sets, SMALL_STORM "%s history_fields=W_BUDGET", CASES[c].sets);
        rig_load(&rig, &world, "supercell", sets);
        rig_start(&rig);
        float w[14 * 11 * 21] = {0};
        unsigned terms = check_budget(&rig, 60.0, w, CASES[c].sets);
        terms |= check_budget(&rig, 180.0, w, CASES[c].sets);
        CHECK(terms == (CASES[c].terms | (MIXES - 1)), "%s: the terms are %x", CASES[c].sets,
              terms);
        const uint64_t watched = flow_after(&rig, 180.0);
        snprintf(sets, sizeof sets, SMALL_STORM "%s", CASES[c].sets);
        rig_load(&rig, &world, "supercell", sets);
        rig_start(&rig);
        CHECK(flow_after(&rig, 180.0) == watched, "%s: the budget changes the flow", CASES[c].sets);
    }
}

/* A layer that is warm everywhere is held by the pressure alone. */
static void buoyancy_and_pressure_balance_in_a_warm_layer(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", CHANNEL "history_fields=WB_BUOY,WB_PGRAD");
    rig_create(&rig);
    FOR_EACH_POINT (&rig, FIELD_THETA, x, y, z)
        *rig_at(&rig, FIELD_THETA, x, y, z) += 3.0f;
    rig_begin(&rig);
    rig_step_to(&rig, 3);
    rig_fetch(&rig);
    const double scale = rig.state->rate_scale, lift = GRAVITY * 3.0 / rig.storm.level[4].theta;
    CHECK_NEAR(scale * *rig_at(&rig, rig_field(&rig, "WB_BUOY"), 2, 0, 4), lift, 1e-4);
    CHECK_NEAR(scale * *rig_at(&rig, rig_field(&rig, "WB_PGRAD"), 2, 0, 4), -lift, 1e-4);
    CHECK(field_count(rig_table(&rig), IS_RATE) == 2, "terms are kept that were not named");
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(vorticity_and_its_sources_are_of_second_order_on_stretched_and_sloping_grids),
        TEST(buoyancy_counts_warmth_vapour_and_rain),
        TEST(the_statistics_measure_a_vortex_and_a_cold_pool),
        TEST(the_statistics_take_true_heights_over_terrain),
        TEST(the_courant_number_counts_the_air_that_crosses_the_levels),
        TEST(the_terms_add_up_to_the_change_of_w_and_change_no_bit),
        TEST(buoyancy_and_pressure_balance_in_a_warm_layer)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
