/* The executor may run tasks in any order that their declarations allow. So the declarations must
 * be true, and the order must respect them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "physics/dynamics/levels.h"
#include "src/executor/queue.h"
#include "src/storm/tables.h"
#include "tests/storm/rig.h"

/* The arrays are a call's inputs, the terrain's work arrays, and the call's outputs. */
enum { NX = 20, NY = 26, NZ = 9 };
enum { MEMBERS = 16, INPUTS = MEMBERS + WORK_ARRAYS, ARRAYS = INPUTS + CALL_OUTPUTS };

typedef struct bench {
    storm_rig rig;
    pileus_context *context;
    executor place;
    task_queue *queue;
    field_layout layout;
    gpu_buffer tables, terrain;
    dynamics_grid grid;
    dynamics_call usual;
    grid_array array[ARRAYS];
} bench;

#define SMALL_CASE "e_we=21 e_sn=27 e_vert=10 coriolis=1e-4 surface_drag=0.01 "
#define HILL "frame_u=0 frame_v=0 hill_shape='bell' hill_height=900 hill_half_width=3000"

static void open_bench(bench *b, int threads, const char *sets) {
    *b = (bench){0};
    rig_load(&b->rig, &world, "supercell", sets);
    const pileus_options options = {.device = PILEUS_DEVICE_CPU, .threads = threads};
    MUST(pileus_context_create(&options, &b->context, &test_error));
    executor_open(&b->place, b->context);
    b->queue = queue_create(&b->place, &b->grid);
    b->layout = layout_with_halos((domain_size){NX, NY, NZ}, (column_box){0, 0, NX, NY});
    b->usual = (dynamics_call){.range.high = {NX, NY, NZ},
                               .step = 6.0f,
                               .dt = 6.0f,
                               .scale = 0.5f,
                               .scalar.diffusivity_scale = 1.0f};
    MUST(tables_create(&b->tables, &b->grid, &b->place, &b->rig.storm, &b->layout));
    if (case_has_terrain(&b->rig.storm))
        MUST(terrain_create(&b->terrain, &b->grid, &b->place, &b->rig.storm, &b->layout));
    for (int a = 0; a < ARRAYS; a++)
        MUST(array_create(&b->array[a], &b->place, b->layout.cells, GPU_MEMORY_DEVICE));
    for (int w = 0; w < WORK_ARRAYS && b->grid.terrain; w++)
        b->array[MEMBERS + w].at = (float *)work_array(&b->grid, w);
}

static void close_bench(bench *b) {
    for (int a = 0; a < ARRAYS; a++)
        array_free(&b->array[a], &b->place);
    executor_release(&b->place, &b->tables);
    executor_release(&b->place, &b->terrain);
    free(b->queue);
    executor_close(&b->place);
    pileus_context_destroy(b->context);
    case_free(&b->rig.storm);
}

static void fill_at_random(bench *b) {
    uint64_t seed = 1;
    for (const grid_array *array = b->array; array < b->array + ARRAYS; array++)
        for (size_t at = 0; at < array->shape.size; at++)
            (array->at - array->shape.before)[at] = (float)random_uniform(&seed);
}

static uint64_t hash_of(const grid_array *array, uint64_t hash) {
    return hash_bytes(hash, array->at - array->shape.before, array->shape.size * sizeof(float));
}

enum { CELL_X = 9, CELL_Y = 8 };

