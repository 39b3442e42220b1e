/* --from and --at, kept checkpoints, and the adaptive step. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "tests/run/here.h"
#include "tests/support/dataset.h"

#define KEEPS "keep_checkpoint_interval=6 "
#define ADAPTS "use_adaptive_time_step=T target_hcfl=0.15 "
#define FINGERPRINT "cd first && ls -lA --full-time && cat * | cksum"

static void make_first(void) {
    if (access("first", F_OK) != 0)
        REQUIRE(RUNS("case " KEEPS "history_fields=DEFAULT,RATE_COND -o first"));
}

/* Every frame, the ground, and the statistics from that minute on. */
static void check_repeats(const char *original, const char *replay, int frames, double minute) {
    const outcome *result =
        shell("a=%s b=%s; n=0; for f in $b/wrfout*; do cmp $f $a/${f##*/} && n=$((n + 1)); done; "
              "awk -F, 'NR == 1 || $1 >= %g' $a/stats.csv | diff - $b/stats.csv && "
              "cmp $a/ground.nc $b/ground.nc && [ $n = %d ] && ! ls -A $b | grep replay",
              original, replay, minute, frames);
    CHECK(result->status == 0, "%s differs from %s: %s%s", replay, original, result->out,
          result->err);
}

static void a_replay_from_any_minute_has_the_same_bytes(void) {
    static const struct {
        double at;
        int frames;
    } STARTS[] = {{0, 6},    {3, 5},  {4, 5},  {6, 4},  {12, 3},
                  {13.3, 2}, {16, 2}, {19, 1}, {20, 1}, {12.003, 2}};
    make_first();
    check_success(shell("(" FINGERPRINT ") >listed"));
    CHECK_HAS(shell("cd first; echo checkpoint.m*")->out,
              "checkpoint.minute-12 checkpoint.minute-18 checkpoint.minute-6\n");
    for (int s = 0; s < COUNT_OF(STARTS); s++) {
        RUNS("--from first --at %g -o again --overwrite", STARTS[s].at);
        check_repeats("first", "again", STARTS[s].frames, STARTS[s].at);
    }
    RUNS("--from first --at 16.00004 -o again --overwrite"); /* as from a rounded time */
    check_repeats("first", "again", 2, 16);
    check_success(shell("(" FINGERPRINT ") | diff - listed"));
}

static void check_same_field(const char *a, const char *b, const char *name) {
    const field x = field_read(a, name), y = field_read(b, name);
    size_t same = 0;
    while (x.count == y.count && same < x.count && x.values[same] == y.values[same])
        same++;
    CHECK(same > 0 && same == x.count, "%s differs between %s and %s", name, a, b);
    free(x.values);
    free(y.values);
}

static void other_output_changes_no_bit(void) {
    make_first();
    RUNS("--from first --at 15 history_interval=1 frames_per_outfile=4 stats_interval_s=15 "
         "history_fields=W,RAINNC,RATE_R*,TRACER1 tracer_top=3000 -o closer");
    CHECK_HAS(shell("cd closer; echo wrfout*")->out, "00:15:00 wrfout_d01_2000-01-01_00:19:00\n");
    check_same_field("first" HERE_FRAME("20"), "closer" HERE_FRAME("19"), "W");
    check_same_field("first" HERE_FRAME("20"), "closer" HERE_FRAME("19"), "RAINNC");
    CHECK(field_value("closer" HERE_FRAME("15"), "TRACER1", 0) > 0.5, "the tracer did not start");
    check_success(shell("! grep case.changes closer/pileus-run.txt"));
    RUNS("--from first --at 19 history_fields=DEFAULT,W_BUDGET -o budget");
    check_same_field("first" HERE_FRAME("20"), "budget" HERE_FRAME("20"), "W_UP_MAX");
    check_same_field("first" HERE_FRAME("20"), "budget" HERE_FRAME("20"), "WSPD10MAX");
}

static double statistic(const char *folder, double minute, const char *column) {
    return strtod(shell("awk -F, 'NR == 1 { while ($++c != \"%s\" && c <= NF); } $1 == \"%g\" "
                        "{ print $c }' %s/stats.csv",
                        column, minute, folder)
                      ->out,
                  NULL);
}

