/* Storms on three ranks have the bits of a lone one. */
#include <math.h>
#include <string.h>

#include "tests/run/library/user.h"

#define STORM_ON(ranks, ...) storm_on(ranks, (pileus_storm_options){__VA_ARGS__})

static int own_rank(void) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static void check_as_alone(pileus_storm *storm, const char *const *sets) {
    pileus_storm *alone = STORM(.overrides = sets);
    ADVANCE(alone, pileus_storm_get_time(storm).step);
    CHECK(storm_hash(storm) == storm_hash(alone), "the fields differ");
    CHECK(statistic(storm, "water_change") == statistic(alone, "water_change"),
          "the statistics differ");
    pileus_storm_destroy(alone);
    pileus_storm_destroy(storm);
}

static int count_duplicate(MPI_Comm old, int key, void *count, void *value, void *copy,
                           int *keeps) {
    (void)old, (void)key, (void)value, (void)copy;
    ++*(int *)count;
    *keeps = 1;
    return MPI_SUCCESS;
}

static int count_freed(MPI_Comm ranks, int key, void *value, void *count) {
    (void)ranks, (void)key, (void)value;
    --*(int *)count;
    return MPI_SUCCESS;
}

/* The caller's own receive would take any message that a storm sent on its communicator. */
static void two_storms_share_a_communicator_with_the_caller(void) {
    int key = 0, duplicates = 0, received = -1, rank = own_rank();
    MPI_Request request;
    MPI_Comm_create_keyval(count_duplicate, count_freed, &key, &duplicates);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    pileus_storm *a = STORM_ON(MPI_COMM_WORLD, .slowdown = 1 + 3 * rank),
                 *b = STORM_ON(MPI_COMM_WORLD, .overrides = SETS("e_we=9"));
    CHECK(duplicates >= 2, "%d duplicates", duplicates);
    for (int round = 0; round < 6; round++) {
        ADVANCE(a, 3);
        ADVANCE(b, 2);
    }
    check_as_alone(a, NULL);
    check_as_alone(b, SETS("e_we=9"));
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received == rank && duplicates == 0, "%d duplicates are left", duplicates);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    MPI_Comm_free_keyval(&key);
}

static void two_storms_run_on_ranks_of_their_own(void) {
    const bool is_first = own_rank() != 1;
    const char *const *sets =
        SETS(is_first ? "bubble_amplitude=5" : "e_sn=8", "history_interval=0");
    const pileus_storm_options options = {"case", sets, .output = is_first ? "first" : "second",
                                          .device = PILEUS_DEVICE_CPU, .threads = 1};
    MPI_Comm ranks;
    pileus_storm *storm = NULL;
    MPI_Comm_split(MPI_COMM_WORLD, is_first, 0, &ranks);
    MUST(pileus_storm_create_f(MPI_Comm_c2f(ranks), &options, &storm, &test_error));
    MPI_Comm_free(&ranks);
    ADVANCE(storm, is_first ? 9 : 5);
    MUST(pileus_storm_write_checkpoint(storm, &test_error));
    check_as_alone(storm, sets);
}

/* Each rank reads that box, adds to each point by its place, and writes it. */
static void add_pattern(pileus_storm *storm, const char *name, pileus_box box) {
    float values[MOST_VALUES];
    const size_t count = (size_t)box.nx * box.ny * pileus_storm_get_field(storm, name).nz;
    MUST(pileus_storm_read(storm, name, &box, values, count, &test_error));
    for (int i = 0; i < (int)count; i++)
        values[i] +=
            0.1f *
            (float)((box.x + i % box.nx + 2 * (box.y + i / box.nx % box.ny) + i / box.nx / box.ny) %
                    5);
    MUST(pileus_storm_write(storm, name, &box, values, count, &test_error));
}

static void any_boxes_read_and_write_the_same(void) {
    const int rank = own_rank();
    pileus_storm *storm = STORM_ON(MPI_COMM_WORLD, 0), *alone = STORM(0);
    ADVANCE(storm, 2);
    ADVANCE(alone, 2);
    add_pattern(storm, "u", pileus_storm_get_field(storm, "u").own);
    add_pattern(storm, "v", rank == 2 ? (pileus_box){0, 0, 12, 11} : (pileus_box){0});
    add_pattern(storm, "theta", (pileus_box){8 - 4 * rank, 0, 4, 10});
    add_pattern(storm, "tracer1", (pileus_box){1, 2, 9, 7});
    add_pattern(alone, "u", (pileus_box){0, 0, 13, 10});
    add_pattern(alone, "v", (pileus_box){0, 0, 12, 11});
    add_pattern(alone, "theta", (pileus_box){0, 0, 12, 10});
    add_pattern(alone, "tracer1", (pileus_box){1, 2, 9, 7});
    ADVANCE(storm, 3);
    ADVANCE(alone, 3);
    CHECK(storm_hash(storm) == storm_hash(alone), "they differ");
    pileus_storm_destroy(storm);
    pileus_storm_destroy(alone);
}

static void one_ranks_mistake_is_refused_on_all(void) {
    const bool errs = own_rank() == 1;
    pileus_storm *storm = STORM_ON(MPI_COMM_WORLD, 0), *other = NULL;
    whole_field qv = read_whole_field(storm, "qv");
    double value = 0.0;
    REFUSED(pileus_storm_advance(storm, errs ? 2 : 1, &test_error), "not with the same arguments");
    REFUSED(errs ? pileus_storm_write_checkpoint(storm, &test_error)
                 : pileus_storm_advance(storm, 0, &test_error),
            "not every rank");
    REFUSED(pileus_storm_read(storm, "qv", NULL, qv.values, qv.count - errs, &test_error),
            "has 959");
    REFUSED(pileus_storm_statistic(storm, "step", errs ? NULL : &value, &test_error), "NULL");
    REFUSED(pileus_storm_write(storm, "qv", &(pileus_box){own_rank(), 0, 2, 1}, qv.values, 16,
                               &test_error),
            "overlap");
    *point_of(&qv, 11, 9, 7) = NAN;
    *point_of(&qv, 0, 0, 0) = 0.0f;
    REFUSED(write_whole_field(storm, &qv), "qv would be nan at the point x = 11, y = 9, z = 7");
    REFUSED(pileus_storm_create(MPI_COMM_WORLD, &(pileus_storm_options){.minutes = errs}, &other,
                                &test_error),
            "same arguments");
    REFUSED(pileus_storm_create(MPI_COMM_WORLD, &(pileus_storm_options){.threads = -errs}, &other,
                                &test_error),
            "threads is -1");
    REFUSED(pileus_storm_create(MPI_COMM_WORLD, NULL, errs ? NULL : &other, &test_error), "NULL");
    ADVANCE(storm, 2);
    check_as_alone(storm, NULL);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(two_storms_share_a_communicator_with_the_caller),
                               TEST(two_storms_run_on_ranks_of_their_own),
                               TEST(any_boxes_read_and_write_the_same),
                               TEST(one_ranks_mistake_is_refused_on_all)};
    return user_run_suite(tests, COUNT_OF(tests), argc, argv);
}
