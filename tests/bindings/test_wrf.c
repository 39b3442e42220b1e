/* The Fortran module, called by wrf_stand_in.F90 as WRF calls it. */
#include <stdlib.h>

#include "src/wrf/read.h"
#include "tests/support/agreement.h"
#include "tests/support/atmosphere.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define SIMULATED "env -u CUDA_VISIBLE_DEVICES PILEUS_CUDA_MODULE=\"$SIM\" "

static glob_t cases;

/* state.bin holds this, then every array in this order, as [z][y][x]. */
static const int STORED[WSM_ARRAYS] = {
    MP_THETA,   MP_QV,      MP_QC,       MP_QR,    MP_QI,           MP_QS,       MP_RAINNC,
    MP_SNOWNC,  MP_RAINNCV, MP_SNOWNCV,  MP_SR,    MP_REFLECTIVITY, MP_RE_CLOUD, MP_RE_ICE,
    MP_RE_SNOW, MP_DENSITY, MP_PRESSURE, MP_EXNER, MP_THICKNESS};

typedef struct job {
    int32_t nx, ny, nz, steps;
    float dt;
    pileus_wsm5_constants constants;
} job;

static void exchange_state(job *header, atmosphere *air, bool reading) {
    FILE *file = fopen("state.bin", reading ? "rb" : "wb");
    REQUIRE(file);
    REQUIRE(reading ? fread(header, sizeof *header, 1, file)
                    : fwrite(header, sizeof *header, 1, file));
    for (int place = 0; place < WSM_ARRAYS; place++) {
        const int a = STORED[place];
        const size_t bytes = air->floats[a] * sizeof(float);
        REQUIRE(reading ? fread(air->array[a], bytes, 1, file)
                        : fwrite(air->array[a], bytes, 1, file));
    }
    MUST(fclose(file));
}

/* `command` starts the stand-in, which is $WRF. */
static const outcome *run_wrf(const char *command, atmosphere *air, pileus_wsm5_settings settings,
                              int steps) {
    job header = {air->grid.nx, air->grid.ny, air->grid.nz, steps, settings.dt, settings.constants};
    exchange_state(&header, air, false);
    const outcome *result = shell("%s", command);
    exchange_state(&header, air, true);
    return result;
}

static atmosphere read_input(const char *path) {
    wrf_file file;
    model_patch patch;
    MUST(wrf_open(&file, path, -1, &test_error));
    const domain_size size = file.size;
    MUST(patch_create(&patch, scheme_at(0), size, (column_box){0, 0, size.nx, size.ny},
                      &test_error));
    MUST(wrf_read_patch(&file, &patch, 1, &test_error));
    atmosphere air = atmosphere_random(layout_number(0, size.nx, size.ny, size.nz), 1e4, 0);
    const size_t columns = grid_columns(&air.grid);
    for (int a = 0; a < WSM_ARRAYS; a++)
        for (int k = 0; patch.array[a] && k < (array_is_surface(&wsm5_scheme, a) ? 1 : size.nz);
             k++)
            memcpy(atmosphere_at(&air, a, 0, 0, k), patch.array[a] + k * patch.grid.stride_z,
                   columns * sizeof(float));
    patch_free(&patch);
    wrf_close(&file);
    return air;
}

/* Replaces every field in a copy of the expected results. */
static void write_results(const char *expected, atmosphere *air) {
    static const char *const NAMES[] = {"T",     "QVAPOR",    "QCLOUD",   "QRAIN",   "QICE",
                                        "QSNOW", "RAINNC",    "SNOWNC",   "RAINNCV", "SNOWNCV",
                                        "SR",    "REFL_10CM", "RE_CLOUD", "RE_ICE",  "RE_SNOW"};
    for (size_t i = 0; i < air->floats[MP_THETA]; i++)
        air->array[MP_THETA][i] -= WRF_BASE_THETA;
    setenv("EXPECTED", expected, 1);
    REQUIRE(check_success(shell("cat \"$EXPECTED\" > out.nc")));
    int nc = 0, id = 0;
    MUST(nc_open("out.nc", NC_WRITE, &nc));
    for (int a = 0; a < COUNT_OF(NAMES); a++)
        if (nc_inq_varid(nc, NAMES[a], &id) == NC_NOERR)
            MUST(nc_put_var_float(nc, id, air->array[STORED[a]]));
    MUST(nc_close(nc));
}

