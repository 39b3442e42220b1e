/* Conjugate gradients find a change of the pressure, in the form of Chronopoulos and Gear (1989),
 * which has one reduction an iteration. The change then corrects the winds, and their true residual
 * is checked. If that is too large, another round starts from it.
 *
 * Within a round the residual follows by recurrence. A true one would hold the rounding of every
 * wind in the domain, which outweighs a hill's last errors in the sums, and spoils the steps. */
#include <float.h>

#include "base/common.h"
#include "src/storm/pressure/iteration_steps.h"

/* A divergence times the cell's shorter side may be this share of the greatest wind, or of the
 * second number if that is more. Residuals here are in those tolerances. */
static const double TOLERANCE = 1e-6, LEAST_WIND = 10.0;

/* The first stage's winds only carry an estimate, and their divergence reaches the step's result
 * times half the square of the Courant number. Over terrain they may have this many times more. */
static const double FIRST_STAGE_SLACK = 10.0;

/* A round aims below the tolerance, to leave room for the winds' rounding. But in 32 bits it cannot
 * cut its first residual to less than a certain share. */
static const double TERRAIN_AIM = 0.85, TERRAIN_CUT = 1e-5, FLAT_CUT = 1e-6;

/* With multigrid it aims lower, so as to leave no more than it does with the direct solver. */
static const double TERRAIN_CYCLE_AIM = 0.7;

/* Over flat ground, a round aims at this share of the winds' rounding, so that it leaves no more
 * than the direct solver does. */
static const double FLAT_AIM = 0.08;

/* The residual gets a reduction of its own if its forecast is under this many times the aim. */
static const double HOPE = 4.0;

/* In exact arithmetic, a direction keeps about half or more of the energy of the flat solver's
 * answer. With less than this, rounding has spoilt it, and the directions start afresh. */
static const double LEAST_ENERGY_KEPT = 0.1;

typedef struct solve_state {
    double product, energy;
    double residual; /* HUGE_VAL if the winds have no bound, or a GPU has failed */
    double wind;     /* the greatest along x or y */
    unsigned worst_column;
} solve_state;

static double tolerance_for(double wind) {
    return TOLERANCE * fmax(wind, LEAST_WIND);
}

static solve_state reduce_from(subdomain *sub, const field_set *winds, reduced_value first) {
    const double slack = sub->grid.terrain && winds == &sub->staged ? FIRST_STAGE_SLACK : 1.0;
    const reduction_totals all = reduce_over_domain(sub, first);
    const double residual = total_of(&all, GREATEST_RESIDUAL), wind = total_of(&all, GREATEST_WIND),
                 tolerance = slack * tolerance_for(wind);
    const bool is_tame = residual >= 0.0 && residual < (double)WILD_VALUE;
    sub->iteration->tolerance = tolerance;
    return (solve_state){total_of(&all, PRODUCT_SUM), total_of(&all, ENERGY_SUM),
                         is_tame ? residual / tolerance : HUGE_VAL, wind, (unsigned)all.peak[0]};
}

/* What an iteration hands to the next. Zeros come before the first. */
typedef struct recurrence {
    double product, length, residual;
} recurrence;

/* The direction is the answer plus beta times the last direction, and the step is `length` times
 * that. */
static step_lengths next_lengths(recurrence *last, solve_state now) {
    const double old = last->length > 0.0 ? now.product / (last->product * last->length) : 0.0,
                 energy = now.energy - old * now.product;
    const bool goes_on = energy > LEAST_ENERGY_KEPT * now.energy;
    const double length = now.product / (goes_on ? energy : now.energy);
    *last = (recurrence){now.product, length, now.residual};
    return (step_lengths){(float)length, goes_on ? (float)(length * old) : 0.0f};
}

/* The most that rounding the winds on a cell's four sides can leave. */
static double rounding_of(solve_state now) {
    return 2.0 * (double)FLT_EPSILON * now.wind / tolerance_for(now.wind);
}

