/* Damaged WRF files and reports are read or refused as input, and never crash the program. */
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/cli/process/console.h"
#include "src/cli/process/session.h"
#include "src/io/outputs.h"
#include "src/wrf/read.h"
#include "src/wrf/write.h"
#include "tests/support/dataset.h"
#include "tests/support/hdf5_heap.h"
#include "tests/support/mutate.h"
#include "tests/support/program.h"

enum { MOST_READ_CELLS = 100000 };

static rank_team team;

static pileus_status read_and_write(wrf_file *file, model_patch *patch) {
    TRY(wrf_open(file, "bad.nc", -1, &test_error));
    if (domain_cells(file->size) > MOST_READ_CELLS)
        return PILEUS_OK;
    TRY(patch_create(patch, scheme_at(0), file->size,
                     (column_box){0, 0, file->size.nx, file->size.ny}, &test_error));
    TRY(wrf_read_patch(file, patch, 1, &test_error));
    TRY(wrf_theta_gap(file, patch, &file->theta_gap, &test_error));
    CHECK(isfinite(patch->array[MP_DENSITY][0]) && patch->array[MP_DENSITY][0] > 0.0f,
          "an impossible state was accepted");
    const wrf_output_request request = {
        .input = file, .path = "out.nc", .scheme = patch->scheme, .abandon = team_abandon};
    TRY(wrf_output_check(&request, &team, &test_error));
    return wrf_write(&request, patch, &team, &test_error);
}

/* HDF5 1.10 frees unset pointers when it fails to list a group, so a child tries first. */
static bool can_library_open(void) {
    const pid_t child = fork();
    int nc = 0, ending = 0;
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL); /* with no report */
        signal(SIGBUS, SIG_DFL);
        close(STDERR_FILENO);
        _exit(nc_open("bad.nc", NC_NOWRITE, &nc) != NC_NOERR);
    }
    REQUIRE(child > 0 && waitpid(child, &ending, 0) == child);
    return ending == 0;
}

static void check_damage_to(int format, long rounds) {
    dataset_make("good.nc", format, 3, 2, false);
    dataset_add("good.nc", "THM", false, 1.0f);
    dataset_add("good.nc", "RAINNC", true, 1.0f);
    dataset_add("good.nc", "HGT", true, 1.0f);
    dataset_set_attribute("good.nc", NULL, "USE_THETA_M", 1.0f);
    dataset_set_attribute("good.nc", "QRAIN", "scale_factor", 0.5f);
    dataset_set_attribute("good.nc", "HGT", "missing_value", -1.0f);
    dataset_set_text("good.nc", NULL, "TITLE", "a file to be damaged");
    dataset_set_text("good.nc", "P", "units", "Pa");
    long refused = 0, accepted = 0;
    for (long round = 0; round < rounds; round++) {
        remove("bad.nc"); /* HDF5 knows a file by its inode, and may hold on to a damaged one */
        mutate_binary_file("good.nc", "bad.nc");
        if (format == NC_NETCDF4 && (is_heap_damaged("good.nc", "bad.nc") || !can_library_open()))
            continue;
        wrf_file file = {0};
        model_patch patch = {0};
        const pileus_status status = read_and_write(&file, &patch);
        CHECK(status == PILEUS_OK ||
                  (status == PILEUS_ERROR_INPUT && strstr(test_error.message, "bad.nc")),
              "round %ld: status %d, %s", round, status, test_error.message);
        patch_free(&patch);
        wrf_close(&file);
        const file_kind kind = file_kind_of("bad.nc");
        CHECK(kind < FILE_MICROPHYSICS || kind >= FILE_FOREIGN_NETCDF,
              "round %ld: taken for Pileus's own", round);
        refused += status != PILEUS_OK;
        accepted += status == PILEUS_OK;
    }
    CHECK(refused > 0 && accepted > 0, "%ld were refused and %ld accepted", refused, accepted);
}

/* MPI starts only here, since the program cannot be started from within it. */
static void wrf_files(void) {
    team = team_start();
    console_configure(false, true);
    check_damage_to(NC_64BIT_OFFSET, mutate_rounds(200));
    check_damage_to(NC_64BIT_DATA, mutate_rounds(100));
    check_damage_to(NC_NETCDF4, mutate_rounds(100));
    team_finish(&team);
}

static void reports(void) {
    write_text("far.json", "{\"results\":[{\"backend\":\"cpu\",\"step_us\":[1e-300,1e300]}]}");
    check_failure(pileus(1, "bench compare far.json far.json"), 2, "step_us");
    write_text("good.json", "{\"format_version\":1,\"results\":[{\"backend\":\"cpu\",\"size\":9,"
                            "\"step_us\":[1.25,2.5,1000.75,4.125,5.5,66.5,7.75]},{\"kernel\":\"k\","
                            "\"backend\":\"cuda\",\"step_us\":[1111.5,2222.5,3333.5,4444.5]}]}");
    check_success(shell("cat good.json | \"$PILEUS\" bench compare good.json /dev/stdin"));
    for (long round = 0; round < mutate_rounds(20); round++) {
        mutate_text_file("good.json", "bad.json");
        const outcome *result = pileus(1, "bench compare good.json bad.json --json out.json");
        if (result->status == 0)
            CHECK(json_number_at("out.json", "rows") + json_number_at("out.json", "only_a") == 2.0,
                  "round %ld:\n%s", round, result->out);
        else
            check_failure(result, 2, "bad.json");
    }
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(reports), TEST(wrf_files)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
