/* A run's folder: what is the user's stays, and what is the run's is enough to go on. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/run/here.h"
#include "tests/run/small_storm.h"
#include "tests/support/dataset.h"

#define SAME_OUTPUT SAME_RUNS "-x pileus-run.txt -x namelist.input -x input_sounding "

static void make_reference(void) {
    if (access("whole", F_OK) != 0)
        RUNS("case -o whole");
}

static void a_file_with_a_runs_name_that_no_run_wrote_is_never_touched(void) {
    static const char *const FILES[][2] = {{"wrfout_d01_0001-01-01_00:00:00", "cp $DATA/sweep7.nc"},
                                           {"wrfout_d01_2000-01-01_00:00:00", "cp $DATA/sweep7.nc"},
                                           {"ground.nc", "cp $DATA/sweep7.nc"},
                                           {"stats.csv", "echo time_min,rain >"},
                                           {"stats.csv", "ln -s nowhere"},
                                           {"checkpoint", "echo mine >"},
                                           {"checkpoint", "mkdir"},
                                           {"checkpoint.previous", "echo mine >"},
                                           {"checkpoint.stats", "echo mine >"},
                                           {"checkpoint.track", "echo mine >"},
                                           {"pileus-run.txt", "echo mine >"}};
    static const char *const WAYS[] = {"", "--overwrite", "--resume"};
    for (int f = 0; f < COUNT_OF(FILES); f++) {
        check_success(shell("rm -rf mine copy && cp -r case mine && %s mine/%s && cp -a mine copy",
                            FILES[f][1], FILES[f][0]));
        for (int w = 0; w < COUNT_OF(WAYS); w++) {
            REFUSES("no run of Pileus wrote it", "mine -o mine %s", WAYS[w]);
            CHECK(count_of_text(test_error.message, "--overwrite") == 0, "%s", test_error.message);
        }
        check_success(shell("diff -r --no-dereference -x .pileus-lock mine copy"));
    }
}

static void nor_is_one_that_was_put_into_a_run_later(void) {
    make_reference();
    RUNS("case --minutes 12 -o later");
    check_success(shell("mv later/stats.csv kept.csv && echo a,b >later/stats.csv"));
    REFUSES("later/stats.csv has the name", "--resume --minutes 20 -o later");
    REFUSES("later/stats.csv has the name", "case --overwrite -o later");
    check_success(shell("sed 's/$/,mine/' kept.csv >later/stats.csv"));
    REFUSES("later/stats.csv has columns that no run", "--resume --minutes 20 -o later");
    check_success(shell("mv kept.csv later/stats.csv && echo mine >later/checkpoint"));
    REFUSES("later/checkpoint has the name", "case --overwrite -o later");
    RUNS("case --resume -o later");
    CHECK_HAS(shell("cat later/checkpoint.unknown-1")->out, "mine");
    check_success(shell(SAME_RUNS "-x '*unknown-1' whole later"));
}

static void a_case_may_be_its_own_output_folder(void) {
    make_reference();
    check_success(shell("cp -r case both"));
    RUNS("both -o both khdif=1");
    RUNS("both -o both --overwrite --minutes 9");
    check_success(shell("cmp both/namelist.input case/namelist.input && echo ruined | tee "
                        "both/namelist.input >both/input_sounding"));
    RUNS("--resume --minutes 20 -o both");
    check_success(shell(SAME_OUTPUT "-x pileus-case whole both && diff -r case both/pileus-case && "
                                    "grep ruined both/namelist.input"));
    check_success(shell("echo '! mine' >>both/pileus-case/namelist.input"));
    REFUSES("both/pileus-case, which holds", "case --overwrite -o both");
}

static void a_copy_of_the_case_is_replaced_only_until_it_is_edited(void) {
    check_success(shell("cp -r case other && echo '! other' >>other/namelist.input"));
    RUNS("case --minutes 0 -o edited");
    RUNS("other --minutes 0 --overwrite -o edited");
    check_success(shell("cmp other/namelist.input edited/namelist.input && "
                        "echo '! mine' >>edited/namelist.input"));
    RUNS("--resume --minutes 1 -o edited");
    RUNS("case --minutes 0 --overwrite -o edited");
    check_success(shell("grep mine edited/namelist.input && diff -r case edited/pileus-case"));
}

static void a_report_names_no_input_and_no_file_of_the_run(void) {
    check_success(
        shell("cp case/input_sounding air && ln -s told/ground.nc link && cp -r case keyed"
              " && mv keyed/input_sounding keyed/air && "
              "sed -i \"s/&pileus/& sounding = 'air',/\" keyed/namelist.input"));
    RUNS("case --minutes 0 -o told");
    static const char *const CLASHES[] = {"case --json case/namelist.input",
                                          "case --json ./case/input_sounding",
                                          "case --set sounding=air --json air",
                                          "keyed --json keyed/air",
                                          "case --json told/../told/namelist.input",
                                          "case --json told/checkpoint.track",
                                          "case --json told/wrfout_d01_2000-01-01_00:16:00",
                                          "case --json link"};
    for (int c = 0; c < COUNT_OF(CLASHES); c++)
        check_failure(pileus(1, "run %s --overwrite -o told", CLASHES[c]), 2, "would replace");
}

static void a_resume_needs_only_the_folder(void) {
    check_success(shell("cp -r case gone && cp case/input_sounding gone/air && rm "
                        "gone/input_sounding"));
    const char *sets = "e_we=8 history_fields=W,RAINNC sounding=gone/air";
    RUNS("gone %s --minutes 17 -o unbroken", sets);
    RUNS("gone %s --minutes 9 -o first", sets);
    check_success(shell("rm -r gone && mv first moved && cp -r moved copy9"));
    RUNS("--resume -o moved");
    check_success(shell("diff -r moved copy9"));
    REFUSES("e_we is 8 there and 9 here", "--resume e_we=9 -o moved");
    RUNS("--resume --minutes 17 -o moved");
    check_success(shell(SAME_RUNS "unbroken moved"));
    RUNS("--resume run_minutes=18 -o moved");
    CHECK(checkpoint_step("moved") == 72,
          "the namelist's key did not outrank the stored --minutes");
}

static void a_released_folder_with_no_case_means_the_built_in_one(void) {
    const char *small = "e_we=6 e_sn=6 e_vert=7";
    RUNS("%s --minutes 1 -o built_in", small);
    check_success(shell("cd built_in && rm namelist.input input_sounding && "
                        "sed -i '1s/3/1/; /^case\\./d' pileus-run.txt"));
    REFUSES("holds no case", "--resume -o built_in");
    RUNS("%s --minutes 2 --resume -o built_in", small);
    RUNS("--minutes 3 --resume -o built_in");
}

static void a_key_that_the_checkpoint_did_not_know_must_have_its_default(void) {
    RUNS("case --minutes 1 -o older");
    check_success(shell("sed -i '2s/coriolis = 0.nprandtl = [0-9.]*.n//' older/checkpoint"));
    here_rehash("older/checkpoint");
    REFUSES("coriolis is 0 there and 0.0001 here", "case coriolis=1e-4 --resume -o older");
    RUNS("case --resume --minutes 2 -o older");
}

static void a_resume_never_ends_before_the_output(void) {
    make_reference();
    check_success(shell("cp -r whole bare && rm bare/checkpoint*"));
    static const char *const LOSSES[] = {"true", "rm bare/stats.csv bare/ground.nc",
                                         "cp whole/stats.csv bare && rm bare/wrfout*",
                                         "cp whole/ground.nc bare && rm bare/stats.csv"};
    for (int n = 0; n < COUNT_OF(LOSSES); n++) {
        check_success(shell("%s", LOSSES[n]));
        REFUSES("is at 20 minutes already", "case --resume --minutes 15 -o bare");
    }
    REFUSES("would replace all of it", "case --resume time_step=10 -o bare");
    RUNS("case --resume -o bare");
    check_success(shell(SAME_RUNS "whole bare && rm bare/checkpoint"));
    REFUSES("is at 20 minutes already", "case --resume --minutes 18 -o bare");
}

static void a_checkpoint_goes_on_alone_but_never_cuts_the_output_short(void) {
    make_reference();
    RUNS("case --minutes 16 -o parted");
    check_success(shell("mkdir alone && cp parted/checkpoint alone && rm parted/checkpoint.stats "
                        "&& mv parted/checkpoint.track ."));
    RUNS("case --resume -o alone");
    check_success(shell("(head -n 1 whole/stats.csv; tail -n 4 whole/stats.csv) | "
                        "cmp - alone/stats.csv"));
    REFUSES("checkpoint.track is missing", "case --resume -o parted");
    check_success(shell("mv checkpoint.track parted"));
    RUNS("case --resume -o parted");
    check_success(shell(SAME_RUNS "whole parted && rm parted/checkpoint.stats && "
                                  "sed -i 3d parted/stats.csv"));
    REFUSES("checkpoint.stats is missing", "case --resume --minutes 21 -o parted");
}

static void a_checkpoint_does_not_grow_with_the_run(void) {
    RUNS("case --minutes 2 stats_interval_s=15 -o short");
    RUNS("case --minutes 20 stats_interval_s=15 -o long");
    check_success(
        shell("test $(wc -c <long/checkpoint) -lt $(($(wc -c <short/checkpoint) + 100))"));
}

/* It saves itself after the first step, and then as often as a twentieth of the time allows. */
static void with_no_interval_a_run_saves_itself_by_the_clock(void) {
    RUNS("case restart_interval=0 -o unsaved");
    here_seconds_between_saves = 1e-9;
    RUNS("case restart_interval=0 -o saved");
    here_seconds_between_saves = 1e9;
    check_success(shell(SAME_RUNS "saved unsaved && test -f saved/checkpoint.previous && "
                                  "test ! -f unsaved/checkpoint.previous"));
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_file_with_a_runs_name_that_no_run_wrote_is_never_touched),
                               TEST(nor_is_one_that_was_put_into_a_run_later),
                               TEST(a_case_may_be_its_own_output_folder),
                               TEST(a_copy_of_the_case_is_replaced_only_until_it_is_edited),
                               TEST(a_report_names_no_input_and_no_file_of_the_run),
                               TEST(a_resume_needs_only_the_folder),
                               TEST(a_released_folder_with_no_case_means_the_built_in_one),
                               TEST(a_key_that_the_checkpoint_did_not_know_must_have_its_default),
                               TEST(a_resume_never_ends_before_the_output),
                               TEST(a_checkpoint_goes_on_alone_but_never_cuts_the_output_short),
                               TEST(a_checkpoint_does_not_grow_with_the_run),
                               TEST(with_no_interval_a_run_saves_itself_by_the_clock)};
    return here_run_suite(tests, COUNT_OF(tests), argc, argv);
}
