/* The grid's faces and sides. */
#include "base/common.h"
#include "base/memory.h"
#include "src/case/parts.h"

static const double MOST_GROWTH = 1.3; /* from one layer to the next */

typedef struct axis_keys {
    const setting *faces, *stretch, *even_cells, *greatest;
    const setting *periodic, *wall[2], *open[2]; /* for the low end and the high one */
    double step;
} axis_keys;

static axis_keys keys_along(const case_settings *s, int axis) {
    if (axis == 0)
        return (axis_keys){&s->e_we,
                           &s->stretch_x,
                           &s->even_cells_x,
                           &s->dx_greatest,
                           &s->periodic_x,
                           {&s->symmetric_xs, &s->symmetric_xe},
                           {&s->open_xs, &s->open_xe},
                           s->dx.value};
    return (axis_keys){&s->e_sn,
                       &s->stretch_y,
                       &s->even_cells_y,
                       &s->dy_greatest,
                       &s->periodic_y,
                       {&s->symmetric_ys, &s->symmetric_ye},
                       {&s->open_ys, &s->open_ye},
                       value_or(&s->dy, s->dx.value)};
}

/* A choice on the command line outranks the file's. */
static side_kind choose_side(const axis_keys *keys, int end, problem_list *problems) {
    const setting *choices[] = {[SIDE_WALL] = keys->wall[end],
                                [SIDE_OPEN] = keys->open[end],
                                [SIDE_PERIODIC] = keys->periodic};
    bool is_overridden = false;
    for (int c = 0; c < COUNT_OF(choices); c++)
        is_overridden |= is_on(choices[c]) && choices[c]->line == FROM_ARGUMENT;
    int count = 0, chosen = SIDE_PERIODIC;
    for (int c = 0; c < COUNT_OF(choices); c++)
        if (is_on(choices[c]) && (!is_overridden || choices[c]->line == FROM_ARGUMENT)) {
            chosen = c;
            count++;
        }
    if (count != 1)
        problem_add(problems, choices[chosen]->line, "%s one of %s, %s and %s must be .true.",
                    count ? "only" : "in &bdy_control,", keys->periodic->rule->name,
                    keys->open[end]->rule->name, keys->wall[end]->rule->name);
    return (side_kind)chosen;
}

static void set_sides(const axis_keys *keys, case_axis *axis, problem_list *problems) {
    const int known = problems->count;
    axis->low = choose_side(keys, 0, problems);
    axis->high = choose_side(keys, 1, problems);
    if (problems->count == known && (axis->low == SIDE_PERIODIC) != (axis->high == SIDE_PERIODIC))
        problem_add(problems, keys->periodic->line, "%s holds for both ends, so set the other too",
                    keys->periodic->rule->name);
}

/* Rounds to a multiple of 2^-20 m. Such widths add up exactly, so a stretched axis is symmetric. */
static double on_lattice(double width) {
    return floor(width * 0x1p20 + 0.5) * 0x1p-20;
}

/* Even in the middle, and wider by a constant ratio towards both ends. */
static void stretch_outwards(const axis_keys *keys, case_axis *axis) {
    const int outer = (axis->cells - LESSER((int)keys->even_cells->value, axis->cells - 1)) / 2;
    const double greatest = value_or(keys->greatest, 10.0 * axis->step);
    double *width = axis->face + 1, grown = axis->step;
    for (int i = outer; i < axis->cells - outer; i++)
        width[i] = on_lattice(axis->step);
    for (int i = outer - 1; i >= 0; i--) {
        grown = fmin(grown * keys->stretch->value, greatest);
        width[i] = width[axis->cells - 1 - i] = on_lattice(grown);
    }
    for (int i = 0; i < axis->cells; i++)
        axis->face[i + 1] += axis->face[i];
}

static void make_horizontal(const axis_keys *keys, case_axis *axis, problem_list *problems) {
    axis->cells = (int)keys->faces->value - 1;
    axis->step = keys->step;
    if (axis->cells < LEAST_CELLS)
        problem_add(problems, keys->faces->line,
                    "%s = %d: an axis needs %d faces, but for e_we = 3 or e_sn = 3, and not both, "
                    "in two dimensions",
                    keys->faces->rule->name, axis->cells + 1, LEAST_CELLS + 1);
    if (value_or(keys->greatest, axis->step) < axis->step)
        problem_add(problems, keys->greatest->line, "%s is less than the spacing of %g m",
                    keys->greatest->rule->name, axis->step);
    if (keys->stretch->value > 1.0)
        stretch_outwards(keys, axis);
    else
        for (int i = 0; i <= axis->cells; i++)
            axis->face[i] = i * axis->step;
}

/* Returns the height reached. */
static double grow_layers(case_axis *z, double ratio, double greatest) {
    double depth = z->step;
    for (int k = 0; k < z->cells; k++) {
        z->face[k + 1] = z->face[k] + depth;
        depth = fmin(depth * ratio, greatest);
    }
    return z->face[z->cells];
}

