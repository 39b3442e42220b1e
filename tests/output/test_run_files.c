/* The history and the checkpoints of made-up states, on three ranks and on one. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/process/console.h"
#include "src/cli/process/session.h"
#include "src/output/checkpoint/checkpoint.h"
#include "src/output/history/history.h"
#include "src/output/schedule.h"
#include "src/storm/ground/ground.h"
#include "tests/output/made_up.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define FIRST_FRAME "/wrfout_d01_2023-12-31_23:59:00"
#define SECOND_FRAME "/wrfout_d01_2024-01-01_00:00:00"

#define ROWS "time_min,step,w_max_ms,w_min_ms,u_max_ms,u_min_ms,more\n0\n"

static rank_team team;

/* Rank 0 runs it, while the others wait. */
static const outcome *on_first_rank(const char *command) {
    static const outcome NOTHING;
    MPI_Barrier(team.all);
    const outcome *result = team.rank == 0 ? shell("%s", command) : &NOTHING;
    MPI_Barrier(team.all);
    return result;
}

/* Even splits cut across x, and odd ones across y. One rank in turn gets nothing. */
static column_box box_of(const storm_case *storm, const rank_team *ranks, int split) {
    const int nx = storm->x.cells, ny = storm->y.cells, place = (ranks->rank + split) % 3;
    if (ranks->size == 1)
        return (column_box){0, 0, nx, ny};
    const bool across_x = split % 2 == 0 || ny == 1;
    const int cut = (across_x ? nx : ny) / 3;
    const column_box low = {0, 0, across_x ? cut : nx, across_x ? ny : cut},
                     high = across_x ? (column_box){cut, 0, nx - cut, ny}
                                     : (column_box){0, cut, nx, ny - cut};
    return place == 0 ? low : place == 1 ? high : (column_box){0};
}

static run_output history_of(const storm_case *storm, const rank_team *ranks, const char *folder) {
    run_output history = {ranks, storm, folder, .threads = ranks->size};
    MUST(variables_choose(storm, &history.variables, &test_error));
    mkdir(folder, 0777);
    return history;
}

static void write_frames(const run_output *history, int first, int last) {
    for (int frame = first; frame <= last; frame++) {
        storm_state state = made_up_state(history->storm, history->team,
                                          box_of(history->storm, history->team, frame), 3 * frame);
        MUST(history_write(history, &state, &test_error));
        made_up_free(&state);
    }
}

typedef struct expected_variable {
    const char *name;
    int field, nx, ny, nz;
    float offset;
} expected_variable;

/* Reads through HDF5's own filters. */
static void check_variable(const storm_case *storm, const char *path, int64_t step,
                           expected_variable v) {
    const field read = field_read(path, v.name);
    long wrong = 0;
    REQUIRE(read.values && read.count == (size_t)(v.nx * v.ny * v.nz));
    for (int z = 0, at = 0; z < v.nz; z++)
        for (int y = 0; y < v.ny; y++)
            for (int x = 0; x < v.nx; x++, at++) {
                const float scale =
                    v.field == made_up_table.pressure ? (float)(1.0 / (2 + z)) : 1.0f;
                const float value =
                    made_up_value(v.field, step, x, case_is_two_dimensional(storm) ? 0 : y, z);
                wrong += read.values[at] != scale * value + v.offset;
            }
    CHECK(wrong == 0, "%ld values of %s in %s are wrong", wrong, v.name, path);
    free(read.values);
}

static void check_frame(const storm_case *storm, const char *path, int64_t step) {
    const int nx = storm->x.cells, ny = GREATER(storm->y.cells, 2), nz = storm->z.cells;
    const expected_variable variables[] = {
        {"U", FIELD_U, nx + 1, ny, nz, 12.0f},
        {"V", FIELD_V, nx, ny + 1, nz, -3.0f},
        {"W", FIELD_W, nx, ny, nz + 1, 0.0f},
        {"T", FIELD_THETA, nx, ny, nz, -300.0f},
        {"P", made_up_table.pressure, nx, ny, nz, 0.0f},
        {"PSFC", made_up_table.pressure, nx, ny, 1, 1e5f},
        {"QRAIN", field_named(&made_up_table, "qr"), nx, ny, nz, 0.0f},
        {"TRACER2", made_up_table.first_tracer + 1, nx, ny, nz, 0.0f},
        {"REFL_10CM", REFLECTIVITY, nx, ny, nz, 0.0f},
        {"UP_HELI_MAX", made_up_table.helicity_swath, nx, ny, 1, 0.0f}};
    for (int v = 0; v < COUNT_OF(variables); v++)
        check_variable(storm, path, step, variables[v]);
    CHECK_NEAR(field_value(path, "XTIME", 0), (double)step / 3.0, 0.0);
    CHECK_NEAR(field_value(path, "PB", (size_t)(nx * ny)), 99600.0, 0.0);
    CHECK_NEAR(field_value(path, "PHB", (size_t)(2 * nx * ny)), 9.81 * 1004.0, 1e-7);
}

