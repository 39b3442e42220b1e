/* A run on a real file system that fills. It needs the right to mount one. */
#include "tests/run/small_storm.h"
#include "tests/support/disk.h"
#include "tests/support/program.h"

#define SMALL_RUN RUN "--set e_we=25 --set e_sn=21 --minutes 20 "

typedef struct filling {
    const char *settings, *file;
    int kilobytes;
} filling;

/* Every rank ends, the earlier output stays, and with more room the run gives the same bytes. */
static void check_filling(filling trial, int ranks) {
    disk_mount(trial.kilobytes);
    check_failure(pileus(ranks, SMALL_RUN "%s -o disk", trial.settings), 1, trial.file);
    CHECK(shell("ls -A disk | grep partial")->status == 1, "a partial file is left");
    disk_resize(100000);
    check_success(pileus(1, SMALL_RUN "%s --resume -o disk", trial.settings));
    check_success(pileus(1, SMALL_RUN "%s --overwrite -o expected", trial.settings));
    check_success(shell(SAME_RUNS "expected disk"));
    disk_unmount();
}

static void each_kind_of_write_reports_a_full_disk(void) {
    const filling trials[] = {
        {"--set history_interval=1", "wrfout_d01_", 1500},
        {"--set history_interval=1 --set history_fields=RAINNC", "wrfout_d01_", 1000},
        {"--set history_interval=10", "checkpoint", 1250},
        {FEW_COLUMNS(5) "--set history_interval=0 --set stats_interval_s=1 --set time_step=4",
         "stats.csv", 68}};
    for (int t = 0; t < COUNT_OF(trials); t++)
        check_filling(trials[t], t == 1 ? 1 : 3);
}

static void a_disk_that_cannot_hold_the_start_is_refused_at_once(void) {
    disk_mount(300);
    check_failure(pileus(2, SMALL_RUN "-o disk"), 2, "for checkpoints and up to about");
    disk_unmount();
}

static void frames_stay_apart_if_there_is_no_room_to_join_them(void) {
    disk_mount(2400);
    const outcome *result = pileus(2, SMALL_RUN "--set frames_per_outfile=99 -o disk");
    check_success(result);
    CHECK_HAS(result->err, "the frames stay in separate files");
    CHECK_HAS(shell("ls -A disk | grep -c -e wrfout -e partial")->out, "5\n");
    disk_unmount();
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    if (!disk_prepare())
        return SKIPPED;
    const test_case tests[] = {TEST(each_kind_of_write_reports_a_full_disk),
                               TEST(a_disk_that_cannot_hold_the_start_is_refused_at_once),
                               TEST(frames_stay_apart_if_there_is_no_room_to_join_them)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
