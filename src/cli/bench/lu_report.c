#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "src/cli/bench/lu.h"

static const char *const BACKEND_NAMES[LU_BACKENDS] = {"cpu", "cuda"};

/* The clock's unit. `bench compare` takes ratios, so no time may be zero. */
static const double LEAST_SECONDS = 1e-9;

static const char *phase_name(int phase) {
    return phase == TOTAL ? "total" : PHASE_NAMES[phase];
}

static double seconds_at(const lu_benchmark *b, int backend, int phase, double fraction) {
    double sorted[MOST_REPEATS];
    memcpy(sorted, b->times[backend].seconds[phase], (size_t)b->repeats * sizeof *sorted);
    sort_doubles(sorted, b->repeats);
    return fmax(quantile(sorted, b->repeats, fraction), LEAST_SECONDS);
}

static double speed_up(const lu_benchmark *b, int backend, int phase) {
    return seconds_at(b, LU_ON_HOST, phase, 0.5) / seconds_at(b, backend, phase, 0.5);
}

static bool is_simulated(const lu_benchmark *b, int backend) {
    return backend == LU_ON_GPU && b->job.engine.hardware.gpus[b->job.engine.gpu].simulated;
}

static double gigaflops(size_times times) {
    return 1e-9 * times.flops / fmax(times.seconds, LEAST_SECONDS);
}

static json_t *phase_to_json(const lu_benchmark *b, int backend, int phase) {
    json_t *steps = json_array();
    for (int repeat = 0; repeat < b->repeats; repeat++)
        json_array_append_new(
            steps, json_real(1e6 * fmax(b->times[backend].seconds[phase][repeat], LEAST_SECONDS)));
    return json_pack("{ss ss+ si sf s[ff] sf sb so}", "backend", BACKEND_NAMES[backend], "kernel",
                     "lu_", phase_name(phase), "size", b->job.matrix.n, "median_us",
                     1e6 * seconds_at(b, backend, phase, 0.5), "quartiles_us",
                     1e6 * seconds_at(b, backend, phase, 0.25),
                     1e6 * seconds_at(b, backend, phase, 0.75), "speed_up",
                     speed_up(b, backend, phase), "simulated", is_simulated(b, backend), "step_us",
                     steps);
}

static int least_order(int size_class) {
    return size_class == 0 ? 1 : (8 << size_class) + 1;
}

static json_t *size_to_json(const lu_benchmark *b, int backend, int size_class) {
    const size_times times = b->times[backend].by_size[size_class];
    return json_pack("{ss si sI sf sf sb}", "backend", BACKEND_NAMES[backend], "least_order",
                     least_order(size_class), "fronts", (json_int_t)times.fronts, "flops",
                     times.flops, "seconds", times.seconds, "simulated", is_simulated(b, backend));
}

static void print_phases(const lu_benchmark *b) {
    const bool has_gpu = b->times[LU_ON_GPU].measured;
    printf("\nMedians of %d\n%-10s %12s %24s", b->repeats, "phase", "host s", "spread (quartiles)");
    if (has_gpu)
        printf(" %12s %24s %9s %8s", "GPU s", "spread (quartiles)", "speed-up", "on GPU");
    for (int phase = 0; phase <= TOTAL; phase++) {
        printf("\n%-10s", phase_name(phase));
        for (int backend = 0; backend <= has_gpu; backend++)
            printf(" %12.6f %10.6f to %10.6f", seconds_at(b, backend, phase, 0.5),
                   seconds_at(b, backend, phase, 0.25), seconds_at(b, backend, phase, 0.75));
        if (has_gpu)
            printf(" %8.2fx", speed_up(b, LU_ON_GPU, phase));
        if (has_gpu && phase != TOTAL)
            printf(" %7.0f%%", 100.0 * b->times[LU_ON_GPU].gpu_share[phase]);
    }
    puts("\nThe total is of analyse, factor and solve.");
}

static void print_size_class(const lu_benchmark *b, int size_class) {
    char orders[32];
    snprintf(orders, sizeof orders,
             size_class == PILEUS_LU_SIZE_CLASSES - 1 ? "%d and up" : "%d to %d",
             least_order(size_class), least_order(size_class + 1) - 1);
    printf("%-14s", orders);
    for (int backend = 0; backend < LU_BACKENDS && b->times[backend].measured; backend++) {
        const size_times times = b->times[backend].by_size[size_class];
        if (times.fronts > 0.0)
            printf(" %12.0f %10.3g %10.6f %8.2f", times.fronts, times.flops, times.seconds,
                   gigaflops(times));
        else
            printf(" %12d %10s %10s %8s", 0, "-", "-", "-");
    }
    putchar('\n');
}

static void print_sizes(const lu_benchmark *b) {
    const lu_times *host = &b->times[LU_ON_HOST], *gpu = &b->times[LU_ON_GPU];
    printf("\n%-14s", "block order");
    for (int backend = 0; backend <= gpu->measured; backend++)
        printf(" %12s %10s %10s %8s", backend == LU_ON_HOST ? "host fronts" : "GPU fronts", "flops",
               "seconds", "GFLOP/s");
    putchar('\n');
    for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++)
        if (host->by_size[c].fronts > 0.0 || (gpu->measured && gpu->by_size[c].fronts > 0.0))
            print_size_class(b, c);
    puts("These seconds are summed over the ranks, and over the threads that share the tree.");
}

static void print_report(const lu_benchmark *b, const json_t *report) {
    const rank_hardware *hardware = &b->job.engine.hardware;
    solver_print_problem(stdout, report);
    printf("\nHost: %s\n", hardware_identity(hardware, NO_GPU).name);
    if (!b->times[LU_ON_GPU].measured)
        bench_print_no_gpu(hardware);
    else
        printf("GPU: %s\n", hardware_identity(hardware, b->job.engine.gpu).name);
    print_phases(b);
    print_sizes(b);
    solver_print_ranks(stdout, report);
    solver_print_accuracy(stdout, report);
}

/* The top level is that of the last back end, with medians for its times. */
pileus_status bench_lu_report(const lu_benchmark *b, pileus_error *error) {
    const int last = b->times[LU_ON_GPU].measured ? LU_ON_GPU : LU_ON_HOST;
    json_t *report = json_incref(b->times[last].report);
    json_t *results = json_array(), *by_size = json_array();
    double backward_error = 0.0;
    for (int backend = 0; backend <= last; backend++) {
        for (int phase = 0; phase <= TOTAL; phase++)
            json_array_append_new(results, phase_to_json(b, backend, phase));
        for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++)
            if (b->times[backend].by_size[c].fronts > 0.0)
                json_array_append_new(by_size, size_to_json(b, backend, c));
        backward_error =
            fmax(backward_error, report_number(b->times[backend].report, "backward_error"));
    }
    for (int phase = 0; phase < PHASES; phase++)
        solver_report_phase(
            report, phase,
            (pileus_lu_phase){seconds_at(b, last, phase, 0.5), b->times[last].gpu_share[phase]});
    json_object_update_new(report, json_pack("{ss si sf so so}", "backend", BACKEND_NAMES[last],
                                             "steps", b->repeats, "backward_error", backward_error,
                                             "results", results, "by_size", by_size));
    if (b->job.team->rank == 0)
        print_report(b, report);
    return report_finish(report, b->job.options, b->job.team, error);
}
