/* The case's limiters and its sixth-order filter. */
#include "src/case/parts.h"

enum { UNLIMITED = 0, MONOTONIC = 2 }; /* of WRF's advection options; those above are WENO */
enum { MONOTONIC_FILTER = 2 };

/* The keys of each kind follow each other, in the order of amount_kind. */
void choose_numerics(case_settings *s, storm_case *storm) {
    storm->filter =
        (case_filter){.factor = is_on(&s->diff_6th_opt) ? s->diff_6th_factor.value : 0.0,
                      .is_monotonic = s->diff_6th_opt.value == MONOTONIC_FILTER};
    const bool has_numbers = storm->microphysics && storm->microphysics->number_count > 0;
    for (int kind = 0; kind < AMOUNT_KINDS; kind++) {
        const setting *option = &s->all[KEY_moist_adv_opt + kind];
        storm->advects_monotonically[kind] = option->value == MONOTONIC;
        storm->filter.spares[kind] = is_on(&s->all[KEY_moist_mix6_off + kind]);
        if (option->value == UNLIMITED && (kind != OF_NUMBERS || has_numbers))
            tell_notice(s->problems.messages,
                        "%s = 0 is taken as 1, because Pileus never lets an amount go negative",
                        option->rule->name);
    }
    if (has_numbers && s->scalar_adv_opt.value > MONOTONIC)
        problem_add(&s->problems, s->scalar_adv_opt.line,
                    "scalar_adv_opt = %g: Pileus has no WENO advection; use --set scalar_adv_opt=2",
                    s->scalar_adv_opt.value);
}
