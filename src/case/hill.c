/* A hill from a formula: by the keys, or that of WRF's em_hill2d_x. */
#include "base/common.h"
#include "src/case/parts.h"
#include "src/case/terrain.h"

static const double WRF_HEIGHT = 100.0, WRF_HALF_WIDTH_CELLS = 5.0;

typedef struct hill {
    hill_form form;
    double height, half_width, wavelength, centre[2];
} hill;

bool has_hill(const case_settings *s) {
    return s->ideal_case.value == HILL || is_given(&s->hill_shape) || is_given(&s->hill_height);
}

hill_form hill_form_of(const case_settings *s) {
    static const char *const NAMES[UNKNOWN_HILL] = {"agnesi", "bell", "schar"};
    int form = AGNESI;
    while (is_given(&s->hill_shape) && form < UNKNOWN_HILL &&
           !span_is(span_trimmed(s->hill_shape.items[0].source.text), NAMES[form]))
        form++;
    return (hill_form)form;
}

static double step_across(const storm_case *storm) {
    return storm->x.cells > 1 ? storm->x.step : storm->y.step;
}

/* WRF centres its hill on cell e_we / 2, counted from 1. */
static hill read_hill(case_settings *s, const storm_case *storm) {
    const bool is_wrfs = s->ideal_case.value == HILL;
    hill shape = {.form = hill_form_of(s),
                  .height = value_or(&s->hill_height, WRF_HEIGHT),
                  .half_width =
                      value_or(&s->hill_half_width, WRF_HALF_WIDTH_CELLS * step_across(storm)),
                  .wavelength = s->hill_wavelength.value};
    for (int a = 0; a < 2; a++) {
        const case_axis *axis = axis_of(storm, a);
        shape.centre[a] =
            value_or(&s->all[KEY_hill_x + a], is_wrfs ? cell_middle(axis, (axis->cells + 1) / 2 - 1)
                                                      : 0.5 * axis->face[axis->cells]);
    }
    if (shape.form == UNKNOWN_HILL)
        problem_add(&s->problems, s->hill_shape.line,
                    "hill_shape = '%.*s' is not 'agnesi' (a ridge), 'bell' (a round hill) or "
                    "'schar' (a rippled ridge)",
                    SHOWN(s->hill_shape.items[0].source.text));
    pileus_error missing = {""};
    for (int k = KEY_hill_shape; k <= KEY_hill_wavelength; k++)
        if (!is_given(&s->all[k]) && (k == KEY_hill_wavelength ? shape.form == SCHAR : !is_wrfs))
            error_append(&missing, "%s%s", *missing.message ? " and " : "", s->all[k].rule->name);
    if (*missing.message && shape.height > 0.0)
        problem_add(&s->problems, (is_given(&s->hill_shape) ? s->hill_shape : s->hill_height).line,
                    "the hill needs %s too", missing.message);
    return shape;
}

static double from_centre(const case_axis *axis, int cell, double centre) {
    const double away = axis->cells > 1 ? cell_middle(axis, cell) - centre : 0.0;
    return axis->low == SIDE_PERIODIC ? remainder(away, axis->face[axis->cells]) : away;
}

/* x is across a ridge, and y along it. */
static double hill_at(const hill *shape, double x, double y) {
    static const double FAR_SQUARE = 60.0; /* beyond which a Gaussian is nothing */
    const double square = x * x / (shape->half_width * shape->half_width);
    if (shape->form == AGNESI)
        return shape->height / (1.0 + square);
    if (shape->form == BELL) {
        const double base = 1.0 + (x * x + y * y) / (shape->half_width * shape->half_width);
        return shape->height / (base * sqrt(base));
    }
    if (square > FAR_SQUARE)
        return 0.0;
    const double ripple = exact_cos_pi(x / shape->wavelength);
    return shape->height * exact_exp(-square) * ripple * ripple;
}

/* A hill that the columns miss is a slip, most often of kilometres for metres. */
static void check_resolved(case_settings *s, const storm_case *storm, const hill *shape) {
    static const double LEAST_SHARE = 0.01;
    const double step = step_across(storm);
    if (2.0 * shape->half_width < step)
        problem_add(
            &s->problems, s->hill_half_width.line,
            "hill_half_width = %g makes a hill narrower than a cell of %g m; it is in metres",
            shape->half_width, step);
    else if (shape->form == SCHAR && shape->wavelength <= 2.0 * step)
        problem_add(&s->problems, s->hill_wavelength.line,
                    "hill_wavelength = %g must be over two cells of %g m; it is in metres",
                    shape->wavelength, step);
    else if (storm->terrain.height[terrain_survey(storm).highest] < LEAST_SHARE * shape->height)
        problem_add(&s->problems, (is_given(&s->hill_x) ? s->hill_x : s->hill_y).line,
                    "the hill at hill_x = %g and hill_y = %g misses the domain of %g x %g m",
                    shape->centre[0], shape->centre[1], storm->x.face[storm->x.cells],
                    storm->y.face[storm->y.cells]);
}

pileus_status make_hill(case_settings *s, storm_case *storm, pileus_error *error) {
    const int known = s->problems.count;
    const hill shape = read_hill(s, storm);
    if (s->problems.count > known || shape.height == 0.0)
        return PILEUS_OK;
    TRY(ALLOCATE_UNSET_IN(&storm->pool, storm->terrain.height, column_count(storm), error));
    float *height = storm->terrain.height;
    for (int j = 0; j < storm->y.cells; j++) {
        const double y = from_centre(&storm->y, j, shape.centre[1]);
        for (int i = 0; i < storm->x.cells; i++) {
            const double x = from_centre(&storm->x, i, shape.centre[0]);
            *height++ = (float)(storm->x.cells > 1 ? hill_at(&shape, x, y) : hill_at(&shape, y, x));
        }
    }
    check_resolved(s, storm, &shape);
    return terrain_split(storm, error);
}
