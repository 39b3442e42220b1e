/* The divergence that the pressure has left, and how much of it rounding explains. */
#include <float.h>
#include <math.h>

#include "src/storm/pressure/iteration.h"
#include "src/storm/statistics.h"

static double magnitude(field_range range) {
    return fmax(-range.least, range.greatest) + 0.0;
}

static double finest_spacing(const storm_case *storm, int axes) {
    double finest = HUGE_VAL;
    for (int along = 0; along < axes; along++)
        for (int cell = 0; cell < axis_of(storm, along)->cells; cell++)
            finest = fmin(finest, cell_width(axis_of(storm, along), cell));
    return finest;
}

/* The divergence that comes of rounding c, which is dt times the pressure's last change: 8 eps rho
 * |c| / spacing^2. It is the greater part in very thin layers. The mean of a column's c is kept
 * apart, and has no gradient along z. */
static double pressure_rounding(subdomain *sub) {
    const storm_case *storm = sub->setting.storm;
    survey_request change = {.values = sub->scratch[SCRATCH_LEVELS].at, .field = FIELD_THETA};
    const double departure = magnitude(survey_extremes(sub, change)),
                 finest = finest_spacing(storm, AXES);
    change.values = sub->scratch[SCRATCH_MODES].at;
    change.levels = 1;
    const double mean = magnitude(survey_extremes(sub, change)),
                 across = finest_spacing(storm, AXIS_Z);
    return 8.0 * (double)FLT_EPSILON * storm->level[0].density *
           (departure / (finest * finest) + mean / (across * across));
}

/* What the iteration's tolerance leaves, with the greatest wind that its last solve saw. */
static double iteration_leeway(const subdomain *sub) {
    const storm_case *storm = sub->setting.storm;
    return storm->level[0].density * iteration_tolerance(sub) / finest_spacing(storm, AXIS_Z);
}

/* A right solve in 32 bits leaves about 1e-4 of the divergence that it found, and a wrong one
 * leaves much more. */
void subdomain_survey_divergence(subdomain *sub, storm_statistics *s) {
    dynamics_call call = subdomain_call(sub, FIND_DIVERGENCE);
    call.air = air_of(&sub->now);
    call.out[0] = sub->scratch[SCRATCH_REPORTED].at;
    subdomain_queue(sub, PHASE_SURVEY, &call);
    survey_request request = {.values = call.out[0], .field = FIELD_THETA, .weight = BASE_DENSITY};
    s->divergence_after = magnitude(survey_extremes(sub, request));
    request.values = sub->scratch[SCRATCH_DIVERGENCE].at;
    s->divergence_before = magnitude(survey_extremes(sub, request));
    double momentum = 0.0;
    for (int axis = 0; axis < AXES; axis++) {
        request = whole_field(sub, wind_field(axis));
        request.weight = axis == AXIS_Z ? BASE_FACE_DENSITY : BASE_DENSITY;
        momentum = fmax(momentum, magnitude(survey_extremes(sub, request)));
    }
    s->divergence_rounding =
        8.0 * (double)FLT_EPSILON * momentum / finest_spacing(sub->setting.storm, AXES);
    if (case_iterates(sub->setting.storm))
        s->divergence_allowed = 16.0 * s->divergence_rounding + 4.0 * iteration_leeway(sub);
    else
        s->divergence_allowed = 16.0 * (s->divergence_rounding + pressure_rounding(sub)) +
                                1e-3 * s->divergence_before + 1e-15;
}
