/* The Fortran modules, called by wrf_stand_in.F90 as WRF calls them. $CASES are of $SCHEME, or
 * else of WSM5. */
#include <stdlib.h>

#include "src/wrf/read.h"
#include "tests/support/agreement.h"
#include "tests/support/atmosphere.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define SIMULATED "env -u CUDA_VISIBLE_DEVICES PILEUS_CUDA_MODULE=\"$SIM\" "

static glob_t cases;

typedef struct job {
    const char *scheme;
    bool hail;
    float dt;
    int steps;
    pileus_wsm5_constants constants;
} job;

/* state.bin holds this, then the arrays by cell and those by column, as [z][y][x]. One that the
 * scheme lacks is left out by seeking past it. */
typedef struct header {
    int32_t nx, ny, nz, steps, mp_physics, hail;
    float dt;
    pileus_wsm5_constants constants;
} header;

static const char *const BY_CELL[] = {
    "theta",     "qv",           "qc",           "qr",         "qi",         "qs",       "qg",
    "nr",        "ni",           "ns",           "ng",         "density",    "pressure", "exner",
    "thickness", "reflectivity", "cloud_radius", "ice_radius", "snow_radius"};
static const char *const BY_COLUMN[] = {"rain",      "snow",         "graupel",        "step_rain",
                                        "step_snow", "step_graupel", "frozen_fraction"};

static float *values_named(const atmosphere *air, const char *name) {
    for (int a = 0; a < air->arrays; a++)
        if (strcmp(array_field(air->scheme, a)->name, name) == 0)
            return air->array[a];
    return NULL;
}

static void exchange_array(FILE *file, float *values, size_t count, bool reading) {
    const size_t bytes = count * sizeof(float);
    if (values)
        REQUIRE(reading ? fread(values, bytes, 1, file) : fwrite(values, bytes, 1, file));
    else
        MUST(fseek(file, (long)bytes, SEEK_CUR));
}

static void exchange_state(header *top, const atmosphere *air, bool reading) {
    FILE *file = fopen("state.bin", reading ? "rb" : "wb");
    REQUIRE(file);
    REQUIRE(reading ? fread(top, sizeof *top, 1, file) : fwrite(top, sizeof *top, 1, file));
    for (int n = 0; n < COUNT_OF(BY_CELL); n++)
        exchange_array(file, values_named(air, BY_CELL[n]), grid_cells(&air->grid), reading);
    for (int n = 0; n < COUNT_OF(BY_COLUMN); n++)
        exchange_array(file, values_named(air, BY_COLUMN[n]), grid_columns(&air->grid), reading);
    MUST(fclose(file));
}

/* `command` starts the stand-in, which is $WRF. */
static const outcome *run_wrf(const char *command, const atmosphere *air, job work) {
    header top = {air->grid.nx, air->grid.ny, air->grid.nz,  work.steps, air->scheme->mp_physics,
                  work.hail,    work.dt,      work.constants};
    exchange_state(&top, air, false);
    const outcome *result = shell("%s", command);
    exchange_state(&top, air, true);
    return result;
}

static atmosphere read_input(const microphysics_scheme *scheme, const char *path) {
    wrf_file file;
    model_patch patch;
    MUST(wrf_open(&file, path, -1, &test_error));
    const domain_size size = file.size;
    MUST(patch_create(&patch, scheme, size, (column_box){0, 0, size.nx, size.ny}, &test_error));
    MUST(wrf_read_patch(&file, &patch, 1, &test_error));
    atmosphere air =
        atmosphere_of(scheme, false, layout_number(0, size.nx, size.ny, size.nz), 1e4, 0);
    const size_t columns = grid_columns(&air.grid);
    for (int a = 0; a < air.arrays; a++)
        for (int k = 0; patch.array[a] && k < (array_is_surface(scheme, a) ? 1 : size.nz); k++)
            memcpy(atmosphere_at(&air, a, 0, 0, k), patch.array[a] + k * patch.grid.stride_z,
                   columns * sizeof(float));
    patch_free(&patch);
    wrf_close(&file);
    return air;
}

