/* WRF files whose values mean something other than they seem to, or cannot be read. */
#include <hdf5.h>
#include <math.h>
#include <netcdf.h>
#include <netcdf_filter.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define READ "microphysics --dt 30 --steps 0 --device cpu in.nc -o out.nc --json out.json"

enum { NX = 19, NY = 5, LAST_CELL = 7 * NX * NY - 1 };

static void make_input(int format) {
    dataset_make("in.nc", format, NX, NY, false);
}

static double water(const char *report, const char *kind) {
    return json_number_at(report, "water.before.%s_mm", kind);
}

/* The masses depend on the pressure, the heights and theta as well. */
static void check_same_water(double tolerance) {
    CHECK_NEAR(water("out.json", "vapour"), water("clean.json", "vapour"), tolerance);
    CHECK_NEAR(water("out.json", "condensate"), water("clean.json", "condensate"), tolerance);
}

static void scale_field(const char *name, double factor) {
    const field values = field_read("in.nc", name);
    for (size_t i = 0; i < values.count; i++)
        values.values[i] *= factor;
    dataset_write("in.nc", name, values);
}

static void make_input_with_thm(float use_theta_m) {
    make_input(NC_64BIT_OFFSET);
    dataset_add("in.nc", "THM", false, 0.0f);
    const field theta = field_read("in.nc", "T"), qv = field_read("in.nc", "QVAPOR");
    for (size_t i = 0; i < theta.count && use_theta_m != 0.0f; i++)
        theta.values[i] = (theta.values[i] + 300.0) * (1.0 + 461.6 / 287.0 * qv.values[i]) - 300.0;
    dataset_write("in.nc", "THM", theta);
    free(qv.values);
    if (use_theta_m >= 0.0f)
        dataset_set_attribute("in.nc", NULL, "USE_THETA_M", use_theta_m);
}

static void a_t_left_at_zero_gives_way_to_thm(void) {
    for (int moist = 0; moist <= 1; moist++) {
        make_input_with_thm((float)moist);
        CHECK(!strstr(pileus(1, READ)->err, "THM"), "a word on fields that agree");
        scale_field("T", 0.0);
        CHECK_HAS(pileus(1 + moist, READ)->err, "THM is used");
        check_same_water(1e-6);
        CHECK_NEAR(field_value("out.nc", "T", LAST_CELL) + 300.0,
                   field_value("clean.nc", "T", LAST_CELL) + 300.0, 3e-7);
    }
    CHECK_HAS(pileus(1, "bench wsm5 in.nc --steps 1 --device cpu")->err, "THM is used");
    make_input_with_thm(-1.0f);
    scale_field("T", 0.0);
    check_failure(pileus(1, READ), 2, "THM and a T of 0");
}

static void a_disagreement_of_t_and_thm_is_told_from_any_rank(void) {
    make_input_with_thm(1.0f);
    dataset_poke("in.nc", "THM", 6, NY - 1, NX - 1,
                 (float)field_value("in.nc", "THM", LAST_CELL) - 5.0f);
    const outcome *result = pileus(3, READ " --quiet");
    CHECK(check_success(result) && count_of_text(result->err, "T and THM disagree by up to") == 1 &&
              strstr(result->err, "and T is used"),
          "%s", result->err);
    check_same_water(0.0);
}

static void other_units_are_converted(void) {
    static const struct {
        const char *name, *units;
        double factor;
    } CHANGES[] = {{"PB", "hPa", 1e-2},         {"P", "kilopascal", 1e-3}, {"PHB", "m", 1.0 / 9.81},
                   {"PH", "m**2 s**-2", 1.0},   {"QVAPOR", "g kg-1", 1e3}, {"QSNOW", "g/kg", 1e3},
                   {"QRAIN", "kg kg{-1}", 1.0}, {"QICE", "1", 1.0},        {"T", "kelvin", 1.0},
                   {"RAINNC", "m", 1e-3}};
    make_input(NC_NETCDF4);
    dataset_add("in.nc", "RAINNC", true, 25.0f);
    for (int c = 0; c < COUNT_OF(CHANGES); c++) {
        scale_field(CHANGES[c].name, CHANGES[c].factor);
        dataset_set_text("in.nc", CHANGES[c].name, "units", CHANGES[c].units);
    }
    CHECK_HAS(pileus(2, READ)->err, "PB in hPa; it is converted to Pa");
    check_same_water(2e-5);
    CHECK_NEAR(water("out.json", "ground"), 25.0, 1e-6);
    check_success(pileus(1, "microphysics --dt 30 --steps 0 out.nc -o again.nc --json out.json"));
    check_same_water(2e-5);
    CHECK_NEAR(water("out.json", "ground"), 25.0, 1e-6);
}

