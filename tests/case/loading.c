#include "tests/case/loading.h"

#include <stdlib.h>
#include <string.h>

#include "src/cli/process/session.h"

const char PLAIN_NAMELIST[] = "&time_control run_minutes = 10 /\n"
                              "&domains\n"
                              " time_step = 6,\n"
                              " e_we = 21, e_sn = 11, e_vert = 11,\n"
                              " dx = 1000, ztop = 10000\n"
                              "/\n"
                              "&physics mp_physics = 4 /\n"
                              "&dynamics km_opt = 2, damp_opt = 0 /\n"
                              "&bdy_control\n"
                              " open_xs = .true., open_xe = .true.\n"
                              " open_ys = .true., open_ye = .true.\n"
                              "/\n";
const char PLAIN_SOUNDING[] = "1000 300 0\n0 300 0 0 0\n20000 300 0 20 0\n";

rank_team team;
storm_case storm;
char said[1 << 16];

bool load_folder(const char *folder, const char *sets, double minutes) {
    char words[2048];
    const char *arguments[32];
    case_request request = {.folder = folder, .sets = arguments, .minutes = minutes};
    snprintf(words, sizeof words, "%s", sets);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        if (strcmp(word, "--set") != 0)
            arguments[request.set_count++] = word;

    case_free(&storm);
    said[0] = '\0';
    FILE *console = stderr;
    stderr = fmemopen(said, sizeof said, "w");
    REQUIRE(stderr);
    const pileus_status status = case_load(&request, &team, &storm, &test_error);
    if (status != PILEUS_OK)
        fputs(test_error.message, stderr);
    fclose(stderr);
    stderr = console;
    REQUIRE(status == PILEUS_OK || status == PILEUS_ERROR_INPUT);
    return status == PILEUS_OK;
}

bool load_texts(const char *namelist, const char *sounding, const char *sets) {
    if (team.rank == 0) {
        remove("namelist.input"); /* to truncate a file can wait for the disk */
        remove("input_sounding");
        write_text("namelist.input", namelist ? namelist : PLAIN_NAMELIST);
        write_text("input_sounding", sounding ? sounding : PLAIN_SOUNDING);
    }
    return load_folder(".", sets, -1.0);
}

bool load_with(const char *groups) {
    char namelist[4096];
    snprintf(namelist, sizeof namelist, "%s%s", PLAIN_NAMELIST, groups);
    return load_texts(namelist, NULL, "");
}

const char *path_under(const char *variable, const char *path) {
    static char whole[1024];
    const char *folder = getenv(variable);
    REQUIRE(folder);
    snprintf(whole, sizeof whole, "%s/%s", folder, path);
    return whole;
}

int case_suite_run(const test_case *tests, int count, int argc, char **argv) {
    enter_scratch_folder();
    team = team_start();
    const int status = suite_run(tests, count, argc, argv);
    case_free(&storm);
    team_finish(&team);
    return status;
}
