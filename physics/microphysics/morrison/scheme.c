/* The two-moment scheme of Morrison, Thompson and Tatarskii (2009). */
#include "physics/microphysics/morrison/coefficients.h"

#include "base/common.h"
#include "base/exact_math.h"
#include "physics/microphysics/common/rows.h"

/* clang-format off */
static const field_info FIELDS[] = {
    SPECIES_FIELDS
    ROW(MP_NR) = {"nr", "QNRAIN", "kg-1", "number of raindrops", AT_CELLS, PARTICLE_NUMBER, NULL},
    ROW(MP_NI) = {"ni", "QNICE", "kg-1", "number of ice crystals", AT_CELLS, PARTICLE_NUMBER, NULL},
    ROW(MP_NS) = {"ns", "QNSNOW", "kg-1", "number of snowflakes", AT_CELLS, PARTICLE_NUMBER, NULL},
    ROW(MP_NG) = {"ng", "QNGRAUPEL", "kg-1", "number of graupel or hail particles", AT_CELLS, PARTICLE_NUMBER, NULL},
};

static const char *const WRF_DESCRIPTIONS[COUNT_OF(FIELDS)] = {
    SPECIES_WRF_DESCRIPTIONS
    ROW(MP_NR) = "Rain Number concentration",
    ROW(MP_NI) = "Ice Number concentration",
    ROW(MP_NS) = "Snow Number concentration",
    ROW(MP_NG) = "Graupel Number concentration",
};
/* clang-format on */

#define COUNT_ROW(name, from, to, words)                                                           \
    RATE_ROW("NRATE_" #name, "kg-1 s-1", "number: " words, NUMBER_ARRAY(from), NUMBER_ARRAY(to))

static const scheme_rate RATES[] = {PROCESSES(MOVE_ROW, CHANGE_ROWS) NUMBER_PROCESSES(COUNT_ROW)};

static const scheme_number NUMBERS[] = {
    {MP_NR, MP_QR}, {MP_NI, MP_QI}, {MP_NS, MP_QS}, {MP_NG, MP_QG}};

/* The number that WSM6 implies: N0 S with its intercepts at 0 C, or its count of ice crystals. Hail
 * is told from graupel by its density. The result is within the scheme's limits on size. */
static float likely_number(const float *coefficients, int mass, float q, float density) {
    morrison_coefficients co;
    memcpy(&co, coefficients, sizeof co);
    const particle_law *law = law_of(&co, mass - MP_QV);
    const double content = (double)density * (double)q;
    const double intercept = mass == MP_QR           ? 8e6
                             : mass == MP_QS         ? 2e6
                             : law->density < 700.0f ? 4e6
                                                     : 4e4;
    const double per_volume =
        mass == MP_QI ? fmin(fmax(5.38e7 * exact_pow(content, 0.75), 1e3), 3e5)
                      : intercept * sqrt(sqrt(content / (M_PI * (double)law->density * intercept)));
    return fminf(fmaxf((float)per_volume / density, q * law->least_per_mass),
                 q * law->most_per_mass);
}

DECLARE_HOST_KERNELS(morrison);

const microphysics_scheme morrison_scheme = {
    .name = "morrison",
    .title = "Morrison",
    .mp_physics = 10,
    .fields = FIELDS,
    .field_count = COUNT_OF(FIELDS),
    .wrf_descriptions = WRF_DESCRIPTIONS,
    .rates = RATES,
    .rate_count = COUNT_OF(RATES),
    .parameters = MORRISON_PARAMETERS,
    .parameter_count = MORRISON_PARAMETER_COUNT,
    .hail_key = "morr_rimed_ice",
    .usually_hail = true,
    .numbers = NUMBERS,
    .number_count = COUNT_OF(NUMBERS),
    .likely_number = likely_number,
    .substep = INFINITY, /* only the fall-out has sub-steps, which it chooses by column */
    .set_coefficients = morrison_set_coefficients,
    HOST_KERNELS(morrison),
};
