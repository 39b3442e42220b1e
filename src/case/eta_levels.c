/* WRF's eta_levels, as heights. Eta is the share of the column's dry air, up to the lid, that lies
 * above a level. That is its dry hydrostatic pressure, scaled from 1 at the ground to 0 at ztop. */
#include "src/case/parts.h"

static const double NO_LEVEL = -1.0; /* WRF's default */

enum { PANELS = 4096 }; /* of the integral over height */

bool has_eta_levels(const case_settings *s) {
    return s->eta_levels.count > 0 && item_or(&s->eta_levels, 0, 0.0) != NO_LEVEL;
}

/* The levels of a nest may follow those of the outer domain, and so may WRF's default. */
static bool has_right_length(const setting *eta, int faces) {
    const double next = item_or(eta, faces, NO_LEVEL);
    return eta->count >= faces && item_or(eta, faces - 1, 0.0) != NO_LEVEL &&
           (eta->count == faces || next == NO_LEVEL || next == 1.0);
}

void check_eta_levels(case_settings *s) {
    const setting *eta = &s->eta_levels;
    const int faces = (int)s->e_vert.value, line = eta->items[eta->count - 1].source.line;
    if (!has_right_length(eta, faces)) {
        int given = 0;
        while (given < eta->count && item_or(eta, given, 0.0) != NO_LEVEL)
            given++;
        problem_add(&s->problems, line, "eta_levels has %d values, but e_vert = %d", given, faces);
        return;
    }
    for (int k = 0; k < faces; k++) {
        const setting_item *item = &eta->items[k];
        if (!has_item(eta, k))
            problem_add(&s->problems, line, "eta_levels(%d) is missing", k + 1);
        else if (k == 0 ? item->value != 1.0 : k == faces - 1 && item->value != 0.0)
            problem_add(&s->problems, item->source.line,
                        "eta_levels(%d) is %g; the list goes from 1 at the ground to 0 at ztop",
                        k + 1, item->value);
        else if (k > 0 && item->value >= item[-1].value)
            problem_add(&s->problems, item->source.line,
                        "eta_levels must fall, but eta_levels(%d) = %g follows %g", k + 1,
                        item->value, item[-1].value);
        else
            continue;
        return;
    }
}

/* In the middle of a panel. A sounding that runs out of air is refused with the base state. */
static double dry_density(const sounding *profile, int panel, double depth) {
    const sounding_level air = sounding_at(profile, (panel + 0.5) * depth);
    const double exner = fmax(air.exner, 1e-3);
    return pressure_of(exner) / (air.theta * exner * (R_DRY_D + R_VAPOUR_D * air.qv));
}

void fit_eta_levels(case_settings *s, const sounding *profile, case_axis *z) {
    const double depth = s->ztop.value / PANELS;
    double column = 0.0, below = 0.0;
    for (int panel = 0; panel < PANELS; panel++)
        column += dry_density(profile, panel, depth);
    for (int panel = 0, k = 1; panel < PANELS; panel++) {
        const double density = dry_density(profile, panel, depth);
        for (; k < z->cells && (1.0 - s->eta_levels.items[k].value) * column <= below + density;
             k++)
            z->face[k] =
                depth * (panel + ((1.0 - s->eta_levels.items[k].value) * column - below) / density);
        below += density;
    }
    for (int k = 0; k < z->cells; k++) {
        z->step = fmin(z->step, cell_width(z, k));
        if (z->step < s->dz_lowest.rule->least) {
            problem_add(&s->problems, s->eta_levels.items[k + 1].source.line,
                        "eta_levels(%d) is not at least %g m above the one before", k + 2,
                        s->dz_lowest.rule->least);
            return;
        }
    }
}
