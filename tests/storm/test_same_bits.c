/* A storm's fields and statistics do not depend on who works them out. It needs seven ranks. */
#include <math.h>
#include <stdlib.h>

#include "base/isa.h"
#include "tests/sim/sim.h"
#include "tests/storm/rig.h"

enum { STEPS = 5 };

typedef struct trial_case {
    const char *sets;
    side_kind sides[4];
    int specks; /* of each sparse field, in place of a cloud */
} trial_case;

#define WATCHED " history_fields=DEFAULT,XVORT,YVORT,ZVORT,BUOYANCY,TILTING,STRETCHING,W_BUDGET"
#define MONOTONIC "moist_adv_opt=2 tke_adv_opt=2 "
#define HILL "frame_u=0 frame_v=0 hill_shape='bell' hill_height=900 hill_half_width=2000 "

static const trial_case CASES[] = {
    {"e_we=38 e_sn=30 e_vert=9 frame_u=40 frame_v=-45",
     {SIDE_OPEN, SIDE_OPEN, SIDE_OPEN, SIDE_OPEN}},
    {"e_we=5 e_sn=8 e_vert=7 km_opt=3 v_sca_adv_order=5 v_mom_adv_order=5 dz_lowest=2000 "
     "frame_u=-20 frame_v=50" WATCHED,
     {SIDE_PERIODIC, SIDE_PERIODIC, SIDE_WALL, SIDE_OPEN}},
    {"e_we=19 e_sn=6 e_vert=12 mix_isotropic=1 h_sca_adv_order=3 frame_u=0 frame_v=25 "
     "diff_6th_opt=1 tke_mix6_off=t sf_sfclay_physics=1 isfflx=2 tracer_adv_opt=1" WATCHED,
     {SIDE_OPEN, SIDE_WALL, SIDE_PERIODIC, SIDE_PERIODIC}},
    {"e_we=7 e_sn=3 e_vert=7", {SIDE_OPEN, SIDE_OPEN, SIDE_PERIODIC, SIDE_PERIODIC}},
    {MONOTONIC "e_we=3 e_sn=14 e_vert=7 diff_6th_opt=2" WATCHED,
     {SIDE_PERIODIC, SIDE_PERIODIC, SIDE_WALL, SIDE_OPEN}},
    {HILL "e_we=20 e_sn=9 e_vert=9 diff_6th_opt=1 sf_sfclay_physics=1 isfflx=2 damp_opt=3 "
          "w_damping=1 w_crit_cfl=0.1 side_damping_width=2000 side_damping_rate=0.01" WATCHED,
     {SIDE_OPEN, SIDE_WALL, SIDE_PERIODIC, SIDE_PERIODIC}},
    {HILL MONOTONIC "e_we=3 e_sn=14 e_vert=7 km_opt=3 diff_6th_opt=2",
     {SIDE_PERIODIC, SIDE_PERIODIC, SIDE_WALL, SIDE_OPEN}}};

static void load(storm_rig *rig, const rank_team *team, const trial_case *trial) {
    char sets[512];
    snprintf(sets, sizeof sets, "bubble_x=3000 bubble_y=1000 %s", trial->sets);
    rig_load(rig, team, "supercell", sets);
    storm_case *storm = &rig->storm;
    storm->x.low = trial->sides[0], storm->x.high = trial->sides[1];
    storm->y.low = trial->sides[2], storm->y.high = trial->sides[3];
    storm->noise = (case_noise){2.0, 9000.0, 7};
    storm->dynamics.coriolis = 1e-4f;
    storm->dynamics.critical_courant *= 0.02f; /* so that any w_damping acts */
    storm->dynamics.surface = (surface_settings){0.002f, 0.1f, 1e-4f};
    storm->tracer_count = 1;
    storm->tracers[0] = (case_region){{0.0, 0.0, 0.0}, {3000.0, 3000.0, 5000.0}};
}

/* Every species, in one corner, so that it rains and snows from the first step. */
static void begin_cloudy(storm_rig *rig) {
    FOR_EACH_FIELD (f, rig_table(rig), CONDENSATE)
        FOR_EACH_POINT (rig, f, x, y, z) {
            const bool is_stormy = 3 * x <= rig->storm.x.cells && 3 * y <= rig->storm.y.cells;
            *rig_at(rig, f, x, y, z) = is_stormy ? 1e-3f * (float)((x + y + z + f) % 3) : 0.0f;
        }
    rig_begin(rig);
}

