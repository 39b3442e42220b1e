/* The storm's rates and pileus plan, from the command line. Simulated rates are the same each time.
 */
#include <math.h>

#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=1 "
#define SMALL "\"$ROOT/input/supercell\" --threads 1 --set e_we=9 --set e_sn=9 --minutes 0.4 "
#define LARGE                                                                                      \
    "plan \"$ROOT/input/supercell_large\" --rates \"$ROOT/input/assumed-gpu\" --json p.json "
#define BENCH "bench pressure --threads 1 --steps 1 --set e_we=17 --set e_sn=13 --json b.json "

static double stored(const char *path) {
    check_success(pileus_with(SIM, 1, "devices --threads 1 --json d.json"));
    return json_number_at("d.json", "devices.1.%s", path);
}

static double planned(const char *path) {
    return json_number_at("p.json", "%s", path);
}

static void a_plan_calibrates_and_predicts_a_run_which_refines_the_rates(void) {
    CHECK_HAS(pileus_with(SIM, 1, "plan " SMALL "--json p.json")->out, "one mode a rank");
    CHECK(stored("rates.storm_cloudy") >= 2.0 && isnan(stored("rates.storm_run")), "the store");
    check_success(pileus_with(SIM, 1, "run " SMALL "-o run --json r.json"));
    const double steps = json_number_at("r.json", "steps");
    CHECK_NEAR(planned("steps"), steps, 0.0);
    CHECK_NEAR(planned("makespan_s"), json_number_at("r.json", "ranks.0.busy_s"), 0.25);
    CHECK(stored("rates.storm_run") == 1.0 &&
              json_number_at("d.json", "devices.1.rates.storm_modes_run") == 1.0,
          "the run did not refine the rates");

    check_success(pileus_with(SIM, 1, "devices --threads 1 --export exported"));
    check_success(pileus_with(SIM, 1, "plan " SMALL "--json p.json"));
    check_success(pileus(1, "plan " SMALL "--rates exported --json e.json"));
    CHECK_NEAR(json_number_at("e.json", "makespan_s"), planned("makespan_s"), 1e-3);
    shell("rm exported/*/*/pileus_storm*");
    CHECK_HAS(pileus(1, "plan " SMALL "--rates exported")->err, "guessed");
    CHECK_HAS(pileus(1, "plan " SMALL "--rates exported")->out, "rests on assumed rates");
}

/* The second is a store from before the storm model. */
static void rates_of_other_dynamics_are_dropped_and_the_rest_kept(void) {
    const char *const edits[] = {"s/\"dynamics_version\": */&99/", "s/\"dynamics_version\"/\"x\"/"};
    for (int e = 0; e < COUNT_OF(edits); e++) {
        shell("sed -i '%s' cache/*/*.json", edits[e]);
        CHECK(isnan(stored("rates.storm_clear")) &&
                  json_number_at("d.json", "devices.1.rates.wsm5_clear") > 0.0,
              "after %s", edits[e]);
    }
}

/* Of a rank's 2^24 floats, 3/8 go to its own node and half to the other. */
static void a_node_of_gpus_has_a_faster_link_within_it(void) {
    check_success(pileus(1, LARGE "--nodes 2 --gpus-per-node 4 --link 1 --node-link 50"));
    CHECK_NEAR(planned("devices"), 8.0, 0.0);
    CHECK_NEAR(planned("devices.4.node"), 1.0, 0.0);
    CHECK_NEAR(planned("even.parts_s.transposes"),
               6 * (4 * 0x1p24 * (0.375 / 50e9 + 0.5 / 1e9) + 7 * 2e-6), 1e-9);
    const double halos = planned("even.parts_s.halos");
    check_success(pileus(1, LARGE "--gpus-per-node 8 --link 1 --node-link 50 --device gpu"));
    const double within = planned("even.parts_s.halos");
    check_success(pileus(1, LARGE "--nodes 8 --link 50"));
    CHECK_NEAR(planned("even.parts_s.halos"), within, 1e-9);
    CHECK(halos > 10.0 * within, "the halos between nodes took %g s, and within one %g s", halos,
          within);
    check_failure(pileus(1, "plan " SMALL "--device cpu --gpus-per-node 2"), 2,
                  "needs a GPU's rates");
}

static void the_limit_moves_from_the_columns_to_the_pressure(void) {
    check_success(pileus(1, LARGE "--nodes 8 --link 100"));
    CHECK_HAS(json_text_at("p.json", "limit"), "columns");
    check_success(pileus(1, LARGE "--nodes 8 --link 1"));
    /* Six times a step, 7/8 of a rank's 2^24 floats leave it, in 7 messages. */
    CHECK_NEAR(planned("even.parts_s.transposes"), 6 * (0.875 * 4 * 0x1p24 / 1e9 + 7 * 2e-6), 1e-9);
    CHECK_HAS(json_text_at("p.json", "limit"), "transposes");
    check_success(pileus(1, LARGE "--nodes 128"));
    const double one_mode = planned("balanced.parts_s.modes");
    CHECK_HAS(pileus(1, LARGE "--nodes 4096")->out, "at 128 ranks; 3968 ranks have no mode");
    CHECK_NEAR(planned("balanced.parts_s.modes"), one_mode, 1e-9);
    CHECK_NEAR(planned("devices"), 4096.0, 0.0);
}

