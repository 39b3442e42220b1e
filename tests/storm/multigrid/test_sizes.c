/* The grids, messages and memory of multigrid on large cases, which are described but not run. */
#include <math.h>
#include <stdlib.h>

#include "src/balance/partition.h"
#include "src/storm/pressure/modes.h"
#include "src/storm/pressure/route.h"
#include "tests/storm/rig.h"

enum { MOST_RANKS = 512 };

static void load_large(storm_rig *rig) {
    rig_load(rig, &TEAM_ALONE, "supercell",
             "e_we=2049 e_sn=2049 e_vert=101 dx=125 dy=125 time_step=0.5");
}

static void only_the_largest_grids_use_it_unasked(void) {
    storm_rig rig;
    rig_load(&rig, &TEAM_ALONE, "supercell_large", "");
    CHECK(rig.storm.pressure_depth == 0, "1024 x 1024 columns have the depth %d",
          rig.storm.pressure_depth);
    rig_close(&rig);
    load_large(&rig);
    const pressure_size size = pressure_grid_size(&rig.storm, rig.storm.pressure_depth);
    CHECK(size.nx == 128 && size.ny == 128 && size.modes < 16, "the coarsest grid is %d x %d x %d",
          size.nx, size.ny, size.modes);
    rig_close(&rig);
}

typedef struct rank_needs {
    double bytes;
    int most_messages; /* that leave or arrive in one exchange */
} rank_needs;

static rank_needs needs_of(const route_request *request) {
    const rank_team team = {.rank = request->rank, .size = request->ranks};
    flat_route route;
    MUST(flat_route_create(&route, request, &test_error));
    size_t floats = 0;
    int most = 0;
    for (int array = 0; array < ROUTE_ARRAYS; array++)
        floats += route.floats[array];
    for (const route_leg *leg = route.leg; leg < route.leg + route.legs; leg++) {
        box_exchange exchange = {.team = &team, .request = leg->exchange};
        MUST(exchange_plan(&exchange, &test_error));
        exchange_half *const halves[] = {&exchange.leaving, &exchange.arriving, &exchange.own_rows};
        for (int h = 0; h < COUNT_OF(halves); h++) {
            floats += halves[h]->floats;
            most = GREATER(most, halves[h]->message_count);
            pool_free(&halves[h]->pool);
        }
    }
    flat_route_free(&route);
    return (rank_needs){(double)(floats * sizeof(float)), most};
}

/* The first rank is a collector and holds a mode. A rank in a corner has the fewest halos. */
static void memory_and_messages_stay_small_on_many_ranks(void) {
    storm_rig rig;
    load_large(&rig);
    const storm_case *storm = &rig.storm;
    const domain_size size = {storm->x.cells, storm->y.cells, storm->z.cells};
    pressure_grids grids;
    MUST(pressure_grids_create(&grids, storm, &test_error));
    column_box columns[MOST_RANKS], modes[MOST_RANKS];
    for (int ranks = 1; ranks <= MOST_RANKS; ranks *= 8) {
        partition_even(size, ranks, columns);
        partition_even((domain_size){1, grids.at[grids.depth].modes, 1}, ranks, modes);
        for (int r = 0; r < ranks; r += GREATER(ranks / 7, 1)) {
            const rank_needs needs = needs_of(&(route_request){&grids, columns, modes, ranks, r});
            const double own = (double)box_columns(columns[r]),
                         expected = flat_solver_bytes(storm, own, modes[r].ny);
            CHECK(needs.bytes < 18.0 * own * size.nz && fabs(expected / needs.bytes - 1.0) < 0.3,
                  "rank %d of %d has %g bytes, where %g are expected", r, ranks, needs.bytes,
                  expected);
            CHECK(needs.most_messages < 48, "rank %d of %d has %d messages at once", r, ranks,
                  needs.most_messages);
        }
    }
    pressure_grids_free(&grids);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(only_the_largest_grids_use_it_unasked),
                               TEST(memory_and_messages_stay_small_on_many_ranks)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