/* On one column, with an array of its own in every member. */
static dynamics_call call_on_one_column(bench *b, dynamics_kernel kernel) {
    dynamics_call call = b->usual;
    const bool takes_columns =
        kernel == TO_MODES || kernel == FROM_MODES || kernel == RELIEVE || kernel == WATCH_FLOW ||
        kernel == FIND_UPDRAFTS || kernel == FIND_EXTREMES || kernel == FIND_CLOUD_TOP ||
        kernel == SURVEY_STORM || kernel == FIND_RESIDUAL || kernel == SET_GROUND_RISE ||
        kernel == FIND_IMAGE || kernel == ADD_RELIEF || kernel == REDUCE_RESIDUAL;
    call.kernel = kernel;
    call.range = (cell_box){{CELL_X, CELL_Y, 0}, {CELL_X + 1, CELL_Y + 1, takes_columns ? 1 : NZ}};
    call.levels = NZ;
    call.weight = BASE_ONE;
    call.axis = AXIS_Y;
    call.outward = 1;
    call.air.loads = 2;
    const float **inputs[MEMBERS] = {
        &call.air.wind[0],  &call.air.wind[1], &call.air.wind[2], &call.air.theta,
        &call.air.vapour,   &call.air.energy,  &call.air.load[0], &call.air.load[1],
        &call.air.droplets, &call.in,          &call.start,       &call.source,
        &call.factors,      &call.pressure,    &call.eddies[0],   &call.eddies[1]};
    for (int a = 0; a < MEMBERS; a++)
        *inputs[a] = b->array[a].at;
    for (int o = 0; o < CALL_OUTPUTS; o++)
        call.out[o] = b->array[INPUTS + o].at;
    if (kernel == TO_MODES || kernel == FROM_MODES || kernel == REDUCE_RESIDUAL ||
        kernel == EXTEND_CHANGE || kernel == ADD_GUESS) /* no kernel writes it */
        call.source = b->grid.metric[AXIS_X][WIDTH];
    return call;
}

static bool is_within(input_reach reach, int offset) {
    static const int LOW[] = {1, 0, 0, -1, -3}, HIGH[] = {-1, 0, 1, 1, 3};
    return offset >= LOW[reach] && offset <= HIGH[reach];
}

/* The hash of the results, with other values wherever the inputs lie beyond that much less than
 * their declared reach. */
static uint64_t run_spoiled(bench *b, const dynamics_call *call, bool spoils, int less) {
    kernel_input inputs[MOST_INPUTS];
    const int count = dynamics_inputs(&b->grid, call, inputs);
    fill_at_random(b);
    for (const grid_array *array = b->array; spoils && array < b->array + INPUTS; array++) {
        int reach = UNREAD;
        for (int i = 0; i < count; i++)
            reach = inputs[i].array == array->at ? (int)inputs[i].reach - less : reach;
        for (int j = -HALO; j < NY + HALO; j++)
            for (int k = 0; k < NZ + 1; k++)
                for (int i = -HALO; i < NX + HALO; i++)
                    if (!is_within((input_reach)reach, i - CELL_X) ||
                        !is_within((input_reach)reach, j - CELL_Y))
                        array_row(array, j, k)[i] = -1e3f * (float)(1 + (i + 2 * j + 20) % 5);
    }
    call->out[HELICITY_SWATH][CELL_X + CELL_Y * b->grid.stride_z] = -1e30f; /* so any shows */
    executor_run_pass(&b->place, (dynamics_pass){&b->grid, &call, 1});
    uint64_t hash = HASH_OF_NOTHING;
    for (int a = INPUTS; a < ARRAYS; a++)
        hash = hash_of(&b->array[a], hash);
    return hash;
}

static void no_kernel_reads_beyond_its_declared_reach(void) {
    static const char *const GROUNDS[] = {SMALL_CASE, SMALL_CASE HILL};
    bool reads_all[DYNAMICS_KERNEL_COUNT] = {
        [CLEAR_PLANES] = true, [SURVEY_STORM] = true /* but only at a side */};
    for (int ground = 0; ground < COUNT_OF(GROUNDS); ground++) {
        bench b;
        open_bench(&b, 1, GROUNDS[ground]);
        for (int kernel = 0; kernel < DYNAMICS_KERNEL_COUNT; kernel++) {
            const dynamics_call call = call_on_one_column(&b, (dynamics_kernel)kernel);
            const uint64_t right = run_spoiled(&b, &call, false, 0);
            CHECK(run_spoiled(&b, &call, true, 0) == right, "kernel %d reads further on ground %d",
                  kernel, ground);
            reads_all[kernel] = reads_all[kernel] || run_spoiled(&b, &call, true, 1) != right;
        }
        close_bench(&b);
    }
    for (int kernel = 0; kernel < DYNAMICS_KERNEL_COUNT; kernel++)
        CHECK(reads_all[kernel], "kernel %d reads less", kernel);
}

/* Mirrors the rows into the halo, as an exchange does. */
static void copy_to_halo(const task_action *action) {
    const bench *b = action->subject;
    const ptrdiff_t stride = b->layout.cells.stride_y;
    for (int j = 0; j < HALO - 1; j++)
        memcpy(action->to[0] + (-1 - j) * stride, action->from[0] + j * stride, NX * sizeof(float));
}