/* Replaces every field in a copy of the expected results. */
static void write_results(const char *expected, atmosphere *air) {
    for (size_t i = 0; i < air->floats[MP_THETA]; i++)
        air->array[MP_THETA][i] -= WRF_BASE_THETA;
    setenv("EXPECTED", expected, 1);
    REQUIRE(check_success(shell("cat \"$EXPECTED\" > out.nc")));
    int nc = 0, id = 0;
    MUST(nc_open("out.nc", NC_WRITE, &nc));
    for (int a = 0; a < air->arrays; a++) {
        const char *name = array_field(air->scheme, a)->wrf_name;
        if (name && nc_inq_varid(nc, name, &id) == NC_NOERR)
            MUST(nc_put_var_float(nc, id, air->array[a]));
    }
    MUST(nc_close(nc));
}

static void check_case(const char *expected, const char *command) {
    const char *name = getenv("SCHEME");
    const microphysics_scheme *scheme = scheme_named(name ? name : "wsm5");
    atmosphere air = read_input(scheme, case_input(expected));
    const job work = {scheme->name,
                      scheme->hail_key && attribute_number(expected, "hail_opt") == 1.0,
                      (float)attribute_number(expected, "dt"),
                      (int)attribute_number(expected, "steps"), WRF_CONSTANTS};
    check_success(run_wrf(command, &air, work));
    write_results(expected, &air);
    check_agreement(expected, "out.nc");
    atmosphere_free(&air);
}

static void every_case_agrees_with_wrf(void) {
    for (size_t c = 0; c < cases.gl_pathc; c++)
        check_case(cases.gl_pathv[c], "\"$WRF\" all");
}

static void a_simulated_gpu_agrees_with_wrf(void) {
    for (size_t c = 0; c < cases.gl_pathc; c++)
        if (attribute_number(cases.gl_pathv[c], "steps") == 1.0)
            check_case(cases.gl_pathv[c], SIMULATED "PILEUS_DEVICE=gpu \"$WRF\" all");
}

static atmosphere small_patch(job work) {
    return atmosphere_of(scheme_named(work.scheme), false, layout_number(0, 37, 5, 13), 14000.0, 6);
}

static job usual_job(const char *scheme) {
    return (job){scheme, false, 200.0f, 2, WRF_CONSTANTS};
}

static job job_with_other_constants(const char *scheme) {
    job work = usual_job(scheme);
    work.constants = OTHER_CONSTANTS;
    return work;
}

/* The stand-in gives the bits of the C code, and leaves alone the arrays that are `unwanted`, a
 * list of names with a space on each side. */
static const outcome *check_against_c(const char *command, job work, const char *unwanted) {
    atmosphere air = small_patch(work), expected = small_patch(work);
    microphysics_settings settings = {.dt = work.dt, .hail = work.hail ? HAIL_ON : HAIL_OFF};
    if (parameter_named(air.scheme, "gas_ratio") == 0)
        memcpy(settings.parameter, &work.constants, sizeof work.constants);
    atmosphere_advance(&expected, settings, work.steps);
    for (int a = 0; a < air.arrays; a++) {
        char word[64];
        snprintf(word, sizeof word, " %s ", array_field(air.scheme, a)->name);
        if (strstr(unwanted, word))
            memcpy(expected.array[a], air.array[a], air.floats[a] * sizeof(float));
    }
    const outcome *result = run_wrf(command, &air, work);
    check_success(result);
    check_same_bits(&air, &expected, command);
    atmosphere_free(&air);
    atmosphere_free(&expected);
    return result;
}

static void each_constant_reaches_the_scheme(void) {
    check_against_c("\"$WRF\" all", job_with_other_constants("wsm5"), "");
    check_against_c("\"$WRF\" all", job_with_other_constants("wsm6"), "");
    check_against_c(SIMULATED "PILEUS_DEVICE=gpu \"$WRF\" all", job_with_other_constants("wsm5"),
                    "");
}

