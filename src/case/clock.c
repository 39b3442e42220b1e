/* Whole ticks for the step, the run and the intervals. */
#include <time.h>

#include "base/common.h"
#include "src/case/parts.h"

enum { MOST_TICKS_PER_SECOND = 1000000 };

/* Every number up to 16 divides it, so that the adaptive steps of a minute are mostly equal. */
enum { ADAPTIVE_TICKS_PER_SECOND = 720720 };

static const double LONGEST_RUN = 36500.0 * 86400.0;
static const int64_t YEAR_10000 = 253402300800;

static int64_t common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* time_step may have decimals, which WRF's may not. */
const char *clock_set_step(case_clock *clock, double seconds, int64_t numerator,
                           int64_t denominator) {
    const double millionths = seconds * MOST_TICKS_PER_SECOND;
    const int64_t parts = numerator ? denominator : 1, second = MOST_TICKS_PER_SECOND * parts,
                  step = llround(millionths) * parts + numerator * MOST_TICKS_PER_SECOND;
    *clock = (case_clock){.ticks_per_second = 1, .step = 1};
    if (parts == 0)
        return "time_step_fract_den is 0";
    if (fabs(millionths - round(millionths)) > 1e-5 ||
        second / common_divisor(step, second) > MOST_TICKS_PER_SECOND)
        return "time_step may have six decimals, or a time_step_fract_den up to a million";
    if (step == 0)
        return "time_step and time_step_fract_num are 0";
    clock->step = step / common_divisor(step, second);
    clock->ticks_per_second = second / common_divisor(step, second);
    return NULL;
}

static void set_step(case_settings *s, case_clock *clock) {
    const setting *parts = &s->time_step_fract_den;
    const char *problem = clock_set_step(
        clock, s->time_step.value, (int64_t)s->time_step_fract_num.value, (int64_t)parts->value);
    if (problem)
        problem_add(&s->problems, (is_on(parts) ? &s->time_step : parts)->line, "%s", problem);
}

/* settle_time_step() later gives the bounds and the beat. */
static void make_adaptive(case_clock *clock) {
    clock->step =
        GREATER(llround(clock_seconds(clock, clock->step) * ADAPTIVE_TICKS_PER_SECOND), 1);
    clock->ticks_per_second = ADAPTIVE_TICKS_PER_SECOND;
    clock->adaptive.beat = 60 * clock->ticks_per_second;
}

int64_t clock_ticks(const case_clock *clock, double minutes) {
    const double ticks = 60.0 * minutes * (double)clock->ticks_per_second;
    return llround(ticks) + (ticks - round(ticks) > 1e-11 * ticks);
}

/* Adds up four keys that follow each other in the table: days, hours, minutes and seconds. */
static int64_t seconds_of(const case_settings *s, int days) {
    const setting *part = &s->all[days];
    return (int64_t)(((part[0].value * 24 + part[1].value) * 60 + part[2].value) * 60 +
                     part[3].value);
}

static int64_t midnight_of(struct tm *date) {
    date->tm_year -= 1900;
    date->tm_mon -= 1;
    return timegm(date);
}

/* Hours may exceed 23, and minutes and seconds 59, as they do in WRF's own cases. */
static int64_t start_date(case_settings *s) {
    struct tm date = {.tm_year = (int)s->start_year.value,
                      .tm_mon = (int)s->start_month.value,
                      .tm_mday = (int)s->start_day.value};
    const int64_t midnight = midnight_of(&date);
    if (date.tm_mday != (int)s->start_day.value)
        problem_add(&s->problems, s->start_day.line, "start_day = %g is not in month %g of %g",
                    s->start_day.value, s->start_month.value, s->start_year.value);
    return midnight + seconds_of(s, KEY_start_day) - 86400 * (int64_t)s->start_day.value;
}

static int64_t end_date(const case_settings *s) {
    struct tm date = {.tm_year = (int)value_or(&s->end_year, s->start_year.value),
                      .tm_mon = (int)value_or(&s->end_month, s->start_month.value),
                      .tm_mday = (int)value_or(&s->end_day, s->start_day.value)};
    return midnight_of(&date) +
           (int64_t)((s->end_hour.value * 60 + s->end_minute.value) * 60 + s->end_second.value);
}

