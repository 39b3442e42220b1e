/* A checkpoint's two parts: a header of text, and then the fields and the ground. See
 * docs/formats.md. */
#ifndef CHECKPOINT_PARTS_H
#define CHECKPOINT_PARTS_H

#include "src/io/shared_file.h"
#include "src/output/checkpoint/checkpoint.h"

#include <jansson.h>

typedef struct stored_ground {
    double laid_at;
    ground_rain left_rain;
    uint64_t digest;
    bool moves[2];
} stored_ground;

/* On the clock of the run that wrote it. */
typedef struct stored_time {
    int64_t ticks, per_second;
    double past; /* in seconds */
} stored_time;

static inline double stored_seconds(stored_time time) {
    return (double)time.ticks / (double)time.per_second + time.past;
}

/* All zeros for none. */
typedef struct stored_parcels {
    uint64_t hash; /* of the case's releases */
    int released;
    double began;
    int64_t offset; /* of their places, within the data */
    uint32_t crc;
    records_mark records;
} stored_parcels;

/* The part of the header that every rank needs. */
typedef struct checkpoint_index {
    int version;
    int64_t step;
    stored_time time;
    step_pace pace;
    int64_t data_offset, data_bytes;
    int count; /* of the fields, in the order of their data */
    char name[MOST_FIELDS][32];
    uint64_t digest[MOST_FIELDS];
    stored_ground ground;
    stored_parcels parcels;
    storm_frame frame;
    storm_tracker tracker;
    rate_period rates;
} checkpoint_index;

static inline bool index_has_ground(const checkpoint_index *index) {
    return index->version > 1;
}

typedef struct journal_files {
    const char *saved, *output; /* the output is made from the saved one */
} journal_files;

/* For a journal that is not as the checkpoint has it. A checkpoint may have been copied to another
 * folder without its journals. The run can go on there, as that has no earlier output to lose. */
pileus_status check_lost_journal(const char *folder, journal_files files, pileus_error *error);

/* A checkpoint as rank 0 has read it, all but its data. */
typedef struct checkpoint_header {
    checkpoint_index index;
    char *identity;
    double first_water, moved_until;     /* see run_output */
    journal_mark stats_mark, track_mark; /* version 1 has none, but holds the statistics itself */

    /* What follows from it, for the case and the folder in hand. */
    run_journal stats, track;
    bool lacks_stats, lacks_track, lacks_records;
    run_moment moment;
} checkpoint_header;

/* The header is for rank 0. This sets the index's data_offset to the end of what it writes. */
pileus_status header_write(const run_output *output, checkpoint_index *index, shared_file *file,
                           pileus_error *error);

/* Checks the text's checksum and the file's length. Damage is PILEUS_ERROR_RESULT, and a later
 * version PILEUS_ERROR_INPUT. Free the header whatever happens. */
pileus_status header_read(const char *path, checkpoint_header *header, pileus_error *error);
void header_free(checkpoint_header *header);

/* frame.c has these parts of the two. The second needs the rest of the index. */
void header_add_frame(json_t *json, const checkpoint_index *index);
bool header_parse_frame(json_t *json, const char *identity, checkpoint_index *index);

/* The data's functions are collective. This describes the present state, but sets no offset. */
checkpoint_index data_index(const rank_team *team, const storm_state *state);

pileus_status data_write(const rank_team *team, const storm_state *state,
                         const checkpoint_index *index, shared_file *file, pileus_error *error);

typedef struct stored_data {
    const char *path;
    const checkpoint_index *index;
    const field_table *table; /* of the run that wrote it */
} stored_data;

/* Damage is PILEUS_ERROR_RESULT. A checkpoint of version 1 has no ground, so the model later lays
 * its totals on the ground under the grid. */
pileus_status data_read(const rank_team *team, const storm_state *state, stored_data data,
                        pileus_error *error);

/* parcels.c. Collective. Adds the parcels to the index, and gives rank 0 their data to free. */
pileus_status parcels_index(const run_output *output, const storm_state *state,
                            checkpoint_index *index, void **places, pileus_error *error);
void parcels_to_json(const stored_parcels *stored, json_t *json);
bool parcels_from_json(json_t *json, stored_parcels *stored);

/* For rank 0. Checks the journal of records. */
pileus_status parcels_check(const run_output *output, checkpoint_header *header,
                            pileus_error *error);

/* Collective. Parcels other than the case's are left out, and the case's then start afresh. */
pileus_status parcels_read(run_output *output, storm_state *state, const checkpoint_index *index,
                           const char *path, pileus_error *error);

#endif
