#include "src/output/schedule.h"

#include <math.h>
#include <time.h>

#include "base/common.h"

enum { TM_EPOCH = 1900, FIRST_YEAR = 1700, LAST_YEAR = 2200, STAND_IN_YEAR = 2000 };

static int64_t grain_of(const case_clock *clock) {
    return clock_adapts(clock) ? 1 : clock->step;
}

int64_t schedule_step_at(const case_clock *clock, int64_t ticks) {
    return CEIL_DIV(ticks, grain_of(clock)) * grain_of(clock);
}

int64_t schedule_period(const case_clock *clock, int64_t interval) {
    return GREATER(interval, grain_of(clock));
}

int64_t schedule_count(const case_clock *clock, int64_t interval, int64_t ticks) {
    return interval == 0 || ticks < 0 ? 0 : ticks / schedule_period(clock, interval) + 1;
}

int64_t schedule_count_between(const case_clock *clock, int64_t interval, int64_t after,
                               int64_t end) {
    return schedule_count(clock, interval, end) - schedule_count(clock, interval, after);
}

int64_t schedule_frame_time(const case_clock *clock, int64_t frame) {
    return schedule_step_at(clock, frame * schedule_period(clock, clock->history));
}

int64_t schedule_first_frame(const case_clock *clock) {
    return schedule_count(clock, clock->history, clock->begin - 1);
}

double schedule_minutes(const case_clock *clock, int64_t ticks) {
    return (double)ticks / (60.0 * (double)clock->ticks_per_second);
}

bool schedule_is_later(double a, double b) {
    return a - b > 1e-11 * fabs(b);
}

bool schedule_is_same_time(double a, double b) {
    return !schedule_is_later(a, b) && !schedule_is_later(b, a);
}

text_value schedule_date(const case_clock *clock, int64_t ticks) {
    struct tm parts;
    gmtime_r(&(time_t){clock->start}, &parts);
    if (parts.tm_year < FIRST_YEAR - TM_EPOCH || parts.tm_year > LAST_YEAR - TM_EPOCH)
        parts.tm_year = STAND_IN_YEAR - TM_EPOCH;
    const time_t now = timegm(&parts) + ticks / clock->ticks_per_second;
    text_value date = {""};
    strftime(date.text, sizeof date.text, "%Y-%m-%d_%H:%M:%S", gmtime_r(&now, &parts));
    return date;
}

text_value schedule_time_units(const case_clock *clock, const char *unit) {
    const text_value start = schedule_date(clock, 0);
    return formatted("%s since %.10s %s", unit, start.text, start.text + 11);
}
