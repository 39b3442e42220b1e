/* The format's meaning comes from the order of its lines alone, so each line is checked for just
 * the numbers that belong there. Comments, blank lines, CRLF and a byte-order mark are passed over.
 */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/balance/starpu.h"

enum { LONGEST_LINE = 4096, MOST_NUMBERS = 1 + STARPU_MOST_COEFFICIENTS };

typedef struct model_reader {
    const char *path;
    FILE *file;
    double most_lines; /* that a file of this length can have, which bounds what is allocated */
    int line_number;
    char line[LONGEST_LINE];
    int count;
    double number[MOST_NUMBERS];
    pileus_error *error;
} model_reader;

static pileus_status refuse(const model_reader *r, const char *expected) {
    return FAIL(r->error, PILEUS_ERROR_INPUT, "%s, line %d: expected %s, but found '%.60s'",
                r->path, r->line_number, expected, r->line);
}

/* Leaves the next line that holds data in r->line, with single spaces. False at the end. */
static bool next_line(model_reader *r) {
    char raw[LONGEST_LINE];
    while (fgets(raw, sizeof raw, r->file)) {
        const char *from =
            r->line_number++ == 0 && strncmp(raw, "\xef\xbb\xbf", 3) == 0 ? raw + 3 : raw;
        size_t length = 0;
        for (; *from && *from != '#'; from++)
            if (!isspace((unsigned char)*from))
                r->line[length++] = isprint((unsigned char)*from) ? *from : '?';
            else if (length > 0 && r->line[length - 1] != ' ')
                r->line[length++] = ' ';
        r->line[length > 0 && r->line[length - 1] == ' ' ? length - 1 : length] = '\0';
        if (length > 0)
            return true;
    }
    return false;
}

/* `least` to `most` numbers, after a hexadecimal one if `hash` is given. */
static pileus_status read_numbers(model_reader *r, int least, int most, const char *what,
                                  uint32_t *hash) {
    if (!next_line(r))
        return FAIL(r->error, PILEUS_ERROR_INPUT,
                    "%s, line %d: the file ends where %s should follow; it is truncated", r->path,
                    r->line_number + 1, what);
    char *end = r->line;
    if (hash)
        *hash = (uint32_t)strtoul(r->line, &end, 16);
    if (hash && *end != ' ')
        return refuse(r, what);
    for (r->count = 0; *end && r->count < most; r->count++) {
        const char *start = end;
        r->number[r->count] = strtod(start, &end);
        if (end == start || (*end && *end != ' '))
            return refuse(r, what);
    }
    return *end || r->count < least ? refuse(r, what) : PILEUS_OK;
}

static bool is_whole(double number, double most) {
    return number >= 0.0 && number <= most && number == floor(number);
}

static pileus_status read_count(model_reader *r, double most, const char *what, int *count) {
    TRY(read_numbers(r, 1, 1, what, NULL));
    if (!is_whole(r->number[0], most))
        return refuse(r, what);
    *count = (int)r->number[0];
    return PILEUS_OK;
}

/* Files of old versions of StarPU have no flops. */
static pileus_status read_entry(model_reader *r, starpu_entry *entry) {
    const char *what =
        "a history entry (hash, size, flops, mean, deviation, sum, sum of squares, count)";
    TRY(read_numbers(r, 6, 7, what, &entry->hash));
    const double *rest = r->number + r->count - 5;
    *entry = (starpu_entry){entry->hash, r->number[0], r->count == 7 ? r->number[1] : 0.0,
                            rest[0],     rest[1],      rest[2],
                            rest[3],     rest[4]};
    if (!is_whole(entry->size, 1e18) || !is_whole(entry->count, 1e15) ||
        !(entry->mean >= 0.0 && entry->mean < 1e18) || entry->deviation < 0.0)
        return refuse(r, "a whole size and count, and a mean and deviation that are not negative");
    return PILEUS_OK;
}

