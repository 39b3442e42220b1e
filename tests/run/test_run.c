/* pileus run and pileus bench storm, as users start them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/run/small_storm.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define SIMULATED "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=2"

static double stats_at_end(const char *folder, const char *column) {
    const outcome *result = shell("awk -F, 'NR == 1 { while ($++c != \"%s\" && c <= NF); } "
                                  "END { print $c }' %s/stats.csv",
                                  column, folder);
    return strtod(result->out, NULL);
}

static double greatest(const char *path, const char *name) {
    const field read = field_read(path, name);
    double most = -1e30;
    for (size_t i = 0; i < read.count; i++)
        most = GREATER(most, read.values[i]);
    free(read.values);
    return most;
}

static void make_reference(void) {
    if (access("whole", F_OK) != 0)
        REQUIRE(check_success(pileus(1, RUN "--minutes 20 -o whole")));
}

static void a_run_tells_what_it_does_and_its_files_agree(void) {
    const outcome *result = pileus(2, RUN "--minutes 20 -o a/b --json a/b/report.json");
    check_success(result);
    CHECK_HAS(result->err, "37 x 29 x 12 cells, 55.5 x 43.5 x 12 km");
    CHECK_HAS(result->err, "Sounding: CAPE ");
    CHECK_HAS(result->out, "pressure: sparse solves");
    CHECK_HAS(result->out, "simulated hours per hour");
    CHECK_HAS(result->out, "Lost to imbalance");
    const char *report = "a/b/report.json", *last = "a/b" FRAME_AT("20");
    CHECK_NEAR(json_number_at(report, "steps"), 80.0, 0.0);
    CHECK_NEAR(json_number_at(report, "ranks.0.share") + json_number_at(report, "ranks.1.share"),
               1.0, 1e-12);
    CHECK(json_number_at(report, "compute_s") < json_number_at(report, "wall_s") &&
              json_number_at(report, "phases_s.advection") > 0.0,
          "the times");
    CHECK_HAS(shell("ls a/b | grep -c wrfout; wc -l <a/b/stats.csv")->out, "5\n22\n");
    CHECK(stats_at_end("a/b", "rain_max_mm") > 0.1 && greatest(last, "REFL_10CM") > 30.0,
          "no rain");
    CHECK_NEAR(greatest(last, "RAINNC"), stats_at_end("a/b", "rain_max_mm"), 1e-7);
    CHECK_NEAR(greatest(last, "W"), stats_at_end("a/b", "w_max_ms"), 1e-7);
    CHECK_NEAR(greatest(last, "U"), stats_at_end("a/b", "u_max_ms"), 1e-6);
    CHECK(greatest(last, "W_UP_MAX") >= greatest(last, "W"), "the swath misses the last step");
    check_success(pileus(1, "microphysics %s --dt 15 --steps 1 -o stepped.nc", last));
    make_reference();
    check_success(shell("diff -r -x report.json whole a/b"));
}

static void every_file_has_the_same_bytes_on_any_ranks(void) {
    const char *brief = RUN "--minutes 2 --set history_interval=1 --overwrite";
    const int ranks[] = {2, 3, 4, 7};
    check_success(pileus(1, "%s -o alone", brief));
    for (int r = 0; r < COUNT_OF(ranks); r++) {
        check_success(pileus(ranks[r], "%s -o split", brief));
        check_success(shell("diff -r alone split"));
    }
}

static void a_replay_and_adaptive_steps_have_the_same_bytes_on_ranks_and_gpus(void) {
    check_success(pileus(
        1, RUN FEW_COLUMNS(
               13) "--set use_adaptive_time_step=T --set target_cfl=0.3 --minutes 5 -o paced"));
    check_success(pileus_with(SIMULATED, 3, "run --from paced --at 2.5 --threads 1 -o replayed"));
    check_success(shell("cmp paced" FRAME_AT("05") " replayed" FRAME_AT("05")));
}

static void ranks_may_outnumber_the_rows(void) {
    const char *flat = RUN FEW_COLUMNS(9) "--set e_sn=3 --set frames_per_outfile=9 --minutes 10";
    check_success(pileus(1, "%s -o flat1", flat));
    check_success(pileus(5, "%s -o flat5", flat));
    check_success(shell("diff -r flat1 flat5"));
    CHECK_NEAR(field_value("flat5" FRAME_AT("00"), "XTIME", 0), 10.0, 0.0);
}

static void a_run_is_lengthened_in_the_rain_on_other_ranks_and_devices(void) {
    make_reference();
    check_success(pileus(3, RUN "--minutes 18.5 -o parts"));
    CHECK(stats_at_end("parts", "rain_max_mm") > 0.01, "it does not rain yet");
    check_success(pileus_with(SIMULATED, 2, RUN "--minutes 19 --resume --device gpu -o parts"));
    check_success(pileus(1, RUN "--minutes 20 --set restart=.true. -o parts --json parts.json"));
    CHECK_NEAR(json_number_at("parts.json", "steps"), 4.0, 0.0);
    check_success(shell(SAME_RUNS "whole parts"));
    check_success(pileus(1, RUN "--minutes 20 --resume -o parts"));
    check_success(shell("truncate -s 300000 parts/checkpoint && sed -i 3d parts/stats.csv"));
    const outcome *result = pileus(2, RUN "--minutes 20 --resume --quiet -o parts");
    CHECK_HAS(result->err, "warning: parts/checkpoint is cut short");
    check_success(shell(SAME_RUNS "whole parts"));
}

/* The GPU fails after some 6 minutes, and the host's last copy is that of the first frame. */
static void rows_after_the_hosts_last_copy_do_not_outlive_their_gpu(void) {
#define BRIEF RUN FEW_COLUMNS(7) "--set frame_u=40 --set history_interval=12 --minutes 12 "
    const char *failing = SIMULATED " PILEUS_SIM_FAULT=0:kernel:3000";
    check_success(pileus(1, BRIEF "-o sound"));
    const outcome *result = pileus_with(failing, 1, BRIEF "-o again");
    check_success(result);
    CHECK_HAS(result->err, "failed");
    check_success(shell("diff -r sound again"));
    check_failure(pileus_with(failing, 1, BRIEF "--device gpu -o cut"), 1, "go on with --resume");
    CHECK_HAS(shell("cut -d, -f1 cut/stats.csv | xargs")->out, "time_min 0\n");
    check_success(pileus(1, "run --resume -o cut"));
    check_success(shell("diff -r sound cut"));
}

