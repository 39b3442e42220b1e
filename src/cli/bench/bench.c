#include "src/cli/bench/bench.h"

pileus_status bench_count_steps(const cli_options *options, int usual, int most, int *steps,
                                pileus_error *error) {
    *steps = options->steps < 0 ? usual : options->steps;
    if (*steps < 1 || *steps > most)
        return FAIL(error, PILEUS_ERROR_INPUT, "--steps must be 1 to %d in this benchmark", most);
    return PILEUS_OK;
}

hardware_request bench_request(const cli_options *options) {
    hardware_request request = options->hardware;
    request.shares_gpu = true;
    return request;
}

json_t *bench_times_to_json(const double *times, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_real(times[i]));
    return list;
}

void bench_print_no_gpu(const rank_hardware *hardware) {
    const char *cause = hardware->why_no_gpu.message;
    printf("No GPU was timed%s%s, so this is the host alone.\n", cause[0] ? ": " : "", cause);
}
