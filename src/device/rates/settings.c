#include "src/device/rates/settings.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "gpu/context.h"

const char *const settings_level_names[] = {"device", "architecture", "vendor and type",
                                            "global default, unmeasured"};

static bool is_in_group(const device_identity *own, const device_identity *other,
                        settings_level level) {
    return own->is_gpu == other->is_gpu && strcmp(own->vendor, other->vendor) == 0 &&
           (level == LEVEL_VENDOR || strcmp(own->architecture, other->architecture) == 0);
}

static double best_seconds(const knob_trials *trials) {
    double best = HUGE_VAL;
    for (int trial = 0; trial < MOST_TRIALS; trial++)
        best = trials->seconds[trial] > 0.0 ? fmin(best, trials->seconds[trial]) : best;
    return best;
}

/* A candidate that any tuned device of the group could not run is out. Returns 0 if none is left.
 */
static int group_value(const device_identity *own, const device_record *known, int count,
                       settings_level level, int knob) {
    double sum[MOST_TRIALS] = {0.0};
    for (const device_record *other = known; other < known + count; other++) {
        const double best = best_seconds(&other->trials[knob]),
                     *seconds = other->trials[knob].seconds;
        if (isinf(best) || !is_in_group(own, &other->identity, level))
            continue;
        for (int trial = 0; trial < MOST_TRIALS; trial++)
            sum[trial] += seconds[trial] > 0.0 ? seconds[trial] / best : HUGE_VAL;
    }
    int winner = 0;
    for (int trial = 1; trial < MOST_TRIALS; trial++)
        winner = sum[trial] < sum[winner] ? trial : winner;
    return sum[winner] > 0.0 && isfinite(sum[winner]) ? tuning_knobs[knob].candidates[winner] : 0;
}

chosen_settings settings_choose(const device_record *own, const device_record *known, int count) {
    chosen_settings chosen = {.tuning = DEFAULT_TUNING};
    for (int knob = 0; knob < KNOBS; knob++) {
        settings_level level = LEVEL_DEVICE;
        int value = group_value(&own->identity, own, 1, level, knob);
        while (value == 0 && ++level < LEVEL_BUILT_IN)
            value = count > 0 ? group_value(&own->identity, known, count, level, knob) : 0;
        if (value != 0)
            *knob_value(&chosen.tuning, knob) = value;
        chosen.level[knob] = level;
    }
    if (own->has_crossover)
        chosen.tuning.host_below_cells =
            isinf(own->crossover_cells) ? SIZE_MAX : (size_t)own->crossover_cells;
    return chosen;
}

bool settings_are_own(const device_record *own) {
    for (int knob = 0; knob < KNOBS; knob++)
        if (tuning_knobs[knob].for_gpu == own->identity.is_gpu &&
            isinf(best_seconds(&own->trials[knob])))
            return false;
    return true;
}