/* Each branch is the original of the next, and so the graupel comes and goes. */
static void a_branch_takes_other_physics_and_keeps_the_water(void) {
    static const char *const SETS[] = {"mp_physics=10 km_opt=3", "mp_physics=6 time_step=7.5",
                                       "mp_physics=4 km_opt=2 time_step=20"};
    RUNS("case --minutes 30 -o b0");
    for (int b = 0; b < COUNT_OF(SETS); b++) {
        const text_value from = formatted("b%d", b), to = formatted("b%d", b + 1);
        const double at = 18 + 4 * b, water = statistic(from.text, at, "water_total_kg");
        RUNS("--from %s --at %g %s -o %s", from.text, at, SETS[b], to.text);
        CHECK_NEAR(statistic(to.text, at, "water_total_kg"), water, 1e-8);
        CHECK_NEAR(statistic(to.text, at, "rain_total_kg"),
                   statistic(from.text, at, "rain_total_kg"), 0.0);
        CHECK(statistic(to.text, 30, "w_max_ms") != statistic(from.text, 30, "w_max_ms"), "%s",
              SETS[b]);
    }
    CHECK(statistic("b2", 26, "qg_mass_kg") > 1e-6 * statistic("b2", 26, "water_total_kg"),
          "no graupel");
    const char *record = shell("cat b1/pileus-run.txt")->out;
    CHECK_HAS(record, "/b0\ncase.at = 18\n");
    CHECK_HAS(record, "case.changes = mp_physics is 4 there and 10 here; km_opt is 2");
    RUNS("--from b1 --at 19 -o b1-again");
    check_repeats("b1", "b1-again", 3, 19);
    REFUSES("begins at 18 minutes; for an earlier time, use --from /", "--from b1 --at 17 -o no");
}

static void a_branch_can_nudge(void) {
    make_first();
    RUNS("--from first --at 18 updraft_nudging=T nudging_end_s=1800 nudging_speed=12 -o nudged");
    CHECK(statistic("nudged", 18, "w_max_ms") == statistic("first", 18, "w_max_ms") &&
              statistic("nudged", 20, "w_max_ms") != statistic("first", 20, "w_max_ms"),
          "the nudging did not begin at the branch");
}

static void a_branch_resumes_without_its_original(void) {
    RUNS("case -o parent");
    RUNS("--from parent --at 10 c_k=0.1 -o whole");
    RUNS("--from parent --at 10 c_k=0.1 --minutes 13 --resume -o parts");
    RUNS("--from parent --at 10 c_k=0.1 --minutes 15 --resume -o parts");
    REFUSES("did not begin from parent at 11", "--from parent --at 11 --resume -o parts");
    check_success(shell("rm -r parent"));
    RUNS("--resume --minutes 20 -o parts");
    check_repeats("whole", "parts", 3, 10);
}

static void a_run_that_changed_its_step_is_replayed_on_either_side(void) {
    RUNS("case --minutes 9 -o turned");
    check_success(shell("cp -r turned early"));
    RUNS("--resume time_step=10 --minutes 20 -o turned");
    CHECK_HAS(pileus(1, "run --from turned --at 3 -o before")->err, "so this run ends there");
    check_repeats("early", "before", 2, 3);
    for (int at = 10; at < 14; at += 3) {
        RUNS("--from turned --at %d -o after --overwrite", at);
        check_repeats("turned", "after", at == 10 ? 3 : 2, at);
    }
    check_success(shell("rm turned/checkpoint.minute-9"));
    REFUSES("lacks the checkpoint that it kept at 9", "--from turned --at 10 -o no");
}

static void warm_a_cell(pileus_storm *storm) {
    float column[8];
    const pileus_box box = {3, 3, 1, 1};
    MUST(pileus_storm_read(storm, "theta", &box, column, COUNT_OF(column), &test_error));
    column[1] += 1.0f;
    MUST(pileus_storm_write(storm, "theta", &box, column, COUNT_OF(column), &test_error));
}

static void written_fields_are_replayed_or_refused(void) {
    for (int late = 0; late < 2; late++) {
        const pileus_storm_options options = {.case_folder = "case",
                                              .output = "written",
                                              .overwrite = true,
                                              .device = PILEUS_DEVICE_CPU,
                                              .threads = 1};
        pileus_storm *storm = NULL;
        MUST(pileus_storm_create(MPI_COMM_WORLD, &options, &storm, &test_error));
        if (late)
            MUST(pileus_storm_advance_to(storm, 5.0, &test_error));
        warm_a_cell(storm);
        MUST(pileus_storm_advance_to(storm, 20.0, &test_error));
        pileus_storm_destroy(storm);
        RUNS("--from written --at %d -o rewritten --overwrite", late ? 9 : 2);
        check_repeats("written", "rewritten", late ? 3 : 5, late ? 9 : 2);
    }
    REFUSES("can be replayed only from 8 minutes on", "--from written --at 6 -o no");
}

static void let_the_original_go_on(const pileus_message *message, void *data) {
    (void)data;
    if (strstr(message->text, "Replaying"))
        RUNS("--resume --minutes 2 -o running");
}

static void a_checkpoint_that_is_replaced_meanwhile_is_not_used(void) {
    RUNS("case --minutes 1 -o running");
    const pileus_storm_options options = {.from = "running",
                                          .at_minutes = 1.0,
                                          .minutes = 3.0,
                                          .output = "overtaken",
                                          .device = PILEUS_DEVICE_CPU,
                                          .threads = 1,
                                          .listener = let_the_original_go_on};
    pileus_storm *storm = NULL;
    CHECK(pileus_storm_create(MPI_COMM_WORLD, &options, &storm, &test_error) == PILEUS_ERROR_INPUT,
          "the replay began from a later time");
    CHECK_HAS(test_error.message, "has replaced running/checkpoint just now");
    pileus_storm_destroy(storm);
}

