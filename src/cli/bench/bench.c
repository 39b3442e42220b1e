#include "src/cli/bench/bench.h"

#include <string.h>

#include "base/memory.h"
#include "base/statistics.h"

pileus_status timings_create(timing_table *table, const cli_options *options, const rank_team *team,
                             pileus_error *error) {
    if (options->steps >= 0)
        table->steps = options->steps;
    if (table->steps < 1 || table->steps > table->most)
        return FAIL(error, PILEUS_ERROR_INPUT, "--steps must be 1 to %d in this benchmark",
                    table->most);
    TRY(team_agree(team, ALLOCATE(table->us, 2 * table->rows * table->steps, error), error));
    table->sorted = timings_row(table, table->rows);
    return PILEUS_OK;
}

double *timings_row(const timing_table *table, int row) {
    return table->us + (ptrdiff_t)row * table->steps;
}

json_t *timings_to_json(const timing_table *table, int row) {
    json_t *list = json_array();
    for (int step = 0; step < table->steps; step++)
        json_array_append_new(list, json_real(timings_row(table, row)[step]));
    return list;
}

void timings_sort(const timing_table *table) {
    memcpy(table->sorted, table->us, (size_t)table->rows * (size_t)table->steps * sizeof(double));
    for (int row = 0; row < table->rows; row++)
        sort_doubles(table->sorted + (ptrdiff_t)row * table->steps, table->steps);
}

quartiles timings_of(const timing_table *table, int row) {
    const double *sorted = table->sorted + (ptrdiff_t)row * table->steps;
    return (quartiles){quantile(sorted, table->steps, 0.25), quantile(sorted, table->steps, 0.5),
                       quantile(sorted, table->steps, 0.75)};
}

hardware_request bench_request(const cli_options *options) {
    hardware_request request = options->hardware;
    request.shares_gpu = true;
    return request;
}

void bench_print_devices(const rank_engine *engine, bool timed_gpu, bool warns_of_simulation) {
    const char *cause = engine->hardware.why_no_gpu.message;
    printf("Host: %s\n", hardware_identity(&engine->hardware, NO_GPU).name);
    if (timed_gpu)
        printf("GPU: %s%s\n", engine->known.identity.name,
               warns_of_simulation ? " (simulated: its times are not measurements)" : "");
    else
        printf("No GPU was timed%s%s, so this is the host alone.\n", cause[0] ? ": " : "", cause);
}