/* Bisection finds the ratio at which the layers end at the lid. */
static void stretch_upwards(case_settings *s, case_axis *z) {
    const double top = s->ztop.value, greatest = value_or(&s->dz_greatest, top);
    double low = 1.0, high = MOST_GROWTH;
    z->step = s->dz_lowest.value;
    if (z->step * z->cells > top * (1.0 + 1e-12))
        problem_add(&s->problems, s->dz_lowest.line,
                    "dz_lowest = %g is more than the mean layer of %g m", z->step, top / z->cells);
    else if (grow_layers(z, high, greatest) < top * (1.0 - 1e-12))
        problem_add(&s->problems, s->dz_lowest.line,
                    "layers that grow by %g from dz_lowest reach only %.0f m of ztop = %g; raise "
                    "dz_lowest, dz_greatest or e_vert",
                    MOST_GROWTH, z->face[z->cells], top);
    for (int halving = 0; halving < 60; halving++) {
        const double ratio = 0.5 * (low + high);
        *(grow_layers(z, ratio, greatest) < top ? &low : &high) = ratio;
    }
}

static void take_faces(case_settings *s, case_axis *z) {
    const setting *faces = &s->z_faces;
    if (faces->count != z->cells + 1 || faces->value != 0.0 ||
        faces->items[z->cells].value != s->ztop.value) {
        problem_add(&s->problems, faces->line,
                    "z_faces has %d heights; it needs e_vert = %d, from 0 to ztop = %g",
                    faces->count, z->cells + 1, s->ztop.value);
        return;
    }
    for (int k = 1; k <= z->cells; k++) {
        z->face[k] = faces->items[k].value;
        z->step = fmin(z->step, z->face[k] - z->face[k - 1]);
        if (z->step < s->dz_lowest.rule->least * 0.999) {
            problem_add(&s->problems, faces->items[k].source.line,
                        "z_faces(%d) is not at least %g m above the one before", k + 1,
                        s->dz_lowest.rule->least);
            return;
        }
    }
}

static void make_vertical(case_settings *s, case_axis *z) {
    z->cells = (int)s->e_vert.value - 1;
    z->step = s->ztop.value / z->cells;
    z->low = z->high = SIDE_WALL;
    if (has_eta_levels(s) && (s->z_faces.count > 0 || is_given(&s->dz_lowest)))
        problem_add(&s->problems, s->eta_levels.line,
                    "give eta_levels or %s, not both; --set eta_levels= takes the first away",
                    s->z_faces.count > 0 ? "z_faces" : "dz_lowest");
    else if (s->z_faces.count > 0 && is_given(&s->dz_lowest))
        problem_add(&s->problems, s->dz_lowest.line, "give dz_lowest or z_faces, not both");
    else if (is_given(&s->dz_greatest) && !is_given(&s->dz_lowest))
        problem_add(&s->problems, s->dz_greatest.line, "dz_greatest needs dz_lowest");
    else if (s->z_faces.count > 0)
        take_faces(s, z);
    else if (is_given(&s->dz_lowest))
        stretch_upwards(s, z);
    else
        for (int k = 0; k < z->cells; k++)
            z->face[k] = k * z->step;
    z->face[z->cells] = s->ztop.value;
    if (has_eta_levels(s))
        check_eta_levels(s);
}

static void make_one_cell(const axis_keys *keys, case_axis *axis) {
    *axis = (case_axis){1, axis->face, keys->step, SIDE_PERIODIC, SIDE_PERIODIC};
    axis->face[1] = (keys->faces->value - 1.0) * axis->step;
}

/* Whether the case is two-dimensional, with nothing varying along that axis. */
static bool is_uniform_along(const case_settings *s, int axis) {
    return axis == 0 ? s->e_we.value <= 3.0 && s->e_sn.value > 3.0 : s->e_sn.value <= 3.0;
}

void make_sides(case_settings *s, storm_case *storm) {
    const axis_keys x = keys_along(s, 0), y = keys_along(s, 1);
    if (!is_uniform_along(s, 0))
        set_sides(&x, &storm->x, &s->problems);
    if (!is_uniform_along(s, 1))
        set_sides(&y, &storm->y, &s->problems);
}

pileus_status make_axes(case_settings *s, storm_case *storm, pileus_error *error) {
    const axis_keys x = keys_along(s, 0), y = keys_along(s, 1);
    TRY(ALLOCATE_IN(&storm->pool, storm->x.face, s->e_we.value, error));
    TRY(ALLOCATE_IN(&storm->pool, storm->y.face, s->e_sn.value, error));
    TRY(ALLOCATE_IN(&storm->pool, storm->z.face, s->e_vert.value, error));
    if (is_uniform_along(s, 0))
        make_one_cell(&x, &storm->x);
    else
        make_horizontal(&x, &storm->x, &s->problems);
    if (is_uniform_along(s, 1))
        make_one_cell(&y, &storm->y);
    else
        make_horizontal(&y, &storm->y, &s->problems);
    if (s->dx.line == FROM_ARGUMENT && s->dy.line > 0 && y.step != x.step &&
        !case_is_two_dimensional(storm))
        tell_notice(s->problems.messages,
                    "--set dx leaves the namelist's dy = %g, so the cells are not square", y.step);
    make_vertical(s, &storm->z);
    return PILEUS_OK;
}
