#include "src/device/rates/solver_rates.h"

#include <stddef.h>
#include <stdlib.h>

#include "gpu/lu/rates.h"

enum { CLASSES = PILEUS_LU_RATE_CLASSES };

#define FIELD(member, kernel, count, scale, unit)                                                  \
    { #member, kernel, unit, offsetof(pileus_lu_rates, member), count, scale }

const rate_field SOLVER_RATES[] = {
    FIELD(host_flops_per_second, "lu_fronts", CLASSES, 1e-9, "Gflop/s"),
    FIELD(gpu_flops_per_second, "lu_fronts", CLASSES, 1e-9, "Gflop/s"),
    FIELD(cublas_flops_per_second, "lu_cublas", CLASSES, 1e-9, "Gflop/s"),
    FIELD(host_sweep_bytes_per_second, "lu_sweep", 1, 1e-9, "GB/s"),
    FIELD(gpu_sweep_bytes_per_second, "lu_sweep", 1, 1e-9, "GB/s"),
    FIELD(link_bytes_per_second, "lu_transfer", 1, 1e-9, "GB/s"),
    FIELD(launch_seconds, "lu_launch", 1, 1e6, "us"),
};

void solver_rates_merge(pileus_lu_rates *stored, const pileus_lu_rates *fresh) {
    for (const rate_field *field = SOLVER_RATES; field < SOLVER_RATES + SOLVER_RATE_COUNT; field++)
        for (int i = 0; i < field->count; i++)
            if (rate_values(fresh, field)[i] > 0.0)
                rate_values(stored, field)[i] = rate_values(fresh, field)[i];
}

/* The larger wins a tie. -1 if there is none. */
static int nearest_measured(const double *by_class, int wanted) {
    int nearest = -1;
    for (int c = 0; c < CLASSES; c++)
        if (by_class[c] > 0.0 && (nearest < 0 || abs(c - wanted) <= abs(nearest - wanted)))
            nearest = c;
    return nearest;
}

bool solver_rates_has_fronts(const pileus_lu_rates *rates, bool of_gpu) {
    return nearest_measured(of_gpu ? rates->gpu_flops_per_second : rates->host_flops_per_second,
                            0) >= 0;
}

static double times_usual(const double *measured, const double *usual, int c, double otherwise) {
    const int nearest = nearest_measured(measured, c);
    return nearest < 0 ? otherwise : measured[nearest] / usual[nearest];
}

pileus_lu_rates solver_rates_complete(const pileus_lu_rates *measured, int threads) {
    const pileus_lu_rates usual = rates_resolved((pileus_lu_rates){0}, threads);
    pileus_lu_rates rates = usual;
    for (int c = 0; c < CLASSES; c++) {
        const double on_gpu =
            times_usual(measured->gpu_flops_per_second, usual.gpu_flops_per_second, c, 1.0);
        rates.host_flops_per_second[c] *=
            times_usual(measured->host_flops_per_second, usual.host_flops_per_second, c, 1.0);
        rates.gpu_flops_per_second[c] *= on_gpu;
        rates.cublas_flops_per_second[c] *= times_usual(measured->cublas_flops_per_second,
                                                        usual.cublas_flops_per_second, c, on_gpu);
    }
    solver_rates_merge(&rates, measured);
    return rates;
}