static void a_frame_has_every_value_and_the_same_bytes_on_any_ranks(void) {
    const int sizes[][3] = {{70, 67, 33}, {131, 1, 9}, {5, 4, 4}};
    for (int s = 0; s < COUNT_OF(sizes); s++) {
        const storm_case *storm = made_up_case(sizes[s][0], sizes[s][1], sizes[s][2]);
        const run_output together = history_of(storm, &team, "three"),
                         single = history_of(storm, &TEAM_ALONE, "one");
        write_frames(&together, 0, 1);
        if (team.rank == 0) {
            write_frames(&single, 0, 1);
            check_frame(storm, "three" SECOND_FRAME, 3);
        }
        check_success(on_first_rank("diff -r one three && rm -r one three"));
    }
}

static void frames_are_joined_once_however_the_run_is_broken(void) {
    storm_case *storm = made_up_case(66, 4, 4);
    storm->frames_per_file = 4;
    const run_output whole = history_of(storm, &team, "whole"),
                     broken = history_of(storm, &team, "broken");
    write_frames(&whole, 0, 4);
    write_frames(&broken, 0, 2);
    if (team.rank == 0)
        history_join(&broken, 2);
    write_frames(&broken, 1, 3);
    write_frames(&broken, 0, 4);
    check_success(on_first_rank("diff -r whole broken && test $(ls -A whole | wc -l) = 2"));
    check_frame(storm, "whole" FIRST_FRAME, 9);
}

static void frames_stay_apart_if_one_was_removed_or_added_to(void) {
    storm_case *storm = made_up_case(5, 4, 4);
    storm->frames_per_file = 3;
    for (int left = 2; left <= 3; left++) {
        const run_output history = history_of(storm, &team, "used");
        write_frames(&history, 0, 1);
        if (team.rank == 0 && left == 2)
            unlink("used" SECOND_FRAME);
        else if (team.rank == 0)
            dataset_add("used" SECOND_FRAME, "MINE", true, 1.0f);
        write_frames(&history, 2, 2);
        check_frame(storm, "used" FIRST_FRAME, 0);
        const char *count = on_first_rank("ls -A used | wc -l; rm -r used")->out;
        CHECK(team.rank > 0 || count[0] == '0' + left, "%s files are left", count);
    }
}

static void output_lands_on_exact_steps_however_late(void) {
    const case_clock thirds = {
        .ticks_per_second = 3, .step = 1, .start = -62135596800}; /* year 1 */
    const int64_t late = 180 * ((int64_t)1 << 24);
    for (int64_t tick = late - 200; tick < late + 200; tick++)
        CHECK(schedule_count(&thirds, 180, tick) - schedule_count(&thirds, 180, tick - 1) ==
                  (tick % 180 == 0),
              "tick %ld", tick);
    CHECK_HAS(schedule_date(&thirds, late + 180).text, "2031-11-24_20:17:00");
    const case_clock sevens = {.ticks_per_second = 1, .step = 7, .end = 61, .history = 60};
    CHECK(schedule_frame_time(&sevens, 1) == 63 && schedule_frame_time(&sevens, 7) == 420 &&
              schedule_count(&sevens, 60, 420) == 8 && clock_steps_left(&sevens, 0, 7) == 9 &&
              schedule_count(&sevens, 2, 35) == 6 && schedule_count(&sevens, 0, 0) == 0,
          "a step that does not divide the interval");
}

static void save(const storm_case *storm, const rank_team *ranks, const char *folder, int step) {
    storm_state state = made_up_state(storm, ranks, box_of(storm, ranks, step), step);
    run_output output = {ranks, storm, folder, .first_water = 0.1};
    mkdir(folder, 0777);
    MUST(journal_add(&output.stats, ROWS, strlen(ROWS), &test_error));
    MUST(checkpoint_write(&output, &state, NULL, &test_error));
    journal_free(&output.stats);
    made_up_free(&state);
}

