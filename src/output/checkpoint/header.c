/* The text at the start of a checkpoint, which rank 0 writes and reads. */
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "base/statistics.h"
#include "src/io/report_file.h"
#include "src/output/checkpoint/parts.h"
#include "src/output/schedule.h"

#define MAGIC "pileus-checkpoint "
enum { VERSION = 3, DECIMAL = 10, HEXADECIMAL = 16 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the data are little-endian");

static json_t *hexadecimal(uint64_t number) {
    return json_sprintf("%016" PRIx64, number);
}

static json_t *mark_to_json(journal_mark mark) {
    return json_pack("{sI so}", "bytes", (json_int_t)mark.length, "hash", hexadecimal(mark.hash));
}

static void add_time(json_t *json, const checkpoint_index *index) {
    const stored_time *time = &index->time;
    const step_pace *pace = &index->pace;
    ADD_MEMBERS(json, "{s{sI sI sf} s{sf sf sf sI} s{sf sb}}", "time", "ticks",
                (json_int_t)time->ticks, "per_second", (json_int_t)time->per_second, "past_s",
                time->past, "last_step", "seconds", pace->seconds, "courant", pace->courant,
                "divergence", pace->divergence, "next_ticks", (json_int_t)pace->wanted, "rates",
                "began_s", index->rates.began, "is_over", index->rates.is_over);
}

pileus_status header_write(const run_output *output, checkpoint_index *index, shared_file *file,
                           pileus_error *error) {
    const stored_ground *ground = &index->ground;
    json_t *fields = json_array();
    for (int f = 0; f < index->count; f++)
        ADD_ITEM(fields, "{ss so}", "name", index->name[f], "digest",
                 hexadecimal(index->digest[f]));
    json_auto_t *json = json_pack(
        "{sI sI ss so ss sf so so s{sf sf sf so}}", "step", (json_int_t)index->step, "data_bytes",
        (json_int_t)index->data_bytes, "written_by", pileus_version(), "fields", fields, "identity",
        output->storm->identity, "first_water_kg", output->first_water, "saved_stats",
        mark_to_json(output->stats.saved), "saved_track", mark_to_json(output->track.saved),
        "ground", "laid_at_s", ground->laid_at, "left_rain_kg", ground->left_rain.mass,
        "left_most_mm", ground->left_rain.most, "digest", hexadecimal(ground->digest));
    if (output->moved_until > 0.0)
        json_object_set_new(json, "moved_until_min", json_real(output->moved_until));
    add_time(json, index);
    parcels_to_json(&index->parcels, json);
    header_add_frame(json, index);
    AUTO_FREE char *body = json_dumps(json, JSON_COMPACT);
    if (!body)
        return FAIL(error, PILEUS_ERROR_MEMORY, "no memory is left for a checkpoint's header");
    const text_value line =
        formatted(MAGIC "%d %" PRId64 " %016" PRIx64 "\n", VERSION, index->step, hash_text(body));
    const char *const parts[] = {line.text, body, "\n"};
    for (int p = 0; p < COUNT_OF(parts); index->data_offset += (int64_t)strlen(parts[p++]))
        shared_write(file, parts[p], strlen(parts[p]), index->data_offset);
    return PILEUS_OK;
}

static bool parse_fields(const json_t *fields, checkpoint_index *index) {
    if (json_array_size(fields) > MOST_FIELDS)
        return false;
    for (; (size_t)index->count < json_array_size(fields); index->count++) {
        const char *name = "", *digest = "";
        json_unpack(json_array_get(fields, (size_t)index->count), "{ss ss}", "name", &name,
                    "digest", &digest);
        snprintf(index->name[index->count], sizeof *index->name, "%s", name);
        index->digest[index->count] = strtoull(digest, NULL, HEXADECIMAL);
    }
    return true;
}

static bool parse_mark(json_t *json, const char *key, journal_mark *mark) {
    json_int_t bytes = -1;
    const char *hash = "";
    json_unpack(json, "{s{sI ss}}", key, "bytes", &bytes, "hash", &hash);
    *mark = (journal_mark){(size_t)bytes, strtoull(hash, NULL, HEXADECIMAL)};
    return bytes >= 0;
}

static bool parse_version_1(json_t *json, checkpoint_header *header) {
    const char *stats = json_string_value(json_object_get(json, "stats"));
    return stats && journal_add(&header->stats, stats, strlen(stats), NULL) == PILEUS_OK;
}

static bool parse_version_2(json_t *json, checkpoint_header *header) {
    stored_ground *ground = &header->index.ground;
    const char *digest = "";
    const bool parsed =
        json_unpack(json, "{s{sF sF sF ss}}", "ground", "laid_at_s", &ground->laid_at,
                    "left_rain_kg", &ground->left_rain.mass, "left_most_mm",
                    &ground->left_rain.most, "digest", &digest) == 0;
    header->moved_until = json_number_value(json_object_get(json, "moved_until_min"));
    const json_t *rates = json_object_get(json, "rates");
    header->index.rates = (rate_period){json_number_value(json_object_get(rates, "began_s")),
                                        json_is_true(json_object_get(rates, "is_over"))};
    ground->digest = strtoull(digest, NULL, HEXADECIMAL);
    return parsed && ground->laid_at >= 0.0 &&
           parse_mark(json, "saved_stats", &header->stats_mark) &&
           parse_mark(json, "saved_track", &header->track_mark);
}

static bool parse_time(json_t *json, checkpoint_index *index) {
    json_int_t ticks = 0, per_second = 0, wanted = 0;
    step_pace *pace = &index->pace;
    const bool parsed =
        json_unpack(json, "{s{sI sI sF} s{sF sF sF sI}}", "time", "ticks", &ticks, "per_second",
                    &per_second, "past_s", &index->time.past, "last_step", "seconds",
                    &pace->seconds, "courant", &pace->courant, "divergence", &pace->divergence,
                    "next_ticks", &wanted) == 0;
    index->time.ticks = ticks;
    index->time.per_second = per_second;
    pace->wanted = wanted;
    return parsed;
}

/* Before version 3 every step had the same length. */
static bool work_out_time(const char *identity, checkpoint_index *index) {
    case_clock clock;
    if (!identity_step(identity, &clock) ||
        __builtin_mul_overflow(index->step, clock.step, &index->time.ticks))
        return false;
    index->time.per_second = clock.ticks_per_second;
    index->pace = (step_pace){.seconds = clock_seconds(&clock, clock.step), .wanted = clock.step};
    return true;
}

static bool is_sound_time(const checkpoint_index *index) {
    static const double LATEST_SECONDS = 1e10;
    const stored_time *time = &index->time;
    const double seconds = stored_seconds(*time);
    return time->ticks >= 0 && time->per_second > 0 && time->past >= 0.0 && time->past < 1.0 &&
           seconds <= LATEST_SECONDS && index->pace.seconds > 0.0 && index->pace.wanted > 0 &&
           !schedule_is_later(index->ground.laid_at, seconds);
}

static bool parse_body(const char *body, checkpoint_header *header) {
    json_auto_t *json = json_loads(body, 0, NULL);
    json_t *fields = NULL;
    json_int_t step = 0, data_bytes = 0;
    const char *identity = "";
    const bool parsed =
        json_unpack(json, "{sI sI so ss sF}", "step", &step, "data_bytes", &data_bytes, "fields",
                    &fields, "identity", &identity, "first_water_kg", &header->first_water) == 0 &&
        step == header->index.step && step >= 0 && data_bytes >= 0 && data_bytes < INT64_MAX / 2 &&
        parse_fields(fields, &header->index) && parcels_from_json(json, &header->index.parcels) &&
        (index_has_ground(&header->index) ? parse_version_2 : parse_version_1)(json, header) &&
        (header->index.version > 2 ? parse_time(json, &header->index)
                                   : work_out_time(identity, &header->index)) &&
        is_sound_time(&header->index) && header_parse_frame(json, identity, &header->index);
    header->index.data_bytes = data_bytes;
    header->identity = strdup(identity);
    return parsed && header->identity;
}

static pileus_status read_first_line(FILE *file, const char *path, checkpoint_index *index,
                                     uint64_t *hash, pileus_error *error) {
    char line[96] = "";
    if (!fgets(line, sizeof line, file) || (feof(file) && !strchr(line, '\n')))
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is cut short, in its header", path);
    if (strncmp(line, MAGIC, strlen(MAGIC)) != 0)
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged, or no checkpoint of Pileus", path);
    char *rest = NULL;
    const long version = strtol(line + strlen(MAGIC), &rest, DECIMAL);
    if (version > VERSION)
        return BAD_INPUT(error,
                         "%s has version %ld of the format, and this Pileus reads up to %d; resume "
                         "it with a newer Pileus",
                         path, version, VERSION);
    index->version = (int)GREATER(version, 1);
    index->step = strtoll(rest, &rest, DECIMAL);
    *hash = strtoull(rest, NULL, HEXADECIMAL);
    return PILEUS_OK;
}

static pileus_status read_body(FILE *file, const char *path, uint64_t hash,
                               checkpoint_header *header, pileus_error *error) {
    AUTO_FREE char *body = NULL;
    size_t room = 0;
    const ssize_t length = getline(&body, &room, file);
    const bool is_whole = length > 0 && body[length - 1] == '\n';
    if (is_whole)
        body[length - 1] = '\0';
    if (!is_whole || hash_text(body) != hash || !parse_body(body, header))
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is %s, in its header", path,
                    is_whole ? "damaged" : "cut short");
    return PILEUS_OK;
}

pileus_status header_read(const char *path, checkpoint_header *header, pileus_error *error) {
    *header = (checkpoint_header){0};
    AUTO(close_stream) FILE *file = fopen(path, "rb");
    if (!file)
        return BAD_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    checkpoint_index *index = &header->index;
    uint64_t hash = 0;
    TRY(read_first_line(file, path, index, &hash, error));
    TRY(read_body(file, path, hash, header, error));
    index->data_offset = ftello(file);
    struct stat found;
    if (fstat(fileno(file), &found) == 0 && found.st_size - index->data_offset < index->data_bytes)
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "%s is cut short: it has %" PRId64 " of its %" PRId64 " bytes", path,
                    (int64_t)found.st_size, index->data_offset + index->data_bytes);
    return PILEUS_OK;
}

void header_free(checkpoint_header *header) {
    free(header->identity);
    journal_free(&header->stats);
    journal_free(&header->track);
}
