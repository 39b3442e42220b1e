/* The text at the start of a checkpoint; see docs/formats.md. These are for rank 0. */
#ifndef CHECKPOINT_HEADER_H
#define CHECKPOINT_HEADER_H

#include "src/output/stats.h"
#include "src/storm/ground/ground.h"

typedef struct stored_ground {
    double laid_at;
    ground_rain left_rain;
    uint64_t digest;
} stored_ground;

/* The part of the header that every rank needs. */
typedef struct checkpoint_index {
    int64_t step;
    int64_t data_offset, data_bytes;
    int count; /* of the fields, in the order of their data */
    char name[MOST_FIELDS][32];
    uint64_t digest[MOST_FIELDS];
    bool has_ground; /* version 1 has none */
    stored_ground ground;
} checkpoint_index;

typedef struct checkpoint_header {
    checkpoint_index index;
    char *identity;
    run_stats stats;                     /* only version 1 holds the text */
    journal_mark stats_mark, track_mark; /* and only later ones these */
    double moved_until;                  /* see run_track */
} checkpoint_header;

/* The caller frees *text, which ends at the data's offset. */
pileus_status header_format(const checkpoint_header *header, char **text, pileus_error *error);

/* Checks the text's checksum and the file's length. Damage is PILEUS_ERROR_RESULT, and a later
 * version PILEUS_ERROR_INPUT. Free the header whatever happens. */
pileus_status header_read(const char *path, checkpoint_header *header, pileus_error *error);
void header_free(checkpoint_header *header);

#endif
