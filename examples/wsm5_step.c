/* Ten WSM5 steps on a small box of rainy air, on the GPU if there is one.
 *
 *   cc wsm5_step.c $(pkg-config --cflags --libs pileus) */
#include <stdio.h>

#include <pileus/pileus.h>

enum { NX = 32, NY = 8, NZ = 10, COLUMNS = NX * NY, CELLS = COLUMNS * NZ };

static float theta[CELLS], qv[CELLS], qc[CELLS], qr[CELLS], qi[CELLS], qs[CELLS];
static float density[CELLS], pressure[CELLS], exner[CELLS], thickness[CELLS], rain[COLUMNS];

int main(void) {
    for (int cell = 0; cell < CELLS; cell++) {
        const int level = cell / COLUMNS;
        thickness[cell] = 100.0f;
        pressure[cell] = 1e5f - 1100.0f * (float)level;
        exner[cell] = 1.0f - 0.0033f * (float)level;
        density[cell] = 1.15f - 0.01f * (float)level;
        theta[cell] = 298.0f;
        qv[cell] = 0.012f;
        qr[cell] = 0.002f;
    }
    const pileus_grid grid = pileus_grid_netcdf(NX, NY, NZ, 0);
    const pileus_wsm5_fields fields = {.theta = theta,
                                       .qv = qv,
                                       .qc = qc,
                                       .qr = qr,
                                       .qi = qi,
                                       .qs = qs,
                                       .density = density,
                                       .pressure = pressure,
                                       .exner = exner,
                                       .thickness = thickness,
                                       .precipitation = rain};
    const pileus_wsm5_settings settings = {.dt = 6.0f, .conserve = true};

    pileus_error error;
    pileus_context *context = NULL;
    pileus_status status = pileus_context_create(NULL, &context, &error);
    for (int step = 0; step < 10 && status == PILEUS_OK; step++)
        status = pileus_wsm5(context, &grid, &fields, &settings, &error);
    pileus_context_destroy(context);
    if (status != PILEUS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%.2f mm of rain\n", (double)rain[0]);
    return 0;
}
