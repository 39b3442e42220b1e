/* pileus bench compare */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/device/rates/rate.h"

typedef struct report_side {
    const char *path;
    json_t *report, *rows;
    char only_backend[64]; /* if set, the other back ends are left out and rows match without it */
} report_side;

static pileus_status load_side(report_side *side, pileus_error *error) {
    TRY(report_load(side->path, &side->report, error));
    side->rows = json_object_get(side->report, "results");
    return report_check_results(side->path, side->report, error);
}

static pileus_status keep_backend(report_side *side, const char *name, size_t length,
                                  pileus_error *error) {
    snprintf(side->only_backend, sizeof side->only_backend, "%.*s", (int)length, name);
    for (size_t i = json_array_size(side->rows); i-- > 0;)
        if (strcmp(report_string(json_array_get(side->rows, i), "backend"), side->only_backend) !=
            0)
            json_array_remove(side->rows, i);
    if (json_array_size(side->rows) == 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s has no results of the back end '%s'", side->path,
                    side->only_backend);
    return PILEUS_OK;
}

/* NULL if it has several. */
static const char *sole_backend(const report_side *side) {
    const char *first = report_string(json_array_get(side->rows, 0), "backend");
    for (size_t i = 1; i < json_array_size(side->rows); i++)
        if (strcmp(report_string(json_array_get(side->rows, i), "backend"), first) != 0)
            return NULL;
    return first;
}

static pileus_status choose_backends(report_side *a, report_side *b, const char *given,
                                     pileus_error *error) {
    const char *comma = given ? strchr(given, ',') : NULL;
    if (given && !comma)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--backends must be two names, as in cpu,cuda, not '%s'", given);
    const char *of_a = given ? given : sole_backend(a), *of_b = given ? comma + 1 : sole_backend(b);
    if (!of_a || !of_b)
        return PILEUS_OK;
    TRY(keep_backend(a, of_a, strcspn(of_a, ","), error));
    return keep_backend(b, of_b, strlen(of_b), error);
}

static bool rows_match(const json_t *a, const json_t *b, bool any_backend) {
    return strcmp(report_string(a, "kernel"), report_string(b, "kernel")) == 0 &&
           report_number(a, "size") == report_number(b, "size") &&
           (any_backend || strcmp(report_string(a, "backend"), report_string(b, "backend")) == 0);
}

static pileus_status timings_of(const json_t *row, timing_set *set, pileus_error *error) {
    const json_t *steps = json_object_get(row, "step_us");
    set->count = (int)json_array_size(steps);
    TRY(ALLOCATE(set->values, set->count, error));
    for (int i = 0; i < set->count; i++)
        set->values[i] = json_number_value(json_array_get(steps, (size_t)i));
    return PILEUS_OK;
}

static json_t *row_key(const json_t *row) {
    return json_pack("{ss sf ss}", "kernel", report_string(row, "kernel"), "size",
                     report_number(row, "size"), "backend", report_string(row, "backend"));
}

static pileus_status add_pair(json_t *pairs, const json_t *of_a, const json_t *of_b,
                              pileus_error *error) {
    timing_set a = {NULL, 0}, b = {NULL, 0};
    const bool read =
        timings_of(of_a, &a, error) == PILEUS_OK && timings_of(of_b, &b, error) == PILEUS_OK;
    if (read) {
        const timing_ratio r = compare_timings(a, b);
        const bool simulated = json_is_true(json_object_get(of_a, "simulated")) ||
                               json_is_true(json_object_get(of_b, "simulated"));
        json_t *pair = row_key(of_a);
        json_object_update_new(
            pair, json_pack("{ss sf sf sf s[ff] sb}", "backend_b", report_string(of_b, "backend"),
                            "median_a_us", r.median_a, "median_b_us", r.median_b, "ratio", r.ratio,
                            "interval", r.low, r.high, "simulated", simulated));
        json_object_set_new(pair, "few_samples", json_boolean(a.count < 3 || b.count < 3));
        json_array_append_new(pairs, pair);
    }
    free(a.values);
    free(b.values);
    return read ? PILEUS_OK : PILEUS_ERROR_MEMORY;
}

/* Takes the matched rows out of B, which leaves those that only it has. */
static pileus_status pair_rows(const report_side *a, const report_side *b, json_t *comparison,
                               pileus_error *error) {
    for (size_t i = 0; i < json_array_size(a->rows); i++) {
        const json_t *row = json_array_get(a->rows, i);
        size_t j = 0;
        while (j < json_array_size(b->rows) &&
               !rows_match(row, json_array_get(b->rows, j), a->only_backend[0]))
            j++;
        if (j < json_array_size(b->rows))
            TRY(add_pair(json_object_get(comparison, "rows"), row, json_array_get(b->rows, j),
                         error));
        else
            json_array_append_new(json_object_get(comparison, "only_a"), row_key(row));
        json_array_remove(b->rows, j);
    }
    for (size_t j = 0; j < json_array_size(b->rows); j++)
        json_array_append_new(json_object_get(comparison, "only_b"),
                              row_key(json_array_get(b->rows, j)));
    return PILEUS_OK;
}

