/* Who has which columns and which modes. The ranks wait for each other between the two kinds of
 * work, so each kind has its own balancer. To that of the modes they are the rows of a domain one
 * column wide. Every rank comes to the same decisions. */
#ifndef STORM_SHARES_H
#define STORM_SHARES_H

#include "src/balance/balancer.h"
#include "src/storm/host_copy.h"
#include "src/storm/rates.h"

typedef struct storm_shares {
    const rank_team *team;
    cloud_map map[STORM_WORKS];
    work_balancer balancer[STORM_WORKS];
    bool proposes[STORM_WORKS];
    double *seconds; /* room for a number from each rank */
} storm_shares;

/* Even ones. Free them whatever happens, and do not move them. */
pileus_status shares_create(storm_shares *shares, const storm_case *storm, const rank_team *team,
                            pileus_error *error);
void shares_free(storm_shares *shares);

/* After a step's times have been observed: whether a move now seems worth its cost. */
bool shares_want_move(storm_shares *shares, int64_t steps_left);

/* Collective. Counts the cloud in the copy, and says whether the proposals still stand. If devices
 * are `fresh`, it proposes from their rates instead. */
bool shares_propose(storm_shares *shares, const host_copy *copy, bool fresh, int64_t steps_left);

/* The ranks' boxes once the proposals are carried out. */
const column_box *shares_proposed(const storm_shares *shares, storm_work work);

void shares_settle(storm_shares *shares, bool moved);

#endif
