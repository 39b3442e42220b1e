/* The ground under a moving grid, with made-up rain and no model. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "src/balance/partition.h"
#include "src/storm/ground/live.h"
#include "tests/storm/rig.h"

enum { MOST_RANKS = 3, STEPS = 90, ROUNDS = 60 };
enum { RAIN = 0, SWATH = 2 }; /* as the supercell has them */
static const double DT = 7.0;

typedef struct ground_rig {
    storm_case storm;
    storm_frame frame;
    storm_ground ground;
    column_box boxes[MOST_RANKS], box;
    executor host;
    task_queue *queue;
    field_table table;
    field_set fields;
    live_ground live;
    grid_array under; /* the ground, as the grid sees it */
    double mass;      /* that has fallen on the whole grid */
    float strongest;
} ground_rig;

static void make_live(ground_rig *rig) {
    MUST(live_ground_create(&rig->live, &(live_request){&rig->ground, &rig->host, rig->queue,
                                                        &rig->fields, rig->boxes, NULL, 1}));
}

static void open_ground(ground_rig *rig, const rank_team *team, const char *sets) {
    storm_rig loaded;
    rig_load(&loaded, team, "supercell", sets);
    *rig = (ground_rig){.storm = loaded.storm,
                        .frame = frame_of_case(&loaded.storm),
                        .ground = {.team = team, .threads = 1, .frame = &rig->frame}};
    partition_even((domain_size){rig->storm.x.cells, rig->storm.y.cells, 1}, team->size,
                   rig->boxes);
    rig->box = rig->boxes[team->rank];
    MUST(ground_create(&rig->ground, &rig->storm, &test_error));
    static const dynamics_grid NO_GRID;
    rig->host = executor_on_host(1);
    rig->queue = queue_create(&rig->host, &NO_GRID);
    rig->table = field_table_of(&rig->storm);
    const field_layout layout = layout_with_halos(rig->table.domain, rig->box);
    MUST(field_set_create(&rig->fields, &rig->host, &rig->table, &layout, IS_BY_COLUMN));
    array_shape planes = layout.columns;
    planes.size *= (size_t)rig->ground.fields;
    MUST(array_create(&rig->under, &rig->host, planes, GPU_MEMORY_DEVICE));
    make_live(rig);
}

static void close_ground(ground_rig *rig) {
    live_ground_free(&rig->live);
    array_free(&rig->under, &rig->host);
    field_set_free(&rig->fields, &rig->host);
    free(rig->queue);
    ground_free(&rig->ground);
    case_free(&rig->storm);
}

static float *plane_at(ground_rig *rig, int plane, int i, int j) {
    return array_row(&rig->fields.field[rig->table.first_column + plane], j, 0) + i;
}

static float under_at(const ground_rig *rig, int plane, int i, int j) {
    return array_row(&rig->under, j,
                     0)[(size_t)plane * rig->fields.layout.columns.size + (size_t)i];
}

static void read_under(ground_rig *rig, double seconds) {
    const array_shape shape = rig->fields.layout.columns;
    MUST(ground_read_under(
        &rig->ground,
        (grid_planes){rig->boxes, rig->under.at, shape.stride_y, (ptrdiff_t)shape.size}, seconds,
        &test_error));
}

static void lay(ground_rig *rig, double seconds) {
    live_ground_aim(&rig->live, seconds);
    live_ground_lay(&rig->live);
    MUST(live_ground_settle(&rig->live, seconds, &test_error));
}

static void clear_planes(ground_rig *rig) {
    for (int j = 0; j < rig->box.ny; j++)
        for (int i = 0; i < rig->box.nx; i++)
            *plane_at(rig, RAIN, i, j) = *plane_at(rig, SWATH, i, j) = 0.0f;
}

static void keep(ground_rig *rig) {
    live_ground_download(&rig->live);
    ground_keep(&rig->ground);
}

static void rain_on(ground_rig *rig, int x, int y, float amount) {
    rig->mass += (double)amount * cell_width(&rig->storm.x, x) * cell_width(&rig->storm.y, y);
    rig->strongest = fmaxf(rig->strongest, amount);
    if (box_columns(box_overlap(rig->box, (column_box){x, y, 1, 1})) == 0)
        return;
    *plane_at(rig, RAIN, x - rig->box.x, y - rig->box.y) += amount;
    float *swath = plane_at(rig, SWATH, x - rig->box.x, y - rig->box.y);
    *swath = fmaxf(*swath, amount);
}

static void end_step(ground_rig *rig, int step) {
    if (!ground_is_due(&rig->ground, (step + 1) * DT))
        return;
    lay(rig, step * DT);
    clear_planes(rig);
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
    keep(rig);
    live_ground_look(&rig->live, rig->ground.planes, seconds);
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
            keep(&rig);
            for (int wasted = step; wasted < step + 9; wasted++)
                lay(&rig, wasted * DT);
            live_ground_free(&rig.live);
            ground_go_back(&rig.ground);
            make_live(&rig);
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
    read_under(&rig, STEPS * DT);
    uint64_t under = 0;
    for (int j = 0; j < rig.box.ny; j++)
        for (int i = 0; i < rig.box.nx; i++)
            under += (uint64_t)(under_at(&rig, RAIN, i, j) * 0x1p30f) *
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
    lay(&rig, 0.0);
    clear_planes(&rig);
    lay(&rig, 100.0);
    summarise(&rig, 100.0);
    ground_clear_swaths(&rig.ground);
    live_ground_upload(&rig.live);
    CHECK(summarise(&rig, 100.0).strongest == 5.0f, "the whole run's swath was cleared too");
    read_under(&rig, 100.0);
    for (int j = 0; j < rig.box.ny; j++)
        for (int i = 0; i < rig.box.nx; i++) {
            const float right = rig.box.x + i == 4 && rig.box.y + j == 6 ? 5.0f : 0.0f;
            CHECK(under_at(&rig, RAIN, i, j) == right && under_at(&rig, SWATH, i, j) == 0.0f,
                  "at %d, %d", rig.box.x + i, rig.box.y + j);
        }
    close_ground(&rig);
}

