#include "src/plot/order.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/io/numbers.h"
#include "src/io/pending_file.h"
#include "src/plot/frames.h"

enum { LONGEST_TITLE = 200, USUAL_DPI = 200 };

bool is_table(const char *path) {
    return has_extension(path, ".csv") || has_extension(path, ".tsv") ||
           has_extension(path, ".txt");
}

static pileus_status split_names(const char *option, const char *text, name_list *list,
                                 pileus_error *error) {
    for (const char *rest = text; rest; list->count++) {
        rest += strspn(rest, " ");
        size_t length = strcspn(rest, ",");
        const char *next = rest[length] ? rest + length + 1 : NULL;
        while (length > 0 && rest[length - 1] == ' ')
            length--;
        if (list->count == MOST_NAMES || length == 0 || length >= sizeof(short_text))
            return FAIL(
                error, PILEUS_ERROR_INPUT,
                "--%s takes 1 to %d names of under %zu bytes, with commas between them, not '%s'",
                option, MOST_NAMES, sizeof(short_text), text);
        list->name[list->count] = text_of("%.*s", (int)length, rest);
        rest = next;
    }
    return PILEUS_OK;
}

/* Exactly `count` numbers, with commas between them. */
static bool split_numbers(const char *text, int count, double *numbers) {
    name_list words = {0};
    bool valid = split_names("", text, &words, NULL) == PILEUS_OK && words.count == count;
    for (int n = 0; n < count && valid; n++) {
        const char *word = words.name[n].text;
        valid = parse_real((text_span){word, word + strlen(word)}, (number_style){0}, &numbers[n]);
    }
    return valid;
}

static pileus_status parse_place(const char *option, const char *text, double *place,
                                 pileus_error *error) {
    *place = NAN;
    return !text || split_numbers(text, 1, place)
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_INPUT, "--%s must be a number of km, as in 1.5, not '%s'",
                      option, text);
}

static bool split_intervals(const char *text, int count, interval *intervals) {
    double bounds[4] = {0.0};
    bool valid = !text || split_numbers(text, 2 * count, bounds);
    for (int n = 0; n < count; n++) {
        const double low = bounds[2 * n], high = bounds[2 * n + 1],
                     size = fmax(fabs(low), fabs(high));
        intervals[n] = (interval){low, high};
        valid = valid && (!text || (high - low > 1e-7 * size && size > 1e-30 && size < 1e30));
    }
    return valid;
}

static pileus_status parse_options(const plot_options *o, plot_order *order, pileus_error *error) {
    TRY(split_names("field", o->field, &order->fields, error));
    TRY(split_names("labels", o->labels, &order->labels, error));
    TRY(parse_place("height", o->height, &order->height, error));
    TRY(parse_place("at", o->at, &order->at, error));
    if (!split_intervals(o->range, 1, &order->range))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--range must be two rising numbers, as in -10,10, not '%s'", o->range);
    if (!split_intervals(o->window, 2, order->window))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--window must be LEFT,RIGHT,BOTTOM,TOP in km, each pair rising, as in "
                    "40,100,0,15, not '%s'",
                    o->window);
    order->along = !o->along ? -1 : strcasecmp(o->along, "x") == 0 ? ALONG_X : ALONG_Y;
    if (order->along == ALONG_Y && strcasecmp(o->along, "y") != 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "--along must be x or y, not '%s'", o->along);
    if (o->title && strlen(o->title) > LONGEST_TITLE)
        return FAIL(error, PILEUS_ERROR_INPUT, "--title has %zu bytes; the limit is %d",
                    strlen(o->title), LONGEST_TITLE);
    return PILEUS_OK;
}

static pileus_status choose_kind(const plot_request *request, plot_kind *kind,
                                 pileus_error *error) {
    const plot_options *o = &request->options;
    *kind = o->kind;
    for (int i = 0; i < request->input_count; i++) {
        const char *path = request->inputs[i];
        const plot_kind needed = is_table(path)                 ? PLOT_SERIES
                                 : has_extension(path, ".json") ? PLOT_BENCH
                                                                : *kind;
        if (*kind != PLOT_AUTO && needed != *kind)
            return FAIL(error, PILEUS_ERROR_INPUT, "%s can be drawn only with --kind %s", path,
                        needed == PLOT_SERIES ? "series" : "bench");
        *kind = needed;
        if (paths_are_same(path, request->output))
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "the picture would replace %s; name another file", path);
    }
    if (*kind == PLOT_AUTO)
        *kind = o->along || o->at ? PLOT_SECTION : o->height ? PLOT_MAP : PLOT_AUTO;
    return PILEUS_OK;
}

