/* A job's --time. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/submit/sbatch_options.h"

enum { LONGEST_WARNING = 300, USUAL_WARNING = 120 };

/* Returns 0 for no limit, and -1 if the text has none of sbatch's forms. */
static double seconds_in(const char *text) {
    if (strcasecmp(text, "unlimited") == 0 || strcasecmp(text, "infinite") == 0)
        return 0.0;
    const bool has_days = strchr(text, '-') != NULL;
    double part[4];
    int parts = 0;
    for (;; text++) {
        char *end = NULL;
        if (!isdigit((unsigned char)*text) || parts == 3 + has_days)
            return -1.0;
        part[parts++] = (double)strtol(text, &end, 10);
        text = end;
        if (*text == '\0')
            break;
        if (*text != (has_days && parts == 1 ? '-' : ':'))
            return -1.0;
    }
    static const double UNITS[] = {86400.0, 3600.0, 60.0, 1.0};
    const int first = has_days ? 0 : parts == 3 ? 1 : 2;
    double seconds = 0.0;
    for (int p = 0; p < parts; p++)
        seconds += part[p] * UNITS[first + p];
    return seconds;
}

pileus_status time_limit_warning(const word_list *options, int *seconds, pileus_error *error) {
    const char *time = sbatch_value(options, "time");
    const double limit = time ? seconds_in(time) : 0.0;
    if (limit < 0.0)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--time must be MINUTES, MINUTES:SECONDS, HOURS:MINUTES:SECONDS or "
                    "DAYS-HOURS[:MINUTES[:SECONDS]], not '%s'",
                    time);
    /* Slurm rounds a limit up to whole minutes. */
    *seconds =
        limit > 0.0 ? (int)LESSER(GREATER(limit, 60.0) / 4.0, LONGEST_WARNING) : USUAL_WARNING;
    return PILEUS_OK;
}
