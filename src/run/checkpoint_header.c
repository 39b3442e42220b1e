#include "src/run/checkpoint_header.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "src/run/digest.h"

#define MAGIC "pileus-checkpoint "
enum { VERSION = 1, DECIMAL = 10, HEXADECIMAL = 16 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the data are little-endian");

pileus_status header_format(const checkpoint_index *index, const char *identity,
                            const run_stats *stats, char **text, pileus_error *error) {
    json_t *fields = json_array();
    for (int f = 0; f < index->count; f++)
        json_array_append_new(fields,
                              json_pack("{ss so}", "name", field_name(index->field[f]).text,
                                        "digest", json_sprintf("%016" PRIx64, index->digest[f])));
    json_t *json = json_pack(
        "{sI sI ss so ss sf ss}", "step", (json_int_t)index->step, "data_bytes",
        (json_int_t)index->data_bytes, "written_by", pileus_version(), "fields", fields, "identity",
        identity, "first_water_kg", stats->first_water, "stats", stats->text ? stats->text : "");
    char *body = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    const bool made = body && asprintf(text, MAGIC "%d %" PRId64 " %016" PRIx64 "\n%s\n", VERSION,
                                       index->step, hash_text(body), body) >= 0;
    free(body);
    if (made)
        return PILEUS_OK;
    *text = NULL;
    return FAIL(error, PILEUS_ERROR_MEMORY, "no memory is left for a checkpoint's header");
}

static bool parse_fields(const json_t *fields, checkpoint_index *index) {
    if (json_array_size(fields) > STORM_FIELDS)
        return false;
    for (; (size_t)index->count < json_array_size(fields); index->count++) {
        const char *name = "", *digest = "";
        json_unpack(json_array_get(fields, (size_t)index->count), "{ss ss}", "name", &name,
                    "digest", &digest);
        int field = 0;
        while (field < STORM_FIELDS && strcmp(field_name(field).text, name) != 0)
            field++;
        if (field == STORM_FIELDS)
            return false;
        index->field[index->count] = field;
        index->digest[index->count] = strtoull(digest, NULL, HEXADECIMAL);
    }
    return true;
}

static bool parse_body(const char *body, checkpoint_header *header) {
    json_t *json = json_loads(body, 0, NULL), *fields = NULL;
    json_int_t step = 0, data_bytes = 0;
    const char *identity = "", *stats = "";
    const bool parsed =
        json_unpack(json, "{sI sI so ss sF ss}", "step", &step, "data_bytes", &data_bytes, "fields",
                    &fields, "identity", &identity, "first_water_kg", &header->stats.first_water,
                    "stats", &stats) == 0 &&
        step == header->index.step && step >= 0 && parse_fields(fields, &header->index) &&
        stats_take(&header->stats, stats, NULL) == PILEUS_OK;
    header->index.data_bytes = data_bytes;
    header->identity = strdup(identity);
    json_decref(json);
    return parsed && header->identity;
}

static pileus_status read_first_line(FILE *file, const char *path, int64_t *step, uint64_t *hash,
                                     pileus_error *error) {
    char line[96] = "";
    if (!fgets(line, sizeof line, file) || (feof(file) && !strchr(line, '\n')))
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is cut short, in its header", path);
    if (strncmp(line, MAGIC, strlen(MAGIC)) != 0)
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged, or no checkpoint of Pileus", path);
    char *rest = NULL;
    const long version = strtol(line + strlen(MAGIC), &rest, DECIMAL);
    if (version > VERSION)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s has version %ld of the format, and this Pileus reads version %d; resume it "
                    "with a newer Pileus",
                    path, version, VERSION);
    *step = strtoll(rest, &rest, DECIMAL);
    *hash = strtoull(rest, NULL, HEXADECIMAL);
    return PILEUS_OK;
}

static pileus_status read_body(FILE *file, const char *path, uint64_t hash,
                               checkpoint_header *header, pileus_error *error) {
    char *body = NULL;
    size_t room = 0;
    const ssize_t length = getline(&body, &room, file);
    const bool is_whole = length > 0 && body[length - 1] == '\n';
    if (is_whole)
        body[length - 1] = '\0';
    const bool is_right = is_whole && hash_text(body) == hash && parse_body(body, header);
    free(body);
    if (!is_right)
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is %s, in its header", path,
                    is_whole ? "damaged" : "cut short");
    return PILEUS_OK;
}

static pileus_status read_open_file(FILE *file, const char *path, checkpoint_header *header,
                                    pileus_error *error) {
    checkpoint_index *index = &header->index;
    uint64_t hash = 0;
    TRY(read_first_line(file, path, &index->step, &hash, error));
    TRY(read_body(file, path, hash, header, error));
    index->data_offset = ftello(file);
    struct stat found;
    if (fstat(fileno(file), &found) == 0 && found.st_size - index->data_offset < index->data_bytes)
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "%s is cut short: it has %" PRId64 " of its %" PRId64 " bytes", path,
                    (int64_t)found.st_size, index->data_offset + index->data_bytes);
    return PILEUS_OK;
}

pileus_status header_read(const char *path, checkpoint_header *header, pileus_error *error) {
    *header = (checkpoint_header){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    const pileus_status status = read_open_file(file, path, header, error);
    fclose(file);
    return status;
}

void header_free(checkpoint_header *header) {
    free(header->identity);
    header->identity = NULL;
    stats_free(&header->stats);
}
