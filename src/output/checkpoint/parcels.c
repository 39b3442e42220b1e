/* The parcels' part of a checkpoint: the place of each, in the order of their numbers. */
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "src/io/report_file.h"
#include "src/output/checkpoint/parts.h"

enum { HEXADECIMAL = 16, ALL_ONES = 0xff };

/* All ones for a parcel that is yet to be released, or has ended. */
typedef struct stored_place {
    uint32_t at[AXES];
} stored_place;

int64_t parcel_places_bytes(const storm_case *storm) {
    return storm->parcels.count * (int64_t)sizeof(stored_place);
}

static pileus_status order_places(const storm_case *storm, item_list all, void **places,
                                  pileus_error *error) {
    stored_place *place = NULL;
    TRY(ALLOCATE_UNSET(place, storm->parcels.count, error));
    *places = memset(place, ALL_ONES, (size_t)parcel_places_bytes(storm));
    const air_parcel *parcels = all.items;
    for (const air_parcel *p = parcels; p < parcels + all.count; p++)
        if (p->number > 0 && p->number <= storm->parcels.count)
            memcpy(&place[p->number - 1], p->at, sizeof *place);
    return PILEUS_OK;
}

pileus_status parcels_index(const run_output *output, const storm_state *state,
                            checkpoint_index *index, void **places, pileus_error *error) {
    const storm_case *storm = output->storm;
    if (storm->parcels.count == 0)
        return PILEUS_OK;
    AUTO(item_list_free) item_list all = {0};
    TRY(team_join_lists(output->team, TO_FIRST_RANK,
                        (item_list){state->parcels.items, state->parcels.count}, sizeof(air_parcel),
                        &all, error));
    TRY(ON_FIRST_RANK(output->team, order_places(storm, all, places, error), error));
    index->parcels = (stored_parcels){
        .hash = storm->parcels.hash,
        .released = state->parcels.released,
        .began = state->parcels_began,
        .offset = index->data_bytes,
        .crc = *places ? libdeflate_crc32(0, *places, (size_t)parcel_places_bytes(storm)) : 0,
        .records = output->parcels.records};
    index->data_bytes += parcel_places_bytes(storm);
    return PILEUS_OK;
}

void parcels_to_json(const stored_parcels *stored, json_t *json) {
    if (stored->hash != 0)
        ADD_MEMBERS(json, "{s{so si sf sI sI sI sI}}", "parcels", "hash",
                    json_sprintf("%016" PRIx64, stored->hash), "released", stored->released,
                    "began_s", stored->began, "offset", (json_int_t)stored->offset, "crc",
                    (json_int_t)stored->crc, "records", (json_int_t)stored->records.count,
                    "records_crc", (json_int_t)stored->records.crc);
}

bool parcels_from_json(json_t *json, stored_parcels *stored) {
    json_t *parcels = json_object_get(json, "parcels");
    json_int_t offset = 0, crc = 0, records = 0, records_crc = 0;
    const char *hash = "";
    const bool parsed =
        !parcels || json_unpack(parcels, "{ss si sF sI sI sI sI}", "hash", &hash, "released",
                                &stored->released, "began_s", &stored->began, "offset", &offset,
                                "crc", &crc, "records", &records, "records_crc", &records_crc) == 0;
    stored->hash = strtoull(hash, NULL, HEXADECIMAL);
    stored->offset = offset;
    stored->crc = (uint32_t)crc;
    stored->records = (records_mark){records, (uint32_t)records_crc};
    return parsed && stored->released >= 0 && offset >= 0 && offset < INT64_MAX / 4 &&
           records >= 0 && records <= INT32_MAX;
}

pileus_status parcels_check(const run_output *output, checkpoint_header *header,
                            pileus_error *error) {
    stored_parcels *stored = &header->index.parcels;
    const storm_case *storm = output->storm;
    const char *folder = output->folder;
    if (stored->records.count == 0 || records_are_whole(folder, storm, stored->records))
        return PILEUS_OK;
    TRY(check_lost_journal(folder, (journal_files){SAVED_PARCELS_NAME, PARCELS_NAME}, error));
    stored->records = (records_mark){0};
    header->lacks_records = true;
    return PILEUS_OK;
}

static pileus_status read_places(const storm_case *storm, const checkpoint_index *index,
                                 const char *path, parcel_list *list, pileus_error *error) {
    const size_t bytes = (size_t)parcel_places_bytes(storm);
    AUTO_FREE stored_place *place = NULL;
    TRY(ALLOCATE_UNSET(place, storm->parcels.count, error));
    AUTO(close_descriptor) const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (read_whole(descriptor, place, bytes, index->data_offset + index->parcels.offset) != 0 ||
        libdeflate_crc32(0, place, bytes) != index->parcels.crc)
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "%s is damaged: the parcels have the wrong checksum", path);
    TRY(parcel_list_reserve(list, storm->parcels.count, error));
    for (int p = 0; p < storm->parcels.count; p++)
        if (place[p].at[AXIS_X] != UINT32_MAX)
            list->items[list->count++] = (air_parcel){
                p + 1, {place[p].at[AXIS_X], place[p].at[AXIS_Y], place[p].at[AXIS_Z]}};
    return PILEUS_OK;
}

/* Rank 0 gets them all, and the model deals them out. */
pileus_status parcels_read(run_output *output, storm_state *state, const checkpoint_index *index,
                           const char *path, pileus_error *error) {
    const stored_parcels *stored = &index->parcels;
    parcel_list_free(&state->parcels);
    if (stored->hash == 0 || stored->hash != output->storm->parcels.hash)
        return PILEUS_OK;
    TRY(ON_FIRST_RANK(output->team, read_places(output->storm, index, path, &state->parcels, error),
                      error));
    state->parcels.released = stored->released;
    state->parcels_began = stored->began;
    output->parcels.records = stored->records;
    return PILEUS_OK;
}
