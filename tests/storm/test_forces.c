/* Each force and each kind of mixing, against a flow whose answer is known. */
#include "tests/storm/channel.h"

/* Runs the channel from a uniform u, and leaves it fetched. */
static void run_channel(storm_rig *rig, float u, double seconds) {
    rig_create(rig);
    fill(rig, FIELD_U, u);
    rig_begin(rig);
    rig_run_to(rig, seconds);
    rig_fetch(rig);
}

static void the_coriolis_force_turns_a_wind_to_the_right(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", CHANNEL);
    rig.storm.dynamics.coriolis = 0.01f;
    run_channel(&rig, 5.0f, 100.0);
    CHECK_NEAR(*rig_at(&rig, FIELD_U, 3, 0, 3), 5.0 * cos(1.0), 1e-4);
    CHECK_NEAR(*rig_at(&rig, FIELD_V, 3, 0, 3), -5.0 * sin(1.0), 1e-4);
    rig_close(&rig);
}

static void the_surface_drags_heats_and_moistens_the_lowest_layer(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", CHANNEL "frame_u=4");
    rig.storm.dynamics.surface = (surface_settings){0.002f, 0.1f, 1e-4f};
    run_channel(&rig, 6.0f, 200.0);
    const double exposure =
        200.0 * rig.storm.interface[0].density / rig.storm.level[0].density / 100;
    CHECK_NEAR(*rig_at(&rig, FIELD_U, 2, 0, 0) + 4.0, 10.0 / (1.0 + 0.02 * exposure), 1e-4);
    CHECK_NEAR(*rig_at(&rig, FIELD_THETA, 2, 0, 0) - 300.0, 0.1 * exposure, 1e-2);
    CHECK_NEAR(*rig_at(&rig, FIELD_QV, 2, 0, 0), 1e-4 * exposure, 1e-4);
    CHECK_NEAR(*rig_at(&rig, FIELD_U, 2, 0, 1), 6.0, 1e-6);
    CHECK_NEAR(*rig_at(&rig, rig_field(&rig, "wind_swath"), 2, 0, 0), 10.0, 1e-3);
    rig_close(&rig);
}

static void the_top_layers_relax_to_the_sounding(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", CHANNEL "damp_opt=2 zdamp=400 dampcoef=0.004");
    run_channel(&rig, 5.0f, 200.0);
    const double rate = 0.004 * pow(sin(0.5 * M_PI * 350.0 / 400.0), 2.0);
    CHECK_NEAR(*rig_at(&rig, FIELD_U, 2, 0, 7), 5.0 * exp(-rate * 200.0), 5e-3);
    CHECK_NEAR(*rig_at(&rig, FIELD_U, 2, 0, 3), 5.0, 1e-6);
    rig_close(&rig);
}

static void constant_mixing_wears_a_wave_down_at_its_rate(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             CHANNEL "e_we=65 diff_opt=2 km_opt=1 khdif=200 kvdif=0 prandtl=0.5");
    rig.storm.tracer_count = 1;
    rig_create(&rig);
    FOR_EACH_POINT (&rig, rig_field(&rig, "tracer1"), x, y, z) {
        *rig_at(&rig, FIELD_V, x, y, z) = (float)cos(2.0 * M_PI * x / 32);
        *rig_at(&rig, rig_field(&rig, "tracer1"), x, y, z) = 1.0f + *rig_at(&rig, FIELD_V, x, y, z);
    }
    rig_begin(&rig);
    rig_run_to(&rig, 400.0);
    rig_fetch(&rig);
    const double decay = 200.0 * pow(2.0 * M_PI / 3200.0, 2.0) * 400.0;
    CHECK_NEAR(*rig_at(&rig, FIELD_V, 0, 0, 2), exp(-decay), 2e-3);
    CHECK_NEAR(*rig_at(&rig, rig_field(&rig, "tracer1"), 0, 0, 2) - 1.0, exp(-2.0 * decay), 2e-3);
    rig_close(&rig);
}

/* Neutral air with u = shear z. */
static void start_sheared(storm_rig *rig, const char *sets, double shear) {
    rig_load(rig, &world, "dry_bubble", sets);
    rig_create(rig);
    FOR_EACH_POINT (rig, FIELD_U, x, y, z) {
        *rig_at(rig, FIELD_U, x, y, z) = (float)(shear * 100.0 * z);
    }
}

static void turbulent_energy_gains_from_shear_and_dissipates(void) {
    storm_rig rig;
    start_sheared(&rig, CHANNEL "dy=100 diff_opt=2 km_opt=2 mix_isotropic=1", 0.05);
    fill(&rig, rig_field(&rig, "energy"), 0.25f);
    rig_begin(&rig);
    MUST(rig_try_step(&rig));
    rig_fetch(&rig);
    const double production = 0.15 * 100.0 * 0.5 * 0.05 * 0.05, dissipation = 0.93 * 0.125 / 100.0;
    CHECK_NEAR(*rig_at(&rig, rig_field(&rig, "energy"), 2, 0, 4) - 0.25,
               2.0 * (production - dissipation), 1e-3);
    rig_close(&rig);
}

/* The layer below the lid has a stress on one face only, and half the shear at its centre. */
static void smagorinsky_s_viscosity_follows_the_shear(void) {
    storm_rig rig;
    start_sheared(&rig, CHANNEL "diff_opt=2 km_opt=3", 0.05);
    rig_begin(&rig);
    MUST(rig_try_step(&rig));
    rig_fetch(&rig);
    const double viscosity = 0.75 * pow(0.25 * 100.0, 2.0) * 0.05;
    const double thinning = rig.storm.interface[7].density / rig.storm.level[7].density;
    CHECK_NEAR(35.0 - *rig_at(&rig, FIELD_U, 2, 0, 7), 2.0 * viscosity * 0.05 * thinning / 100,
               1e-3);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_coriolis_force_turns_a_wind_to_the_right),
                               TEST(the_surface_drags_heats_and_moistens_the_lowest_layer),
                               TEST(the_top_layers_relax_to_the_sounding),
                               TEST(constant_mixing_wears_a_wave_down_at_its_rate),
                               TEST(turbulent_energy_gains_from_shear_and_dissipates),
                               TEST(smagorinsky_s_viscosity_follows_the_shear)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
