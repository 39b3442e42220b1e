#include "tests/support/agreement.h"

#include <math.h>
#include <stdlib.h>

#include "tests/support/dataset.h"

typedef struct field_tolerance {
    const char *name;
    double floor;
    bool is_optional; /* not every scheme has it */
    const char *mass; /* of a number */
} field_tolerance;

static const field_tolerance STATE[] = {
    {"T", .floor = 3e-4},           {"QVAPOR", .floor = 1e-7},
    {"QCLOUD", .floor = 1e-7},      {"QRAIN", .floor = 2e-8},
    {"QICE", .floor = 1e-8},        {"QSNOW", .floor = 2e-8},
    {"RAINNC", .floor = 1e-5},      {"SNOWNC", .floor = 1e-5},
    {"QGRAUP", 2e-8, true, NULL},   {"GRAUPELNC", 1e-5, true, NULL},
    {"QNRAIN", 0.1, true, "QRAIN"}, {"QNICE", 1.0, true, "QICE"},
    {"QNSNOW", 1.0, true, "QSNOW"}, {"QNGRAUPEL", 0.01, true, "QGRAUP"}};

/* Each is left out where the amount that it derives from is a mere residue of rounding. Only a
 * scheme with graupel leaves such a residue of snow. */
static const struct {
    const char *name;
    double floor;
    const char *amount;
    double least, least_with_graupel;
} DIAGNOSTICS[] = {{"SR", 2e-3, "RAINNCV", 1e-6, 1e-6},
                   {"REFL_10CM", 0.05, "QRAIN", 0.0, 0.0},
                   {"RE_CLOUD", 1e-7, "QCLOUD", 0.0, 0.0},
                   {"RE_ICE", 2e-7, "QICE", 1e-9, 1e-9},
                   {"RE_SNOW", 1e-6, "QSNOW", 0.0, 1e-9}};

static bool is_residue(double amount, double least) {
    return amount > 0.0 && amount < least;
}

/* The residue of a mass that is used up keeps a number, which means nothing. */
static void forgive_residues(const char *expected, const char *result, const char *mass, field want,
                             field got) {
    const field wrfs = field_read(expected, mass), own = field_read(result, mass);
    REQUIRE(wrfs.values && own.values && wrfs.count == want.count && own.count == want.count);
    for (size_t i = 0; i < want.count; i++)
        if (is_residue(fmax(wrfs.values[i], own.values[i]), 1e-9) && isfinite(got.values[i]))
            got.values[i] = want.values[i];
    free(wrfs.values);
    free(own.values);
}

static void mark_disagreement(const char *expected, const char *result, field_tolerance tolerance,
                              bool *disagrees) {
    const field want = field_read(expected, tolerance.name);
    if (!want.values && tolerance.is_optional)
        return;
    const field before = field_read(case_input(expected), tolerance.name),
                got = field_read(result, tolerance.name);
    REQUIRE(want.values && got.values && want.count == got.count);
    if (tolerance.mass)
        forgive_residues(expected, result, tolerance.mass, want, got);
    const double rounding = tolerance.mass ? 4e-6 : 4e-7;
    for (size_t column = 0; column < want.columns; column++) {
        double change = 0.0, size = 0.0;
        for (size_t i = column; i < want.count; i += want.columns) {
            change = fmax(change, fabs(want.values[i] - (before.values ? before.values[i] : 0.0)));
            size = fmax(size, fabs(want.values[i]));
        }
        for (size_t i = column; i < want.count; i += want.columns)
            disagrees[column] |= !(fabs(got.values[i] - want.values[i]) <=
                                   1e-3 * change + rounding * size + tolerance.floor);
    }
    free(before.values);
    free(want.values);
    free(got.values);
}

static void check_diagnostic(const char *expected, const char *result, int d) {
    const char *name = DIAGNOSTICS[d].name;
    const bool has_graupel = !isnan(field_value(expected, "QGRAUP", 0));
    const double least = has_graupel ? DIAGNOSTICS[d].least_with_graupel : DIAGNOSTICS[d].least;
    const field want = field_read(expected, name), got = field_read(result, name);
    const field amount = field_read(expected, DIAGNOSTICS[d].amount),
                own_amount = field_read(result, DIAGNOSTICS[d].amount);
    size_t agreeing = 0;
    REQUIRE(!want.values ||
            (got.count == want.count && got.values && amount.values && own_amount.values));
    for (size_t i = 0; want.values && i < want.count; i++)
        agreeing += fabs(got.values[i] - want.values[i]) <= DIAGNOSTICS[d].floor ||
                    is_residue(amount.values[i], least) || is_residue(own_amount.values[i], least);
    CHECK((double)agreeing >=
              fmin(0.995, attribute_number(expected, "share_required")) * (double)want.count,
          "%s: %s agrees in %zu of %zu", expected, name, agreeing, want.count);
    free(want.values);
    free(got.values);
    free(amount.values);
    free(own_amount.values);
}

bool find_cases(glob_t *cases) {
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*.expected.nc", getenv("CASES"));
    const bool found = glob(pattern, 0, NULL, cases) == 0;
    if (!found)
        printf("skipped: there is no %s\n", pattern);
    return found;
}

const char *case_input(const char *expected) {
    static char path[4096];
    char name[256] = "";
    int nc = 0;
    MUST(nc_open(expected, NC_NOWRITE, &nc) || nc_get_att_text(nc, NC_GLOBAL, "input", name) ||
         nc_close(nc));
    snprintf(path, sizeof path, "%s/%s", getenv("CASES"), name);
    return path;
}

double agreeing_share(const char *expected, const char *result) {
    static bool disagrees[1 << 16];
    memset(disagrees, 0, sizeof disagrees);
    for (int s = 0; s < COUNT_OF(STATE); s++)
        mark_disagreement(expected, result, STATE[s], disagrees);
    const field any = field_read(expected, "RAINNC");
    double share = 1.0;
    for (size_t column = 0; column < any.columns; column++)
        share -= disagrees[column] / (double)any.columns;
    free(any.values);
    return share;
}

void check_agreement(const char *expected, const char *result) {
    const double share = agreeing_share(expected, result);
    CHECK(share >= attribute_number(expected, "share_required"), "%s: %.2f%% of columns", expected,
          100.0 * share);
    for (int d = 0; d < COUNT_OF(DIAGNOSTICS); d++)
        check_diagnostic(expected, result, d);
}