static double step_on_nodes(int nodes, const char *more) {
    const outcome *plan = pileus(1,
                                 LARGE "--set e_we=2049 --set e_sn=2049 --set e_vert=101 "
                                       "--gpus-per-node 8 --link 25 --nodes %d %s",
                                 nodes, more);
    CHECK_HAS(plan->out, "Prediction, not a measurement");
    CHECK_NEAR(planned("balanced.idle_ranks"), 0.0, 0.0);
    return planned("balanced.step_s");
}

static void multigrid_is_predicted_to_gain_where_the_direct_solver_does_not(void) {
    const double direct =
        step_on_nodes(8, "--set pressure_depth=0") / step_on_nodes(64, "--set pressure_depth=0");
    const double with_multigrid = step_on_nodes(8, "") / step_on_nodes(64, "");
    CHECK(direct < 1.6 && with_multigrid >= 3.0, "512 GPUs are %g and %g times as fast as 64",
          direct, with_multigrid);
    CHECK(planned("pressure_depth") > 0.0 && planned("assumed_iterations") >= 2.0,
          "the report lacks the solver");
}

static double timed(int row, const char *key) {
    return json_number_at("b.json", "results.%d.%s", row, key);
}

static void the_pressure_is_timed_alone_at_each_depth(void) {
    CHECK_HAS(pileus_with(SIM, 1, BENCH "--set pressure_depth=1")->out, "Identical: yes");
    for (int row = 0; row < 4; row++)
        CHECK(timed(row, "depth") == (row < 2) && (timed(row, "iterations") > 0.0) == (row < 2) &&
                  timed(row, "residual") > 0.0 && timed(row, "residual") < 1e-4,
              "row %d", row);
    CHECK(timed(1, "bytes_per_cell") > 4.0, "the GPU's solver holds less than one array");
    check_success(pileus(1, "bench compare b.json b.json --backends cpu,cuda"));
    check_failure(pileus(1, BENCH "--depths 0,deep"), 2, "pressure_depth");
}

static void check_assumed(const char *arguments, bool is_assumed) {
    const outcome *plan = pileus(1, "plan %s --json p.json", arguments);
    check_success(plan);
    CHECK((strstr(plan->out, "rests on assumed rates") != NULL) == is_assumed, "%s", plan->out);
    const int status =
        shell("grep -q '\"assumed_rates\": %s' p.json", is_assumed ? "true" : "false")->status;
    CHECK(status == 0, "the report of plan %s", arguments);
}

/* The mark is in the files, so it follows them under any name, and through an export. */
static void a_plan_says_when_its_rates_are_assumed(void) {
    check_success(shell("cp -r \"$ROOT/input/assumed-gpu\" copy && cp -r copy assumed-gpu && "
                        "sed -i /ASSUMED/d assumed-gpu/*/*/* && cp copy/*/*/*modes* model"));
    check_assumed(SMALL "--rates copy", true);
    check_assumed(SMALL "--rates assumed-gpu", false);
    check_assumed("--rates model", true);
    CHECK_HAS(pileus(1, "devices --rates model --export again")->out, "are assumed");
    check_assumed("--rates again/codelets/45/model --size 4000 --tasks 9", true);
    check_assumed("--rates assumed-gpu/*/*/*modes* --size 4000 --tasks 9", false);
    check_success(shell("cp copy/*/*/*clear* assumed-gpu/codelets/45"));
    check_assumed(SMALL "--rates assumed-gpu", true);
}

static void options_of_the_other_kind_of_input_are_refused(void) {
    check_failure(pileus(1, LARGE "--tile 2x2"), 2, "--set");
    check_failure(pileus(1, "plan --set e_we=9"), 2, "folder");
    check_failure(pileus(1, "plan --rates \"$ROOT/input/assumed-gpu\""), 2, "case's folder");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {
        TEST(a_plan_calibrates_and_predicts_a_run_which_refines_the_rates),
        TEST(rates_of_other_dynamics_are_dropped_and_the_rest_kept),
        TEST(the_limit_moves_from_the_columns_to_the_pressure),
        TEST(multigrid_is_predicted_to_gain_where_the_direct_solver_does_not),
        TEST(the_pressure_is_timed_alone_at_each_depth),
        TEST(a_plan_says_when_its_rates_are_assumed),
        TEST(a_node_of_gpus_has_a_faster_link_within_it),
        TEST(options_of_the_other_kind_of_input_are_refused)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
