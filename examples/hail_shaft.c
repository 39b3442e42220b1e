/* Hail falls for ten minutes through a column of warm air, in Morrison's scheme.
 *
 *   cc hail_shaft.c $(pkg-config --cflags --libs pileus) */
#include <stdio.h>

#include <pileus/microphysics.h>

enum { LEVELS = 10, STEPS = 100 };

static float theta[LEVELS], qv[LEVELS], qc[LEVELS], qr[LEVELS], qi[LEVELS], qs[LEVELS], qg[LEVELS];
static float nr[LEVELS], ni[LEVELS], ns[LEVELS], ng[LEVELS];
static float density[LEVELS], pressure[LEVELS], exner[LEVELS], thickness[LEVELS];
static float melting[LEVELS], precipitation, hail;

static const pileus_array ARRAYS[] = {{"theta", theta},
                                      {"qv", qv},
                                      {"qc", qc},
                                      {"qr", qr},
                                      {"qi", qi},
                                      {"qs", qs},
                                      {"qg", qg},
                                      {"nr", nr},
                                      {"ni", ni},
                                      {"ns", ns},
                                      {"ng", ng},
                                      {"density", density},
                                      {"pressure", pressure},
                                      {"exner", exner},
                                      {"thickness", thickness},
                                      {"rain", &precipitation},
                                      {"graupel", &hail},
                                      {"HEAT_GMLT", melting}};

int main(void) {
    for (int k = 0; k < LEVELS; k++) {
        thickness[k] = 200.0f;
        pressure[k] = 1e5f - 2200.0f * (float)k;
        exner[k] = 1.0f - 0.0066f * (float)k;
        density[k] = 1.19f - 0.02f * (float)k;
        theta[k] = 292.0f;
        qv[k] = 0.005f;
    }
    qg[LEVELS - 1] = 0.01f;

    const pileus_grid grid = pileus_grid_netcdf(1, 1, LEVELS, 0);
    const pileus_microphysics_fields fields = {.arrays = ARRAYS,
                                               .count = sizeof ARRAYS / sizeof *ARRAYS};
    const pileus_parameter lighter = {"rho_graupel", 800.0f};
    const pileus_microphysics_settings settings = {.scheme = "morrison",
                                                   .dt = 6.0f,
                                                   .hail = PILEUS_HAIL_ON,
                                                   .parameters = &lighter,
                                                   .parameter_count = 1};

    pileus_error error;
    pileus_context *context = NULL;
    pileus_status status = pileus_microphysics_numbers(&grid, &fields, &settings, &error);
    if (status == PILEUS_OK)
        status = pileus_context_create(NULL, &context, &error);
    for (int step = 0; step < STEPS && status == PILEUS_OK; step++)
        status = pileus_microphysics(context, &grid, &fields, &settings, &error);
    pileus_context_destroy(context);
    if (status != PILEUS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%.2f mm has landed, and %.2f mm of it is hail.\n", (double)precipitation, (double)hail);
    printf("Melting has changed theta at the ground by %.2f K.\n", (double)melting[0]);
    return 0;
}
