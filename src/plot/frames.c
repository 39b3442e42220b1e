#include "src/plot/frames.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/common.h"
#include "base/statistics.h"
#include "src/io/netcdf_file.h"
#include "src/io/pending_file.h"

static const char HISTORY_PREFIX[] = "wrfout_d01_";

bool file_is_idealised(const wrf_file *file) {
    return wrf_number(file, NC_GLOBAL, "MAP_PROJ", 0.0) == 0.0;
}

bool file_is_ground(const wrf_file *file) {
    return wrf_number(file, NC_GLOBAL, "PILEUS_GROUND_VERSION", 0.0) > 0.0;
}

short_text attribute_text(const wrf_file *file, int variable, const char *name) {
    short_text result = {""};
    nc_type type = NC_NAT;
    size_t length = 0;
    char *string = NULL;
    nc_inq_att(file->nc, variable, name, &type, &length);
    if (type == NC_CHAR && length < sizeof result.text)
        nc_get_att_text(file->nc, variable, name, result.text);
    if (type == NC_STRING && length == 1 &&
        nc_get_att_string(file->nc, variable, name, &string) == NC_NOERR) {
        result = text_of("%s", string ? string : "");
        nc_free_string(1, &string);
    }
    for (size_t end = strlen(result.text); end > 0 && result.text[end - 1] == ' '; end--)
        result.text[end - 1] = '\0';
    return result;
}

/* The entry of Times, or "". */
static short_text read_date(const wrf_file *file, size_t index) {
    short_text date = {""};
    const int id = wrf_find(file, "Times");
    if (id == NO_VARIABLE)
        return date;
    const wrf_variable times = wrf_variable_of(file, id);
    size_t start[WRF_MAX_RANK] = {0}, count[WRF_MAX_RANK] = {0};
    double letters = 1.0;
    for (int d = 0; d < times.rank && times.rank <= WRF_MAX_RANK; d++) {
        const bool is_time = times.dimension[d].axis == DIM_TIME;
        start[d] = is_time ? index : 0;
        count[d] = is_time ? 1 : times.dimension[d].length;
        letters *= (double)count[d];
    }
    if (times.type == NC_CHAR && times.rank <= WRF_MAX_RANK && letters < sizeof date.text)
        nc_get_vara_text(file->nc, id, start, count, date.text);
    return date;
}

static double minutes_of_date(const char *date) {
    struct tm parts = {0};
    return strptime(date, "%Y-%m-%d_%H:%M:%S", &parts) ? (double)timegm(&parts) / 60.0
                                                       : (double)NAN;
}

/* XTIME is only a float in WRF, and xarray may change its unit. */
static double read_minutes(const wrf_file *file, size_t index, const char *date) {
    double minutes = minutes_of_date(date) -
                     minutes_of_date(attribute_text(file, NC_GLOBAL, "SIMULATION_START_DATE").text);
    const int id = wrf_find(file, file_is_ground(file) ? "time" : "XTIME");
    if (!isnan(minutes) || id == NO_VARIABLE || wrf_variable_of(file, id).rank > 1)
        return minutes;
    const short_text unit = attribute_text(file, id, "units");
    if (!unit.text[0] || strncmp(unit.text, "minutes", strlen("minutes")) == 0)
        nc_get_var1_double(file->nc, id, &index, &minutes);
    return minutes;
}

static uint64_t grid_hash(const wrf_file *file) {
    return hash_text(text_of("%d %d %g %g %s", file->size.nx, file->size.ny,
                             wrf_number(file, NC_GLOBAL, "DX", 0.0),
                             wrf_number(file, NC_GLOBAL, "GRID_ID", 0.0),
                             attribute_text(file, NC_GLOBAL, "SIMULATION_START_DATE").text)
                         .text);
}

/* Of lines of "key = value". A resumed run may change its time step, and a release may add keys. */
static bool settings_differ(const char *a, const char *b) {
    static const char STEP[] = "time_step";
    for (; *a; a += strcspn(a, "\n"), a += *a != '\0') {
        const size_t key = strcspn(a, "=\n") + 1, length = strcspn(a, "\n");
        for (const char *line = b; *line; line += strcspn(line, "\n"), line += *line != '\0')
            if (strncmp(a, line, key) == 0 && strncmp(a, STEP, strlen(STEP)) != 0 &&
                (strcspn(line, "\n") != length || strncmp(a, line, length) != 0))
                return true;
    }
    return false;
}

/* The first case that it meets becomes the list's. */
static bool meets_another_case(frame_list *list, const wrf_file *file) {
    char *settings = netcdf_text(file->nc, NC_GLOBAL, "PILEUS_CASE");
    if (!list->settings) {
        list->settings = settings;
        return false;
    }
    const bool differs = settings && settings_differ(list->settings, settings);
    free(settings);
    return differs;
}

