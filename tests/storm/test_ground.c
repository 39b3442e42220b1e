/* The ground under a moving grid, with made-up rain and no model. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "src/balance/partition.h"
#include "tests/storm/rig.h"

enum { MOST_RANKS = 3, MOST_COLUMNS = 400, STEPS = 90, ROUNDS = 60 };
enum { RAIN = 0, SWATH = 2, PLANES = 5 }; /* as the supercell has them */
static const double DT = 7.0;

typedef struct ground_rig {
    storm_case storm;
    storm_ground ground;
    column_box boxes[MOST_RANKS], box;
    float values[PLANES][MOST_COLUMNS];
    grid_planes planes;
    double mass; /* that has fallen on the whole grid */
    float strongest;
} ground_rig;

static void open_ground(ground_rig *rig, const rank_team *team, const char *sets) {
    storm_rig loaded;
    rig_load(&loaded, team, "supercell", sets);
    *rig = (ground_rig){.storm = loaded.storm, .ground = {.team = team, .threads = 1}};
    partition_even((domain_size){rig->storm.x.cells, rig->storm.y.cells, 1}, team->size,
                   rig->boxes);
    rig->box = rig->boxes[team->rank];
    REQUIRE(box_columns(rig->box) <= MOST_COLUMNS);
    rig->planes = (grid_planes){rig->boxes, *rig->values, rig->box.nx, MOST_COLUMNS, PLANES};
    MUST(ground_create(&rig->ground, &rig->storm, &test_error));
}

static void close_ground(ground_rig *rig) {
    ground_free(&rig->ground);
    case_free(&rig->storm);
}

static void rain_on(ground_rig *rig, int x, int y, float amount) {
    rig->mass += (double)amount * cell_width(&rig->storm.x, x) * cell_width(&rig->storm.y, y);
    rig->strongest = fmaxf(rig->strongest, amount);
    if (box_columns(box_overlap(rig->box, (column_box){x, y, 1, 1})) == 0)
        return;
    const int at = x - rig->box.x + (y - rig->box.y) * rig->box.nx;
    rig->values[RAIN][at] += amount;
    rig->values[SWATH][at] = fmaxf(rig->values[SWATH][at], amount);
}

static void end_step(ground_rig *rig, int step) {
    if (!ground_is_due(&rig->ground, (step + 1) * DT))
        return;
    MUST(ground_lay(&rig->ground, rig->planes, step * DT, &test_error));
    memset(rig->values, 0, sizeof rig->values);
}

typedef struct ground_summary {
    const storm_ground *ground;
    double mass, x_moment, y_moment;
    float strongest;
    uint64_t hash;
} ground_summary;

static void add_cell(ground_cell cell, void *sum) {
    ground_summary *s = sum;
    const ground_axis *x = &s->ground->x, *y = &s->ground->y;
    const double mass =
        (double)cell.value[RAIN] * ground_width(x, cell.x) * ground_width(y, cell.y);
    s->mass += mass;
    s->x_moment += mass * (ground_face(x, cell.x) + 0.5 * ground_width(x, cell.x));
    s->y_moment += mass * (ground_face(y, cell.y) + 0.5 * ground_width(y, cell.y));
    s->strongest = fmaxf(s->strongest, cell.value[SWATH]);
    uint64_t words[sizeof cell / 8], seed = 0;
    memcpy(words, &cell, sizeof words);
    for (int w = 0; w < COUNT_OF(words); w++)
        seed = (seed ^ words[w]) * 0x9e3779b97f4a7c15U + (seed >> 31);
    s->hash += seed;
}

static ground_summary summarise(ground_rig *rig, double seconds) {
    const rank_team *team = rig->ground.team;
    ground_keep(&rig->ground);
    MUST(ground_look(&rig->ground, rig->planes, seconds, &test_error));
    ground_summary s = {.ground = &rig->ground};
    rig_visit_ground(&(storm_rig){.state = &(storm_state){.ground = &rig->ground}}, add_cell, &s);
    MPI_Allreduce(MPI_IN_PLACE, &s.hash, 1, MPI_UINT64_T, MPI_SUM, team->all);
    s.mass = team_sum(team, s.mass);
    s.x_moment = team_sum(team, s.x_moment) / s.mass;
    s.y_moment = team_sum(team, s.y_moment) / s.mass;
    s.strongest = (float)team_max(team, (double)s.strongest);
    return s;
}

static const char *pick(uint64_t *seed, const char *const *choices, int count) {
    return choices[(int)(random_uniform(seed) * count)];
}

static void choose_case(uint64_t *seed, char *sets, size_t room) {
    static const char *const GRIDS[] = {
        "e_we=5 e_sn=5", "e_we=14 e_sn=19 dx=333.3 dy=777.7", "e_we=12 e_sn=3",
        "e_we=17 e_sn=14 stretch_x=1.2 stretch_y=1.07 even_cells_x=4 even_cells_y=3"};
    static const char *const X_SIDES[] = {"open_xs=t", "periodic_x=t", "symmetric_xs=t"},
                             *const Y_SIDES[] = {"open_ys=t", "periodic_y=t"};
    static const char *const SPEEDS[] = {"0", "12.5", "-3", "-71.42857", "200", "-190", "0.01"};
    const char *grid = pick(seed, GRIDS, COUNT_OF(GRIDS)), *x = pick(seed, X_SIDES, 3),
               *y = pick(seed, Y_SIDES, 2), *u = pick(seed, SPEEDS, COUNT_OF(SPEEDS)),
               *v = pick(seed, SPEEDS, COUNT_OF(SPEEDS));
    snprintf(sets, room, "time_step=0.1 bubble_amplitude=0 %s %s %s frame_u=%s frame_v=%s", grid, x,
             y, u, v);
}