static double aim_from(const subdomain *sub, solve_state first) {
    const double aim = sub->setting.storm->pressure_depth > 0 ? TERRAIN_CYCLE_AIM : TERRAIN_AIM;
    return sub->grid.terrain ? fmax(aim, TERRAIN_CUT * first.residual)
                             : fmax(FLAT_AIM * rounding_of(first), FLAT_CUT * first.residual);
}

/* A residual that starts under the aim still gets one iteration. It may be smooth, and then stands
 * for a far greater error in the wind. Returns the iterations taken, which are none if the residual
 * is zero or has no bound.
 *
 * In a closed domain, rounding gives the recurred residual a net source, which no step can remove.
 * The products stop falling once that leads, and only a new round gets any further. */
static int run_round(subdomain *sub, const field_set *winds, int most) {
    double aim = 0.0;
    recurrence last = {0};
    for (int steps = 0; steps < most; steps++) {
        precondition(sub);
        find_image_of_answer(sub, winds);
        const solve_state now = reduce_from(sub, winds, PRODUCT_SUM);
        if (now.residual == HUGE_VAL || !(now.product > 0.0 && now.energy > 0.0))
            return steps;
        if (steps == 0)
            aim = aim_from(sub, now);
        const double rate = last.residual > 0.0 ? now.residual / last.residual : 0.0;
        const bool has_stalled = steps > 0 && now.product > last.product;
        take_step(sub, next_lengths(&last, now), steps);
        if (has_stalled || ((now.residual <= aim || rate * now.residual <= HOPE * aim) &&
                            reduce_from(sub, winds, GREATEST_RESIDUAL).residual <= aim))
            return steps + 1;
    }
    return most;
}

/* Over flat ground, a large change gets a second round for what its own rounding has left. */
static solve_state solve(subdomain *sub, projection_request request) {
    int iterations = 0;
    solve_state end;
    for (int round = 0;; round++) {
        const int steps = run_round(sub, request.winds, MOST_ITERATIONS - iterations);
        iterations += steps;
        if (steps > 0) {
            correct_winds(sub, request, change_so_far(sub));
            find_true_residual(sub, request.winds);
        }
        end = reduce_from(sub, request.winds, GREATEST_RESIDUAL);
        const double enough = round == 0 && !sub->grid.terrain ? rounding_of(end) : 1.0;
        if (end.residual <= enough || steps == 0 || iterations == MOST_ITERATIONS)
            break;
    }
    iteration_counts *counts = &sub->iteration->counts;
    counts->solves++;
    counts->iterations += iterations;
    counts->most = GREATER(counts->most, iterations);
    return end;
}

static plane_peak worst_of(const subdomain *sub, solve_state end) {
    const domain_size domain = sub->table->domain;
    const int column = (int)(end.worst_column % (unsigned)(domain.nx * domain.ny));
    return (plane_peak){(float)fmin(end.residual, (double)WILD_VALUE),
                        {column % domain.nx, column / domain.nx, 0}};
}

/* A wind that starts through steep ground, in thin layers, can have 1e9 times the tolerance. So a
 * large change may take a second solve. */
void iterate(subdomain *sub, projection_request request) {
    find_true_residual(sub, request.winds);
    solve_state end = solve(sub, request);
    if (request.is_large && end.residual > 1.0)
        end = solve(sub, request);
    leave_scratch(sub);
    if (end.residual > 1.0 && sub->iteration->unsolved.value == 0.0f)
        sub->iteration->unsolved = worst_of(sub, end);
}

plane_peak iteration_take_record(subdomain *sub, iteration_counts *counts) {
    pressure_iteration *own = sub->iteration;
    if (!own)
        return (plane_peak){0};
    const plane_peak unsolved = own->unsolved;
    counts->solves += own->counts.solves;
    counts->iterations += own->counts.iterations;
    counts->most = GREATER(counts->most, own->counts.most);
    own->counts = (iteration_counts){0};
    own->unsolved = (plane_peak){0};
    return unsolved;
}

double iteration_tolerance(const subdomain *sub) {
    return sub->iteration->tolerance;
}
