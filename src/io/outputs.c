#include "src/io/outputs.h"

#include <ctype.h>
#include <fnmatch.h>
#include <netcdf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "src/io/netcdf_file.h"
#include "src/io/pending_file.h"
#include "src/io/spans.h"

static const char *const KIND_NAMES[] = {
    [FILE_MICROPHYSICS] = "a result of pileus microphysics",
    [FILE_RUN_NETCDF] = "a file of the run (its fields)",
    [FILE_STATISTICS] = "a file of the run (its statistics)",
    [FILE_CHECKPOINT] = "a file of the run (its checkpoint)",
    [FILE_RUN_RECORD] = "a file of the run (its record)",
    [FILE_FACTORS] = "saved factors",
    [FILE_FOREIGN_NETCDF] = "a NetCDF or HDF5 file with data that Pileus did not write",
    [FILE_EDITED_RUN] = "a file of a run with changes that Pileus did not write",
    [FILE_FOREIGN_TABLE] = "a table that Pileus did not write",
    [FILE_CASE] = "a namelist or a sounding",
    [FILE_MATRIX] = "a sparse matrix",
    [FILE_UNREADABLE] = "a file that cannot be read, and so may hold anything"};

/* Pileus writes no classic NetCDF, and every release's statistics begin with these columns. */
static const struct {
    const char *start;
    file_kind kind;
} SIGNATURES[] = {{"CDF\1", FILE_FOREIGN_NETCDF},
                  {"CDF\2", FILE_FOREIGN_NETCDF},
                  {"CDF\5", FILE_FOREIGN_NETCDF},
                  {"time_min,step,w_max_ms,w_min_ms,u_max_ms,u_min_ms,", FILE_STATISTICS},
                  {"pileus-checkpoint ", FILE_CHECKPOINT},
                  {"pileus-run ", FILE_RUN_RECORD},
                  {"pileus-study ", FILE_RUN_RECORD},
                  {"{", FILE_REPORT},
                  {"%%MatrixMarket matrix array", FILE_OTHER},
                  {"<", FILE_OTHER}};

enum { START_BYTES = 1 << 16 };

static bool has_attribute(int nc, const char *name) {
    return nc_inq_attid(nc, NC_GLOBAL, name, NULL) == NC_NOERR;
}

/* A result of the microphysics also has all the attributes of its input, which may be a history. */
static file_kind kind_by_attributes(int nc, const char *path) {
    int attributes = 0;
    if (nc_inq_natts(nc, &attributes) != NC_NOERR)
        return FILE_FOREIGN_NETCDF;
    if (has_attribute(nc, "pileus_format"))
        return FILE_FACTORS;
    if (has_attribute(nc, IN_PLACE_ATTRIBUTE) || !has_attribute(nc, "PILEUS_VERSION"))
        return FILE_FOREIGN_NETCDF;
    if (has_attribute(nc, "PILEUS_FORMAT_VERSION"))
        return netcdf_is_edited(nc, path) ? FILE_FOREIGN_NETCDF : FILE_MICROPHYSICS;
    return netcdf_is_edited(nc, path) ? FILE_EDITED_RUN : FILE_RUN_NETCDF;
}

static file_kind kind_of_hdf5(const char *path) {
    int nc = 0;
    if (netcdf_open(path, NC_NOWRITE, &nc) != NC_NOERR)
        return FILE_FOREIGN_NETCDF;
    const file_kind kind = kind_by_attributes(nc, path);
    return nc_close(nc) == NC_NOERR ? kind : FILE_FOREIGN_NETCDF;
}

/* For a file whose start does not tell. */
static file_kind kind_by_name(const char *path) {
    if (fnmatch("*.[ct]sv", basename(path), FNM_CASEFOLD) == 0)
        return FILE_FOREIGN_TABLE;
    return word_is_listed(span_of(basename(path)), "namelist.input input_sounding") ? FILE_CASE
                                                                                    : FILE_OTHER;
}

typedef struct line_words {
    int numbers;    /* how many the line begins with */
    file_kind kind; /* if a word shows what the file is */
} line_words;

