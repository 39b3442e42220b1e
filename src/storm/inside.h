/* The inside of a storm model, which model.c and placing.c share. All of it is collective. */
#ifndef STORM_INSIDE_H
#define STORM_INSIDE_H

#include "src/storm/core.h"
#include "src/storm/peak.h"
#include "src/storm/shares.h"

/* What a rank tells the others after each piece of work. */
typedef struct rank_news {
    bool has_failed, lost_gpu, wants_to_stop, wants_to_save, wants_copy, has_new_rates, was_cold;
    double seconds[STORM_WORKS];
    plane_peak courant;
    worker_model worker[STORM_WORKS];
} rank_news;

struct storm_model {
    rank_engine *engine;
    const rank_team *team;
    const storm_case *storm;
    bool balances;
    bool may_go_back; /* some rank has a GPU that it may give up */

    workplace host, place;
    pressure_solver solver;
    storm_core core;
    storm_shares shares;

    /* Where the run may go back, a fetch fills the second copy, and then they swap. */
    host_copy copy, second_copy;
    sheet reflectivity, on_ground;
    storm_ground ground;
    double copied_at; /* by the wall clock */
    storm_state state;
    int64_t first_step; /* which the state's head start belongs to */

    rank_news own, *news;
    bool wants_move, wants_copy, wants_to_stop, wants_to_save;
    bool is_cold; /* the next step is the first to touch the host's fresh arrays */
    double courant;
    double worked_seconds, held_seconds; /* of all ranks that had work; the second with waiting */
    storm_usage usage;
};

/* Ends a piece of work, and tells every rank how it went. If any has lost its GPU it sets *lost,
 * and the work counts for nothing. */
pileus_status model_share_news(storm_model *model, bool *lost, pileus_error *error);

/* Splits the work by the devices' rates, and makes the core from the host's copy. */
pileus_status model_place_afresh(storm_model *model, pileus_error *error);

/* After a fetch: moves columns or modes, if the proposal stands. */
pileus_status model_rebalance(storm_model *model, pileus_error *error);

/* Sets *lost as above, and then the host's copy is the earlier one. */
pileus_status model_copy_to_host(storm_model *model, bool reflectivity, bool *lost,
                                 pileus_error *error);

pileus_status model_check_memory(const storm_model *model, column_box columns, column_box modes,
                                 pileus_error *error);

/* These two are not collective. The second leaves only the host's copy and the factors. */
void model_show_copy(storm_model *model);
void model_take_down(storm_model *model);

#endif
