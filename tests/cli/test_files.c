/* pileus microphysics: what it reads, what it writes, and what it refuses. */
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/io/netcdf_file.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define STEP "microphysics --dt 30 --steps 1 --device cpu "

enum { NX = 19, NY = 11, CELLS = 7 * NX * NY };

static const int FORMATS[] = {NC_NETCDF4, 0, NC_64BIT_OFFSET, NC_64BIT_DATA};

static void make_input(void) {
    dataset_make("in.nc", NC_64BIT_OFFSET, NX, NY, false);
}

/* On one rank or several, with an earlier output that must survive. */
static void check_refused(int ranks, const char *cause) {
    write_text("out.nc", "precious");
    check_failure(pileus(ranks, STEP "in.nc -o out.nc"), 2, cause);
    CHECK_HAS(shell("cat out.nc")->out, "precious");
}

static void every_format_gives_the_same_result(void) {
    for (int f = 0; f < COUNT_OF(FORMATS); f++) {
        dataset_make("in.nc", FORMATS[f], NX, NY, false);
        check_success(pileus(1 + f % 2, STEP "in.nc -o %s", f ? "out.nc" : "first.nc"));
        CHECK(f == 0 || check_same_results("first.nc", "out.nc"), "format %d", FORMATS[f]);
    }
    CHECK(field_value("out.nc", "XTIME", 0) == 90.0 &&
              attribute_number("out.nc", "MP_PHYSICS") == 4.0 &&
              attribute_number("out.nc", "PILEUS_FORMAT_VERSION") == 1.0,
          "time or attributes");
}

static void a_classic_file_cut_anywhere_is_refused(void) {
    for (int f = 1; f < COUNT_OF(FORMATS); f++) {
        struct stat whole;
        dataset_make("in.nc", FORMATS[f], 3, 1, false);
        MUST(stat("in.nc", &whole) || netcdf_check_whole("in.nc", &test_error));
        int accepted = 0;
        for (off_t length = whole.st_size - 1; length >= 3; length--)
            accepted += truncate("in.nc", length) != 0 ||
                        netcdf_check_whole("in.nc", &test_error) == PILEUS_OK ||
                        !strstr(test_error.message, "truncated");
        CHECK(accepted == 0, "format %d: %d lengths were accepted", FORMATS[f], accepted);
    }
}

static void files_that_are_not_whole_netcdf_are_refused(void) {
    unlink("in.nc");
    check_refused(3, "in.nc: No such file");
    write_text("in.nc", "");
    check_refused(1, "empty");
    write_text("in.nc", "&time_control\n run_days = 0,\n/\n");
    check_refused(2, "not a NetCDF file");
    for (int f = 0; f < 2; f++) {
        dataset_make("in.nc", FORMATS[f], NX, NY, false);
        shell("truncate -s -100 in.nc");
        check_refused(1 + f, "truncated");
    }
    check_failure(pileus(1, STEP ". -o out.nc"), 2, "folder");
}

static void impossible_values_are_named_with_their_cell(void) {
    const struct {
        const char *name;
        float value;
        const char *cause;
    } faults[] = {
        {"QVAPOR", NAN, "QVAPOR is NaN at Time=0, bottom_top=3, south_north=9, west_east=17"},
        {"T", INFINITY, "T is infinite"},
        {"QSNOW", NC_FILL_FLOAT, "QSNOW is missing (a fill value)"},
        {"QICE", -9999.0f, "QICE is missing (a fill value)"},
        {"P", -3e5f, "Pa at bottom_top=3, south_north=9, west_east=17"},
        {"PH", -3e5f, "thickness"},
        {"T", -299.0f, "temperature"},
        {"QRAIN", 4.5f, "QRAIN is 4.5 kg/kg"}};
    for (int f = 0; f < COUNT_OF(faults); f++) {
        make_input();
        dataset_set_attribute("in.nc", "QICE", "missing_value", -9999.0f);
        dataset_poke("in.nc", faults[f].name, 3, 9, 17, faults[f].value);
        check_refused(f % 4 ? 1 : 4, faults[f].cause);
    }
}