static void print_side(const char *letter, const report_side *side) {
    const json_t *first_rank = json_array_get(json_object_get(side->report, "ranks"), 0);
    printf("%s: %s  %s  %s  %s\n", letter, side->path, report_string(first_rank, "name"),
           report_string(json_object_get(side->report, "build"), "compiler"), side->only_backend);
}

static void print_key(const json_t *row) {
    printf("%-14s %12.0f  %-15s", report_string(row, "kernel"), report_number(row, "size"),
           report_string(row, "backend"));
}

static void print_unmatched(const json_t *rows, const char *letter) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        print_key(json_array_get(rows, i));
        printf(" only in %s\n", letter);
    }
}

/* A row fails the gate if B is more than `percent` slower, and noise cannot explain B being slower.
 */
static int judge_rows(json_t *comparison, double percent) {
    const json_t *rows = json_object_get(comparison, "rows");
    double log_sum = 0.0;
    int slower = 0;
    printf("\n%-14s %12s  %-15s %12s %12s %7s  %s\n", "kernel", "size", "back end", "A median us",
           "B median us", "B/A", "95% interval");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *interval = json_object_get(row, "interval");
        const double ratio = report_number(row, "ratio"),
                     low = json_number_value(json_array_get(interval, 0));
        const bool fails = percent >= 0.0 && ratio > 1.0 + 0.01 * percent && low > 1.0;
        print_key(row);
        printf(" %12.1f %12.1f %7.3f  %.3f to %.3f%s%s%s\n", report_number(row, "median_a_us"),
               report_number(row, "median_b_us"), ratio, low,
               json_number_value(json_array_get(interval, 1)),
               json_is_true(json_object_get(row, "few_samples")) ? " (too few steps to trust it)"
                                                                 : "",
               json_is_true(json_object_get(row, "simulated")) ? "  simulated" : "",
               fails ? "  SLOWER" : "");
        log_sum += log(ratio);
        slower += fails;
    }
    print_unmatched(json_object_get(comparison, "only_a"), "A");
    print_unmatched(json_object_get(comparison, "only_b"), "B");
    if (json_array_size(rows) > 0) {
        const double mean = exp(log_sum / (double)json_array_size(rows));
        json_object_set_new(comparison, "geometric_mean", json_real(mean));
        printf("\nThe geometric mean of B/A is %.3f; above 1, B is slower.\n", mean);
    }
    return slower;
}

static pileus_status compare_sides(const cli_options *options, report_side *a, report_side *b,
                                   json_t *comparison, pileus_error *error) {
    TRY(load_side(a, error));
    TRY(load_side(b, error));
    TRY(choose_backends(a, b, options->backends, error));
    json_object_update_new(comparison, json_pack("{s[] s[] s[]}", "rows", "only_a", "only_b"));
    TRY(pair_rows(a, b, comparison, error));
    print_side("A", a);
    print_side("B", b);
    json_object_set_new(comparison, "slower_rows",
                        json_integer(judge_rows(comparison, options->fail_slower)));
    if (options->fail_slower >= 0.0 && json_array_size(json_object_get(comparison, "rows")) == 0)
        return FAIL(
            error, PILEUS_ERROR_INPUT,
            "%s and %s have no kernel and size in common, so --fail-slower has nothing to check",
            a->path, b->path);
    return PILEUS_OK;
}

pileus_status command_bench_compare(const cli_options *options, const rank_team *team,
                                    pileus_error *error) {
    report_side a = {.path = options->inputs[0]}, b = {.path = options->inputs[1]};
    json_t *report = report_begin(team, NULL, NO_GPU, 1.0 / team->size);
    pileus_status status = team_agree(
        team, team->rank == 0 ? compare_sides(options, &a, &b, report, error) : PILEUS_OK, error);
    const double slower = team_max(team, report_number(report, "slower_rows"));
    THEN(status, report_finish(json_incref(report), options, team, error));
    if (status == PILEUS_OK && slower > 0.0)
        status =
            FAIL(error, PILEUS_ERROR_RESULT, "%s is more than %g%% slower than %s in %.0f row%s",
                 b.path, options->fail_slower, a.path, slower, slower > 1.0 ? "s" : "");
    json_decref(report);
    json_decref(a.report);
    json_decref(b.report);
    return status;
}