static void check_case(const char *expected, const char *command) {
    atmosphere air = read_input(case_input(expected));
    const pileus_wsm5_settings settings = {(float)attribute_number(expected, "dt"), false,
                                           WRF_CONSTANTS};
    check_success(run_wrf(command, &air, settings, (int)attribute_number(expected, "steps")));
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

static atmosphere small_patch(void) {
    return atmosphere_random(layout_number(0, 37, 5, 13), 14000.0, 6);
}

/* The stand-in gives the bits of the C interface, and leaves the `unwanted` arrays alone. */
static const outcome *check_against_c(const char *command, pileus_wsm5_constants constants,
                                      unsigned unwanted) {
    const pileus_wsm5_settings settings = {200.0f, false, constants};
    atmosphere air = small_patch(), expected = small_patch(), before = small_patch();
    atmosphere_run_on_host(&expected, settings, 2);
    for (int a = 0; a < WSM_ARRAYS; a++)
        if (unwanted >> a & 1U)
            memcpy(expected.array[a], before.array[a], before.floats[a] * sizeof(float));
    const outcome *result = run_wrf(command, &air, settings, 2);
    check_success(result);
    check_same_bits(&air, &expected, command);
    atmosphere_free(&air);
    atmosphere_free(&expected);
    atmosphere_free(&before);
    return result;
}

static void each_constant_reaches_the_scheme(void) {
    check_against_c("\"$WRF\" all", OTHER_CONSTANTS, 0);
    check_against_c(SIMULATED "PILEUS_DEVICE=gpu \"$WRF\" all", OTHER_CONSTANTS, 0);
}

static void fields_that_are_absent_or_switched_off_are_left_alone(void) {
    const unsigned diagnostics =
        1U << MP_REFLECTIVITY | 1U << MP_RE_CLOUD | 1U << MP_RE_ICE | 1U << MP_RE_SNOW;
    check_against_c("\"$WRF\" switched_off", WRF_CONSTANTS, diagnostics);
    check_against_c("\"$WRF\" required_only", WRF_CONSTANTS,
                    diagnostics | 1U << MP_SNOWNC | 1U << MP_SNOWNCV);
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
        {"PILEUS_DEVICE=auto PILEUS_SIM_FAULT=0:kernel:4", "going on with the CPU"}};
    for (int t = 0; t < COUNT_OF(TRIALS); t++) {
        char command[512];
        snprintf(command, sizeof command, SIMULATED "PILEUS_SIM_DEVICES=3 %s \"$WRF\" all",
                 TRIALS[t].environment);
        const outcome *result = check_against_c(command, WRF_CONSTANTS, 0);
        CHECK_HAS(result->out, TRIALS[t].log);
        CHECK(count_of_text(result->out, "runs on") == 1, "the log is\n%s", result->out);
    }
}

static void check_fatal(const char *command, pileus_wsm5_constants constants, const char *cause) {
    atmosphere air = small_patch();
    const outcome *result =
        run_wrf(command, &air, (pileus_wsm5_settings){6.0f, false, constants}, 1);
    CHECK(result->status == 1, "status %d from %s", result->status, command);
    CHECK_HAS(result->out, "FATAL: Pileus: ");
    CHECK_HAS(result->out, cause);
    atmosphere_free(&air);
}

static void errors_stop_wrf_with_their_cause(void) {
    pileus_wsm5_constants martian = WRF_CONSTANTS;
    martian.cp_dry = 770.0f;
    check_fatal("\"$WRF\" all", martian, "cp_dry is 770");
    check_fatal("\"$WRF\" no_init", WRF_CONSTANTS, "before wsm5init");
    check_fatal("PILEUS_DEVICE=gpus \"$WRF\" all", WRF_CONSTANTS,
                "'gpus'; it must be cpu, gpu or auto");
    check_fatal("PILEUS_DEVICE=gpu SLURM_LOCALID=-1 \"$WRF\" all", WRF_CONSTANTS,
                "SLURM_LOCALID is '-1'");
    check_fatal(SIMULATED "PILEUS_DEVICE=gpu PILEUS_SIM_DEVICES=0 \"$WRF\" all", WRF_CONSTANTS,
                "no GPU");
    check_fatal(SIMULATED "PILEUS_DEVICE=gpu PILEUS_SIM_FAULT=0:kernel:2 \"$WRF\" all",
                WRF_CONSTANTS, "GPU 0");
}

/* WRF announces it with the first up to version 4.6, and with the second since. */
static void double_precision_is_refused_when_building(void) {
    const char *const DEFINITIONS[] = {"RWORDSIZE=8", "DOUBLE_PRECISION"};
    for (int d = 0; d < COUNT_OF(DEFINITIONS); d++) {
        const outcome *result = shell("\"$FC\" -E -D%s \"$MODULE\"", DEFINITIONS[d]);
        CHECK(result->status != 0 && !strstr(result->out, "subroutine"), "%s", DEFINITIONS[d]);
        CHECK_HAS(result->err, "single precision");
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
                               TEST(fields_that_are_absent_or_switched_off_are_left_alone),
                               TEST(the_environment_picks_the_device),
                               TEST(errors_stop_wrf_with_their_cause),
                               TEST(double_precision_is_refused_when_building)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
