/* The program on real matrices. With EVERY_RANK_COUNT set, each is solved on 1, 2, 3 and 8 ranks,
 * which takes minutes; otherwise all are on one, and a few on more. */
#include <stdlib.h>
#include <string.h>

#include "tests/cli/residual.h"
#include "tests/matrix/manifest.h"

static listed_matrix list[MOST_LISTED];
static int count;

static void check_matrix(const listed_matrix *listed, int ranks) {
    const outcome *result =
        pileus(ranks, "solve %s -o x.mtx --device cpu --balance off --share-above 0", listed->path);
    const bool may_be_singular = strcmp(listed->singular, "no") != 0;
    if (strstr(listed->path, "nnc1374"))
        CHECK_HAS(result->err, "warning: the matrix is ill-conditioned");
    if (listed->refusal)
        check_unsolved(result, 2, listed->refusal);
    else if (listed->singular[0] ? may_be_singular : result->status == 1)
        check_unsolved(result, 1, "singular");
    else
        check_solved(result, listed->path, NULL, false);
    remove("x.mtx");
}

static void every_matrix_on_one_rank(void) {
    for (int m = 0; m < count; m++)
        check_matrix(&list[m], 1);
}

static void matrices_on_several_ranks(void) {
    const struct {
        int ranks;
        const char *name;
    } hard[] = {{2, "nnc1374"}, {3, "reorientation_1"}, {8, "plskz362"}};
    for (int h = 0; h < COUNT_OF(hard); h++)
        for (int m = 0; m < count; m++)
            if (strstr(list[m].path, hard[h].name) || getenv("EVERY_RANK_COUNT"))
                check_matrix(&list[m], hard[h].ranks);
}

static void a_carried_right_hand_side_is_used_only_when_asked_for(void) {
    const char *path = "matrices/utm300.rua";
    const outcome *result = pileus(1, "solve %s -o x.mtx --balance off", path);
    CHECK_HAS(result->err, "carries a right-hand side");
    check_solved(result, path, NULL, false);
    check_solved(pileus(1, "solve %s %s -o x.mtx --balance off", path, path), path, path, false);
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    count = manifest_unpack(list);
    const test_case tests[] = {TEST(every_matrix_on_one_rank), TEST(matrices_on_several_ranks),
                               TEST(a_carried_right_hand_side_is_used_only_when_asked_for)};
    return count ? suite_run(tests, COUNT_OF(tests), argc, argv) : SKIPPED;
}
