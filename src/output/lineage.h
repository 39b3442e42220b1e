/* What a replay must know of a run besides its case. The run's record holds it. */
#ifndef OUTPUT_LINEAGE_H
#define OUTPUT_LINEAGE_H

#include <stdbool.h>

/* A hash of the compiler and of the model's sources. */
extern const char BUILD_ID[];

#define SEVERAL_BUILDS "several"

/* A resume with another time step. A checkpoint is kept from that moment. */
typedef struct step_change {
    double minutes;
    const char *before; /* KEY=VALUE for each key of the step up to there, with blanks between */
} step_change;

/* What a run lacks is NULL, or 0. */
typedef struct run_lineage {
    const char *build;

    const char *from; /* the run of which this is a replay or a branch */
    double at;
    const char *changes; /* the physics that a branch has changed */

    /* The case alone does not lead to the state at `origin` minutes: that came from another run, a
     * file or the library's caller. The checkpoint ORIGIN_NAME has it. */
    bool has_origin;
    double origin;

    step_change *step_changes; /* in the order of time */
    int step_change_count;
} run_lineage;

#endif