/* If it `goes_back`, it also takes some steps that it then gives up. */
static uint64_t rain_at_random(const rank_team *team, const char *sets, bool goes_back) {
    ground_rig rig;
    open_ground(&rig, team, sets);
    uint64_t seed = 5;
    for (int step = 1; step <= STEPS; step++) {
        if (goes_back && step % 20 == 0) {
            ground_keep(&rig.ground);
            for (int wasted = step; wasted < step + 9; wasted++)
                MUST(ground_lay(&rig.ground, rig.planes, wasted * DT, &test_error));
            ground_go_back(&rig.ground);
        }
        for (int y = 0; y < rig.storm.y.cells; y++)
            for (int x = 0; x < rig.storm.x.cells; x++)
                rain_on(&rig, x, y, (float)fmax(random_uniform(&seed) - 0.7, 0.0));
        end_step(&rig, step);
    }
    const ground_summary s = summarise(&rig, STEPS * DT);
    const double total = ground_total_rain(&rig.ground).mass;
    CHECK(fabs(s.mass / rig.mass - 1.0) < 1e-6 && fabs(total / s.mass - 1.0) < 1e-12,
          "%s: %.9g kg fell, and the ground has %.9g, or %.9g", sets, rig.mass, s.mass, total);
    CHECK(s.strongest == rig.strongest, "%s: the swath lost its peak", sets);
    MUST(ground_read_under(&rig.ground, rig.planes, STEPS * DT, &test_error));
    uint64_t under = 0;
    for (int j = 0, at = 0; j < rig.box.ny; j++)
        for (int i = 0; i < rig.box.nx; i++, at++)
            under += (uint64_t)(rig.values[RAIN][at] * 0x1p30f) *
                     (uint64_t)(1 + rig.box.x + i + 100 * (rig.box.y + j));
    MPI_Allreduce(MPI_IN_PLACE, &under, 1, MPI_UINT64_T, MPI_SUM, team->all);
    close_ground(&rig);
    return s.hash + under;
}

static void water_and_peaks_are_kept_with_the_same_bits_on_any_ranks(void) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        char sets[256];
        choose_case(&seed, sets, sizeof sets);
        CHECK(rain_at_random(&world, sets, true) == rain_at_random(&TEAM_ALONE, sets, false), "%s",
              sets);
    }
}

/* One column rains steadily, and so leaves a line that is centred half way along its path. */
static void rain_lies_where_it_fell(void) {
    ground_rig rig;
    open_ground(&rig, &world, "e_we=13 e_sn=12 frame_u=25 frame_v=-9 time_step=1");
    for (int step = 1; step <= STEPS; step++) {
        rain_on(&rig, 7, 4, 1.0f);
        end_step(&rig, step);
    }
    const ground_summary s = summarise(&rig, STEPS * DT);
    CHECK_NEAR(s.x_moment, 7500.0 + 25.0 * STEPS * DT / 2, 1e-6);
    CHECK(fabs(s.y_moment - (4500.0 - 9.0 * STEPS * DT / 2)) < 0.01, "y is %g", s.y_moment);
    const double passing = 1000.0 / 25.0 / DT, most = ground_total_rain(&rig.ground).most;
    CHECK(most < passing && most > 0.7 * passing, "%g mm, of %g in passing", most, passing);
    close_ground(&rig);
}

/* The grid moves 3 cells east and 2 south after the shower, which then lies that far behind. */
static void the_grid_sees_the_ground_that_is_under_it(void) {
    ground_rig rig;
    open_ground(&rig, &world, "e_we=13 e_sn=12 frame_u=30 frame_v=-20 time_step=1");
    rain_on(&rig, 7, 4, 5.0f);
    MUST(ground_lay(&rig.ground, rig.planes, 0.0, &test_error));
    memset(rig.values, 0, sizeof rig.values);
    MUST(ground_lay(&rig.ground, rig.planes, 100.0, &test_error));
    summarise(&rig, 100.0);
    ground_clear_swaths(&rig.ground);
    CHECK(summarise(&rig, 100.0).strongest == 5.0f, "the whole run's swath was cleared too");
    MUST(ground_read_under(&rig.ground, rig.planes, 100.0, &test_error));
    for (int j = 0, at = 0; j < rig.box.ny; j++)
        for (int i = 0; i < rig.box.nx; i++, at++) {
            const float right = rig.box.x + i == 4 && rig.box.y + j == 6 ? 5.0f : 0.0f;
            CHECK(rig.values[RAIN][at] == right && rig.values[SWATH][at] == 0.0f, "at %d, %d",
                  rig.box.x + i, rig.box.y + j);
        }
    close_ground(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(water_and_peaks_are_kept_with_the_same_bits_on_any_ranks),
                               TEST(rain_lies_where_it_fell),
                               TEST(the_grid_sees_the_ground_that_is_under_it)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
