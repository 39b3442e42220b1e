/* When a run writes its output. Output that is due at each multiple of an interval is written at
 * the first step that reaches that time, and at most once a step. Times are in ticks. */
#ifndef OUTPUT_SCHEDULE_H
#define OUTPUT_SCHEDULE_H

#include "base/text.h"
#include "src/case/case.h"

/* The time of the first step that reaches that time. Where steps adapt, that is not known
 * beforehand, and this gives the time itself. */
int64_t schedule_step_at(const case_clock *clock, int64_t ticks);

/* The interval, or the fixed step if that is longer. */
int64_t schedule_period(const case_clock *clock, int64_t interval);

/* How often it has been due from the start, up to and with that time. A negative time gives 0. */
int64_t schedule_count(const case_clock *clock, int64_t interval, int64_t ticks);

/* The same after one time, up to and with another. */
int64_t schedule_count_between(const case_clock *clock, int64_t interval, int64_t after,
                               int64_t end);

/* Of a frame of the history, counted from 0 at the case's start, as schedule_step_at() has it. */
int64_t schedule_frame_time(const case_clock *clock, int64_t frame);

/* The first that the run writes, which is not 0 for a replay or a branch. */
int64_t schedule_first_frame(const case_clock *clock);

double schedule_minutes(const case_clock *clock, int64_t ticks);

/* Compares times in minutes, allowing for files that hold them with only 12 digits. */
bool schedule_is_later(double a, double b);
bool schedule_is_same_time(double a, double b);

enum { DATE_LENGTH = 19 };

/* As WRF writes it: 2000-01-01_00:00:00. A start that NumPy's dates cannot hold, such as WRF's year
 * 1, is moved to the year 2000. */
text_value schedule_date(const case_clock *clock, int64_t ticks);

/* Such as: minutes since 2000-01-01 00:00:00 */
text_value schedule_time_units(const case_clock *clock, const char *unit);

#endif
