/* Forecasts and shares of cases that iterate, against real runs on seven simulated GPUs. */
#include <stdlib.h>

#include "src/storm/inside.h"
#include "src/storm/placement/forecast.h"
#include "tests/sim/sim.h"
#include "tests/storm/rig.h"

#define FEW_LEVELS "e_we=30 e_sn=22 e_vert=6 dx=1000 dy=1000 time_step=3 mp_physics=0 "
#define HILL "frame_u=0 frame_v=0 hill_shape=bell hill_height=500 hill_half_width=3000 "
#define PERIODIC "open_xs=F open_xe=F open_ys=F open_ye=F periodic_x=T periodic_y=T "

static double messages, bytes;

/* MPI's interface for profiling shows what the pressure really sends. */
int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    int size = 0;
    MPI_Type_size(datatype, &size);
    messages += tag >= ITERATION_TAGS;
    bytes += tag >= ITERATION_TAGS ? (double)count * size : 0.0;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

static void start_on_gpus(storm_rig *rig, const char *sets, const char *speeds, int first_step) {
    setenv("PILEUS_SIM_DEVICES", "7", 1);
    setenv("PILEUS_SIM_SPEEDS", speeds, 1);
    sim_reset();
    rig_load(rig, &world, "supercell", sets);
    rig->hardware.device = PILEUS_DEVICE_GPU;
    rig->balance = speeds[1] != '\0';
    rig_create(rig);
    rig->state->step = first_step;
    rig_begin(rig);
    rig_forgo_copies(rig);
}

static void check_messages(const char *sets) {
    storm_rig rig;
    start_on_gpus(&rig, sets, "1", 1); /* the first has a solve with nothing to do */
    const forecast_request request = {.storm = &rig.storm,
                                      .size = storm_domain(&rig.storm, WORK_COLUMNS),
                                      .node = &(forecast_device){&rig.engine.known, 0.0},
                                      .per_node = 1,
                                      .ranks = world.size,
                                      .link_speed = 1e9,
                                      .node_link_speed = 1e9};
    AUTO(pool_free) memory_pool pool = {0};
    step_forecast split[SPLITS] = {{0}};
    MUST(forecast_make(&request, split, &pool, &test_error));
    const rank_forecast *own = &split[EVEN_SPLIT].rank[world.rank];
    CHECK(box_columns(own->box[WORK_COLUMNS]) > 0 && split[EVEN_SPLIT].idle == 0 &&
              box_columns(own->box[WORK_COLUMNS]) == box_columns(rig.state->fields.layout.box),
          "rank %d lacks its columns", world.rank);

    messages = bytes = 0.0;
    rig_step_to(&rig, 2);
    const double iterations = (double)storm_model_usage(rig.model).pressure.iterations;
    CHECK(messages > 0.0 && messages == iterations * own->solver_messages &&
              bytes == iterations * own->solver_bytes,
          "%g iterations sent %g messages and %g bytes, and each should have %g and %g", iterations,
          messages, bytes, own->solver_messages, own->solver_bytes);
    rig_close(&rig);
}

static void a_forecast_counts_the_messages_that_a_run_sends(void) {
    check_messages(FEW_LEVELS HILL);
    check_messages(FEW_LEVELS HILL PERIODIC "pressure_depth=2");
}

/* The grid is a strip along y, whose few columns can be shared finely. */
static void a_slow_device_sheds_columns_with_the_same_bits_and_no_stored_rates(void) {
    const char *sets = "e_we=5 e_sn=141 e_vert=5 mp_physics=0 pressure_depth=2 " HILL;
    enum { STEPS = 6 };
    storm_rig rig;
    start_on_gpus(&rig, sets, ".0001,.0004,.0004,.0004,.0004,.0004,.0004", 0);
    rig_step_to(&rig, STEPS);
    const int columns = (int)box_columns(rig.state->fields.layout.box), even = 4 * 140 / 7;
    CHECK(world.rank == 0 ? columns < even / 2 : columns > even / 2, "rank %d has %d columns",
          world.rank, columns);
    rig_fetch(&rig);
    CHECK(rig.engine.fresh.curve[KERNEL_STORM_RUN].sizes == 0 &&
              rig.engine.fresh.curve[KERNEL_STORM_MODES_RUN].sizes == 0,
          "the run has changed the rates of flat ones");
    CHECK(rig_finish_at(&rig, STEPS) == rig_hosts_bits(sets, STEPS), "the bits differ");
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(a_forecast_counts_the_messages_that_a_run_sends),
        TEST(a_slow_device_sheds_columns_with_the_same_bits_and_no_stored_rates)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
