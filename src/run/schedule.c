#include "src/run/schedule.h"

#include <time.h>

#include "base/common.h"

enum { TM_EPOCH = 1900, FIRST_YEAR = 1700, LAST_YEAR = 2200, STAND_IN_YEAR = 2000 };

int64_t schedule_last_step(const case_clock *clock) {
    return CEIL_DIV(clock->end, clock->step);
}

int64_t schedule_count(const case_clock *clock, int64_t interval, int64_t step) {
    if (interval == 0 || step < 0)
        return 0;
    return step * clock->step / GREATER(interval, clock->step) + 1;
}

bool schedule_is_due(const case_clock *clock, int64_t interval, int64_t step) {
    return schedule_count(clock, interval, step) > schedule_count(clock, interval, step - 1);
}

int64_t schedule_frame_step(const case_clock *clock, int64_t frame) {
    return CEIL_DIV(frame * GREATER(clock->history, clock->step), clock->step);
}

double schedule_minutes(const case_clock *clock, int64_t step) {
    return (double)(step * clock->step) / (60.0 * (double)clock->ticks_per_second);
}

run_date schedule_date(const case_clock *clock, int64_t step) {
    struct tm parts;
    gmtime_r(&(time_t){clock->start}, &parts);
    if (parts.tm_year < FIRST_YEAR - TM_EPOCH || parts.tm_year > LAST_YEAR - TM_EPOCH)
        parts.tm_year = STAND_IN_YEAR - TM_EPOCH;
    const time_t now = timegm(&parts) + step * clock->step / clock->ticks_per_second;
    run_date date = {""};
    strftime(date.text, sizeof date.text, "%Y-%m-%d_%H:%M:%S", gmtime_r(&now, &parts));
    return date;
}
