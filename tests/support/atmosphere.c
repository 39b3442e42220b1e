#include "tests/support/atmosphere.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "base/statistics.h"
#include "physics/microphysics/common/host.h"

const pileus_wsm5_constants WRF_CONSTANTS = {287.0f / 461.6f, 461.6f,  1004.5f, 1846.4f, 4190.0f,
                                             2106.0f,         273.15f, 610.78f, 2.5e6f,  2.85e6f,
                                             3.5e5f,          1.28f,   1000.0f, 100.0f,  1e-15f};
const pileus_wsm5_constants OTHER_CONSTANTS = {0.6219f,  461.5f, 1005.7f, 1870.0f,  4218.0f,
                                               2090.0f,  273.0f, 611.2f,  2.501e6f, 2.834e6f,
                                               3.337e5f, 1.2f,   997.0f,  250.0f,   1e-12f};

pileus_grid layout_number(int layout, int nx, int ny, int nz) {
    pileus_grid grid = pileus_grid_netcdf(nx, ny, nz, layout == 1 ? 3 : 0);
    if (layout == 2)
        grid = pileus_grid_wrf((pileus_bounds){-4, nx + 5, 1, nz + 1, 6, ny + 12},
                               (pileus_bounds){1, nx, 1, nz, 11, ny + 10});
    if (layout == 3) {
        grid.stride_z = 1;
        grid.stride_x = nz;
        grid.stride_y = (ptrdiff_t)nz * nx;
    }
    if (layout == 4) {
        grid.offset = grid.stride_z * (nz - 1);
        grid.stride_z = -grid.stride_z;
    }
    return grid;
}

float *atmosphere_at(const atmosphere *air, int array, int x, int y, int z) {
    return air->array[array] + (array_is_surface(air->scheme, array)
                                    ? grid_column(&air->grid, x, y)
                                    : grid_cell(&air->grid, x, y, z));
}

static float random_amount(uint64_t *seed, double most) {
    const double kind = random_uniform(seed), size = random_uniform(seed);
    if (kind < 0.12)
        return kind < 0.03   ? -0.0f
               : kind < 0.06 ? (float)(-1e-7 * size)
                             : (float)pow(10.0, -44.0 * size - 6.0);
    return (float)(most * pow(10.0, -4.0 * size));
}

/* Sizes within a scheme's limits and beyond them, and mass without particles. */
static float random_number(uint64_t *seed) {
    const double kind = random_uniform(seed), number = pow(10.0, 7.0 * random_uniform(seed));
    return kind < 0.03 ? -0.0f : kind < 0.06 ? (float)(-1e-3 * number) : (float)number;
}

static void fill_column(atmosphere *air, int x, int y, double top, uint64_t *seed) {
    const int nz = air->grid.nz;
    const double ground_t = 255.0 + 50.0 * random_uniform(seed),
                 wetness = 0.2 + 0.9 * random_uniform(seed);
    const bool clear = (x / 9 + y) % 3 == 0;
    bool present[MOST_MP_ARRAYS] = {false};
    double z = 0.0;
    for (int k = 0; k < nz; k++) {
        const double dz = top / nz * (0.1 + 1.8 * random_uniform(seed)) * (k == 0 ? 0.2 : 1.0),
                     middle = z + 0.5 * dz;
        const double t =
            fmax(ground_t - 6.5e-3 * middle, 205.0) + 2e-3 * fmax(middle - 20000.0, 0.0);
        const double p = 1e5 * exp(-middle / 7000.0), exner = pow(p / 1e5, 0.2857);
        const double e = fmin(611.0 * exp(17.67 * (t - 273.15) / (t - 29.65)), 0.05 * p);
        const double values[MOST_MP_ARRAYS] = {[MP_THETA] = t / exner,
                                               [MP_QV] =
                                                   (clear ? 0.3 : wetness) * 0.622 * e / (p - e),
                                               [MP_DENSITY] = p / (287.0 * t),
                                               [MP_PRESSURE] = p,
                                               [MP_EXNER] = exner,
                                               [MP_THICKNESS] = dz};
        for (int a = 0; a < air->arrays; a++)
            *atmosphere_at(air, a, x, y, k) = (float)values[a];
        for (int species = MP_ROWS; array_has(air->scheme, species, CONDENSATE) && !clear;
             species++) {
            present[species] = random_uniform(seed) < (present[species] ? 0.8 : 0.2);
            if (present[species])
                *atmosphere_at(air, species, x, y, k) =
                    random_amount(seed, species == MP_QI ? 1e-3 : 1e-2);
        }
        for (int n = 0; n < air->scheme->number_count; n++) {
            const scheme_number arrays = air->scheme->numbers[n];
            if (present[arrays.mass] || (!clear && random_uniform(seed) < 0.1))
                *atmosphere_at(air, arrays.number, x, y, k) = random_number(seed);
        }
        z += dz;
    }
}

atmosphere atmosphere_of(const microphysics_scheme *scheme, bool with_rates, pileus_grid grid,
                         double top, uint64_t seed) {
    atmosphere air = {scheme, array_count(scheme) - (with_rates ? 0 : scheme->rate_count), grid};
    for (int a = 0; a < air.arrays; a++) {
        const int x = grid.nx - 1, y = grid.ny - 1;
        const ptrdiff_t last = array_is_surface(scheme, a)
                                   ? grid_column(&grid, x, y)
                                   : grid_cell(&grid, x, y, grid.stride_z > 0 ? grid.nz - 1 : 0);
        air.floats[a] = (size_t)last + 1;
        air.array[a] = malloc(air.floats[a] * sizeof(float));
        REQUIRE(air.array[a]);
        memset(air.array[a], 0xff, air.floats[a] * sizeof(float));
    }
    for (int y = 0; y < grid.ny; y++)
        for (int x = 0; x < grid.nx; x++)
            fill_column(&air, x, y, top, &seed);
    return air;
}

