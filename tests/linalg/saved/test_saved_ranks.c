/* Factors that are saved on some of three ranks, and loaded on others. */
#include <unistd.h>

#include "tests/linalg/saved/made_up.h"
#include "tests/support/program.h"

/* A segment's values are then several pieces. */
enum { PIVOTS = 70 };

static lu_group first[4]; /* by size; one that leaves this rank out has size 0 */

static int sum_over(const lu_group *ranks, int own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_SUM, ranks->comm);
    return own;
}

static void check_shares(const made_up *m, const lu_group *ranks) {
    REQUIRE(m->factors.count == ranks->size);
    const lu_segment *own = &m->factors.segments[ranks->rank];
    const double share =
        (double)own->bytes / sizeof(double) / (double)m->saved.header.length[ARRAY_VALUES];
    CHECK_NEAR(share, 1.0 / ranks->size, 0.2);
    for (int s = 0; s < ranks->size; s++) {
        const lu_segment *segment = &m->factors.segments[s];
        CHECK(segment->is_shared && segment->depth == 0 && segment->owner == s &&
                  segment->pivot_count == sum_over(ranks, (int)segment->count * PIVOTS),
              "segment %d", s);
        const int last = segment->count
                             ? block_ids(&segment->blocks[segment->count - 1], SIDE_U)[PIVOTS - 1]
                             : 0;
        CHECK(segment->pivot_ids[SIDE_U][segment->pivot_count - 1] == sum_over(ranks, last),
              "segment %d", s);
    }
}

static void a_file_from_any_ranks_loads_on_any_others(void) {
    for (int writers = 1; writers <= 3; writers += 2) {
        if (first[writers].size)
            MUST(made_up_write(&first[writers], PIVOTS, "f.h5"));
        for (const lu_group *ranks = first + 1; ranks <= first + 3; ranks++) {
            if (!ranks->size)
                continue;
            made_up m;
            MUST(made_up_read(&m, ranks, PIVOTS, "f.h5", (read_limits){0}));
            CHECK(sum_over(ranks, made_up_intact_blocks(&m)) == MADE_UP_BLOCKS, "from %d to %d",
                  writers, ranks->size);
            if (ranks->size > 1)
                check_shares(&m, ranks);
            else
                CHECK(m.factors.count == MADE_UP_SUBTREES + 1 &&
                          m.factors.segments[MADE_UP_SUBTREES - 1].subtrees_end > 0,
                      "the subtrees are lost");
            if (ranks->size == 3)
                MUST(saved_write(&m.saved, &test_error));
            made_up_free(&m);
        }
    }
}

static void small_factors_stay_on_one_rank(void) {
    made_up m;
    MUST(made_up_write(&first[3], 2, "f.h5"));
    MUST(made_up_read(&m, &first[3], 2, "f.h5", (read_limits){.least_shared_flops = 1e9}));
    CHECK(made_up_intact_blocks(&m) == (first[3].rank == 0 ? MADE_UP_BLOCKS : 0), "rank %d",
          first[3].rank);
    made_up_free(&m);
}

static void check_all_refuse(read_limits limits, pileus_status status, const char *cause) {
    made_up m;
    CHECK(made_up_read(&m, &first[3], PIVOTS, "f.h5", limits) == status, "%s", cause);
    CHECK_HAS(test_error.message, cause);
    made_up_free(&m);
}

static void a_failure_on_one_rank_ends_the_call_on_all(void) {
    const int rank = first[3].rank;
    CHECK(made_up_write(&first[3], PIVOTS, "absent/f.h5") == PILEUS_ERROR_WRITE, "no folder");
    CHECK_HAS(test_error.message, "No such file");
    MUST(made_up_write(&first[3], PIVOTS, "f.h5"));
    check_all_refuse((read_limits){.memory = rank == 2 ? 1000 : 0}, PILEUS_ERROR_MEMORY,
                     "the limit");
    if (rank == 0)
        shell("printf damage | dd of=f.h5 bs=1 seek=$(($(wc -c <f.h5) / 2)) conv=notrunc");
    check_all_refuse((read_limits){0}, PILEUS_ERROR_INPUT, "damaged");
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    enter_scratch_folder();
    for (int size = 1; size <= 3; size++) {
        first[size] = (lu_group){.rank = rank, .size = rank < size ? size : 0};
        MPI_Comm_split(MPI_COMM_WORLD, rank < size, rank, &first[size].comm);
    }
    const test_case tests[] = {TEST(a_file_from_any_ranks_loads_on_any_others),
                               TEST(small_factors_stay_on_one_rank),
                               TEST(a_failure_on_one_rank_ends_the_call_on_all)};
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    MPI_Finalize();
    return status;
}
