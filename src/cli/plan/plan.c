/* pileus plan: chooses the kind of plan from the input. */
#include <stdlib.h>

#include "src/case/settings.h"
#include "src/cli/commands.h"
#include "src/cli/plan/nodes.h"
#include "src/io/pending_file.h"

static bool sets_a_storms_key(const cli_options *o) {
    key_list keys;
    list_keys(&keys);
    keys.count = KEY_COUNT; /* a scheme's keys serve a WRF file too */
    for (int s = 0; s < o->set_count; s++) {
        text_span rest = span_of(o->sets[s]);
        if (key_number(&keys, span_trimmed(span_take(&rest, "=("))) >= 0)
            return true;
    }
    return false;
}

static pileus_status check_options(const cli_options *o, bool for_storm, pileus_error *error) {
    if (for_storm && (o->settings.dt > 0.0f || o->time != -1 || o->tile_x > 1 || o->tile_y > 1))
        return BAD_INPUT(error, "--dt, --time and --tile are for a WRF file; change a case with "
                                "--set, as in --set time_step=3 --set e_we=513");
    if (for_storm && (o->scheme || o->settings.hail != HAIL_AS_USUAL || o->process_rates))
        return BAD_INPUT(error, "--scheme, --hail and --process-rates are for a WRF file; change a "
                                "case with --set, as in --set mp_physics=6");
    if (for_storm && o->steps >= 0 && o->minutes >= 0.0)
        return BAD_INPUT(error, "--steps and --minutes both give the run's length; give only one");
    if (!for_storm &&
        (o->minutes >= 0.0 || o->link > 0.0 || o->node_link > 0.0 || sets_a_storms_key(o)))
        return BAD_INPUT(error,
                         "--minutes, --link, --node-link and the namelist's keys are for a storm, "
                         "and %s is no case's folder, such as input/supercell",
                         o->inputs[0] ? o->inputs[0] : "the built-in input");
    return PILEUS_OK;
}

static pileus_status make_plan(plan_nodes *nodes, json_t *report, pileus_error *error) {
    const cli_options *options = nodes->options;
    const rank_team *team = nodes->team;
    const bool is_of_tasks = team_any(team, options->tasks > 0 || options->size > 0);
    if (is_of_tasks && options->gpus_per_node > 0)
        return BAD_INPUT(
            error,
            "--gpus-per-node is for a case or a WRF file; tasks go to the model's own devices");
    if (is_of_tasks)
        return team->rank == 0 ? plan_tasks(nodes, report, error) : PILEUS_OK;
    const char *path = options->inputs[0];
    nodes->for_storm = team_any(team, path && path_is_folder(path));
    TRY(team_agree(team, check_options(options, nodes->for_storm, error), error));
    return (nodes->for_storm ? plan_storm : plan_microphysics)(nodes, report, error);
}

pileus_status command_plan(const cli_options *options, const rank_team *team, pileus_error *error) {
    plan_nodes nodes = {.options = options, .team = team};
    hardware_request here = options->hardware;
    if (options->rates) /* --device then speaks of the other machine */
        here.device = PILEUS_DEVICE_CPU;
    TRY(hardware_bind(&nodes.hardware, team, here, error));
    json_auto_t *report = report_begin(team, &nodes.hardware, nodes.hardware.gpu, 1.0 / team->size);
    const pileus_status status = make_plan(&nodes, report, error);
    free(nodes.inventory.items);
    pool_free(&nodes.pool);
    if (status != PILEUS_OK || team->rank > 0)
        return status;
    json_object_set_new(report, "assumed_rates", json_boolean(nodes.rates_are_assumed));
    if (nodes.rates_are_assumed)
        puts("This plan rests on assumed rates, which were not measured.");
    return report_write(report, options, error);
}