static void impossible_rain_totals_are_refused(void) {
    make_input();
    dataset_add("in.nc", "RAINNC", true, -9999.0f);
    check_refused(1, "RAINNC is -9999 mm");
}

/* HDF5 flushes its metadata after some dozens of variables, at a moment that ranks must share. */
static void hundreds_of_variables_are_written_on_any_ranks(void) {
    make_input();
    for (int v = 0; v < 220; v++) {
        char name[16];
        snprintf(name, sizeof name, "EXTRA%d", v);
        dataset_add("in.nc", name, true, (float)v);
    }
    for (int ranks = 2; ranks <= 7; ranks += 5)
        if (check_success(pileus(ranks, STEP "in.nc -o out.nc")))
            CHECK_NEAR(field_value("out.nc", "EXTRA219", 100), 219.0, 0.0);
}

/* The C library fills fresh memory with a byte that follows from MALLOC_PERTURB_. */
static void no_byte_of_the_output_comes_from_unset_memory(void) {
    make_input();
    check_success(pileus_with("MALLOC_PERTURB_=1", 3, STEP "in.nc -o first.nc"));
    check_success(pileus_with("MALLOC_PERTURB_=2", 3, STEP "in.nc -o out.nc"));
    check_success(shell("cmp first.nc out.nc"));
}

static void diagnostics_change_nothing_else(void) {
    make_input();
    check_success(pileus(1, STEP "in.nc -o plain.nc"));
    check_success(pileus(1, STEP "in.nc -o out.nc --diagnostics"));
    check_same_results("plain.nc", "out.nc");
}

static void every_missing_variable_is_named(void) {
    make_input();
    dataset_rename("in.nc", "PB", "A");
    dataset_rename("in.nc", "QVAPOR", "B");
    check_refused(2, "has no PB, QVAPOR");
}

static void a_grid_too_large_is_refused_at_once(void) {
    dataset_make("in.nc", NC_NETCDF4, 400000, 400000, true);
    check_refused(2, "GB of memory");
    check_failure(pileus(1, "bench wsm5 --tile 9000x9000"), 2, "GB of memory");
}

static void awkward_paths_work_or_are_refused_at_once(void) {
    make_input();
    check_success(shell("mkdir -p 'a:b#c?/%0250d/%0250d' 'a\\b' && ln -s 'a\\b' link && "
                        "ln -s a:b*/*/* long && cp in.nc link",
                        0, 0));
    check_success(pileus(2, STEP "in.nc -o long/out.nc"));
    check_success(pileus(1, STEP "link/in.nc -o out.nc"));
    check_failure(pileus(2, STEP "in.nc -o link/out.nc"), 2, "backslash");
    check_failure(pileus(1, "run -o link/new/storm"), 2, "backslash");
}

static void a_file_that_is_being_written_is_refused(void) {
    dataset_make("in.nc", NC_NETCDF4, NX, NY, false);
    check_failure(shell("flock in.nc \"$PILEUS\" " STEP "in.nc -o out.nc"), 2,
                  "still being written");
}

