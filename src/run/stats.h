/* FOLDER/stats.csv. Its text also goes into each checkpoint, from which a resumed run writes it
 * afresh, so no row can be lost or doubled. These are for rank 0. */
#ifndef RUN_STATS_H
#define RUN_STATS_H

#include "src/storm/model.h"

typedef struct run_stats {
    char *text; /* the file's; NULL before the first row */
    size_t length, room;
    double first_water; /* in kg, at the first row */
} run_stats;

/* Adds a row to the text and to the file. */
pileus_status stats_add(run_stats *stats, const char *folder, const storm_case *storm, int64_t step,
                        const storm_statistics *statistics, pileus_error *error);

/* Takes the text of a checkpoint. */
pileus_status stats_take(run_stats *stats, const char *text, pileus_error *error);

/* Replaces the file with the text, if there is any. */
pileus_status stats_rewrite(const run_stats *stats, const char *folder, pileus_error *error);
void stats_free(run_stats *stats);

#endif