/* Never write that folder again: every later release must continue it. Its two frames share a file
 * with the next. In its next 5 minutes the rain grows from 0.054 mm to 1.02, whatever the rounding.
 */
static void a_folder_of_version_1_is_resumed(void) {
    check_success(shell("mkdir old && tar -xzf \"$VERSION_1/run.tar.gz\" -C old && cp -r old new"));
    const char *resume = "run \"$VERSION_1/case\" --threads 1 --resume -o new --json new.json";
    check_success(pileus(2, "%s --minutes 20", resume));
    CHECK_NEAR(json_number_at("new.json", "first_step"), 60.0, 0.0);
    CHECK_NEAR(stats_at_end("new", "rain_max_mm"), 1.02, 0.05);
    CHECK_NEAR(stats_at_end("new", "water_total_kg"), stats_at_end("old", "water_total_kg"), 1e-6);
    check_success(pileus(1, "%s --minutes 30", resume));
    check_success(shell("head -n 5 new/stats.csv | cut -d, -f-34 | cmp - old/stats.csv"));
    CHECK_HAS(shell("cut -d, -f35 new/stats.csv | head -n 5 | xargs")->out,
              "uh_max_m2s2 nan nan nan nan\n");
    CHECK(stats_at_end("new", "uh_max_m2s2") > 0.0, "the later rows lack the new columns");
    CHECK_HAS(
        shell("ls new | grep -c wrfout; awk -F, '{ print NF }' new/stats.csv | uniq | wc -l")->out,
        "1\n1\n");
    CHECK_NEAR(field_value("new" FRAME_AT("00"), "XTIME", 0), 30.0, 0.0);
}

static void a_run_is_replaced_only_if_that_is_asked_for(void) {
    check_success(pileus(1, RUN "--minutes 5 --resume -o kept"));
    check_success(shell("echo mine >kept/wrfout_d01_notes && cp -r kept copy"));
    const char *const refusals[][2] = {
        {"", "kept holds a run already"},
        {"--resume --overwrite", "give only one"},
        {"--resume --minutes 4", "is at 5 minutes already"},
        {"--resume --set khdif=7 --set noise_seed=2", "khdif is 0 there and 7 here; noise_seed is"},
        {"--overwrite --set history_fields=W,QGRAUP", "QGRAUP, which this case does not have"},
        {"--overwrite --json kept/stats.csv", "would replace a file of the run"},
        {"--overwrite --device gpu", "GPU"}};
    for (int r = 0; r < COUNT_OF(refusals); r++)
        check_failure(pileus(r == 3 ? 2 : 1, RUN "--minutes 5 -o kept %s", refusals[r][0]), 2,
                      refusals[r][1]);
    check_success(shell("diff -r kept copy && rm copy/checkpoint"));
    check_failure(pileus(1, RUN "--resume --set khdif=7 -o copy"), 2, "khdif is 0 there");
    check_failure(pileus(1, RUN "--set restart=.true. -o copy"), 2, "copy has no checkpoint");
    check_success(shell("rm copy/pileus-run.txt"));
    check_failure(pileus(1, RUN "--resume -o copy"), 2, "holds output, but no checkpoint");
    check_failure(pileus(1, RUN "-o copy/stats.csv/run"), 2, "copy/stats.csv is a file");
    check_success(pileus(1, RUN "--minutes 0 --overwrite --set history_fields=w -o kept"));
    CHECK_HAS(shell("ls kept | grep wrfout")->out, "00:00:00\nwrfout_d01_notes\n");
    CHECK(greatest("kept" FRAME_AT("00"), "W") == 0.0 &&
              !field_read("kept" FRAME_AT("00"), "U").values,
          "history_fields was not followed");
}