static void mistakes_are_refused_by_name(void) {
    make_first();
    REFUSES("has only reached 20", "--from first --at 21 --minutes 30 -o no");
    REFUSES("the run ends at 5", "--from first --at 10 --minutes 5 -o no");
    REFUSES("a folder of its own", "--from first --at 10 --overwrite -o first/.");
    REFUSES("case has no pileus-run.txt", "--from case --at 1 -o no");
    REFUSES("e_we is 9 there and 11 here", "--from first --at 10 e_we=11 -o no");
    REFUSES("bubble_amplitude is 6 there and 2 here",
            "--from first --at 0 bubble_amplitude=2 -o no");
    check_failure(pileus(1, "run --from first --at 1 --json first/checkpoint.minute-1 -o no"), 2,
                  "a file of the run");
    REFUSES("would lose the cloud", "--from first --at 10 mp_physics=0 -o no");
    check_failure(pileus(1, "run --from first -o no"), 2, "--at MINUTE");
    check_success(
        shell("cp -r first edited && sed -i 's/km_opt = 2/km_opt = 3/' edited/namelist.input"));
    REFUSES("has been changed since the run: km_opt", "--from edited --at 1 -o no");
    CHECK(access("no", F_OK) != 0, "a refused replay made its folder");
}

static void damage_and_another_build_are_told(void) {
    make_first();
    check_success(
        shell("cp -r first old && sed -i 's/^case.build = ./&0/' old/pileus-run.txt && "
              "printf wrong | dd of=old/checkpoint.minute-12 bs=1 seek=20000 conv=notrunc"));
    const outcome *result = pileus(1, "run --from old --at 13 -o mended");
    check_success(result);
    CHECK_HAS(result->err, "another build of Pileus made old");
    CHECK_HAS(result->err, "minute-12 is damaged");
    check_repeats("first", "mended", 2, 13);
    REFUSES("minute-12 is damaged", "--from old --at 12 -o unmended");
}

static void a_folder_with_no_case_branches_from_the_one_that_is_named(void) {
    RUNS("case c_k=0.1 --minutes 4 -o bare");
    RUNS("--from bare --at 2 km_opt=3 -o kept");
    check_success(shell("sed -i '1s/ .*/ 1/; /^case\\./d' bare/pileus-run.txt"));
    RUNS("case c_k=0.1 km_opt=3 --from bare --at 2 --minutes 4 -o named");
    check_repeats("kept", "named", 1, 2);
    REFUSES("c_k is 0.1 there", "case km_opt=3 --from bare --at 2 -o no");
}

static void adaptive_steps_follow_the_flow_and_not_the_output(void) {
    RUNS("case " ADAPTS "-o paced");
    CHECK(statistic("paced", 4, "step") < 16, "the steps did not grow in calm air");
    CHECK(statistic("paced", 20, "step") - statistic("paced", 16, "step") > 16,
          "nor shrink in the storm");
    CHECK_HAS(shell("awk -F, 'NR == 1 { while ($++c != \"courant\"); } NR > 1 && ($1 != NR - 2 || "
                    "$c > 0.165) "
                    "{ wrong++ } END { print NR, wrong + 0 }' paced/stats.csv")
                  ->out,
              "22 0\n");
    RUNS("case " ADAPTS "--minutes 9.4 -o halted");
    RUNS("--resume -o halted");
    RUNS("--resume --minutes 20 -o halted");
    check_repeats("paced", "halted", 6, 0);
    RUNS("--from paced --at 17.5 history_interval_s=30 frames_per_outfile=9 -o finer");
    check_same_field("paced" HERE_FRAME("20"), "finer/wrfout_d01_2000-01-01_00:17:30", "W");
    CHECK_HAS(pileus(1, "bench storm case --set use_adaptive_time_step=T --minutes 4 --steps 2 "
                        "--json timed.json")
                  ->out,
              "from 4 minutes");
    check_success(shell("grep -Eq '\"first_step\": 1[0-5],' timed.json"));
    RUNS("case use_adaptive_time_step=T max_time_step=50 --minutes 4 -o long");
    CHECK(statistic("long", 3, "step") > 0, "long steps do not end on whole minutes");
    REFUSES("min_time_step is 40 s, but max_time_step allows 20",
            "case " ADAPTS "min_time_step=40 max_time_step=20 -o no");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_replay_from_any_minute_has_the_same_bytes),
                               TEST(other_output_changes_no_bit),
                               TEST(a_branch_takes_other_physics_and_keeps_the_water),
                               TEST(a_branch_can_nudge),
                               TEST(a_branch_resumes_without_its_original),
                               TEST(a_run_that_changed_its_step_is_replayed_on_either_side),
                               TEST(written_fields_are_replayed_or_refused),
                               TEST(a_checkpoint_that_is_replaced_meanwhile_is_not_used),
                               TEST(mistakes_are_refused_by_name),
                               TEST(damage_and_another_build_are_told),
                               TEST(a_folder_with_no_case_branches_from_the_one_that_is_named),
                               TEST(adaptive_steps_follow_the_flow_and_not_the_output)};
    return here_run_suite(tests, COUNT_OF(tests), argc, argv);
}