/* Lone cells, a third of them beside a side. Those of cloud and ice soon evaporate. */
static void begin_speckled(storm_rig *rig, int specks) {
    const int nx = rig->storm.x.cells, ny = rig->storm.y.cells, nz = rig->storm.z.cells;
    unsigned short seed[] = {1, 2, 3};
    FOR_EACH_FIELD (f, rig_table(rig), IS_SPARSE)
        for (int n = 0; n < specks; n++) {
            const int x = (int)(n % 3 ? nrand48(seed) % nx : (nx - 3 + nrand48(seed) % 6) % nx);
            const int y = (int)(nrand48(seed) % ny), z = (int)(nrand48(seed) % nz);
            const column_box box = rig->state->fields.layout.box;
            if (x >= box.x && x < box.x + box.nx && y >= box.y && y < box.y + box.ny)
                *rig_at(rig, f, x, y, z) = 1e-3f;
        }
    rig_begin(rig);
}

/* On the way it fetches and clears the swaths, as a run that writes its history does. */
static uint64_t finish(storm_rig *rig, int steps) {
    rig_run_to(rig, 2 * case_dt(&rig->storm));
    rig_survey(rig);
    rig_fetch(rig);
    storm_model_end_frame(rig->model);
    rig_run_to(rig, steps * case_dt(&rig->storm));
    return rig_fingerprint(rig);
}

typedef struct trial {
    int ranks;
    hardware_request hardware;
    int steps;
    bool is_even; /* with no moves, which follow the wall clock where a rank has no GPU */
    sim_counts created, finished; /* of device 1, before the run and after it */
    bool kept_gpu;
} trial;

static const hardware_request ONE_CORE = {PILEUS_DEVICE_CPU, .threads = 1, .slowdown = 1};
static const hardware_request ANY_DEVICE = {PILEUS_DEVICE_AUTO, .threads = 1, .slowdown = 1};

/* Every rank of the world gets the fingerprint. */
static uint64_t run(const trial_case *storm, trial *how) {
    rank_team team;
    uint64_t fingerprint = 0;
    if (team_of_first(how->ranks, &team)) {
        storm_rig rig;
        load(&rig, &team, storm);
        rig.hardware = how->hardware;
        rig.balance = how->hardware.device == PILEUS_DEVICE_AUTO && !how->is_even;
        rig_create(&rig);
        how->created = sim_counts_of(1);
        if (storm->specks)
            begin_speckled(&rig, storm->specks);
        else
            begin_cloudy(&rig);
        fingerprint = finish(&rig, how->steps ? how->steps : STEPS);
        how->finished = sim_counts_of(1);
        how->kept_gpu = rig.engine.gpu != NO_GPU;
        rig_close(&rig);
        team_dissolve(&team);
    }
    team_of_first(0, &team);
    MPI_Bcast(&fingerprint, 1, MPI_UINT64_T, 0, world.all);
    return fingerprint;
}

static uint64_t expected(int c) {
    static uint64_t known[COUNT_OF(CASES)];
    return known[c] = known[c] ? known[c] : run(&CASES[c], &(trial){1, ONE_CORE});
}

static void simulate(const char *devices, const char *variable, const char *value) {
    static const char *const VARIABLES[] = {"PILEUS_SIM_FAULT", "PILEUS_SIM_MEMORY",
                                            "PILEUS_SIM_SPEEDS"};
    for (int v = 0; v < COUNT_OF(VARIABLES); v++)
        unsetenv(VARIABLES[v]);
    setenv("PILEUS_SIM_DEVICES", devices, 1);
    if (variable)
        setenv(variable, value, 1);
    sim_reset();
}

static void on_any_number_of_ranks(void) {
    static const int COUNTS[] = {2, 3, 4, 7};
    for (int c = 0; c < COUNT_OF(CASES); c++)
        for (int n = c == 0 ? 0 : 1; n < COUNT_OF(COUNTS); n += c == 0 ? 1 : 2)
            CHECK(run(&CASES[c], &(trial){COUNTS[n], ONE_CORE}) == expected(c),
                  "case %d on %d ranks", c, COUNTS[n]);
    CHECK(expected(0) != run(CASES, &(trial){1, ONE_CORE, STEPS + 1}), "a step changes nothing");
}

static void with_any_threads_instruction_set_or_slowdown(void) {
    for (int c = 0; c < COUNT_OF(CASES); c++)
        for (int isa = PILEUS_ISA_BEST + 1; isa <= PILEUS_ISA_BEST + 3; isa++) {
            const hardware_request hardware = {PILEUS_DEVICE_CPU, isa, (pileus_isa)isa,
                                               1 + isa % 2};
            if (isa_supported(hardware.isa))
                CHECK(run(&CASES[c], &(trial){1, hardware}) == expected(c), "case %d with %s", c,
                      isa_name(hardware.isa));
        }
}