static void a_case_too_large_for_memory_is_refused_before_anything_is_made(void) {
    const bool is_short = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) < 150e9;
    const int side = is_short ? 2880 : 16384;
    check_failure(
        pileus(2, "run --set e_we=%d --set e_sn=%d --set e_vert=105 -o huge", side + 1, side + 1),
        2, "x 104 cells needs");
    CHECK(access("huge", F_OK) != 0, "the folder was made");
}

static void steps_of_a_third_of_a_second_land_on_their_frames(void) {
    check_success(pileus(1,
                         RUN FEW_COLUMNS(5) "--set time_step=0 --set time_step_fract_num=1 "
                                            "--set time_step_fract_den=3 --set history_interval=0 "
                                            "--set history_interval_s=20 --set start_year=2000 "
                                            "--set start_minute=16777216 --minutes 1 -o thirds"));
    CHECK_HAS(shell("ls thirds")->out, "2031-11-24_20:16:40\nwrfout_d01_2031-11-24_20:17:00\n");
    CHECK_NEAR(field_value("thirds/wrfout_d01_2031-11-24_20:16:40", "ITIMESTEP", 0), 120.0, 0.0);
    CHECK_HAS(shell("cut -d, -f1,2 thirds/stats.csv")->out, "0,0\n1,180\n");
}

static void an_unstable_run_keeps_its_output(void) {
    const outcome *result =
        pileus(2, RUN "--set e_vert=41 --set bubble_amplitude=50 --set history_interval=0 "
                      "--set history_interval_s=15 --set frames_per_outfile=999 -o wild");
    check_failure(result, 1, "the flow went unstable at");
    CHECK_HAS(result->err, "kept in wild");
    CHECK_HAS(shell("ls -A wild | grep -c -e wrfout -e partial")->out, "1\n");
    CHECK(field_value("wild" FRAME_AT("00"), "XTIME", 0) > 0.0, "only the first frame is left");
}

static void the_benchmark_sets_the_host_against_a_gpu(void) {
    const outcome *result = pileus_with(
        SIMULATED, 1,
        "bench storm " SMALL_STORM FEW_COLUMNS(10) "--tile 2x3 --steps 3 --json bench.json");
    check_success(result);
    CHECK_HAS(result->out, "18 x 27 x 12 = 5832 cells");
    CHECK_HAS(result->out, "simulated");
    CHECK_HAS(result->out, "Identical after 5 steps: yes");
    CHECK_HAS(json_text_at("bench.json", "results.1.backend"), "cuda");
    CHECK_NEAR(json_number_at("bench.json", "results.1.step_us"), 3.0, 0.0);
    CHECK_NEAR(json_number_at("bench.json", "results.0.ns_per_cell"),
               json_number_at("bench.json", "results.0.median_us") / 5.832, 1e-12);
    CHECK_HAS(pileus(1, "bench compare bench.json bench.json --backends cpu,cuda")->out,
              "storm_advection");
    CHECK_HAS(pileus(2, "bench storm " SMALL_STORM "--steps 1")->out, "No GPU was timed");
    check_failure(pileus(1, "bench storm --tile 200x1"), 2, "the limit is 16384");
    check_failure(pileus(1, "bench storm --set e_sn=3 --tile 2x2"), 2, "two-dimensional");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {
        TEST(a_run_tells_what_it_does_and_its_files_agree),
        TEST(every_file_has_the_same_bytes_on_any_ranks),
        TEST(a_replay_and_adaptive_steps_have_the_same_bytes_on_ranks_and_gpus),
        TEST(ranks_may_outnumber_the_rows),
        TEST(a_run_is_lengthened_in_the_rain_on_other_ranks_and_devices),
        TEST(rows_after_the_hosts_last_copy_do_not_outlive_their_gpu),
        TEST(a_folder_of_version_1_is_resumed),
        TEST(a_run_is_replaced_only_if_that_is_asked_for),
        TEST(a_case_too_large_for_memory_is_refused_before_anything_is_made),
        TEST(steps_of_a_third_of_a_second_land_on_their_frames),
        TEST(an_unstable_run_keeps_its_output),
        TEST(the_benchmark_sets_the_host_against_a_gpu)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