static pileus_status read_regressions(model_reader *r, starpu_implementation *implementation) {
    TRY(read_numbers(r, 9, 9, "the 9 numbers of the power law (sumlnx to maxx)", NULL));
    memcpy(implementation->power_law, r->number, sizeof implementation->power_law);
    TRY(read_numbers(r, 3, 3, "the 3 numbers a, b and c of the regression", NULL));
    memcpy(implementation->offset_law, r->number, sizeof implementation->offset_law);
    const char *what = "the number of multiple-regression coefficients";
    TRY(read_numbers(r, 1, MOST_NUMBERS, what, NULL));
    if (!is_whole(r->number[0], STARPU_MOST_COEFFICIENTS) || r->count - 1 > (int)r->number[0])
        return refuse(r, what);
    implementation->coefficients = (int)r->number[0];
    for (int have = 0, skipped = 1;; skipped = 0) { /* they follow on this line or on later ones */
        for (int i = skipped; i < r->count; i++)
            implementation->coefficient[have++] = r->number[i];
        if (have == implementation->coefficients)
            return PILEUS_OK;
        TRY(read_numbers(r, 1, implementation->coefficients - have,
                         "the multiple-regression coefficients", NULL));
    }
}

static int compare_entries(const void *a, const void *b) {
    const double x = ((const starpu_entry *)a)->size, y = ((const starpu_entry *)b)->size;
    return (x > y) - (x < y);
}

static pileus_status read_implementation(model_reader *r, starpu_implementation *implementation) {
    TRY(read_count(r, r->most_lines, "the number of history entries", &implementation->entries));
    TRY(read_regressions(r, implementation));
    TRY(ALLOCATE(implementation->entry, implementation->entries, r->error));
    for (int e = 0; e < implementation->entries; e++)
        TRY(read_entry(r, &implementation->entry[e]));
    qsort(implementation->entry, (size_t)implementation->entries, sizeof(starpu_entry),
          compare_entries);
    return PILEUS_OK;
}

static pileus_status read_combination(model_reader *r, starpu_combination *combination) {
    const char *what = "the number of devices in a combination, 1 to 4";
    TRY(read_count(r, STARPU_MOST_COMBINED, what, &combination->workers));
    if (combination->workers == 0)
        return refuse(r, what);
    for (starpu_worker *worker = combination->worker;
         worker < combination->worker + combination->workers; worker++) {
        TRY(read_count(r, 255, "a device's type", &worker->type));
        TRY(read_count(r, 1e6, "a device's id", &worker->id));
        TRY(read_count(r, 1e6, "a device's number of cores", &worker->cores));
    }
    int implementations = 0;
    TRY(read_count(r, 64, "the number of implementations", &implementations));
    TRY(ALLOCATE(combination->implementation, implementations, r->error));
    combination->implementations = implementations;
    for (int i = 0; i < implementations; i++)
        TRY(read_implementation(r, &combination->implementation[i]));
    return PILEUS_OK;
}

static int compare_combinations(const void *a, const void *b) {
    const starpu_worker *x = ((const starpu_combination *)a)->worker,
                        *y = ((const starpu_combination *)b)->worker;
    return x->type != y->type ? x->type - y->type
           : x->id != y->id   ? x->id - y->id
                              : x->cores - y->cores;
}

static pileus_status read_model(model_reader *r, starpu_model *model) {
    const char *version = "the version 45 of StarPU's performance models";
    TRY(read_numbers(r, 1, 1, version, NULL));
    if (r->number[0] != 45.0)
        return refuse(r, version);
    int combinations = 0;
    TRY(read_count(r, r->most_lines, "the number of device combinations", &combinations));
    TRY(ALLOCATE(model->combination, combinations, r->error));
    model->combinations = combinations;
    for (int c = 0; c < combinations; c++)
        TRY(read_combination(r, &model->combination[c]));
    if (next_line(r))
        return refuse(r, "the end of the file, after all the combinations that it announced");
    qsort(model->combination, (size_t)combinations, sizeof(starpu_combination),
          compare_combinations);
    return PILEUS_OK;
}

pileus_status starpu_read(const char *path, starpu_model *model, pileus_error *error) {
    *model = (starpu_model){0};
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (exists && (!S_ISREG(about.st_mode) || about.st_size > 64 << 20))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s is not a performance model: it must be a file, of at most 64 MiB", path);
    model_reader reader = {.path = path, .file = exists ? fopen(path, "r") : NULL, .error = error};
    if (!reader.file)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    reader.most_lines = GREATER((double)about.st_size / 10.0, 1000.0);
    const pileus_status status = read_model(&reader, model);
    fclose(reader.file);
    return status;
}