static void bad_options_are_named(void) {
    const char *const cases[][2] = {
        {"", "command is missing"},
        {"microfysics", "'microfysics' is not a command"},
        {"bench", "bench wsm5"},
        {"run --set dx 500 -o x.nc", "KEY=VALUE with no spaces"},
        {"microphysics --dt 6 --steps 1", "--output"},
        {"microphysics --steps 1 -o x.nc", "--dt"},
        {STEP "-o x.nc --dt 0", "--dt must be"},
        {STEP "-o x.nc --dt 1,5", "point for decimals"},
        {STEP "-o x.nc --dt nan", "--dt must be"},
        {STEP "-o x.nc --steps 2.5", "whole number"},
        {STEP "-o x.nc --device tpu", "auto|cpu|gpu"},
        {STEP "-o x.nc --frobnicate", "'--frobnicate' is not an option"},
        {STEP "-o", "-o needs a value"},
        {STEP "-o --conserve", "needs a value"},
        {STEP "-o x.nc --no-conserve --conserve", "contradict"},
        {STEP "in.nc in.nc -o x.nc", "too many"},
        {STEP "in.nc -o x.nc --time 1", "--time 1"},
        {STEP "in.nc -o nowhere/x.nc", "folder does not exist"},
        {STEP "in.nc -o .", "folder"},
        {STEP "in.nc -o x.nc --json in.nc", "would replace"},
        {"bench wsm5 --tile 4", "--tile"}};
    make_input();
    for (int c = 0; c < COUNT_OF(cases); c++)
        check_failure(pileus(c % 9 ? 1 : 2, "%s", cases[c][0]), 2, cases[c][1]);
    CHECK(access("x.nc", F_OK) != 0, "an output was written");
    CHECK_HAS(pileus(1, "microphysics --help")->out, "--conserve");
    CHECK_HAS(pileus(1, "help bench lu")->out, "--ordering");
    CHECK_HAS(pileus(1, "help bench")->out, "bench compare");
}

static void the_output_reads_back_as_the_state_written(void) {
    make_input();
    dataset_set_attribute("in.nc", NULL, "MP_PHYSICS", 3.0f);
    dataset_add("in.nc", "QGRAUP", false, 1e-4f);
    dataset_add("in.nc", "REFL_10CM", false, 99.0f);
    const outcome *first = pileus(2, STEP "in.nc -o 'a $b #c.nc'");
    CHECK(check_success(first) && strstr(first->err, "WSM3") && strstr(first->err, "QGRAUP"),
          "notices:\n%s", first->err);
    CHECK(isnan(field_value("a $b #c.nc", "QGRAUP", 0)) &&
              field_value("a $b #c.nc", "REFL_10CM", 0) < 90.0,
          "graupel, or stale reflectivity, is in the output");
    const outcome *second =
        shell("cp a*.nc again.nc && \"$PILEUS\" " STEP "again.nc --steps 0 -o again.nc");
    CHECK(check_success(second) && !strstr(second->err, "pileus:"), "notices:\n%s", second->err);
    check_same_results("a $b #c.nc", "again.nc");
}

static void other_schemes_water_is_kept(void) {
    make_input();
    check_success(pileus(1, STEP "in.nc --steps 0 -o out.nc --json plain.json"));
    dataset_set_attribute("in.nc", NULL, "MP_PHYSICS", 3.0f);
    dataset_rename("in.nc", "QSNOW", "QHAIL");
    check_success(pileus(1, STEP "in.nc --steps 0 -o out.nc --json mixed.json"));
    CHECK_NEAR(json_number_at("mixed.json", "water.before.condensate_mm"),
               json_number_at("plain.json", "water.before.condensate_mm"), 1e-7);
    for (size_t cell = 0; cell < CELLS; cell += 37) {
        const double t =
            (field_value("in.nc", "T", cell) + 300.0) *
            pow((field_value("in.nc", "P", cell) + field_value("in.nc", "PB", cell)) / 1e5,
                287.0 / 1004.5);
        CHECK_NEAR(field_value("out.nc", "QRAIN", cell),
                   t < 273.15 ? 0.0 : field_value("in.nc", "QRAIN", cell), 0.0);
    }
}