/* An option that would be ignored is a misunderstanding. */
static pileus_status check_options_apply(const plot_order *order, pileus_error *error) {
    static const char *const PICTURES[] = {"a map or section", "a radar map", "a section",
                                           "a map of rain",    "a map",       "a time series",
                                           "a benchmark chart"};
    const plot_options *o = &order->request->options;
    const plot_kind kind = order->kind;
    const bool is_chart = kind == PLOT_SERIES || kind == PLOT_BENCH;
    const struct {
        const char *name;
        bool given, applies;
    } options[] = {
        {"--field", o->field != NULL,
         kind != PLOT_RADAR && kind != PLOT_RAIN && kind != PLOT_BENCH},
        {"--field with several names", order->fields.count > 1, kind == PLOT_SERIES},
        {"--labels", o->labels != NULL, is_chart},
        {"--height", o->height != NULL, kind == PLOT_RADAR || kind == PLOT_MAP},
        {"--along", o->along != NULL, kind == PLOT_SECTION},
        {"--at", o->at != NULL, kind == PLOT_SECTION},
        {"--window", o->window != NULL, !is_chart},
        {"--range", o->range != NULL, kind != PLOT_BENCH},
        {"--time", order->request->time != -1, !is_chart},
        {"--minutes", order->request->minutes >= 0.0, !is_chart},
    };
    for (int n = 0; n < COUNT_OF(options); n++)
        if (options[n].given && !options[n].applies)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "%s has no meaning for %s; leave it out, or choose another --kind",
                        options[n].name, PICTURES[kind]);
    if (order->request->time != -1 && order->request->minutes >= 0.0)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--time and --minutes both choose the frame; give one");
    return PILEUS_OK;
}

pileus_status order_make(const plot_request *request, plot_order *order, pileus_error *error) {
    const plot_options *o = &request->options;
    *order = (plot_order){.request = request,
                          .file = {request->output, o->dpi > 0 ? o->dpi : USUAL_DPI},
                          .title = o->title,
                          .plain = o->plain};
    TRY(parse_options(o, order, error));
    TRY(choose_kind(request, &order->kind, error));
    TRY(check_options_apply(order, error));
    return picture_check(order->file, error);
}

/* The last `parts` names in the path, with no extension. A run is known by its folder. */
static short_text path_ending(const char *path, int parts) {
    char whole[PATH_MAX];
    if (!realpath(path, whole))
        snprintf(whole, sizeof whole, "%s", path);
    char *name = strrchr(whole, '/');
    if (name && name > whole &&
        (strcmp(name, "/stats.csv") == 0 || strncmp(name, "/wrfout_", strlen("/wrfout_")) == 0))
        *name = '\0';
    else if (is_table(whole) || has_extension(whole, ".json") || has_extension(whole, ".nc"))
        *strrchr(whole, '.') = '\0';
    const char *first = whole + strlen(whole);
    while (first > whole && (first[-1] != '/' || --parts > 0))
        first--;
    return text_of("%s", first);
}

pileus_status order_labels(const plot_order *order, const char *const *paths, int count,
                           name_list *labels, pileus_error *error) {
    enum { MOST_PARTS = 3 };
    *labels = order->labels;
    if (count > MOST_NAMES)
        return FAIL(error, PILEUS_ERROR_INPUT, "one chart holds at most %d inputs, not %d",
                    MOST_NAMES, count);
    if (labels->count > 0 && labels->count != count)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--labels must give a name for each of %d inputs, and gives %d", count,
                    labels->count);
    for (; labels->count < count; labels->count++) {
        const char *path = paths[labels->count];
        int parts = 1;
        for (int other = 0; other < count; other++)
            while (other != labels->count && parts < MOST_PARTS &&
                   strcmp(path_ending(path, parts).text, path_ending(paths[other], parts).text) ==
                       0)
                parts++;
        labels->name[labels->count] = path_ending(path, parts);
    }
    return PILEUS_OK;
}