/* Since version 4.6, WRF does not call wsm6init. */
static void the_hail_switch_reaches_the_scheme(void) {
    job wsm6 = job_with_other_constants("wsm6"), morrison = usual_job("morrison");
    for (int hail = 0; hail < 2; hail++) {
        wsm6.hail = morrison.hail = hail;
        check_against_c("\"$WRF\" all", wsm6, "");
        check_against_c("\"$WRF\" v4.6", wsm6, "");
        check_against_c("\"$WRF\" all", morrison, "");
    }
}

static void wrf_chem_runs_without_wet_scavenging(void) {
    check_against_c("\"$WRF\" chem", usual_job("wsm6"), "");
    check_against_c("\"$WRF\" chem", usual_job("morrison"), "");
}

#define DIAGNOSTICS " reflectivity cloud_radius ice_radius snow_radius "

static void fields_that_are_absent_or_switched_off_are_left_alone(void) {
    const char *const SCHEMES[] = {"wsm5", "wsm6", "morrison"};
    for (int s = 0; s < COUNT_OF(SCHEMES); s++)
        check_against_c("\"$WRF\" switched_off", usual_job(SCHEMES[s]), DIAGNOSTICS);
    for (int s = 0; s < 2; s++) /* Morrison's module requires them all */
        check_against_c("\"$WRF\" required_only", usual_job(SCHEMES[s]),
                        DIAGNOSTICS "snow step_snow graupel step_graupel ");
}

static void the_environment_picks_the_device(void) {
    static const struct {
        const char *environment, *log;
    } TRIALS[] = {
        {"OMPI_COMM_WORLD_LOCAL_RANK=1", "runs on the CPU"},
        {"PILEUS_DEVICE=", "runs on the CPU"},
        {"PILEUS_DEVICE=' GPU\r'", "runs on GPU 0 (simulated"},
        {"PILEUS_DEVICE=gpu SLURM_LOCALID=5", "runs on GPU 2"},
        {"PILEUS_DEVICE=auto SLURM_LOCALID=0 OMPI_COMM_WORLD_LOCAL_RANK=1", "runs on GPU 1"},
        {"PILEUS_DEVICE=gpu SLURM_LOCALID=0 MPI_LOCALRANKID=2", "runs on GPU 2"},
        {"PILEUS_DEVICE=gpu SLURM_LOCALID=2 CUDA_VISIBLE_DEVICES=2", "runs on GPU 0"},
        {"PILEUS_DEVICE=auto PILEUS_SIM_DEVICES=0", "no GPU can be used"},
        {"PILEUS_DEVICE=auto PILEUS_SIM_FAULT=0:kernel:10", "going on with the CPU"}};
    for (int t = 0; t < COUNT_OF(TRIALS); t++) {
        char command[512];
        snprintf(command, sizeof command, SIMULATED "PILEUS_SIM_DEVICES=3 %s \"$WRF\" all",
                 TRIALS[t].environment);
        const outcome *result = check_against_c(command, usual_job("wsm5"), "");
        CHECK_HAS(result->out, TRIALS[t].log);
        CHECK(count_of_text(result->out, "runs on") == 1, "the log is\n%s", result->out);
    }
}

static void check_fatal(const char *command, job work, const char *cause) {
    atmosphere air = small_patch(work);
    const outcome *result = run_wrf(command, &air, work);
    CHECK(result->status == 1, "status %d from %s", result->status, command);
    CHECK_HAS(result->out, "FATAL: Pileus: ");
    CHECK_HAS(result->out, cause);
    atmosphere_free(&air);
}

