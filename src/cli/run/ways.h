/* The ways of pileus run besides a lone run. Like commands, they are collective. */
#ifndef CLI_RUN_WAYS_H
#define CLI_RUN_WAYS_H

#include "src/cli/run/report.h"
#include "src/study/study.h"

static inline study_request study_request_of(const cli_options *o, bool only_checks) {
    return (study_request){run_request_of(o), o->varies, o->vary_count, only_checks};
}

/* Collective. A resume needs no --vary to be of a study. */
static inline bool is_of_a_study(const cli_options *o, const rank_team *team) {
    return o->vary_count > 0 || team_any(team, team->rank == 0 && folder_holds_study(o->output));
}

/* study.c */
command_function command_study;

/* Opens the study, and refuses a --json that would replace one of its files. */
pileus_status open_study(const cli_options *options, bool only_checks, const rank_team *team,
                         storm_study *study, pileus_error *error);

/* Prints the heading of a table of members, for -1, or the start of a member's row. */
typedef struct member_columns {
    int width[MOST_VARIED];
} member_columns;

member_columns member_columns_of(const storm_study *study);
void print_member(const storm_study *study, const member_columns *columns, int member);

/* dry_run.c */
command_function command_dry_run;

#endif
