#include "tests/storm/rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/process/console.h"
#include "src/cli/process/session.h"
#include "src/storm/inside.h"

enum { MOST_SETS = 64 };

rank_team world;

int rig_run_suite(const test_case *tests, int count, int argc, char **argv) {
    setenv("PILEUS_CACHE_DIR", "/dev/null/rates", 1);
    world = team_start();
    if (world.rank > 0) /* their exit status still counts */
        REQUIRE(freopen("/dev/null", "w", stdout));
    console_configure(world.rank == 0, true);
    const int status = suite_run(tests, count, argc, argv);
    team_finish(&world);
    return status;
}

void rig_load(storm_rig *rig, const rank_team *team, const char *folder, const char *sets) {
    *rig = (storm_rig){.team = team,
                       .hardware = {.device = PILEUS_DEVICE_CPU, .threads = 1, .slowdown = 1}};
    char path[4096], words[2048];
    snprintf(path, sizeof path, "%s/%s", *folder == '/' ? "" : INPUT_FOLDER, folder);
    snprintf(words, sizeof words, "%s", sets);
    const char *list[MOST_SETS];
    case_request request = {path, list, 0, -1.0};
    for (const char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        list[request.set_count++] = word;
    MUST(case_load(&request, team, &rig->storm, &test_error));
}

void rig_open_engine(storm_rig *rig) {
    MUST(engine_open(&rig->engine, rig->team, rig->hardware, &test_error));
    rate_curve *curve = rig->engine.known.curve;
    curve_add(&curve[KERNEL_CLEAR], (measured_rate){1e4, 1.0, 1e-3, 0.0, 0.0});
    curve_add(&curve[KERNEL_CLOUDY], (measured_rate){1e4, 1.0, 2e-2, 0.0, 0.0});
}

void rig_create(storm_rig *rig) {
    rig_open_engine(rig);
    MUST(storm_model_create(&rig->engine, &rig->storm, rig->balance, &rig->model, &test_error));
    rig->state = storm_model_state(rig->model);
}

void rig_begin(storm_rig *rig) {
    MUST(storm_model_begin(rig->model, &test_error));
}

void rig_start(storm_rig *rig) {
    rig_create(rig);
    rig_begin(rig);
}

void rig_close(storm_rig *rig) {
    storm_model_destroy(rig->model);
    engine_close(&rig->engine);
    case_free(&rig->storm);
}

/* As often as the model goes back. */
static pileus_status step_to(storm_rig *rig, int64_t step) {
    const case_clock *clock = &rig->storm.clock;
    while (rig->state->step < step) {
        step_request request = {.steps_left = clock->end / clock->step - rig->state->step - 1};
        TRY(storm_model_step(rig->model, &request, &test_error));
    }
    return PILEUS_OK;
}

pileus_status rig_try_step(storm_rig *rig) {
    return step_to(rig, rig->state->step + 1);
}

void rig_run_to(storm_rig *rig, double seconds) {
    MUST(step_to(rig, llround(seconds / case_dt(&rig->storm))));
}

storm_statistics rig_survey(storm_rig *rig) {
    const int64_t step = rig->state->step;
    storm_statistics statistics;
    do {
        MUST(step_to(rig, step));
        MUST(storm_model_survey(rig->model, &statistics, &test_error));
    } while (rig->state->step < step);
    return statistics;
}

pileus_status rig_try_fetch(storm_rig *rig) {
    const int64_t step = rig->state->step;
    do {
        TRY(step_to(rig, step));
        TRY(storm_model_fetch(rig->model, true, &test_error));
    } while (rig->state->step < step);
    return PILEUS_OK;
}

void rig_fetch(storm_rig *rig) {
    MUST(rig_try_fetch(rig));
}

int rig_field(const storm_rig *rig, const char *name) {
    const int field = field_named(rig_table(rig), name);
    REQUIRE(field >= 0);
    return field;
}

float *rig_at(const storm_rig *rig, int field, int x, int y, int z) {
    const column_box box = rig->state->fields.layout.box;
    const grid_array array = state_field(rig->state, field);
    return array_row(&array, y - box.y, z) + (x - box.x);
}

void rig_visit_ground(const storm_rig *rig, void (*visit)(ground_cell cell, void *sum), void *sum) {
    const storm_ground *ground = rig->state->ground;
    for (size_t c = 0; c < ground->kept.left_count; c++)
        visit(ground->left[c], sum);
    for (int y = ground->band.y; y < ground->band.y + ground->band.ny; y++)
        for (int x = 0; x < ground->x.slots; x++)
            visit(ground_seen_cell(ground, x, y), sum);
}

int rig_end(const storm_rig *rig, int field, int axis) {
    const column_box box = field_box(rig_table(rig), field, rig->state->fields.layout.box);
    return axis == AXIS_X   ? box.x + box.nx
           : axis == AXIS_Y ? box.y + box.ny
                            : field_levels(rig_table(rig), field);
}

static uint64_t mixed(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static uint64_t point_hash(int field, int x, int y, int z, const float *value) {
    uint32_t bits = 0;
    memcpy(&bits, value, sizeof bits);
    return mixed(mixed(mixed(mixed(mixed(1, field), x), y), z), bits);
}

static void hash_cell(ground_cell cell, void *sum) {
    for (int p = 0; p < MOST_COLUMN_FIELDS; p++)
        *(uint64_t *)sum += point_hash(-2 - p, cell.x, cell.y, cell.order, &cell.value[p]);
}

uint64_t rig_fingerprint(storm_rig *rig) {
    const storm_statistics statistics = rig_survey(rig);
    rig_fetch(rig);
    uint64_t sum = 0, words[sizeof statistics / 8];
    const storm_state *state = rig->state;
    FOR_EACH_FIELD (f, rig_table(rig), 0)
        FOR_EACH_POINT (rig, f, x, y, z) {
            const float *at = rig_at(rig, f, x, y, z);
            sum += point_hash(f, x, y, z, at);
            for (int d = 0; d < DIAGNOSTICS && f == FIELD_THETA; d++)
                if (state->diagnostic[d].at)
                    sum += point_hash(MOST_FIELDS + d, x, y, z,
                                      state->diagnostic[d].at + (at - state->fields.field[f].at));
        }
    rig_visit_ground(rig, hash_cell, &sum);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, rig->team->all);
    memcpy(words, &statistics, sizeof words);
    for (int w = 0; w < COUNT_OF(words); w++)
        sum = mixed(sum, words[w]);
    return sum;
}

void rig_forgo_copies(storm_rig *rig) {
    rig->model->next_copy_at = HUGE_VAL;
}

void rig_step_to(storm_rig *rig, int step) {
    while (rig->state->step < step)
        MUST(rig_try_step(rig));
}

uint64_t rig_finish_at(storm_rig *rig, int step) {
    do {
        rig_step_to(rig, step);
        rig_fetch(rig);
    } while (rig->state->step < step);
    const uint64_t bits = rig_fingerprint(rig);
    rig_close(rig);
    return bits;
}

uint64_t rig_hosts_bits(const char *sets, int step) {
    storm_rig rig;
    rig_load(&rig, &TEAM_ALONE, "supercell", sets);
    rig_start(&rig);
    return rig_finish_at(&rig, step);
}

/* Those who have nothing to do sleep, since the ranks share few cores. */
bool team_of_first(int size, rank_team *team) {
    MPI_Request gathering;
    MPI_Ibarrier(world.all, &gathering);
    for (int done = 0; MPI_Test(&gathering, &done, MPI_STATUS_IGNORE), !done;)
        usleep(1000);
    *team =
        (rank_team){.rank = world.rank, .size = size, .node_rank = world.rank, .node_size = size};
    MPI_Comm_split(world.all, world.rank < size ? 0 : MPI_UNDEFINED, 0, &team->all);
    team->node = team->all;
    return world.rank < size;
}

void team_dissolve(rank_team *team) {
    MPI_Comm_free(&team->all);
}
