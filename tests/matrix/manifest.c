#include "tests/matrix/manifest.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/program.h"

enum { NAME, HEADER = 3, ORDER, ENTRIES, SINGULAR = 8, SUM, NORM, COLUMNS };

static listed_matrix parse_row(char *line) {
    const char *column[COLUMNS];
    for (int c = 0; c < COLUMNS; c++)
        REQUIRE((column[c] = strsep(&line, "\t\n")));
    listed_matrix listed = {.refusal = strstr(column[HEADER], "complex") ? "complex"
                                       : strchr(column[ORDER], 'x')      ? "rectangular"
                                       : !column[ORDER][0]               ? "from 0"
                                                                         : NULL,
                            .n = strtod(column[ORDER], NULL),
                            .entries = strtod(column[ENTRIES], NULL),
                            .sum = strtod(column[SUM], NULL),
                            .norm = strtod(column[NORM], NULL)};
    const int packed = strstr(column[NAME], ".xz") ? 3 : 0;
    snprintf(listed.path, sizeof listed.path, "matrices/%.*s", (int)strlen(column[NAME]) - packed,
             column[NAME]);
    snprintf(listed.singular, sizeof listed.singular, "%s", column[SINGULAR]);
    return listed;
}

int manifest_unpack(listed_matrix list[MOST_LISTED]) {
    if (shell("test -f \"$SHARED/matrices/MANIFEST.tsv\"")->status != 0) {
        puts("skipped: there is no ../shared/matrices");
        return 0;
    }
    MUST(shell("cp -RL \"$SHARED/matrices\" . && chmod -R u+w matrices && xz -d matrices/*.xz")
             ->status);
    FILE *file = fopen("matrices/MANIFEST.tsv", "r");
    char line[1024];
    int count = 0;
    REQUIRE(file && fgets(line, sizeof line, file));
    while (count < MOST_LISTED && fgets(line, sizeof line, file))
        list[count++] = parse_row(line);
    fclose(file);
    return count;
}