static void errors_stop_wrf_with_their_cause(void) {
    const job wsm5 = usual_job("wsm5");
    job martian = wsm5;
    martian.constants.cp_dry = 770.0f;
    check_fatal("\"$WRF\" all", martian, "cp_dry is 770");
    check_fatal("\"$WRF\" no_init", wsm5, "before wsm5init");
    check_fatal("\"$WRF\" no_init", usual_job("wsm6"), "before wsm6init");
    check_fatal("\"$WRF\" no_init", usual_job("morrison"), "before morr_two_moment_init");
    check_fatal("PILEUS_DEVICE=gpus \"$WRF\" all", wsm5, "'gpus'; it must be cpu, gpu or auto");
    check_fatal("PILEUS_DEVICE=gpu SLURM_LOCALID=-1 \"$WRF\" all", wsm5, "SLURM_LOCALID is '-1'");
    check_fatal(SIMULATED "PILEUS_DEVICE=gpu PILEUS_SIM_DEVICES=0 \"$WRF\" all", wsm5, "no GPU");
    check_fatal(SIMULATED "PILEUS_DEVICE=gpu PILEUS_SIM_FAULT=0:kernel:2 \"$WRF\" all", wsm5,
                "GPU 0");
}

static void what_pileus_cannot_do_stops_wrf(void) {
    const job wsm6 = usual_job("wsm6"), morrison = usual_job("morrison");
    check_fatal("\"$WRF\" chem_wetscav", wsm6, "wetscav_onoff = 0");
    check_fatal("\"$WRF\" chem_wetscav", morrison, "wetscav_onoff = 0");
    check_fatal("\"$WRF\" chem_v4.2", wsm6, "WRF-Chem 4.3 or later");
    check_fatal("\"$WRF\" chem_v4.2", morrison, "WRF-Chem 4.3 or later");
    check_fatal("\"$WRF\" v4.6_other_radii", wsm6, "other limits on radii");
    check_fatal("\"$WRF\" droplets", morrison, "progn = 0");
    check_fatal("\"$WRF\" cumulus_rain", morrison, "cu_physics = 0");
    check_fatal("\"$WRF\" cumulus_snow", morrison, "cu_physics = 0");
    check_fatal("\"$WRF\" cumulus_ice", morrison, "cu_physics = 0");
    check_fatal("\"$WRF\" all", job_with_other_constants("morrison"), "other constants");
}

static const char *const MODULES[] = {"wsm5", "wsm6", "morr_two_moment"};

/* WRF announces it with the first up to version 4.6, and with the second since. */
static void double_precision_is_refused_when_building(void) {
    const char *const DEFINITIONS[] = {"RWORDSIZE=8", "DOUBLE_PRECISION"};
    for (int m = 0; m < COUNT_OF(MODULES); m++)
        for (int d = 0; d < COUNT_OF(DEFINITIONS); d++) {
            const outcome *result =
                shell("\"$FC\" -E -D%s \"$MODULES\"/module_mp_%s.F", DEFINITIONS[d], MODULES[m]);
            CHECK(result->status != 0 && !strstr(result->out, "subroutine"), "%s", DEFINITIONS[d]);
            CHECK_HAS(result->err, "single precision");
        }
}

static void each_module_to_be_installed_stands_alone(void) {
    for (int m = 0; m < COUNT_OF(MODULES); m++) {
        const outcome *result = shell("\"$FC\" -E \"$MODULES\"/module_mp_%s.F", MODULES[m]);
        check_success(result);
        CHECK_HAS(result->out, "end subroutine advance");
    }
}

int main(int argc, char **argv) {
    if (!find_cases(&cases))
        return SKIPPED;
    enter_scratch_folder();
    unsetenv("PILEUS_DEVICE");
    unsetenv("SLURM_LOCALID");
    const test_case tests[] = {TEST(every_case_agrees_with_wrf),
                               TEST(a_simulated_gpu_agrees_with_wrf),
                               TEST(each_constant_reaches_the_scheme),
                               TEST(the_hail_switch_reaches_the_scheme),
                               TEST(wrf_chem_runs_without_wet_scavenging),
                               TEST(fields_that_are_absent_or_switched_off_are_left_alone),
                               TEST(the_environment_picks_the_device),
                               TEST(errors_stop_wrf_with_their_cause),
                               TEST(what_pileus_cannot_do_stops_wrf),
                               TEST(double_precision_is_refused_when_building),
                               TEST(each_module_to_be_installed_stands_alone)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
