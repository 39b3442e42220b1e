#include "src/storm/shares.h"

#include <limits.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"

pileus_status shares_create(storm_shares *shares, const storm_case *storm, const rank_team *team,
                            pileus_error *error) {
    *shares = (storm_shares){.team = team};
    for (int work = 0; work < STORM_WORKS; work++) {
        TRY(cloud_map_create(&shares->map[work], storm_domain(storm, work), error));
        TRY(balancer_create(&shares->balancer[work], &shares->map[work], team->size, error));
    }
    return ALLOCATE(shares->seconds, team->size, error);
}

void shares_free(storm_shares *shares) {
    for (int work = 0; work < STORM_WORKS; work++) {
        balancer_free(&shares->balancer[work]);
        cloud_map_free(&shares->map[work]);
    }
    free(shares->seconds);
    shares->seconds = NULL;
}

static int as_int(int64_t steps) {
    return (int)LESSER(GREATER(steps, 0), INT_MAX);
}

bool shares_want_move(storm_shares *shares, int64_t steps_left) {
    for (int work = 0; work < STORM_WORKS; work++)
        shares->proposes[work] =
            balancer_should_move(&shares->balancer[work], 1, as_int(steps_left));
    return shares->proposes[WORK_COLUMNS] || shares->proposes[WORK_MODES];
}

static void survey_cloud(storm_shares *shares, const host_copy *copy) {
    if (!copy->field[FIELD_QC].at)
        return;
    cloud_fields cloud = {.box = copy->layout.box,
                          .stride_y = copy->layout.stride_y,
                          .stride_z = copy->layout.stride_z};
    for (int species = 0; species < COUNT_OF(cloud.condensate); species++)
        cloud.condensate[species] = copy->field[FIELD_QC + species].at;
    work_balancer *columns = &shares->balancer[WORK_COLUMNS];
    balancer_hold_estimates(columns, shares->seconds);
    cloud_map_count(&shares->map[WORK_COLUMNS], &cloud, shares->team);
    balancer_restore_estimates(columns, shares->seconds);
}

bool shares_propose(storm_shares *shares, const host_copy *copy, bool fresh, int64_t steps_left) {
    survey_cloud(shares, copy);
    for (int work = 0; work < STORM_WORKS; work++) {
        work_balancer *balancer = &shares->balancer[work];
        if (fresh) {
            shares->proposes[work] = balancer_propose_first(balancer, as_int(steps_left));
        } else if (shares->proposes[work] && !balancer_propose(balancer)) {
            shares->proposes[work] = false;
            balancer_settle(balancer, false);
        }
    }
    return shares->proposes[WORK_COLUMNS] || shares->proposes[WORK_MODES];
}

const column_box *shares_proposed(const storm_shares *shares, storm_work work) {
    return shares->proposes[work] ? shares->balancer[work].proposal : shares->balancer[work].boxes;
}

void shares_settle(storm_shares *shares, bool moved) {
    for (int work = 0; work < STORM_WORKS; work++) {
        if (shares->proposes[work])
            balancer_settle(&shares->balancer[work], moved);
        shares->proposes[work] = false;
    }
}