static void units_that_cannot_be_converted_are_refused(void) {
    const char *const cases[][3] = {{"T", "degC", "T has the units 'degC'"},
                                    {"QCLOUD", "g m-3", "QCLOUD has the units 'g m-3'"},
                                    {"PH", "Pa", "PH has the units 'Pa'"},
                                    {"QGRAUP", "%", "QGRAUP has the units '%'"}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        make_input(NC_64BIT_OFFSET);
        dataset_add("in.nc", "QGRAUP", false, 0.0f);
        dataset_set_text("in.nc", cases[c][0], "units", cases[c][1]);
        check_failure(pileus(1, c == 1 ? "plan in.nc" : READ), 2, cases[c][2]);
    }
}

static void a_change_of_units_that_is_not_stated_gets_a_warning(void) {
    make_input(NC_64BIT_OFFSET);
    CHECK(!strstr(pileus(1, READ)->err, "warning"), "a warning of the clean file");
    scale_field("PH", 1.0 / 9.81);
    scale_field("PHB", 1.0 / 9.81);
    CHECK_HAS(pileus(1, READ)->err, "in the units that they state");
}

static void every_other_class_of_ice_becomes_snow(void) {
    const char *const names[] = {"QGRAUP", "QHAIL", "QICE2", "QICE3", "QICEP",
                                 "QICEC",  "QICED", "QIR2",  "QNICE3"};
    make_input(NC_64BIT_OFFSET);
    for (int n = 0; n < COUNT_OF(names); n++)
        dataset_add("in.nc", names[n], false, 1e-4f);
    CHECK(count_of_text(pileus(1, READ)->err, "it is added to the snow") == 7, "the notices");
    CHECK_NEAR(field_value("out.nc", "QSNOW", 9), field_value("in.nc", "QSNOW", 9) + 7e-4, 1e-6);
    for (int n = 0; n < COUNT_OF(names); n++)
        CHECK(isnan(field_value("out.nc", names[n], 0)), "%s is in the output", names[n]);
}

static void nan_in_the_last_steps_rain_never_becomes_zero(void) {
    make_input(NC_64BIT_OFFSET);
    check_success(pileus(1, READ " --steps 1 -o stepped.nc"));
    dataset_add("in.nc", "RAINNCV", true, NAN);
    dataset_add("in.nc", "SR", true, NAN);
    check_success(pileus(1, READ));
    const field rain = field_read("out.nc", "RAINNCV");
    CHECK(rain.count > 0 && isnan(rain.values[0]), "it became a number");
    free(rain.values);
    check_success(pileus(1, READ " --steps 1"));
    check_same_results("stepped.nc", "out.nc");
}

/* Defines it in in.nc, which stays open, with no values. */
static int define_like_vapour(const char *name, nc_type type, int *id) {
    int nc = 0, vapour = 0, dimensions[4];
    MUST(nc_open("in.nc", NC_WRITE, &nc) || nc_inq_varid(nc, "QVAPOR", &vapour) ||
         nc_inq_vardimid(nc, vapour, dimensions) || nc_redef(nc) ||
         nc_def_var(nc, name, type, 4, dimensions, id));
    return nc;
}

