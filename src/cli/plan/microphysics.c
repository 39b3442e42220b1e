/* The plan of the microphysics on a file, from its cloud and the rates alone. */
#include "src/cli/input.h"
#include "src/cli/plan/nodes.h"

pileus_status plan_microphysics(plan_nodes *nodes, json_t *report, pileus_error *error) {
    const cli_options *options = nodes->options;
    const rank_team *team = nodes->team;
    AUTO(input_close) wrf_input input = {0};
    AUTO(cloud_map_free) cloud_map cloud = {0};
    step_cost cost;
    TRY(input_open(&input, options, team, error));
    TRY(input_read(&input, &nodes->hardware, 0, 1.0, error));
    TRY(step_cost_measure((step_kind){input.scheme, &input.settings, options->process_rates}, team,
                          &cost, error));
    TRY(team_agree(team, cloud_map_create(&cloud, input.file.size, error), error));
    cloud_map_survey(&cloud, &input.patch.fields, team);
    TRY(plan_nodes_find(nodes, error));
    if (team->rank > 0)
        return PILEUS_OK;
    nodes->request = (forecast_request){
        NULL, input.scheme, options->process_rates ? input.scheme->rate_count : 0,
        cost, &cloud,       .size = input.tiled};
    TRY(plan_report(nodes, input.file.path, options->steps < 0 ? 1 : options->steps, report,
                    error));
    printf(" Of the slowest rank's step, %.0f%% does not shrink with more ranks.\n",
           100.0 * nodes->chosen->column_latency / nodes->chosen->step_seconds);
    if (nodes->chosen->overfull > 0)
        printf(
            "On %d GPUs the fields do not fit, so every step there would also pay for transfers.\n",
            nodes->chosen->overfull);
    input_add_to_report(&input, report);
    return PILEUS_OK;
}
