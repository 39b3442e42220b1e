/* One flat solve by multigrid, on any split. It needs seven ranks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "base/statistics.h"
#include "src/balance/partition.h"
#include "src/storm/pressure/flat.h"
#include "src/storm/tables.h"
#include "tests/sim/sim.h"
#include "tests/storm/grid_case.h"
#include "tests/storm/rig.h"

enum { RANKS = 7 };

static const grid_case CASES[] = {
    {"e_we=38 e_sn=30 pressure_depth=3", {LOOP, LOOP, LOOP, LOOP}},
    {"e_we=132 e_sn=36 pressure_depth=4 even_cells_x=60 stretch_x=1.08 even_cells_y=9 "
     "stretch_y=1.1",
     {OPEN, OPEN, OPEN, WALL}},
    {"e_we=24 e_sn=13 dy=750 pressure_depth=3", {WALL, WALL, WALL, WALL}},
    {"e_we=6 e_sn=8 pressure_depth=1", {WALL, OPEN, LOOP, LOOP}},
    {"e_we=5 e_sn=46 pressure_depth=3", {LOOP, LOOP, OPEN, WALL}},
    {"e_we=9 e_sn=8 pressure_depth=2", {LOOP, LOOP, LOOP, LOOP}},
    {"e_we=42 e_sn=3 pressure_depth=2", {OPEN, OPEN, LOOP, LOOP}},
    {"e_we=3 e_sn=28 pressure_depth=2", {LOOP, LOOP, WALL, WALL}}};

/* As much of a storm as a flat solve needs. */
typedef struct solver_rig {
    storm_rig rig;
    field_table table;
    column_box columns[RANKS], modes[RANKS];
    executor place, host;
    pressure_solver solver;
    subdomain sub;
    grid_array divergence, levels, mean; /* on the host */
} solver_rig;

typedef enum split_kind { EVEN, RAGGED, COLLECTED } split_kind;

/* Strips one column wide, a rank with none, and all the modes on the last ranks. */
static void split_raggedly(solver_rig *s, int ranks) {
    const domain_size size = s->table.domain;
    for (int r = 0; r < ranks; r++) {
        const int cells = GREATER(size.nx, size.ny), first = GREATER(r - 1, 0),
                  count = r == ranks - 1 ? cells - first : r > 0;
        s->columns[r] = size.nx == cells ? (column_box){first, 0, count, size.ny}
                                         : (column_box){0, first, size.nx, count};
        s->modes[r] = (column_box){0};
    }
    s->columns[0] = (column_box){0};
    s->modes[ranks - 1] = (column_box){0, 0, 1, 1};
    s->modes[ranks - 2] = (column_box){0, 1, 1, size.nz - 1};
}

static void load(solver_rig *s, const rank_team *team, const grid_case *grid) {
    char sets[512];
    snprintf(sets, sizeof sets, "e_vert=11 dx=250 dy=250 time_step=1 dz_lowest=500 %s", grid->sets);
    *s = (solver_rig){.host = executor_on_host(1)};
    rig_load(&s->rig, team, "supercell", sets);
    storm_case *storm = &s->rig.storm;
    storm->x.low = grid->sides[0], storm->x.high = grid->sides[1];
    storm->y.low = grid->sides[2], storm->y.high = grid->sides[3];
    s->table = field_table_of(storm);
}

static void create(solver_rig *s, split_kind split) {
    const rank_team *team = s->rig.team;
    const domain_size size = s->table.domain;
    partition_even(size, team->size, s->columns);
    partition_even((domain_size){1, size.nz, 1}, team->size, s->modes);
    if (split == RAGGED)
        split_raggedly(s, team->size);
    rig_open_engine(&s->rig);
    pileus_context *context = s->rig.engine.context;
    MUST(pressure_create(&s->solver, &s->rig.storm, &test_error));
    if (split == COLLECTED)
        s->solver.grids.most_gathered = 1;
    const column_box modes = s->modes[team->rank], box = s->columns[team->rank];
    MUST(pressure_take_modes(&s->solver, context, modes.y, modes.ny, &test_error));
    executor_open(&s->place, context);
    subdomain *sub = &s->sub;
    *sub =
        (subdomain){.setting = {&s->rig.storm, team, &s->place, &s->solver, s->columns, s->modes},
                    .table = &s->table,
                    .layout = layout_with_halos(size, box),
                    .usual.range.high = {box.nx, box.ny, size.nz},
                    .queue = queue_create(&s->place, &sub->grid)};
    MUST(message_path_choose(team, context, &sub->courier.path, &test_error));
    MUST(tables_create(&sub->tables, &sub->grid, &s->place, &s->rig.storm, &sub->layout));
    for (int a = SCRATCH_LEVELS; a <= SCRATCH_DIVERGENCE; a++)
        MUST(array_create(&sub->scratch[a], &s->place, sub->layout.cells, GPU_MEMORY_DEVICE));
    grid_array *const on_host[] = {&s->divergence, &s->levels, &s->mean};
    for (int a = 0; a < COUNT_OF(on_host); a++)
        MUST(array_create(on_host[a], &s->host, sub->layout.cells, GPU_MEMORY_DEVICE));
    MUST(flat_solver_create(sub));
}