static line_words read_words(char *line) {
    static const char GAPS[] = " \t,;\"";
    line_words words = {.kind = FILE_OTHER};
    char *rest = NULL, *word = strtok_r(line, GAPS, &rest);
    if (word && word[0] == '&' && isalpha((unsigned char)word[1]))
        words.kind = FILE_CASE;
    const bool is_banner = word && fnmatch("%*MatrixMarket", word, FNM_CASEFOLD) == 0;
    for (int w = 0; word; w++, word = strtok_r(NULL, GAPS, &rest)) {
        words.numbers += words.numbers == w && word[strspn(word, "0123456789+-.eEdD")] == '\0';
        if (is_banner && strcasecmp(word, "coordinate") == 0)
            words.kind = FILE_MATRIX;
        if (fnmatch("time_@(min|s|h)", word, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            words.kind = FILE_FOREIGN_TABLE;
    }
    return words;
}

/* An input_sounding begins with three numbers for the ground, and five for the first level. */
static file_kind kind_of_text(char *text) {
    static const char BYTE_ORDER_MARK[] = "\357\273\277";
    char *rest = NULL;
    int rows = 0, at_ground = 0;
    for (char *line = strtok_r(text + strspn(text, BYTE_ORDER_MARK), "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        const line_words words = read_words(line);
        if (words.kind != FILE_OTHER)
            return words.kind;
        if (words.numbers > 0 && ++rows == 1)
            at_ground = words.numbers;
        if (rows == 2 && at_ground == 3 && words.numbers == 5)
            return FILE_CASE;
    }
    return FILE_OTHER;
}

static file_kind kind_by_start(const char *path, char *start) {
    static const char HDF5[] = "\211HDF";
    if (strncmp(start, HDF5, strlen(HDF5)) == 0)
        return kind_of_hdf5(path);
    for (int s = 0; s < COUNT_OF(SIGNATURES); s++)
        if (strncmp(start, SIGNATURES[s].start, strlen(SIGNATURES[s].start)) == 0)
            return SIGNATURES[s].kind;
    char target[PATH_MAX];
    file_kind kind = kind_of_text(start);
    if (kind == FILE_OTHER)
        kind = kind_by_name(path);
    return kind == FILE_OTHER && realpath(path, target) ? kind_by_name(target) : kind;
}

file_kind file_kind_of(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return FILE_OTHER;
    char start[START_BYTES] = "";
    AUTO(close_stream) FILE *file = fopen(path, "rb");
    const bool is_read = file && fread(start, 1, sizeof start - 1, file) > 0;
    return is_read ? kind_by_start(path, start) : FILE_UNREADABLE;
}

bool file_began_in_a_run(const char *path) {
    const file_kind kind = file_kind_of(path);
    return kind == FILE_RUN_NETCDF || kind == FILE_EDITED_RUN;
}

pileus_status outputs_check_apart(named_output output, const char *other, pileus_error *error) {
    if (paths_are_same(output.path, other))
        return BAD_INPUT(error, "%s %s would replace %s; name another file", output.flag,
                         output.path, other);
    return PILEUS_OK;
}

/* A copy under another name, or in another folder, is not the run's. */
static bool is_history_of_a_run(const char *path) {
    char target[PATH_MAX];
    if (!realpath(path, target) || fnmatch("wrfout_d01_*[0-9]", basename(target), 0) != 0)
        return false;
    const text_value record =
        formatted("%.*spileus-run.txt", (int)(basename(target) - target), target);
    return file_kind_of(record.text) == FILE_RUN_RECORD && file_began_in_a_run(target);
}

pileus_status outputs_check_in_place(named_output output, const char *loss, pileus_error *error) {
    if (is_history_of_a_run(output.path))
        return BAD_INPUT(error, "%s %s would change a frame of a run's history; name another file",
                         output.flag, output.path);
    if (loss[0])
        return BAD_INPUT(error, "%s %s would replace the input and lose %s; name another file",
                         output.flag, output.path, loss);
    return PILEUS_OK;
}

pileus_status outputs_check_kind(named_output output, pileus_error *error) {
    const file_kind there = file_kind_of(output.path);
    if (there < FILE_MICROPHYSICS || there == output.kind)
        return PILEUS_OK;
    return BAD_INPUT(error, "%s %s would replace %s; name another file, or move that one away",
                     output.flag, output.path, KIND_NAMES[there]);
}
