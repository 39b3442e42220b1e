/* STUDY/members.csv, as RFC 4180 has it. Nothing in it depends on the ranks or the clock. */
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "src/io/numbers.h"
#include "src/io/pending_file.h"
#include "src/io/report_file.h"
#include "src/study/parts.h"

/* The table is written again only once it is a second old for every so many members. */
enum { MEMBERS_A_SECOND = 50 };

json_t *study_results(const storm_study *study) {
    json_t *rows = json_array();
    for (int m = 0; m < study->members; m++) {
        json_t *values = json_object();
        for (int k = 0; k < study->varied_count; k++)
            json_object_set_new(values, study->varied[k].name,
                                report_text(member_value(study, m, k).text));
        json_t *row = json_pack("{ss so}", "folder", member_name(study, m).text, "values", values);
        if (study->kept_case)
            json_object_update_new(row, result_read(study, m));
        json_object_del(row, "ending");
        json_array_append_new(rows, row);
    }
    return rows;
}

/* A spreadsheet would take some texts for formulae, unless an apostrophe comes first. */
static void print_text(FILE *stream, const char *text) {
    double number = 0.0;
    const bool is_formula = *text && strchr("=+-@\t\r", *text) &&
                            !parse_real(span_of(text), (number_style){0}, &number);
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    fprintf(stream, ",%s%s", quote, is_formula ? "'" : "");
    for (const char *c = text; *c; c++)
        fprintf(stream, *c == '"' ? "\"%c" : "%c", *c);
    fputs(quote, stream);
}

static void print_number(FILE *stream, const json_t *row, const char *key) {
    fputc(',', stream);
    if (json_is_number(json_object_get(row, key)))
        fprintf(stream, "%.12g", report_number(row, key));
}

static void print_heading(FILE *stream, const storm_study *study) {
    fputs("folder", stream);
    for (int k = 0; k < study->varied_count; k++)
        print_text(stream, study->varied[k].name);
    fputs(",status,minutes", stream);
    for (int e = 0; e < STUDY_EXTREME_COUNT; e++)
        print_text(stream, STUDY_EXTREMES[e].column);
    fputs(",message\n", stream);
}

typedef struct member_table {
    const storm_study *study;
    const json_t *rows;
} member_table;

/* A member takes one line, though its message may have several. */
static bool print_table(FILE *stream, const void *data) {
    const member_table *table = data;
    const storm_study *study = table->study;
    print_heading(stream, study);
    for (int m = 0; m < study->members; m++) {
        const json_t *row = json_array_get(table->rows, (size_t)m);
        fputs(report_string(row, "folder"), stream);
        for (int k = 0; k < study->varied_count; k++)
            print_text(stream, member_value(study, m, k).text);
        print_text(stream, report_string(row, "status"));
        print_number(stream, row, "minutes");
        for (int e = 0; e < STUDY_EXTREME_COUNT; e++)
            print_number(stream, row, STUDY_EXTREMES[e].column);
        text_value message = formatted("%s", report_string(row, "message"));
        for (char *end = message.text; (end = strchr(end, '\n'));)
            *end = ' ';
        print_text(stream, message.text);
        fputc('\n', stream);
    }
    return !ferror(stream);
}

pileus_status table_check(const storm_study *study, pileus_error *error) {
    const text_value path = folder_path(study->folder, STUDY_TABLE_NAME);
    text_value own = {""}, found = {""};
    AUTO(close_stream) FILE *file = fopen(path.text, "r");
    AUTO(close_stream) FILE *heading = fmemopen(own.text, sizeof own.text - 1, "w");
    if (!heading)
        return OUT_OF_MEMORY(error);
    print_heading(heading, study);
    if (!file || !fgets(found.text, sizeof found.text, file) ||
        (fflush(heading) == 0 && strcmp(own.text, found.text) == 0))
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "%s has been changed by another program, and the study would replace it; "
                     "give it another name",
                     path.text);
}

pileus_status study_write_table(const storm_study *study, const json_t *results,
                                pileus_error *error) {
    pileus_status status = table_check(study, error);
    THEN(status, pending_write_stream(folder_path(study->folder, STUDY_TABLE_NAME).text,
                                      print_table, &(member_table){study, results}, error));
    return status == PILEUS_OK ? PILEUS_OK : PILEUS_ERROR_WRITE;
}

/* The table is written once more at the end, which is where a failure is reported. */
void table_refresh(const storm_study *study) {
    struct stat file;
    if (stat(folder_path(study->folder, STUDY_TABLE_NAME).text, &file) == 0 &&
        labs(time(NULL) - file.st_mtime) < study->members / MEMBERS_A_SECOND)
        return;
    json_auto_t *results = study_results(study);
    pileus_error ignored;
    study_write_table(study, results, &ignored);
}

typedef struct member_tally {
    int finished, failed, first_failed;
} member_tally;

static member_tally count_members(const json_t *results) {
    member_tally tally = {0};
    for (int m = (int)json_array_size(results) - 1; m >= 0; m--) {
        const json_t *row = json_array_get(results, (size_t)m);
        tally.finished += result_is(row, MEMBER_FINISHED);
        tally.failed += result_is(row, MEMBER_FAILED);
        tally.first_failed = result_is(row, MEMBER_FAILED) ? m : tally.first_failed;
    }
    return tally;
}

bool study_is_finished(const json_t *results) {
    return count_members(results).finished == (int)json_array_size(results);
}

/* A study that has members left to run is stopped, whatever has failed, so that it is requeued. */
pileus_status study_judge(const storm_study *study, const json_t *results, bool was_stopped,
                          pileus_error *error) {
    const member_tally tally = count_members(results);
    if (tally.finished == study->members)
        return PILEUS_OK;
    if (was_stopped && tally.finished + tally.failed < study->members)
        return FAIL(error, PILEUS_STOPPED,
                    "stopped by a signal, with %d of %d members finished and %d failed; go on with "
                    "pileus run --resume -o %s",
                    tally.finished, study->members, tally.failed, study->folder);
    return FAIL(error, PILEUS_ERROR_RESULT, "%d of %d members failed; see %s. For %s: %s",
                study->members - tally.finished, study->members,
                folder_path(study->folder, STUDY_TABLE_NAME).text,
                member_name(study, tally.first_failed).text,
                report_string(json_array_get(results, (size_t)tally.first_failed), "message"));
}