/* Gives the step, having checked every value; or -1, with the cause in test_error. */
static int64_t restore(const storm_case *storm, const char *folder) {
    storm_state state = made_up_state(storm, &team, box_of(storm, &team, 0), 99);
    run_output output = {.team = &team, .storm = storm, .folder = folder};
    run_moment moment;
    checkpoint_restore(&output, &state, &moment, &test_error);
    const bool found = moment.step >= 0;
    const char *rows = state.ground->kept.laid_at < 0.0 ? "time_min\n0\n" : ROWS;
    CHECK(!found || made_up_faults(&state) == 0, "%s gave wrong values", folder);
    if (found && team.rank == 0)
        CHECK(output.first_water == 0.1 && strcmp(output.stats.bytes, rows) == 0, "the stats");
    journal_free(&output.stats);
    made_up_free(&state);
    return found ? state.step : -1;
}

static void a_checkpoint_is_the_same_on_any_ranks(void) {
    for (int ny = 1; ny < 12; ny += 10) {
        const storm_case *storm = made_up_case(7, ny, 5);
        for (int step = 1; step <= 3; step++) {
            save(storm, &team, "by3", step);
            if (team.rank == 0)
                save(storm, &TEAM_ALONE, "by1", step);
            check_success(on_first_rank("cmp by1/checkpoint by3/checkpoint"));
            CHECK(restore(storm, "by1") == step && checkpoint_step("by3") == step, "step %d", step);
        }
    }
}

#define POKE(offset) "printf x | dd of=hurt/checkpoint bs=1 conv=notrunc seek=" #offset

static void a_damaged_checkpoint_gives_way_to_the_previous_or_names_the_cause(void) {
    const char *const harms[][2] = {
        {"truncate -s -1 hurt/checkpoint", "cut short: it has"},
        {"truncate -s 200 hurt/checkpoint", "cut short, in its header"},
        {"truncate -s 0 hurt/checkpoint", "cut short, in its header"},
        {POKE(0), "no checkpoint of Pileus"},
        {POKE(20), "damaged, in its header"},
        {POKE(300), "damaged, in its header"},
        {POKE(1500), "u has the wrong checksum"},
        {"truncate -s -80 hurt/checkpoint && truncate -s +80 hurt/checkpoint",
         "the ground has the wrong checksum"}};
    const storm_case *storm = made_up_case(5, 4, 4);
    for (int h = 0; h < COUNT_OF(harms); h++) {
        save(storm, &team, "hurt", 1);
        save(storm, &team, "hurt", 2);
        on_first_rank(harms[h][0]);
        CHECK(restore(storm, "hurt") == 1, "after %s: %s", harms[h][0], test_error.message);
        on_first_rank(harms[h][0]);
        CHECK(restore(storm, "hurt") == -1, "after %s twice", harms[h][0]);
        CHECK_HAS(test_error.message, harms[h][1]);
    }
}

static void another_case_or_a_later_version_is_refused(void) {
    storm_case *storm = made_up_case(5, 4, 4);
    save(storm, &team, "other", 1);
    save(storm, &team, "other", 2);
    storm->identity = (char[]){"e_we = 6\ntime_step = 10\nkhdif = 5\nkvdif = 0\n"};
    CHECK(restore(storm, "other") == -1, "another case was resumed");
    CHECK_HAS(test_error.message,
              "case: e_sn is 5 there and unknown here; khdif is 0 there and 5 here.");
    on_first_rank("sed -i '1s/checkpoint 3/checkpoint 4/' other/checkpoint");
    CHECK(restore(made_up_case(5, 4, 4), "other") == -1, "a later version was resumed");
    CHECK_HAS(test_error.message, "has version 4 of the format");
}

/* Never write this file again: every later release must open it. */
static void the_first_version_still_opens(void) {
    CHECK(restore(made_up_case(5, 4, 4), getenv("VERSION_1")) == 2, "%s", test_error.message);
}

int main(int argc, char **argv) {
    char folder[PATH_MAX] = "";
    team = team_start();
    REQUIRE(team.size == 3);
    if (team.rank == 0)
        enter_scratch_folder();
    REQUIRE(getcwd(folder, sizeof folder));
    MPI_Bcast(folder, PATH_MAX, MPI_CHAR, 0, team.all);
    MUST(chdir(folder));
    console_configure(false, true);
    const test_case tests[] = {
        TEST(a_frame_has_every_value_and_the_same_bytes_on_any_ranks),
        TEST(frames_are_joined_once_however_the_run_is_broken),
        TEST(frames_stay_apart_if_one_was_removed_or_added_to),
        TEST(output_lands_on_exact_steps_however_late),
        TEST(a_checkpoint_is_the_same_on_any_ranks),
        TEST(a_damaged_checkpoint_gives_way_to_the_previous_or_names_the_cause),
        TEST(another_case_or_a_later_version_is_refused),
        TEST(the_first_version_still_opens)};
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    team_finish(&team);
    return status;
}