static void moist_theta_is_kept_consistent_and_gives_the_same_temperature(void) {
    make_input();
    dataset_set_attribute("in.nc", NULL, "USE_THETA_M", 1.0f);
    dataset_add("in.nc", "THM", false, 0.0f);
    check_success(pileus(1, STEP "in.nc -o out.nc"));
    shell("cp out.nc moist.nc");
    dataset_rename("moist.nc", "T", "GONE");
    check_success(pileus(1, STEP "moist.nc --steps 0 -o back.nc"));
    for (size_t cell = 0; cell < CELLS; cell += 97) {
        const double theta = field_value("out.nc", "T", cell) + 300.0;
        CHECK_NEAR(field_value("out.nc", "THM", cell) + 300.0,
                   theta * (1.0 + 461.6 / 287.0 * field_value("out.nc", "QVAPOR", cell)), 3e-7);
        CHECK_NEAR(field_value("back.nc", "T", cell) + 300.0, theta, 3e-7);
    }
    make_input();
    dataset_rename("in.nc", "T", "THM");
    check_refused(1, "USE_THETA_M");
}

static void full_rain_buckets_are_counted(void) {
    make_input();
    dataset_set_attribute("in.nc", NULL, "BUCKET_MM", 0.25f);
    dataset_add("in.nc", "RAINNC", true, 0.2f);
    dataset_add("in.nc", "I_RAINNC", true, 3.0f);
    check_success(pileus(3, STEP "in.nc -o out.nc"));
    int tipped = 0;
    for (size_t column = 0; column < (size_t)NX * NY; column += 3) {
        const double rest = field_value("out.nc", "RAINNC", column),
                     buckets = field_value("out.nc", "I_RAINNC", column);
        CHECK(rest >= 0.0 && rest < 0.25, "%g mm in a bucket", rest);
        CHECK_NEAR(rest + 0.25 * buckets, 0.95 + field_value("out.nc", "RAINNCV", column), 1e-6);
        tipped += buckets > 3.0;
    }
    CHECK(tipped > 0, "no bucket filled");
}

static void water_is_conserved_unless_wrf_is_asked_for(void) {
    make_input();
    CHECK_HAS(pileus(1, STEP "in.nc -o out.nc --json wrf.json --no-conserve")->out, "Water budget");
    CHECK_HAS(pileus(1, STEP "in.nc -o out.nc --json kept.json")->out, "Water budget");
    check_success(pileus(1, STEP "in.nc -o asked.nc --conserve"));
    check_same_results("out.nc", "asked.nc");
    check_success(pileus(1, "bench wsm5 in.nc --steps 1 --device cpu --json bench.json"));
    CHECK(attribute_number("out.nc", "PILEUS_CONSERVE") == 1.0 &&
              json_number_at("bench.json", "conserve") == 0.0,
          "the defaults");
    const double as_wrf = json_number_at("wrf.json", "water.made_share"),
                 conserving = json_number_at("kept.json", "water.made_share");
    CHECK(fabs(as_wrf) > 1e-3 && fabs(conserving) < 1e-7, "%g and %g", as_wrf, conserving);
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(every_format_gives_the_same_result),
                               TEST(a_classic_file_cut_anywhere_is_refused),
                               TEST(files_that_are_not_whole_netcdf_are_refused),
                               TEST(impossible_values_are_named_with_their_cell),
                               TEST(impossible_rain_totals_are_refused),
                               TEST(hundreds_of_variables_are_written_on_any_ranks),
                               TEST(no_byte_of_the_output_comes_from_unset_memory),
                               TEST(diagnostics_change_nothing_else),
                               TEST(every_missing_variable_is_named),
                               TEST(a_grid_too_large_is_refused_at_once),
                               TEST(awkward_paths_work_or_are_refused_at_once),
                               TEST(a_file_that_is_being_written_is_refused),
                               TEST(bad_options_are_named),
                               TEST(the_output_reads_back_as_the_state_written),
                               TEST(other_schemes_water_is_kept),
                               TEST(moist_theta_is_kept_consistent_and_gives_the_same_temperature),
                               TEST(full_rain_buckets_are_counted),
                               TEST(water_is_conserved_unless_wrf_is_asked_for)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
