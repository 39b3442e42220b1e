#include "gpu/lu/rates.h"

#include <math.h>

#include "gpu/lu/kernels.h"
#include "linalg/device.h"

_Static_assert(PILEUS_LU_RATE_CLASSES == PILEUS_LU_SIZE_CLASSES, "rates and reports share classes");

/* Not measured: estimated from the data sheets of one server core, and of a data-centre GPU on PCIe
 * 4. The GPU's rates of the large classes allow for there being few such fronts. */
static const pileus_lu_rates UNMEASURED = {
    .host_flops_per_second = {1e9, 3e9, 7e9, 12e9, 18e9, 24e9, 28e9, 30e9, 32e9, 32e9},
    .gpu_flops_per_second = {5e10, 2e11, 5e11, 7e11, 1.5e12, 2.5e12, 4e12, 5e12, 6e12, 6e12},
    .cublas_flops_per_second = {5e10, 2e11, 5e11, 1e11, 4e11, 1.5e12, 3.5e12, 8e12, 12e12, 15e12},
    .host_sweep_bytes_per_second = 8e9,
    .gpu_sweep_bytes_per_second = 6e11,
    .link_bytes_per_second = 1.2e10,
    .launch_seconds = 6e-6};

/* The condition estimate, a solve and its refinement share the cost of uploading the factors. */
enum { EXPECTED_SOLVES = 8 };

static void resolve(double *rate, double usual) {
    if (!(*rate > 0.0 && isfinite(*rate)))
        *rate = usual;
}

pileus_lu_rates rates_resolved(pileus_lu_rates given, int threads) {
    for (int c = 0; c < PILEUS_LU_RATE_CLASSES; c++) {
        resolve(&given.host_flops_per_second[c], threads * UNMEASURED.host_flops_per_second[c]);
        resolve(&given.gpu_flops_per_second[c], UNMEASURED.gpu_flops_per_second[c]);
        resolve(&given.cublas_flops_per_second[c], UNMEASURED.cublas_flops_per_second[c]);
    }
    /* A few threads fill a socket's memory channels. */
    resolve(&given.host_sweep_bytes_per_second,
            sqrt(threads) * UNMEASURED.host_sweep_bytes_per_second);
    resolve(&given.gpu_sweep_bytes_per_second, UNMEASURED.gpu_sweep_bytes_per_second);
    resolve(&given.link_bytes_per_second, UNMEASURED.link_bytes_per_second);
    resolve(&given.launch_seconds, UNMEASURED.launch_seconds);
    return given;
}

int rates_first_cublas_class(const pileus_lu_rates *rates) {
    int first = PILEUS_LU_RATE_CLASSES;
    while (first - 1 > size_class_of(MOST_SMALL_ORDER) &&
           rates->cublas_flops_per_second[first - 1] > rates->gpu_flops_per_second[first - 1])
        first--;
    return first;
}

static double seconds_saved_per_flop(const pileus_lu_rates *rates, int order) {
    const int c = size_class_of(order);
    const double on_gpu = c >= rates_first_cublas_class(rates) ? rates->cublas_flops_per_second[c]
                                                               : rates->gpu_flops_per_second[c];
    return 1.0 / rates->host_flops_per_second[c] - 1.0 / on_gpu;
}

double rates_front_gain(const pileus_lu_rates *rates, int order, int pivots) {
    const double bytes = (double)front_entries(order, pivots) * sizeof(double);
    return front_flops(order, pivots) * seconds_saved_per_flop(rates, order) -
           bytes / rates->link_bytes_per_second;
}

/* A large front has three kernels of its own, and four for each step. */
int front_launches(int order, int pivots) {
    return order <= MOST_SMALL_ORDER ? 1 : 3 + 4 * CEIL_DIV(pivots, STEP_PIVOTS);
}

/* The front travels there and back, and each panel once more, after the host has factored it. */
bool rates_favour_holding(const pileus_lu_rates *rates, int order, int pivots) {
    const double panel_values = (double)pivots * (order - pivots / 2.0);
    const double flops =
        front_flops(order, pivots) - panel_values * LESSER(pivots, MOST_BLOCK_PIVOTS);
    const double bytes = (2.0 * order * order + 2.0 * panel_values) * sizeof(double);
    const int calls = 4 + 12 * CEIL_DIV(pivots, MOST_BLOCK_PIVOTS);
    return flops * seconds_saved_per_flop(rates, order) >
           bytes / rates->link_bytes_per_second + calls * rates->launch_seconds;
}

/* A level has about two kernels in each direction. */
bool rates_favour_sweeping(const pileus_lu_rates *rates, sweep_cost cost) {
    const double moved = 2.0 * cost.vector_bytes + cost.upload_bytes / EXPECTED_SOLVES;
    return cost.factor_bytes / rates->gpu_sweep_bytes_per_second +
               moved / rates->link_bytes_per_second +
               (4.0 * cost.levels + 4.0) * rates->launch_seconds <
           cost.factor_bytes / rates->host_sweep_bytes_per_second;
}
