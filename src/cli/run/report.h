/* What pileus run says at its end, and shares with pileus bench storm. */
#ifndef CLI_RUN_REPORT_H
#define CLI_RUN_REPORT_H

#include "src/cli/report.h"
#include "src/run/run.h"

typedef struct phase_label {
    const char *key, *heading;
} phase_label;

extern const phase_label PHASE_LABELS[STORM_PHASES];

double storm_cells(const storm_case *storm);

/* This rank's share of the columns. */
double storm_share(const storm_case *storm, const storm_state *state);

/* The report's `input`. */
json_t *storm_to_json(const cli_options *options, const storm_case *storm);

/* Collective. Rank 0 prints the report, writes it if --json was given, and alone can fail. */
pileus_status run_report(const storm_run *run, const cli_options *options, pileus_error *error);

#endif
