/* What pileus run says at its end, and shares with the commands that check or time a case. */
#ifndef CLI_RUN_REPORT_H
#define CLI_RUN_REPORT_H

#include "src/cli/report.h"
#include "src/run/run.h"

typedef struct phase_label {
    const char *key, *heading;
} phase_label;

extern const phase_label PHASE_LABELS[STORM_PHASES];

static inline run_request run_request_of(const cli_options *o) {
    return (run_request){.input = {.folder = o->inputs[0],
                                   .sets = o->sets,
                                   .set_count = o->set_count,
                                   .minutes = o->minutes},
                         .folder = o->output,
                         .resume = o->resume,
                         .overwrite = o->overwrite,
                         .from = o->from,
                         .at = o->at};
}

double storm_cells(const storm_case *storm);

/* This rank's share of the columns. */
double storm_share(const storm_case *storm, const storm_state *state);

/* The report's `input`. */
json_t *storm_to_json(const cli_options *options, const storm_case *storm);

/* Collective. Rank 0 prints the report, writes it if --json was given, and alone can fail. */
pileus_status run_report(const storm_run *run, const cli_options *options, pileus_error *error);

#endif
