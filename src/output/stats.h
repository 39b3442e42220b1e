/* FOLDER/stats.csv. Its text is also saved with the checkpoints, from which a resumed run mends it,
 * so no row can be lost or doubled. These are for rank 0. */
#ifndef OUTPUT_STATS_H
#define OUTPUT_STATS_H

#include "src/output/journal.h"
#include "src/storm/model.h"

typedef struct run_stats {
    run_journal text;
    double first_water; /* in kg, at the first row */
    const messenger *messages;
} run_stats;

enum { STATS_LINE_BYTES = 4096 };

/* The heading and one row, each with its newline. */
typedef struct stats_lines {
    char names[STATS_LINE_BYTES], values[STATS_LINE_BYTES];
} stats_lines;

stats_lines stats_make_lines(const run_stats *stats, const storm_case *storm, int64_t step,
                             const storm_statistics *statistics);

/* Adds a row to the text and to the file. */
pileus_status stats_add(run_stats *stats, const char *folder, const storm_case *storm, int64_t step,
                        const storm_statistics *statistics, pileus_error *error);

/* Makes the file begin with the text. A run that got past its checkpoint has left later rows. With
 * `keeps_later_rows`, those stay for as long as the new rows agree with them. */
pileus_status stats_mend(const run_stats *stats, const char *folder, bool keeps_later_rows,
                         pileus_error *error);

/* Drops the rows after that length of the text. */
void stats_cut(run_stats *stats, const char *folder, size_t length);

/* Refuses a file to which a user has added columns. */
pileus_status stats_check_columns(const char *folder, const storm_case *storm, pileus_error *error);

/* The time of the file's last whole row; 0 if it has none. */
double stats_last_minute(const char *folder);

#endif