static void on_simulated_gpus_alone_and_beside_cpus(void) {
    simulate("2", NULL, NULL);
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        trial how = {c % 2 ? 3 : 1 + c / 2 % 3, ANY_DEVICE};
        CHECK(run(&CASES[c], &how) == expected(c), "case %d", c);
        CHECK(how.kept_gpu == (world.rank < LESSER(how.ranks, 2)), "case %d: wrong devices", c);
    }
}

/* A GPU has none of the host's short cuts: its marks of clear air, kept fluxes, tiles and bands. */
static void where_the_host_skips_clear_air(void) {
    static const trial_case SPECKLED[] = {
        {"e_we=67 e_sn=19 e_vert=13", {SIDE_OPEN, SIDE_WALL, SIDE_OPEN, SIDE_OPEN}, 15},
        {"e_we=50 e_sn=18 e_vert=7",
         {SIDE_PERIODIC, SIDE_PERIODIC, SIDE_PERIODIC, SIDE_PERIODIC},
         6},
        {MONOTONIC "e_we=50 e_sn=18 e_vert=9 diff_6th_opt=1",
         {SIDE_WALL, SIDE_OPEN, SIDE_PERIODIC, SIDE_PERIODIC},
         3},
        {HILL "e_we=50 e_sn=12 e_vert=9 km_opt=3",
         {SIDE_PERIODIC, SIDE_PERIODIC, SIDE_OPEN, SIDE_WALL},
         6},
        {"e_we=1042 e_sn=5 e_vert=10", {SIDE_WALL, SIDE_OPEN, SIDE_WALL, SIDE_WALL}, 40}};
    const hardware_request two_threads = {PILEUS_DEVICE_CPU, .threads = 2, .slowdown = 1};
    simulate("1", NULL, NULL);
    for (int c = 0; c < COUNT_OF(SPECKLED); c++) {
        trial on_gpu = {1, ANY_DEVICE, 4};
        const uint64_t bits = run(&SPECKLED[c], &on_gpu);
        CHECK(on_gpu.kept_gpu == (world.rank == 0), "case %d: wrong devices", c);
        CHECK(run(&SPECKLED[c], &(trial){1, ONE_CORE, 4}) == bits, "case %d on one core", c);
        CHECK(run(&SPECKLED[c], &(trial){2, two_threads, 4}) == bits, "case %d on two ranks", c);
    }
}

/* The counts of a whole run say where a fault can fall: from its set-up to its last fetch. */
static void after_a_gpu_fails_at_any_point(void) {
    enum { FAULTS = 15 };
    static const char *const KINDS[] = {"kernel", "kernel", "download", "upload", "call"};
    simulate("2", NULL, NULL);
    trial whole = {3, ANY_DEVICE, .is_even = true};
    run(&CASES[1], &whole);
    const sim_counts a = whole.created, z = whole.finished;
    long ends[][2] = {{a.kernels, z.kernels},
                      {a.kernels, z.kernels},
                      {a.downloads, z.downloads},
                      {a.uploads, z.uploads},
                      {a.calls, z.calls}};
    MPI_Bcast(ends, 2 * COUNT_OF(ends), MPI_LONG, 1, world.all);
    for (int f = 0; f < FAULTS; f++) {
        const long *end = ends[f % COUNT_OF(KINDS)];
        char fault[64];
        snprintf(fault, sizeof fault, "1:%s:%ld", KINDS[f % COUNT_OF(KINDS)],
                 end[0] + 1 + (end[1] - end[0]) * f / FAULTS);
        simulate("2", "PILEUS_SIM_FAULT", fault);
        trial how = {3, ANY_DEVICE, .is_even = true};
        const bool is_same = run(&CASES[1], &how) == expected(1);
        const double gpus = team_sum(&world, how.kept_gpu);
        CHECK(is_same && gpus == 1.0, "the fault %s left %g GPUs, or other bits", fault, gpus);
    }
}

static void when_a_gpu_is_too_small(void) {
    simulate("1", "PILEUS_SIM_MEMORY", "2500000");
    trial how = {1, ANY_DEVICE};
    CHECK(run(CASES, &how) == expected(0) && !how.kept_gpu, "it did not turn to the host");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(on_any_number_of_ranks),
                               TEST(with_any_threads_instruction_set_or_slowdown),
                               TEST(on_simulated_gpus_alone_and_beside_cpus),
                               TEST(where_the_host_skips_clear_air),
                               TEST(after_a_gpu_fails_at_any_point),
                               TEST(when_a_gpu_is_too_small)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
