#include "tests/run/here.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/statistics.h"
#include "src/cli/process/session.h"

enum { MOST_SETS = 32, HASH_DIGITS = 16 };

static rank_team team;
double here_seconds_between_saves = 1e9;

int here_run_suite(const test_case *tests, int count, int argc, char **argv) {
    enter_scratch_folder();
    team = team_start();
    MUST(mkdir("case", 0777));
    write_text(
        "case/namelist.input",
        "&time_control run_minutes = 20, history_interval = 4, restart_interval = 8 /\n"
        "&domains time_step = 15, e_we = 9, e_sn = 7, e_vert = 9, dx = 2000, ztop = 12000 /\n"
        "&physics mp_physics = 4 /\n&dynamics km_opt = 2 /\n"
        "&bdy_control open_xs = T, open_xe = T, open_ys = T, open_ye = T /\n"
        "&pileus frame_u = 12, frame_v = -5, bubble_amplitude = 6, bubble_z = 1500,\n"
        " bubble_radius_x = 5000, bubble_radius_y = 5000, bubble_radius_z = 2000 /\n");
    write_text("case/input_sounding", "1000 300 14\n500 300.5 14 12 -5\n2000 305 10 12 -5\n"
                                      "5000 314 3 12 -5\n13000 345 0.05 12 -5\n");
    const int status = suite_run(tests, count, argc, argv);
    team_finish(&team);
    return status;
}

static pileus_storm_options options_of(char *words, const char **sets) {
    pileus_storm_options options = {.overrides = sets,
                                    .checkpoint_seconds = here_seconds_between_saves,
                                    .device = PILEUS_DEVICE_CPU,
                                    .threads = 1};
    for (const char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        if (strcmp(word, "-o") == 0) {
            options.output = strtok(NULL, " ");
        } else if (strcmp(word, "--minutes") == 0) {
            options.minutes = strtod(strtok(NULL, " "), NULL);
            options.ends_at_start = options.minutes == 0.0;
        } else if (strcmp(word, "--from") == 0) {
            options.from = strtok(NULL, " ");
        } else if (strcmp(word, "--at") == 0) {
            options.at_minutes = strtod(strtok(NULL, " "), NULL);
        } else if (strcmp(word, "--resume") == 0) {
            options.resume = true;
        } else if (strcmp(word, "--overwrite") == 0) {
            options.overwrite = true;
        } else if (strchr(word, '=')) {
            *sets++ = word;
        } else {
            options.case_folder = word;
        }
    return options;
}

pileus_status run_here(const char *format, ...) {
    char words[1024];
    const char *sets[MOST_SETS] = {NULL};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    const pileus_storm_options options = options_of(words, sets);
    pileus_storm *storm = NULL;
    test_error = (pileus_error){""};
    pileus_status status = pileus_storm_create(team.all, &options, &storm, &test_error);
    THEN(status,
         pileus_storm_advance_to(storm, pileus_storm_get_time(storm).last_minutes, &test_error));
    pileus_storm_destroy(storm);
    return status;
}

void here_rehash(const char *path) {
    FILE *file = fopen(path, "r+b");
    char *line = NULL;
    size_t room = 0;
    REQUIRE(file);
    const ssize_t first = getline(&line, &room, file), second = getline(&line, &room, file);
    REQUIRE(first > HASH_DIGITS && second > 0);
    line[second - 1] = '\0';
    MUST(fseek(file, first - 1 - HASH_DIGITS, SEEK_SET));
    fprintf(file, "%016" PRIx64, hash_text(line));
    MUST(fclose(file));
    free(line);
}