static void destroy(solver_rig *s) {
    subdomain_free(&s->sub);
    array_free(&s->divergence, &s->host);
    array_free(&s->levels, &s->host);
    array_free(&s->mean, &s->host);
    executor_close(&s->place);
    pressure_free(&s->solver);
    rig_close(&s->rig);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): i, j and k are names to declare. */
#define FOR_EACH_CELL(box, i, j, k)                                                                \
    for (int j = (box).low[AXIS_Y]; j < (box).high[AXIS_Y]; j++)                                   \
        for (int k = 0; k < (box).high[AXIS_Z]; k++)                                               \
            for (int i = (box).low[AXIS_X]; i < (box).high[AXIS_X]; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void make_noise(solver_rig *s, uint64_t seed) {
    const column_box box = s->sub.layout.box;
    FOR_EACH_CELL (s->sub.usual.range, i, j, k) {
        const int place[] = {box.x + i, box.y + j, k};
        uint64_t state = hash_bytes(HASH_OF_NOTHING + seed, place, sizeof place);
        array_row(&s->divergence, j, k)[i] = (float)(random_uniform(&state) - 0.5);
    }
}

static void solve(solver_rig *s) {
    subdomain *sub = &s->sub;
    array_upload(&sub->scratch[SCRATCH_DIVERGENCE], &s->divergence, &s->place);
    executor_begin_step(&s->place);
    flat_solve(sub, sub->scratch[SCRATCH_DIVERGENCE].at);
    queue_run(sub->queue);
    MUST(executor_finish(&s->place, &test_error));
    array_download(&s->levels, &sub->scratch[SCRATCH_LEVELS], &s->place);
    array_download(&s->mean, &sub->scratch[SCRATCH_MODES], &s->place);
}

/* The rest of these helpers are for one rank. */
static double solution(const solver_rig *s, int i, int j, int k) {
    return (double)array_row(&s->levels, j, k)[i] + (double)array_row(&s->mean, j, 0)[i];
}

static double mass(const solver_rig *s, int i, int j, int k) {
    const storm_case *storm = &s->rig.storm;
    return cell_width(&storm->x, i) * cell_width(&storm->y, j) * layer_mass(storm, k);
}

/* A closed domain has a solution only if no net mass leaves it. */
static void remove_mean(solver_rig *s) {
    double sum = 0.0, whole = 0.0;
    FOR_EACH_CELL (s->sub.usual.range, i, j, k) {
        sum += mass(s, i, j, k) * (double)array_row(&s->divergence, j, k)[i];
        whole += mass(s, i, j, k);
    }
    FOR_EACH_CELL (s->sub.usual.range, i, j, k) {
        array_row(&s->divergence, j, k)[i] -= (float)(sum / whole);
    }
}

/* div(rho grad c) / rho, in 64 bits. It reads the ring, so it tests that too. */
static double laplacian(const solver_rig *s, int i, int j, int k) {
    const storm_case *storm = &s->rig.storm;
    const double own = solution(s, i, j, k);
    double sum = 0.0;
    for (int side = -1; side <= 1; side += 2) {
        sum += vertical_conductance(storm, k + (side > 0)) * (solution(s, i, j, k + side) - own) /
               layer_mass(storm, k);
        for (int along = AXIS_X; along <= AXIS_Y; along++) {
            const case_axis *axis = axis_of(storm, along);
            const int cell = along == AXIS_X ? i : j, next = cell + side;
            const double width = cell_width(axis, cell), other = along == AXIS_X
                                                                     ? solution(s, next, j, k)
                                                                     : solution(s, i, next, k);
            sum +=
                2.0 * (other - own) / (width + cell_width(axis, cell_inside(axis, next))) / width;
            if ((next < 0 && axis->low == OPEN) || (next == axis->cells && axis->high == OPEN))
                sum -= (double)array_row(&s->mean, j, 0)[i] / (relief_distance(axis) * width);
        }
    }
    return sum;
}

/* Of the divergence of `a` and the solution of `b`. */
static double product(const solver_rig *a, const solver_rig *b) {
    double sum = 0.0;
    FOR_EACH_CELL (a->sub.usual.range, i, j, k) {
        sum -= mass(a, i, j, k) * (double)array_row(&a->divergence, j, k)[i] * solution(b, i, j, k);
    }
    return sum;
}

static void solve_alone(solver_rig *s, const grid_case *grid, uint64_t seed) {
    load(s, &TEAM_ALONE, grid);
    create(s, EVEN);
    make_noise(s, seed);
    solve(s);
}

static void the_cycle_is_symmetric_and_positive(void) {
    for (int c = world.rank; c < COUNT_OF(CASES); c += world.size) {
        solver_rig a, b;
        solve_alone(&a, &CASES[c], 1);
        solve_alone(&b, &CASES[c], 2);
        const double skew =
            fabs(product(&a, &b) - product(&b, &a)) / sqrt(product(&a, &a) * product(&b, &b));
        CHECK(product(&a, &a) > 0.0 && skew < 1e-6, "case %d: the skew is %g", c, skew);
        destroy(&a);
        destroy(&b);
    }
}

/* Each cycle solves for what the last one left, so the slowest error soon leads. */
static void each_cycle_cuts_the_error_tenfold(void) {
    for (int c = world.rank; c < COUNT_OF(CASES); c += world.size) {
        solver_rig s;
        solve_alone(&s, &CASES[c], 3);
        double before = HUGE_VAL, worst = 0.0;
        for (int cycle = 0; cycle < 10; cycle++) {
            remove_mean(&s);
            solve(&s);
            const double error = sqrt(product(&s, &s));
            worst = fmax(worst, error / before);
            before = error;
            FOR_EACH_CELL (s.sub.usual.range, i, j, k) {
                array_row(&s.divergence, j, k)[i] -= (float)laplacian(&s, i, j, k);
            }
        }
        CHECK(worst > 0.0 && worst < 0.1, "case %d: a cycle left %g of the error", c, worst);
        destroy(&s);
    }
}

static bool has_same_bits(const solver_rig *part, const solver_rig *whole) {
    const column_box box = part->sub.layout.box;
    bool is_same = true;
    FOR_EACH_CELL (subdomain_with_ring(&part->sub), i, j, k) {
        const float own[] = {array_row(&part->levels, j, k)[i], array_row(&part->mean, j, 0)[i]},
                    expected[] = {array_row(&whole->levels, box.y + j, k)[box.x + i],
                                  array_row(&whole->mean, box.y + j, 0)[box.x + i]};
        is_same = is_same && hash_bytes(0, own, sizeof own) == hash_bytes(0, expected, sizeof own);
    }
    return is_same || box_columns(box) == 0;
}

/* A solve of other noise goes first, and must leave no trace. */
static void check_split(int c, int ranks, split_kind split, hardware_request hardware) {
    rank_team team;
    if (!team_of_first(ranks, &team))
        return;
    solver_rig whole, part;
    solve_alone(&whole, &CASES[c], 1);
    load(&part, &team, &CASES[c]);
    part.rig.hardware = hardware;
    create(&part, split);
    for (uint64_t seed = 2; seed > 0; seed--) {
        make_noise(&part, seed);
        solve(&part);
    }
    CHECK(has_same_bits(&part, &whole), "case %d, split %d, on %d ranks", c, (int)split, ranks);
    CHECK(part.place.on_gpu == (hardware.device == PILEUS_DEVICE_AUTO && team.rank < 2),
          "wrong devices");
    destroy(&whole);
    destroy(&part);
    team_dissolve(&team);
}

static void it_has_the_same_bits_on_any_split(void) {
    const hardware_request one_core = {PILEUS_DEVICE_CPU, .threads = 1, .slowdown = 1};
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        check_split(c, 2 + c % 6, EVEN, one_core);
        check_split(c, RANKS - c % 3, RAGGED, one_core);
        check_split(c, RANKS - c % 2, COLLECTED, one_core);
    }
}

static void it_has_the_same_bits_on_any_device(void) {
    const hardware_request any = {PILEUS_DEVICE_AUTO, .threads = 1, .slowdown = 1};
    setenv("PILEUS_SIM_DEVICES", "2", 1);
    sim_reset();
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        for (int isa = PILEUS_ISA_BEST + 1; isa <= PILEUS_ISA_BEST + 3; isa++)
            if (isa_supported((pileus_isa)isa))
                check_split(c, 1, EVEN,
                            (hardware_request){PILEUS_DEVICE_CPU, isa, (pileus_isa)isa, 1});
        check_split(c, 1, EVEN, any);
        check_split(c, 3, (split_kind)(c % 3), any);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(the_cycle_is_symmetric_and_positive), TEST(each_cycle_cuts_the_error_tenfold),
        TEST(it_has_the_same_bits_on_any_split), TEST(it_has_the_same_bits_on_any_device)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
