/* What the commands' reports have in common. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <jansson.h>

#include "base/text.h"
#include "src/balance/timeline.h"
#include "src/cli/options/options.h"
#include "src/io/report_file.h"
#include "src/parallel/gpu_messages.h"

/* Collective. Refuses a --json that cannot be written. */
pileus_status report_probe_path(const cli_options *options, const rank_team *team,
                                pileus_error *error);

/* Whether --json lies in the run's folder, which need not exist yet. */
bool report_is_in_folder(const cli_options *options);

/* Collective. The keys that every report has: the versions, the build, and `ranks`. Ranks other
 * than 0 get NULL, on which Jansson's setters do nothing. `hardware` is NULL for a command that
 * uses no device. Keep it in a json_auto_t, which frees it. */
json_t *report_begin(const rank_team *team, const rank_hardware *hardware, int gpu, double share);

/* Says which way the GPUs' messages go, if there are any. */
void report_print_path(message_path path);

/* For rank 0. Writes it if --json was given. */
pileus_status report_write(json_t *report, const cli_options *options, pileus_error *error);

/* Collective. Gives each rank's entry in `ranks` the key, with that rank's value. */
void report_add_to_ranks(json_t *report, const rank_team *team, const char *key, double value);

/* Collective. Adds `busy_s` and `waiting_s` to the ranks, and adds `imbalance` and `moves`. */
void report_add_balance(json_t *report, const rank_team *team, const run_timeline *timeline);

/* The table of a run's ranks, with a second share beside that of the columns. */
void report_print_ranks(const json_t *report, const char *heading, const char *share_key);

static inline bool report_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static inline const char *plural(double count) {
    return count == 1.0 ? "" : "s";
}

#endif
