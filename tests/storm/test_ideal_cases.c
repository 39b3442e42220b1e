/* WRF's squall line along y, and its convective boundary layer. */
#include "base/text.h"
#include "tests/storm/channel.h"

#define LINE                                                                                       \
    "dx=1000 dy=1000 e_vert=17 bubble_x= bubble_y= bubble_radius_x= bubble_radius_y= "             \
    "bubble_amplitude=6 diff_6th_opt=2 moist_adv_opt=2 "

static void the_line_along_y_is_that_along_x_turned(void) {
    storm_rig x, y;
    rig_load(&x, &world, "supercell", LINE "ideal_case=4 e_we=25 e_sn=3 frame_u=12 frame_v=3");
    rig_load(&y, &world, "supercell", LINE "ideal_case=5 e_we=3 e_sn=25 frame_u=3 frame_v=12");
    for (int k = 0; k < y.storm.z.cells; k++)
        SWAP(double, y.storm.level[k].u, y.storm.level[k].v);
    storm_statistics found[2];
    for (int along = 0; along < 2; along++) {
        storm_rig *rig = along ? &y : &x;
        rig_start(rig);
        rig_run_to(rig, 900.0);
        found[along] = rig_survey(rig);
        rig_close(rig);
    }
    CHECK(found[0].w.greatest > 1.0 && found[0].rain_mass > 0.0, "w is %g", found[0].w.greatest);
    CHECK_NEAR(found[1].w.greatest, found[0].w.greatest, 1e-3);
    CHECK_NEAR(found[1].v.least, found[0].u.least, 1e-3);
    CHECK_NEAR(found[1].u.greatest, found[0].v.greatest, 1e-3);
    CHECK_NEAR(found[1].rain_mass, found[0].rain_mass, 1e-2);
    CHECK_NEAR(found[1].courant, found[0].courant, 1e-3);
    CHECK(found[1].updraft_at[AXIS_Y] == found[0].updraft_at[AXIS_X], "the updrafts lie apart");
}

#define SURFACE_LAYER "diff_opt=2 sf_sfclay_physics=1 isfflx=2 "

/* From the loss of an even wind in one step, on a level 50 m up. */
static double friction_velocity(float speed, const char *sets) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             formatted(CHANNEL SURFACE_LAYER "km_opt=1 frame_v=2 %s", sets).text);
    rig_create(&rig);
    fill(&rig, FIELD_V, speed - 2.0f);
    rig_begin(&rig);
    rig_step_to(&rig, 1);
    rig_fetch(&rig);
    const double loss = speed - 2.0 - *rig_at(&rig, FIELD_V, 0, 0, 0);
    const double mass = 100.0 * rig.storm.level[0].density / rig.storm.interface[0].density;
    rig_close(&rig);
    return sqrt(loss * mass / 2.0);
}

/* Paulson (1970), which is WRF's form and not ours. */
static double paulson_psi(double zeta) {
    const double x = pow(1.0 - 16.0 * zeta, 0.25);
    return 2.0 * log(0.5 * (1.0 + x)) + log(0.5 * (1.0 + x * x)) - 2.0 * atan(x) + M_PI_2;
}

static void the_surface_layer_follows_the_similarity_laws(void) {
    CHECK_NEAR(friction_velocity(10.0f, ""), 0.4 * 10.0 / log(500.0), 2e-3);
    CHECK_NEAR(friction_velocity(10.0f, "roughness_length=1e-3"), 0.4 * 10.0 / log(5e4), 2e-3);
    for (int speed = 3; speed <= 12; speed *= 2) {
        const double friction = friction_velocity((float)speed, "tke_heat_flux=0.24");
        const double length = -pow(friction, 3.0) * 300.0 / (0.4 * 9.81 * 0.24);
        CHECK_NEAR(friction / 0.4 * (log(500.0) - paulson_psi(50.0 / length)), speed, 0.1);
    }
}

enum { LEVELS = 24 };

/* In kg K/m2, from the ground up to each face. */
static void find_heat_below(storm_rig *rig, double seconds, double *heat) {
    const storm_case *storm = &rig->storm;
    double layer[LEVELS] = {0};
    rig_run_to(rig, seconds);
    rig_fetch(rig);
    FOR_EACH_POINT (rig, FIELD_THETA, x, y, z) {
        layer[z] += *rig_at(rig, FIELD_THETA, x, y, z) * storm->level[z].density *
                    cell_width(&storm->z, z) / (storm->x.cells * storm->y.cells);
    }
    heat[0] = 0.0;
    for (int k = 0; k < LEVELS; k++)
        heat[k + 1] = heat[k] + layer[k];
}

/* The air starts with a lapse of 5 K/km. With an entrainment flux of -0.2 times the ground's, the
 * layer's depth is sqrt(2 (1 + 2 x 0.2) flux t / lapse) (Tennekes 1973). */
static void a_convective_boundary_layer_grows_by_the_heat_put_in(void) {
    static const double FLUX = 0.24, LAPSE = 5e-3, FROM = 3000.0, TO = 4200.0;
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             SURFACE_LAYER "ideal_case=9 bubble_amplitude=0 periodic_x=t periodic_y=t e_we=17 "
                           "e_sn=17 e_vert=25 ztop=1200 time_step=4 km_opt=2 c_k=0.1 "
                           "mix_isotropic=1 mix_full_fields=t tke_heat_flux=0.24");
    for (int k = 0; k < LEVELS; k++)
        rig.storm.level[k].theta += LAPSE * cell_middle(&rig.storm.z, k);
    rig_start(&rig);
    double early[LEVELS + 1], late[LEVELS + 1], least = 0.0, depth = 0.0;
    find_heat_below(&rig, FROM, early);
    find_heat_below(&rig, TO, late);
    const double put_in = rig.storm.interface[0].density * FLUX * (TO - FROM);
    for (int k = 0; k <= LEVELS; k++) {
        const double flux = 1.0 - (late[k] - early[k]) / put_in;
        depth = flux < least ? rig.storm.z.face[k] : depth;
        least = fmin(least, flux);
    }
    CHECK_NEAR(late[LEVELS] - early[LEVELS], put_in, 5e-3);
    CHECK(least < -0.1 && least > -0.3, "the entrainment flux is %g", least);
    CHECK_NEAR(depth, sqrt(2.8 * FLUX * 0.5 * (FROM + TO) / LAPSE), 0.12);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_line_along_y_is_that_along_x_turned),
                               TEST(the_surface_layer_follows_the_similarity_laws),
                               TEST(a_convective_boundary_layer_grows_by_the_heat_put_in)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
