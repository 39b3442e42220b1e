#include "src/case/levels.h"

#include <math.h>

#include "base/common.h"

int cell_inside(const case_axis *axis, int cell) {
    if (cell >= 0 && cell < axis->cells)
        return cell;
    const side_rule rule = side_rule_of(sides_of(axis), cell < 0 ? ZONE_BELOW : ZONE_ABOVE, false);
    return LESSER(GREATER(rule.offset + rule.step * cell, 0), axis->cells - 1);
}

case_column column_at(const storm_case *storm, int i, int j) {
    const case_terrain *terrain = &storm->terrain;
    if (!case_has_terrain(storm))
        return (case_column){.storm = storm};
    const size_t at = (size_t)i + (size_t)j * (size_t)storm->x.cells;
    const double broad = (double)terrain->broad[at];
    return (case_column){storm, broad, (double)terrain->height[at] - broad};
}

/* It falls from 1 to 0 with no slope at either end, so the lowest layers keep their depth. */
static double fading(double s) {
    return s < 1.0 ? (1.0 - s) * (1.0 - s) * (1.0 + 2.0 * s) : 0.0;
}

/* Ripples fade sooner than the mountain does, as in Schar and others (2002). */
double face_height(case_column column, int k) {
    const storm_case *storm = column.storm;
    const double flat = storm->z.face[k];
    if (!case_has_terrain(storm))
        return flat;
    return flat + column.broad * fading(flat / storm->z.face[storm->z.cells]) +
           column.ripple * fading(flat / storm->terrain.ripple_depth);
}

/* A height, as a sample of the terrain's air and a share of the way to the next. */
typedef struct between_samples {
    int below;
    double share, spacing;
} between_samples;

static between_samples locate(const storm_case *storm, double z) {
    const double spacing = storm->z.face[storm->z.cells] / AIR_SAMPLES;
    const int below = (int)fmin(fmax(z / spacing, 0.0), AIR_SAMPLES - 1);
    return (between_samples){below, z / spacing - below, spacing};
}

base_level air_at_height(const storm_case *storm, double z) {
    const between_samples at = locate(storm, z);
    const base_level *low = &storm->terrain.air[at.below], *high = low + 1;
#define BETWEEN(member) (low->member + at.share * (high->member - low->member))
    return (base_level){.theta = BETWEEN(theta),
                        .qv = BETWEEN(qv),
                        .u = BETWEEN(u),
                        .v = BETWEEN(v),
                        .pressure = BETWEEN(pressure),
                        .exner = BETWEEN(exner),
                        .density = BETWEEN(density),
                        .damping = BETWEEN(damping),
                        .w_damping = BETWEEN(w_damping)};
#undef BETWEEN
}

double mass_below(const storm_case *storm, double z) {
    const between_samples at = locate(storm, z);
    const base_level *low = &storm->terrain.air[at.below], *high = low + 1;
    const double mean = low->density + 0.5 * at.share * (high->density - low->density);
    return storm->terrain.mass_below[at.below] + at.share * at.spacing * mean;
}

static double mean_density(case_column column, int k) {
    if (!case_has_terrain(column.storm))
        return column.storm->level[k].density;
    const double low = face_height(column, k), high = face_height(column, k + 1);
    return (mass_below(column.storm, high) - mass_below(column.storm, low)) / (high - low);
}

base_level air_in_cell(case_column column, int k) {
    if (!case_has_terrain(column.storm))
        return column.storm->level[k];
    base_level air = air_at_height(column.storm, centre_height(column, k));
    air.density = mean_density(column, k);
    return air;
}

base_level air_at_face(case_column column, int k) {
    return case_has_terrain(column.storm) ? air_at_height(column.storm, face_height(column, k))
                                          : column.storm->interface[k];
}
