/* Seeded random columns in any layout, for the tests of the library. */
#ifndef TESTS_ATMOSPHERE_H
#define TESTS_ATMOSPHERE_H

#include <stdint.h>

#include "physics/microphysics/call.h"
#include "physics/microphysics/wsm5/arrays.h"
#include "pileus/wsm5.h"
#include "tests/support/suite.h"

typedef struct atmosphere {
    const microphysics_scheme *scheme;
    int arrays; /* the scheme's fields, and perhaps its rates */
    pileus_grid grid;
    size_t floats[MOST_MP_ARRAYS]; /* with the halos, which hold NaN */
    float *array[MOST_MP_ARRAYS];
} atmosphere;

/* What WRF passes, and a set in which every one differs. */
extern const pileus_wsm5_constants WRF_CONSTANTS, OTHER_CONSTANTS;

enum { LAYOUTS = 5 };

/* NetCDF's without and with halos, WRF's with halos, levels innermost, and levels top down. */
pileus_grid layout_number(int layout, int nx, int ny, int nz);

/* Uneven layers up to about `top` metres, with patches of every species, negative values, -0 and
 * denormals. A seed gives the same cells in every layout. */
atmosphere atmosphere_of(const microphysics_scheme *scheme, bool with_rates, pileus_grid grid,
                         double top, uint64_t seed);
atmosphere atmosphere_random(pileus_grid grid, double top, uint64_t seed); /* of WSM5 */
void atmosphere_free(atmosphere *air);

float *atmosphere_at(const atmosphere *air, int array, int x, int y, int z);

/* In the air and on the ground, kg/m2. */
double atmosphere_water(const atmosphere *air, int x, int y);

/* One step of any scheme as a call, and such steps on one of the host's cores. */
microphysics_call atmosphere_call(const atmosphere *air, microphysics_settings settings);
void atmosphere_advance(atmosphere *air, microphysics_settings settings, int steps);

/* The public form of WSM5's host arrays. The rest is for WSM5 too, but for check_same_bits(). */
pileus_wsm5_fields wsm5_fields_of(float *const *array);

pileus_context *context_for(pileus_options options);
pileus_status atmosphere_step(atmosphere *air, pileus_context *context,
                              pileus_wsm5_settings settings);
void atmosphere_run_on_host(atmosphere *air, pileus_wsm5_settings settings, int steps);
void atmosphere_register(const atmosphere *air, pileus_context *context);

/* Checks every bit, naming the first cell that differs, and that the halos of `a` are untouched. */
bool check_same_bits(const atmosphere *a, const atmosphere *b, const char *what);

#endif
