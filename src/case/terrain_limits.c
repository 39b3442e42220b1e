/* Ground that the levels cannot follow, and settings that do not go with terrain. */
#include "base/common.h"
#include "src/case/parts.h"
#include "src/case/terrain.h"

static const double DOUBTFUL_SLOPE = 1.0, MOST_SLOPE = 2.0, MOST_LOSS = 0.5;

typedef struct thin_layer {
    double loss; /* as a share of its depth over flat ground */
    size_t column;
    int level;
} thin_layer;

/* The thinnest of the first column, from the highest on, in which one loses too much. The fading's
 * greatest slope bounds the loss, which spares nearly all columns the walk through their levels. */
static thin_layer find_thin_layer(const storm_case *storm, size_t highest) {
    static const double STEEPEST_FADING = 1.5;
    const double lid = storm->z.face[storm->z.cells], ripple_depth = storm->terrain.ripple_depth;
    const size_t count = column_count(storm);
    thin_layer worst = {MOST_LOSS, 0, -1};
    for (size_t n = 0; n < count && worst.level < 0; n++) {
        const size_t at = (highest + n) % count;
        const case_column column = column_numbered(storm, at);
        const double bound =
            STEEPEST_FADING * (column.broad / lid + fmax(column.ripple, 0.0) / ripple_depth);
        for (int k = 0; k < storm->z.cells && bound > MOST_LOSS; k++) {
            const double loss = 1.0 - layer_depth(column, k) / cell_width(&storm->z, k);
            worst = loss > worst.loss ? (thin_layer){loss, at, k} : worst;
        }
    }
    return worst;
}

static void check_height(case_settings *s, const storm_case *storm, size_t highest) {
    const double top = storm->terrain.height[highest], lid = s->ztop.value;
    const char *other = has_real_ground(storm) ? "" : ", or lower hill_height";
    const text_value place = column_name(storm, highest);
    if (top >= lid) {
        problem_add(
            &s->problems, s->ztop.line,
            "the ground reaches the lid, as it is %.0f m high at %s; raise ztop from %g m to "
            "over three times that height%s",
            top, place.text, lid, other);
        return;
    }
    if (is_on(&s->damp_opt) && is_on(&s->dampcoef) && top >= lid - s->zdamp.value)
        problem_add(&s->problems, s->zdamp.line,
                    "the ground, %.0f m high at %s, reaches the damping layer, which begins at %g "
                    "m; raise ztop or lower zdamp%s",
                    top, place.text, lid - s->zdamp.value, other);
    const thin_layer thin = find_thin_layer(storm, highest);
    if (thin.level >= 0)
        problem_add(&s->problems, s->ztop.line,
                    "over the ground of %.0f m at %s, layer %d would lose %.0f%% of its depth, and "
                    "the limit is half; raise ztop from %g m%s",
                    storm->terrain.height[thin.column], column_name(storm, thin.column).text,
                    thin.level + 1, ceil(100.0 * thin.loss), lid, other);
}

static void check_slope(case_settings *s, const storm_case *storm, terrain_extremes most) {
    const text_value place = column_name(storm, most.steepest);
    const text_value remedy =
        has_real_ground(storm)
            ? formatted("smooth it with --set terrain_smoothing=%g, or with terrain_blend_cells if "
                        "that is near a periodic side",
                        fmax(2.0 * s->terrain_smoothing.value, 2.0))
            : formatted("lower hill_height, or widen the hill");
    if (most.slope > MOST_SLOPE)
        problem_add(&s->problems,
                    has_real_ground(storm) ? s->terrain_file.line : s->hill_height.line,
                    "the ground is too steep: its slope is %.3g at %s, and the limit is %g; %s",
                    most.slope, place.text, MOST_SLOPE, remedy.text);
    else if (most.slope > DOUBTFUL_SLOPE)
        tell_warning(s->problems.messages,
                     "the ground's slope is %.3g at %s, and above %g the flow near it is less "
                     "accurate and the steps are slower; %s",
                     most.slope, place.text, DOUBTFUL_SLOPE, remedy.text);
}

void check_terrain(case_settings *s, const storm_case *storm) {
    const setting *movers[] = {&s->frame_u, &s->frame_v, &s->follow_storm};
    for (int m = 0; m < COUNT_OF(movers); m++)
        if (is_on(movers[m]) && !movers[m]->is_faulty)
            problem_add(&s->problems, movers[m]->line,
                        "%s moves the grid, which must stay over its terrain; use --set %s=%s, and "
                        "a domain that is long enough for the storm to cross",
                        movers[m]->rule->name, movers[m]->rule->name,
                        movers[m]->rule->flags & LOGICAL ? ".false." : "0");
    const terrain_extremes most = terrain_survey(storm);
    check_slope(s, storm, most);
    check_height(s, storm, most.highest);
}