static void turn(ground_rig *rig, double seconds, float u, float v) {
    lay(rig, seconds);
    clear_planes(rig);
    rig->frame =
        (storm_frame){{u, v},
                      seconds,
                      {frame_place(&rig->frame, 0, seconds), frame_place(&rig->frame, 1, seconds)}};
}

/* The grid starts at rest, and twice goes right off the shower and back. */
static void ground_that_the_grid_comes_back_to_has_its_rain(void) {
    ground_rig rig;
    open_ground(&rig, &world, "e_we=13 e_sn=12 follow_storm=t follow_start_u=0 follow_start_v=0");
    for (int trip = 0; trip < 2; trip++) {
        rain_on(&rig, 7, 4, 5.0f);
        for (int step = 0; step < 100; step++) {
            const float speed = step < 50 ? 40.0f : -40.0f;
            turn(&rig, 1000.0 * trip + 10.0 * step, trip ? -speed : speed, 0.5f * speed);
        }
        turn(&rig, 1000.0 * (trip + 1), 0.0f, 0.0f);
    }
    summarise(&rig, 2000.0);
    const ground_rain total = ground_total_rain(&rig.ground);
    CHECK(total.mass == rig.mass && total.most == 10.0, "%g kg and %g mm", total.mass, total.most);
    read_under(&rig, 2000.0);
    for (int j = 0; j < rig.box.ny; j++)
        for (int i = 0; i < rig.box.nx; i++)
            CHECK(under_at(&rig, RAIN, i, j) ==
                      (rig.box.x + i == 7 && rig.box.y + j == 4 ? 10.0f : 0.0f),
                  "at %d, %d", rig.box.x + i, rig.box.y + j);
    close_ground(&rig);
}

/* The grid has moved along one stretched axis, and is about to move along the other. */
static void rain_stays_in_place_when_the_ground_gets_even_cells(void) {
    for (int along = AXIS_X; along <= AXIS_Y; along++) {
        ground_rig rig;
        open_ground(&rig, &world,
                    formatted("e_we=14 e_sn=13 stretch_x=1.2 stretch_y=1.15 frame_u=%d frame_v=%d",
                              along == AXIS_X ? 0 : 25, along == AXIS_X ? -25 : 0)
                        .text);
        for (int step = 1; step <= STEPS; step++) {
            rain_on(&rig, step % 13, step % 5, 1.0f);
            lay(&rig, step * DT);
            clear_planes(&rig);
        }
        const ground_summary old = summarise(&rig, STEPS * DT);
        live_ground_free(&rig.live);
        MUST(ground_set_moving(&rig.ground, along, &test_error));
        ground_go_back(&rig.ground);
        make_live(&rig);
        const ground_summary s = summarise(&rig, STEPS * DT);
        CHECK(fabs(s.mass / old.mass - 1.0) < 1e-6 && s.strongest == old.strongest &&
                  hypot(s.x_moment - old.x_moment, s.y_moment - old.y_moment) < 50.0,
              "%g kg at %g, %g became %g at %g, %g", old.mass, old.x_moment, old.y_moment, s.mass,
              s.x_moment, s.y_moment);
        CHECK_NEAR(ground_total_rain(&rig.ground).mass, old.mass, 1e-6);
        close_ground(&rig);
    }
}

/* The grid's own planes are emptied, so only the ground can tell of it. */
static void a_nan_is_found_in_the_window_and_behind_it(void) {
    for (int plane = RAIN; plane <= SWATH; plane += SWATH - RAIN) {
        ground_rig rig;
        open_ground(&rig, &world, "e_we=13 e_sn=12 frame_u=30 frame_v=-20 time_step=1");
        CHECK(ground_is_finite(&rig.ground), "clean ground is doubted");
        if (world.rank == 0)
            *plane_at(&rig, plane, 3, 1) = NAN;
        for (int step = 1; step <= STEPS; step++) {
            lay(&rig, step * DT);
            clear_planes(&rig);
            live_ground_download(&rig.live);
            CHECK(team_any(&world, !ground_is_finite(&rig.ground)),
                  "plane %d lost its NaN in step %d", plane, step);
        }
        close_ground(&rig);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(water_and_peaks_are_kept_with_the_same_bits_on_any_ranks),
                               TEST(rain_lies_where_it_fell),
                               TEST(ground_that_the_grid_comes_back_to_has_its_rain),
                               TEST(rain_stays_in_place_when_the_ground_gets_even_cells),
                               TEST(a_nan_is_found_in_the_window_and_behind_it),
                               TEST(the_grid_sees_the_ground_that_is_under_it)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
