#include "tests/support/mutate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/statistics.h"
#include "tests/support/suite.h"

enum { ROOM_TO_GROW = 64 };

static uint64_t seed = 1;

long mutate_rounds(long usual) {
    const char *asked = getenv("FUZZ_ROUNDS");
    return asked ? strtol(asked, NULL, 10) : usual;
}

size_t mutate_below(size_t count) {
    return (size_t)(random_uniform(&seed) * (double)count);
}

const char *mutate_number(void) {
    static const char *const NUMBERS[] = {"0",   "1",      "-1",    "3",      "5",     "0.1",
                                          "1.3", "1e-300", "1e300", "50000",  "-9999", "t",
                                          "",    "16385",  "1e8",   "3*2000", "100",   "2",
                                          "4",   "1001",   "1,,2",  "1e-6",   "1200",  "9999"};
    return ONE_OF(NUMBERS);
}

void mutate_text(char *text, size_t room) {
    static const char *const MARKS[] = {"'", "\"", "/", "&", "$", "=", ",",  "*",  "(",    ")", ":",
                                        "!", ".",  "-", "e", " ", "%", "\n", "\r", "\xc2", "9"};
    char *edited = malloc(room);
    REQUIRE(edited);
    for (size_t edits = 1 + mutate_below(3); edits > 0; edits--) {
        const size_t length = strlen(text), at = mutate_below(length + 1), kind = mutate_below(100);
        const size_t cut = kind == 0 ? length : kind < 30 ? 60 : mutate_below(4);
        const size_t end = LESSER(at + cut, length);
        const char *piece = mutate_below(2) ? ONE_OF(MARKS) : mutate_number();
        snprintf(edited, room, "%.*s%s%s", (int)at, text, piece, text + end);
        memcpy(text, edited, strlen(edited) + 1);
    }
    free(edited);
}

static char *read_whole(const char *path, size_t *size) {
    struct stat facts;
    MUST(stat(path, &facts));
    *size = (size_t)facts.st_size;
    char *bytes = calloc(*size + ROOM_TO_GROW, 1);
    FILE *file = fopen(path, "rb");
    REQUIRE(bytes && file && fread(bytes, 1, *size, file) == *size);
    fclose(file);
    return bytes;
}

static void write_and_free(const char *path, char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size);
    MUST(fclose(file));
    free(bytes);
}

void mutate_text_file(const char *from, const char *to) {
    size_t size = 0;
    char *text = read_whole(from, &size);
    mutate_text(text, size + ROOM_TO_GROW);
    write_and_free(to, text, strlen(text));
}

/* Half of the damage falls near the start, where formats keep their structure. */
void mutate_binary_file(const char *from, const char *to) {
    size_t size = 0;
    char *bytes = read_whole(from, &size);
    for (size_t edits = 1 + mutate_below(3); edits > 0 && size > 0; edits--) {
        const size_t at = mutate_below(mutate_below(2) ? size : LESSER(size, 4096));
        const size_t kind = mutate_below(20), run = 1 + mutate_below(512);
        if (kind == 0)
            size = at;
        else if (kind < 6)
            memset(bytes + at, 0, LESSER(run, size - at));
        else
            bytes[at] = (char)(bytes[at] ^ (1 << mutate_below(8)));
    }
    write_and_free(to, bytes, size);
}