static pileus_status add_times(frame_list *list, const wrf_file *file, pileus_error *error) {
    const size_t total = (size_t)list->count + file->times;
    frame_place *frames = total < INT_MAX ? realloc(list->frames, total * sizeof *frames) : NULL;
    if (!frames)
        return FAIL(error, PILEUS_ERROR_MEMORY, "%s has too many times: %zu", file->path,
                    file->times);
    list->frames = frames;
    const uint64_t grid = grid_hash(file);
    const bool is_of_another_case = meets_another_case(list, file);
    for (size_t index = 0; index < file->times; index++) {
        const short_text date = read_date(file, index);
        frame_place *place = &frames[list->count++];
        *place =
            (frame_place){strdup(file->path), index, read_minutes(file, index, date.text), "", grid,
                          is_of_another_case};
        if (!place->path)
            return FAIL(error, PILEUS_ERROR_MEMORY, "out of memory for the times of %s",
                        file->path);
        if (!file_is_idealised(file) && !isnan(minutes_of_date(date.text)))
            snprintf(place->date, sizeof place->date, "%.10s %.5s UTC", date.text, date.text + 11);
    }
    return PILEUS_OK;
}

static pileus_status add_file(frame_list *list, const char *path, pileus_error *error) {
    wrf_file file;
    TRY(wrf_open_any(&file, path, error));
    const pileus_status status = add_times(list, &file, error);
    wrf_close(&file);
    return status;
}

static int is_history(const struct dirent *entry) {
    return strncmp(entry->d_name, HISTORY_PREFIX, strlen(HISTORY_PREFIX)) == 0 &&
           !strstr(entry->d_name, ".png") && !strstr(entry->d_name, ".svg");
}

pileus_status frames_add(frame_list *list, const char *path, pileus_error *error) {
    if (!path_is_folder(path))
        return add_file(list, path, error);
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_history, alphasort);
    if (count < 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    pileus_status status =
        count > 0 ? PILEUS_OK
                  : FAIL(error, PILEUS_ERROR_INPUT,
                         "%s holds no %s* files; name the folder that a run wrote, or a file in it",
                         path, HISTORY_PREFIX);
    for (int e = 0; e < count; e++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s/%s", path, entries[e]->d_name);
        THEN(status, add_file(list, file, error));
        free(entries[e]);
    }
    free(entries);
    return status;
}

static void keep_frames(frame_list *list, int count) {
    while (list->count > count)
        free(list->frames[--list->count].path);
}

/* Whether the frames from `first` on can belong with those before. Unknown times cannot. */
static bool goes_on(const frame_list *list, int first) {
    bool fits = true;
    for (const frame_place *a = list->frames; a < list->frames + first && fits; a++)
        for (const frame_place *b = list->frames + first; b < list->frames + list->count; b++)
            fits = fits && a->grid == b->grid && !b->is_of_another_case &&
                   fabs(a->minutes - b->minutes) > 0.0;
    return fits;
}

pileus_status frames_add_run(frame_list *list, const char *const *paths, int *count,
                             pileus_error *error) {
    for (int p = 0; p < *count; p++) {
        const int before = list->count;
        TRY(frames_add(list, paths[p], error));
        if (p > 0 && !goes_on(list, before)) {
            keep_frames(list, before);
            *count = p;
        }
    }
    return PILEUS_OK;
}

void frames_free(frame_list *list) {
    keep_frames(list, 0);
    free(list->frames);
    free(list->settings);
    *list = (frame_list){0};
}

pileus_status frames_choose(const frame_list *list, long time, double minutes,
                            const frame_place **chosen, pileus_error *error) {
    if (minutes < 0.0 && (time >= list->count || time < -list->count))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--time %ld is not in the input, whose times are numbered 0 to %d; for a time "
                    "in minutes use --minutes",
                    time, list->count - 1);
    *chosen = &list->frames[minutes >= 0.0 ? 0 : time < 0 ? time + list->count : time];
    if (minutes < 0.0)
        return PILEUS_OK;
    for (int f = 1; f < list->count; f++)
        if (fabs(list->frames[f].minutes - minutes) < fabs((*chosen)->minutes - minutes))
            *chosen = &list->frames[f];
    if (isnan((*chosen)->minutes))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s has neither Times nor XTIME; use --time, not --minutes", (*chosen)->path);
    if (fabs((*chosen)->minutes - minutes) > 1.0 / 60.0)
        return FAIL(
            error, PILEUS_ERROR_INPUT,
            "there is no frame at %g minutes; they run from %g to %g, and the nearest is at %g",
            minutes, list->frames[0].minutes, list->frames[list->count - 1].minutes,
            (*chosen)->minutes);
    return PILEUS_OK;
}