atmosphere atmosphere_random(pileus_grid grid, double top, uint64_t seed) {
    return atmosphere_of(&wsm5_scheme, false, grid, top, seed);
}

void atmosphere_free(atmosphere *air) {
    for (int a = 0; a < air->arrays; a++)
        free(air->array[a]);
}

double atmosphere_water(const atmosphere *air, int x, int y) {
    double water = 0.0;
    for (int a = 0; a < air->arrays; a++) {
        if (array_has(air->scheme, a, IS_WATER | IS_TOTAL))
            water += *atmosphere_at(air, a, x, y, 0);
        for (int k = 0; k < air->grid.nz && array_has(air->scheme, a, IS_WATER | IS_CARRIED); k++)
            water += (double)*atmosphere_at(air, a, x, y, k) *
                     *atmosphere_at(air, MP_DENSITY, x, y, k) *
                     *atmosphere_at(air, MP_THICKNESS, x, y, k);
    }
    return water;
}

pileus_wsm5_fields wsm5_fields_of(float *const *array) {
    return (pileus_wsm5_fields){.theta = array[MP_THETA],
                                .qv = array[MP_QV],
                                .qc = array[MP_QC],
                                .qr = array[MP_QR],
                                .qi = array[MP_QI],
                                .qs = array[MP_QS],
                                .precipitation = array[MP_RAINNC],
                                .snowfall = array[MP_SNOWNC],
                                .step_precipitation = array[MP_RAINNCV],
                                .step_snowfall = array[MP_SNOWNCV],
                                .frozen_fraction = array[MP_SR],
                                .reflectivity = array[MP_REFLECTIVITY],
                                .cloud_radius = array[MP_RE_CLOUD],
                                .ice_radius = array[MP_RE_ICE],
                                .snow_radius = array[MP_RE_SNOW],
                                .density = array[MP_DENSITY],
                                .pressure = array[MP_PRESSURE],
                                .exner = array[MP_EXNER],
                                .thickness = array[MP_THICKNESS]};
}

microphysics_call atmosphere_call(const atmosphere *air, microphysics_settings settings) {
    microphysics_call call = {.scheme = air->scheme, .grid = air->grid};
    memcpy(call.array, air->array, sizeof air->array);
    MUST(microphysics_prepare(&call, &settings, &test_error));
    return call;
}

void atmosphere_advance(atmosphere *air, microphysics_settings settings, int steps) {
    const pileus_isa isa = isa_supported(PILEUS_ISA_AVX2) ? PILEUS_ISA_AVX2 : PILEUS_ISA_PORTABLE;
    microphysics_call call = atmosphere_call(air, settings);
    call.steps = steps;
    MUST(microphysics_host_run(&(microphysics_host){isa, 1, 128}, &call, &test_error));
}

pileus_context *context_for(pileus_options options) {
    pileus_context *context = NULL;
    MUST(pileus_context_create(&options, &context, &test_error));
    return context;
}

pileus_status atmosphere_step(atmosphere *air, pileus_context *context,
                              pileus_wsm5_settings settings) {
    const pileus_wsm5_fields fields = wsm5_fields_of(air->array);
    return pileus_wsm5(context, &air->grid, &fields, &settings, &test_error);
}

void atmosphere_run_on_host(atmosphere *air, pileus_wsm5_settings settings, int steps) {
    pileus_context *host = context_for((pileus_options){.device = PILEUS_DEVICE_CPU, .threads = 1});
    for (int step = 0; step < steps; step++)
        MUST(atmosphere_step(air, host, settings));
    pileus_context_destroy(host);
}

void atmosphere_register(const atmosphere *air, pileus_context *context) {
    for (int a = 0; a < WSM_ARRAYS; a++)
        MUST(pileus_register(context, air->array[a], air->floats[a], &test_error));
}

static uint32_t bits_of(const float *value) {
    uint32_t bits = 0;
    memcpy(&bits, value, sizeof bits);
    return bits;
}

bool check_same_bits(const atmosphere *a, const atmosphere *b, const char *what) {
    for (int array = 0; array < LESSER(a->arrays, b->arrays); array++) {
        const size_t count = array_is_surface(a->scheme, array) ? grid_columns(&a->grid)
                                                                : grid_cells(&a->grid),
                     columns = grid_columns(&a->grid);
        size_t written = 0;
        for (size_t i = 0; i < a->floats[array]; i++)
            written += bits_of(&a->array[array][i]) != 0xffffffffU;
        for (size_t i = 0; i < count; i++) {
            const int x = (int)(i % columns) % a->grid.nx, y = (int)(i % columns) / a->grid.nx,
                      z = (int)(i / columns);
            const float *in_a = atmosphere_at(a, array, x, y, z),
                        *in_b = atmosphere_at(b, array, x, y, z);
            if (bits_of(in_a) != bits_of(in_b) || !isfinite(*in_a))
                return CHECK(false, "%s: %s is %a, not %a, at x=%d y=%d z=%d", what,
                             array_field(a->scheme, array)->name, *in_a, *in_b, x, y, z);
        }
        if (!CHECK(written == count, "%s: the halo of %s was written", what,
                   array_field(a->scheme, array)->name))
            return false;
    }
    return true;
}
