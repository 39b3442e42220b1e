/* What came of each member, in a file of its own, so that no two crews write to one. */
#include <stdlib.h>

#include "base/common.h"
#include "src/io/pending_file.h"
#include "src/io/report_file.h"
#include "src/study/parts.h"

const study_extreme STUDY_EXTREMES[] = {{"w_max_ms", "updraft m/s", false},
                                        {"rain_max_mm", "rain mm", false},
                                        {"rain_total_kg", NULL, false},
                                        {"uh_max_m2s2", "helicity m2/s2", false},
                                        {"zvort_max_lowest_s1", "low vorticity 1/s", false},
                                        {"thp_min_lowest_K", "cold pool K", true},
                                        {"cold_pool_area_km2", "its area km2", false},
                                        {"cold_pool_depth_max_m", NULL, false},
                                        {"cloud_top_m", NULL, false}};
const int STUDY_EXTREME_COUNT = COUNT_OF(STUDY_EXTREMES);

text_value result_path(const storm_study *study, int member) {
    return folder_path(study->folder, formatted(STUDY_RESULTS_NAME "/%d.json", member + 1).text);
}

bool result_is(const json_t *result, const char *status) {
    return strcmp(report_string(result, "status"), status) == 0;
}

/* A member whose folder the user has removed is run again. */
json_t *result_read(const storm_study *study, int member) {
    json_t *result = json_load_file(result_path(study, member).text, 0, NULL);
    const bool is_gone = !result_is(result, MEMBER_FAILED) && !result_is(result, MEMBER_RUNNING) &&
                         !folder_has(member_folder(study, member).text, RECORD_NAME);
    if (!json_is_object(result) || is_gone) {
        json_decref(result);
        return json_pack("{ss}", "status", MEMBER_WAITING);
    }
    if (result_is(result, MEMBER_FINISHED) && report_number(result, "ending") != study->ending)
        ADD_MEMBERS(result, "{ss}", "status", MEMBER_STOPPED);
    return result;
}

/* The column's place in the heading, or -1. */
static int column_of(const char *heading, const char *name) {
    text_span rest = span_of(heading);
    for (int column = 0; rest.first; column++)
        if (span_is(span_take(&rest, ",\r\n"), name))
            return column;
    return -1;
}

static double value_at(const char *row, int column) {
    for (; column > 0 && row; column--)
        row = strchr(row, ',') ? strchr(row, ',') + 1 : NULL;
    return row && column == 0 ? strtod(row, NULL) : (double)NAN;
}

static void add_extremes(const char *path, json_t *result) {
    AUTO(close_stream) FILE *file = fopen(path, "r");
    char line[STATS_LINE_BYTES];
    const bool has_heading = file && fgets(line, sizeof line, file);
    int column[COUNT_OF(STUDY_EXTREMES)];
    double extreme[COUNT_OF(STUDY_EXTREMES)];
    for (int e = 0; e < COUNT_OF(STUDY_EXTREMES); e++) {
        column[e] = has_heading ? column_of(line, STUDY_EXTREMES[e].column) : -1;
        extreme[e] = NAN;
    }
    while (has_heading && fgets(line, sizeof line, file) && strchr(line, '\n'))
        for (int e = 0; e < COUNT_OF(STUDY_EXTREMES); e++)
            extreme[e] =
                (STUDY_EXTREMES[e].is_least ? fmin : fmax)(extreme[e], value_at(line, column[e]));
    for (int e = 0; e < COUNT_OF(STUDY_EXTREMES); e++)
        json_object_set_new(result, STUDY_EXTREMES[e].column,
                            isfinite(extreme[e]) ? json_real(extreme[e]) : json_null());
}

pileus_status result_write(const storm_study *study, int member, const char *status, json_t *result,
                           pileus_error *error) {
    ADD_MEMBERS(result, "{ss si}", "status", status, "ending", study->ending);
    add_extremes(folder_path(member_folder(study, member).text, STATS_NAME).text, result);
    const pileus_status written =
        pending_write_json(result_path(study, member).text, result, error);
    return written == PILEUS_OK ? PILEUS_OK : PILEUS_ERROR_WRITE;
}