/* As in WRF, the end date counts only if all of run_days to run_seconds are 0. */
static void set_end(case_settings *s, double minutes, case_clock *clock) {
    const int64_t length = seconds_of(s, KEY_run_days);
    const double seconds =
        minutes >= 0.0 ? 60.0 * minutes : (double)(length ? length : end_date(s) - clock->start);
    if (!(minutes >= 0.0) && seconds <= 0.0)
        problem_add(&s->problems, s->run_minutes.line,
                    "the run has no length; set run_minutes, or an end date after the start");
    else if (seconds > LONGEST_RUN || (double)clock->start + seconds >= (double)YEAR_10000)
        problem_add(&s->problems, FROM_DEFAULT,
                    "the run may last 36500 days at most, and must end before the year 10000");
    else
        clock->end = llround(seconds * (double)clock->ticks_per_second);
}

/* The parts of one time add up, which someone who sets one of them may not expect. */
static void note_sum(const case_settings *s, int first, int count) {
    for (int set = first; set < first + count; set++)
        for (int kept = first; kept < first + count; kept++)
            if (s->all[set].line == FROM_ARGUMENT && is_on(&s->all[set]) && s->all[kept].line > 0 &&
                is_on(&s->all[kept]))
                tell_notice(s->problems.messages,
                            "--set %s leaves the namelist's %s = %g, and the two add up",
                            s->all[set].rule->name, s->all[kept].rule->name, s->all[kept].value);
}

/* NAME is in minutes, and NAME_d, _h, _m and _s follow it. As in WRF they add up, but NAME_m takes
 * the place of NAME. */
static int64_t interval_seconds(case_settings *s, int name) {
    setting *minutes = &s->all[name], *other_minutes = &s->all[name + 3];
    if (minutes->line == FROM_ARGUMENT && other_minutes->line != FROM_ARGUMENT)
        other_minutes->value = 0.0;
    if (is_on(other_minutes))
        minutes->value = 0.0;
    const int64_t seconds = seconds_of(s, name + 1) + 60 * (int64_t)minutes->value;
    note_sum(s, name, 5);
    return seconds;
}

static int64_t interval_ticks(const case_settings *s, const case_clock *clock, const char *name,
                              int64_t seconds) {
    const int64_t ticks = seconds * clock->ticks_per_second;
    if (name && !clock_adapts(clock) && ticks % clock->step != 0 && ticks <= clock->end)
        tell_notice(s->problems.messages,
                    "%s of %lld s is no multiple of the step of %g s, so each output comes at "
                    "the first step after its time",
                    name, (long long)seconds,
                    (double)clock->step / (double)clock->ticks_per_second);
    return ticks;
}

void make_clock(case_settings *s, double begin, double minutes, case_clock *clock) {
    note_sum(s, KEY_time_step, 2);
    note_sum(s, KEY_run_days, 4);
    set_step(s, clock);
    if (is_on(&s->use_adaptive_time_step))
        make_adaptive(clock);
    clock->start = start_date(s);
    set_end(s, minutes, clock);
    clock->begin = clock_ticks(clock, fmin(begin, LONGEST_RUN / 60.0));
    clock->keep = 60 * (int64_t)s->keep_checkpoint_interval.value * clock->ticks_per_second;
    clock->history =
        interval_ticks(s, clock, "history_interval", interval_seconds(s, KEY_history_interval));
    clock->restart =
        interval_ticks(s, clock, "restart_interval", interval_seconds(s, KEY_restart_interval));
    clock->stats =
        interval_ticks(s, clock, is_given(&s->stats_interval_s) ? "stats_interval_s" : NULL,
                       (int64_t)s->stats_interval_s.value);
    clock->parcels =
        interval_ticks(s, clock, is_given(&s->parcel_interval_s) ? "parcel_interval_s" : NULL,
                       (int64_t)value_or(&s->parcel_interval_s, 0.0));
}
