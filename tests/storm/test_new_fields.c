/* The rows of the toy scheme in tests/physics/drizzle, in dynamics that do not know them. */
#include "src/storm/inside.h"
#include "tests/storm/channel.h"

static void create(storm_rig *rig) {
    rig_load(rig, &world, "dry_bubble",
             CHANNEL "mp_physics=99 dx=100 time_step=2 tracer_top=100 tracer_adv_opt=1");
    rig_create(rig);
}

/* The winds of the first step depend only on what was there before its microphysics. */
static double downdraft_under(const char *name) {
    storm_rig rig;
    create(&rig);
    *rig_at(&rig, rig_field(&rig, name), 4, 0, 4) = 5e-3f;
    rig_begin(&rig);
    MUST(rig_try_step(&rig));
    const double w = rig_survey(&rig).w.least;
    rig_close(&rig);
    return w;
}

static void a_new_species_weighs_as_rain_does(void) {
    const double rain = downdraft_under("qr"), drizzle = downdraft_under("qd"),
                 dye = downdraft_under("dye");
    CHECK(rain < -0.01 && drizzle == rain && dye == 0.0, "%g, %g and %g m/s", rain, drizzle, dye);
}

static void a_new_row_is_carried_as_a_tracer_is(void) {
    storm_rig rig;
    create(&rig);
    const int dye = rig_field(&rig, "dye"), tracer = rig_field(&rig, "tracer1");
    fill(&rig, FIELD_U, 10.0f);
    fill(&rig, tracer, 0.0f);
    *rig_at(&rig, dye, 1, 0, 4) = *rig_at(&rig, tracer, 1, 0, 4) = 1.0f;
    rig_begin(&rig);
    rig_run_to(&rig, 40.0);
    rig_fetch(&rig);
    int unlike = 0;
    FOR_EACH_POINT (&rig, dye, x, y, z) {
        unlike += *rig_at(&rig, dye, x, y, z) != *rig_at(&rig, tracer, x, y, z);
    }
    CHECK(unlike == 0, "%d cells differ", unlike);
    CHECK(*rig_at(&rig, dye, 5, 0, 4) > 0.3f, "the dye has not gone four cells in 40 s");
    rig_close(&rig);
}

/* By then the host has marked all of the dye as clear air. */
static void any_kernel_may_be_the_source_of_a_sparse_field(void) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell", "mp_physics=99 e_we=9 e_sn=9 e_vert=9");
    rig_start(&rig);
    rig_run_to(&rig, 18.0);
    subdomain *sub = &rig.model->subdomain;
    const int dye = rig_field(&rig, "dye");
    dynamics_call call = subdomain_call(sub, ADD_SCALED);
    call.in = sub->now.field[FIELD_THETA].at;
    call.start = call.out[0] = sub->now.field[dye].at;
    call.scale = 1.0f;
    subdomain_queue(sub, PHASE_MIXING, &call);
    subdomain_fill_halos(sub);
    MUST(rig_try_step(&rig));
    rig_fetch(&rig);
    CHECK_NEAR(*rig_at(&rig, dye, 4, 4, 6), *rig_at(&rig, FIELD_THETA, 4, 4, 6), 0.01);
    rig_close(&rig);
}

/* Beside the spike, fifth-order fluxes undershoot by far more than a cell holds. The scheme would
 * give an empty cell the least number that it allows, which is 15. */
static void advection_leaves_no_mass_without_its_number(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", CHANNEL "mp_physics=10 dx=100 time_step=2");
    rig_create(&rig);
    const int number = rig_field(&rig, "nr");
    fill(&rig, FIELD_U, 10.0f);
    fill(&rig, rig_field(&rig, "qr"), 1e-3f);
    fill(&rig, number, 1e3f);
    for (int z = 0; z < 8; z++)
        *rig_at(&rig, number, 4, 0, z) = 1e6f;
    rig_begin(&rig);
    MUST(rig_try_step(&rig));
    rig_fetch(&rig);
    float least = INFINITY;
    for (int x = 0; x < 8; x++)
        least = fminf(least, *rig_at(&rig, number, x, 0, 4));
    CHECK(least > 200.0f && least < 500.0f, "the least number is %g", least);
    rig_close(&rig);
}

static void every_scheme_keeps_to_the_limits_of_a_storm(void) {
    storm_rig rig;
    create(&rig);
    for (int s = 0; scheme_at(s); s++) {
        storm_case storm = rig.storm;
        storm.microphysics = scheme_at(s);
        const field_table table = field_table_of(&storm);
        CHECK(field_count(&table, IS_LOAD) <= MOST_LOADS &&
                  column_fields(&table) <= MOST_COLUMN_FIELDS &&
                  field_count(&table, IS_TOTAL | IS_WATER) == 1 &&
                  field_count(&table, IS_DROPLETS | IS_LOAD) == 1 &&
                  field_count(&table, IS_SPARSE) == field_count(&table, IS_SPARSE | CARRIED_AMOUNT),
              "%s", scheme_at(s)->name);
    }
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_new_species_weighs_as_rain_does),
                               TEST(a_new_row_is_carried_as_a_tracer_is),
                               TEST(any_kernel_may_be_the_source_of_a_sparse_field),
                               TEST(advection_leaves_no_mass_without_its_number),
                               TEST(every_scheme_keeps_to_the_limits_of_a_storm)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
