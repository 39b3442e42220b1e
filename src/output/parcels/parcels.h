/* The output of parcels. Their records gather in a journal on the disk, FOLDER/checkpoint.parcels,
 * from which rank 0 makes parcels.nc. So a killed run loses nothing, and the file's bytes do not
 * depend on where the run was stopped. See docs/formats.md. */
#ifndef PARCELS_PARCELS_H
#define PARCELS_PARCELS_H

#include "src/storm/model.h"

/* How much of the journal counts. Only rank 0 knows the checksum. */
typedef struct records_mark {
    int64_t count;
    uint32_t crc;
} records_mark;

typedef struct parcel_output {
    const rank_team *team;
    const storm_case *storm;
    const char *folder;
    records_mark records;
    records_mark sure; /* up to the model's copy on the host */
    int64_t filed;     /* the records in parcels.nc, if this run has written it */
    double filed_at;   /* by the wall clock */
} parcel_output;

/* A record begins with this, and has a column of floats for x, y, z, over terrain the height above
 * the ground, and each of the samples'. */
typedef struct record_stamp {
    double seconds;
    double corner[2]; /* of the grid, on the ground */
} record_stamp;

enum { RECORDS_HEADING_BYTES = 32 };

/* records.c. The offset in the journal of a record's column, or with -1 that of its stamp. */
int64_t records_offset(const storm_case *storm, int columns, int64_t record, int column);
int records_columns(const storm_case *storm);

/* What a record adds to the journal and to parcels.nc together, and what rank 0 needs in memory. */
double records_disk_bytes(const storm_case *storm);
double records_memory_bytes(const storm_case *storm);

/* Collective. Adds a record, in place of any that the journal has beyond the mark. */
pileus_status records_add(parcel_output *output, const storm_state *state, parcel_samples samples,
                          pileus_error *error);

/* These two are for rank 0. The first brings the journal to the disk. */
pileus_status records_sync(const parcel_output *output, pileus_error *error);
bool records_are_whole(const char *folder, const storm_case *storm, records_mark mark);

/* file.c, for rank 0. Brings parcels.nc up to date. Unless it `must_write`, it does so only while
 * that takes a small share of the time. */
pileus_status parcel_file_update(parcel_output *output, const storm_state *state, bool must_write,
                                 pileus_error *error);

#endif
