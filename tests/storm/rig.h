/* A storm model for a test, which gives up on any error that it does not ask for. */
#ifndef TESTS_STORM_RIG_H
#define TESTS_STORM_RIG_H

#include "src/case/levels.h"
#include "src/storm/ground/ground.h"
#include "src/storm/model.h"
#include "tests/support/suite.h"

typedef struct storm_rig {
    const rank_team *team;
    hardware_request hardware;
    bool balance;
    storm_case storm; /* a test may change it before rig_create() */
    rank_engine engine;
    storm_model *model;
    storm_state *state; /* and this before rig_begin() */
} storm_rig;

/* Runs the tests on MPI's ranks, quietly and with a store of rates that is thrown away. */
extern rank_team world;
int rig_run_suite(const test_case *tests, int count, int argc, char **argv);

/* `folder` is within input/, or absolute. `sets` are KEY=VALUE, with spaces between them. The rig
 * is for one thread of the CPU. */
void rig_load(storm_rig *rig, const rank_team *team, const char *folder, const char *sets);

/* With made-up rates, the same for every device. So nothing is calibrated, which would follow the
 * wall clock, and only a run's own times tell devices apart. */
void rig_open_engine(storm_rig *rig);

void rig_create(storm_rig *rig); /* opens the engine too */
void rig_begin(storm_rig *rig);
void rig_start(storm_rig *rig); /* both */
void rig_close(storm_rig *rig);

/* Where the model goes back, these take the steps again. */
pileus_status rig_try_step(storm_rig *rig);
void rig_run_to(storm_rig *rig, double seconds);
storm_statistics rig_survey(storm_rig *rig);
pileus_status rig_try_fetch(storm_rig *rig);
void rig_fetch(storm_rig *rig);

static inline const field_table *rig_table(const storm_rig *rig) {
    return rig->state->fields.table;
}

/* For each square metre, as the kernels and the microphysics reckon it. */
static inline double cell_mass(case_column column, int k) {
    return (double)(float)air_in_cell(column, k).density * (double)(float)layer_depth(column, k);
}

/* The row of a field that the case has. */
int rig_field(const storm_rig *rig, const char *name);

/* In the host's copy, by the domain's indices. A field by column is that on the ground. */
float *rig_at(const storm_rig *rig, int field, int x, int y, int z);

/* After a fetch: this rank's cells of the ground, in the window and behind it. */
void rig_visit_ground(const storm_rig *rig, void (*visit)(ground_cell cell, void *sum), void *sum);

/* Of all the fields, with the diagnostics and the ground, and of the statistics. It fetches. */
uint64_t rig_fingerprint(storm_rig *rig);

/* After rig_begin(), for a test that counts: the wall clock then brings no copy to the host. */
void rig_forgo_copies(storm_rig *rig);

void rig_step_to(storm_rig *rig, int step);

/* The fingerprint at that step, after which the rig is closed; and that of the supercell with those
 * settings on one CPU. */
uint64_t rig_finish_at(storm_rig *rig, int step);
uint64_t rig_hosts_bits(const char *sets, int step);

/* The first `size` ranks of the world. False on the others. */
bool team_of_first(int size, rank_team *team);
void team_dissolve(rank_team *team);

/* NOLINTBEGIN(bugprone-macro-parentheses): x, y and z are names to declare. */
#define FOR_EACH_POINT(rig, field, x, y, z)                                                        \
    for (int y = (rig)->state->fields.layout.box.y; y < rig_end(rig, field, AXIS_Y); y++)          \
        for (int z = 0; z < rig_end(rig, field, AXIS_Z); z++)                                      \
            for (int x = (rig)->state->fields.layout.box.x; x < rig_end(rig, field, AXIS_X); x++)
/* NOLINTEND(bugprone-macro-parentheses) */

int rig_end(const storm_rig *rig, int field, int axis);

#endif