static void queue_at_random(bench *b, uint64_t *seed) {
    static const dynamics_kernel KERNELS[] = {ADD_SCALED, ADD_SCALED, FIND_DIVERGENCE,
                                              MIX_SCALAR, MIX_SCALAR, ADVECT_SCALAR};
    enum { CHOICES = 12 };
    const int first = (int)(CHOICES * random_uniform(seed)),
              kind = (int)((COUNT_OF(KERNELS) + 1) * random_uniform(seed));
    float *other[3];
    for (int n = 0; n < COUNT_OF(other); n++)
        other[n] = b->array[(first + 1 + (int)((CHOICES - 1) * random_uniform(seed))) % CHOICES].at;
    float *out = b->array[first].at;
    if (kind == COUNT_OF(KERNELS)) {
        queue_action(
            b->queue,
            &(task_action){
                TASK_SEND, copy_to_halo, b, {out}, {out}, first % 2 ? ARRAY_HALOS : ARRAY_ENDS});
        return;
    }
    dynamics_call call = b->usual;
    call.kernel = KERNELS[kind];
    call.dt = 0.01f;
    call.scale = -0.5f;
    call.in = other[0];
    call.start = call.eddies[0] = call.eddies[1] = other[1];
    call.air = (air_fields){.wind = {other[2], other[2], other[2]}};
    call.out[0] = out;
    queue_kernel(b->queue, PHASE_MIXING, &call);
}

static uint64_t run_at_random(bench *b, uint64_t seed, int tasks, bool one_by_one) {
    fill_at_random(b);
    for (int t = 0; t < tasks; t++) {
        queue_at_random(b, &seed);
        if (one_by_one)
            queue_run(b->queue);
    }
    queue_run(b->queue);
    uint64_t hash = HASH_OF_NOTHING;
    for (int a = 0; a < ARRAYS; a++) {
        REQUIRE(isfinite(*array_row(&b->array[a], 5, 5)));
        hash = hash_of(&b->array[a], hash);
    }
    return hash;
}

/* The first is longer than a queue. */
static void any_tasks_give_the_results_of_doing_them_one_by_one(void) {
    for (int threads = 1; threads <= 3; threads += 2) {
        bench b;
        open_bench(&b, threads, SMALL_CASE);
        for (uint64_t seed = 0; seed < 40; seed++) {
            const int tasks = seed == 0 ? 600 : 25;
            CHECK(run_at_random(&b, seed, tasks, false) == run_at_random(&b, seed, tasks, true),
                  "seed %d", (int)seed);
        }
        close_bench(&b);
    }
}

static char diary[32];

static void note(const task_action *action) {
    strncat(diary, action->subject, 1);
}

/* An exchange is a small letter for its send, and a capital for its wait. */
static void queue_exchange(bench *b, const char *letters, float *from, float *to) {
    queue_action(b->queue,
                 &(task_action){TASK_SEND, note, (char *)letters, {from}, {to}, WHOLE_ARRAY});
    queue_action(b->queue,
                 &(task_action){TASK_WAIT, note, (char *)letters + 1, {0}, {to}, WHOLE_ARRAY});
}

static void queue_work(bench *b, const char *digit, float *from, float *to) {
    queue_action(b->queue,
                 &(task_action){TASK_WORK, note, (char *)digit, {from}, {to}, ARRAY_CELLS});
}

static void other_work_is_spread_over_the_waits_and_its_messages_leave_early(void) {
    bench b;
    open_bench(&b, 1, SMALL_CASE);
    float x[9];
    queue_exchange(&b, "aA", &x[0], &x[1]);
    queue_exchange(&b, "bB", &x[1], &x[2]);
    queue_work(&b, "0", &x[2], &x[3]);
    for (int n = 0; n < 4; n++)
        queue_work(&b, &"1234"[n], &x[0], &x[4 + n]);
    queue_exchange(&b, "cC", &x[7], &x[8]);
    queue_work(&b, "5", &x[8], &x[3]);
    queue_run(b.queue);
    CHECK(strcmp(diary, "a12Ab34cB0C5") == 0, "%s", diary);
    close_bench(&b);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(no_kernel_reads_beyond_its_declared_reach),
        TEST(any_tasks_give_the_results_of_doing_them_one_by_one),
        TEST(other_work_is_spread_over_the_waits_and_its_messages_leave_early)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