static void packed_cells_that_were_never_written_are_refused(void) {
    const nc_type types[] = {NC_BYTE, NC_UBYTE, NC_SHORT, NC_USHORT, NC_INT, NC_UINT, NC_INT64};
    for (int t = 0; t < COUNT_OF(types); t++) {
        make_input(NC_NETCDF4);
        int id = 0;
        const int nc = define_like_vapour("QGRAUP", types[t], &id);
        MUST(nc_put_att_double(nc, id, "scale_factor", NC_DOUBLE, 1, &(double){1e-22}) ||
             nc_close(nc));
        check_failure(pileus(1, READ), 2, "QGRAUP is missing (a fill value)");
    }
    make_input(NC_NETCDF4);
    dataset_set_text("in.nc", "QRAIN", "scale_factor", "0.001");
    check_failure(pileus(1, READ), 2, "scale_factor");
}

static size_t leave_as_it_is(unsigned flags, size_t count, const unsigned *parameters, size_t bytes,
                             size_t *room, void **buffer) {
    (void)flags, (void)count, (void)parameters, (void)room, (void)buffer;
    return bytes;
}

/* The filter is known to this program alone. One variable is read, and the other only copied. */
static void a_filter_that_is_not_installed_is_named(void) {
    enum { FILTER_FOR_TESTS = 300 };
    static const float ZEROS[LAST_CELL + 1];
    const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, FILTER_FOR_TESTS, 1, 1, "test", NULL, NULL,
                                 leave_as_it_is};
    const char *const names[] = {"QGRAUP", "CLDFRA"};
    for (int n = 0; n < COUNT_OF(names); n++) {
        make_input(NC_NETCDF4);
        REQUIRE(H5Zregister(&filter) >= 0);
        int id = 0;
        const int nc = define_like_vapour(names[n], NC_FLOAT, &id);
        MUST(nc_def_var_filter(nc, id, FILTER_FOR_TESTS, 0, NULL) ||
             nc_put_var_float(nc, id, ZEROS) || nc_close(nc));
        check_failure(pileus(1, READ), 2, "HDF5_PLUGIN_PATH");
    }
}

/* So many lie in a heap of their own, which the library reads only when it is asked. */
static void zeroed_attributes_are_refused(void) {
    for (int of_variable = 0; of_variable <= 1; of_variable++) {
        make_input(NC_NETCDF4);
        for (int a = 0; a < 30; a++) {
            char name[16];
            snprintf(name, sizeof name, "NOTE_%d", a);
            dataset_set_text("in.nc", of_variable ? "PB" : NULL, name, a == 29 ? "VICTIM" : "text");
        }
        check_success(shell("dd if=/dev/zero of=in.nc bs=1 count=32 conv=notrunc "
                            "seek=$(grep -abo VICTIM in.nc | tail -n 1 | cut -d : -f 1)"));
        check_failure(pileus(1, READ), 2, "damaged");
    }
}

static void a_path_reaches_no_shell(void) {
    make_input(NC_NETCDF4);
    check_success(shell("mkdir 'a;touch b;(1)' && cp in.nc a*/"));
    const outcome *result =
        pileus(1, "microphysics --dt 1 --steps 0 'a;touch b;(1)/in.nc' -o 'a;touch b;(1)/in.nc'");
    CHECK(check_success(result) && access("b", F_OK) != 0 && !strstr(result->err, "yntax"), "%s",
          result->err);
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    make_input(NC_64BIT_OFFSET);
    MUST(pileus(1, READ " -o clean.nc --json clean.json")->status);
    const test_case tests[] = {TEST(a_t_left_at_zero_gives_way_to_thm),
                               TEST(a_disagreement_of_t_and_thm_is_told_from_any_rank),
                               TEST(other_units_are_converted),
                               TEST(units_that_cannot_be_converted_are_refused),
                               TEST(a_change_of_units_that_is_not_stated_gets_a_warning),
                               TEST(every_other_class_of_ice_becomes_snow),
                               TEST(nan_in_the_last_steps_rain_never_becomes_zero),
                               TEST(packed_cells_that_were_never_written_are_refused),
                               TEST(a_filter_that_is_not_installed_is_named),
                               TEST(zeroed_attributes_are_refused),
                               TEST(a_path_reaches_no_shell)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
