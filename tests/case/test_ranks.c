/* Each rank has a scratch folder of its own, and only the first has the files. */
#include "base/statistics.h"
#include "tests/case/loading.h"

static void all_ranks_get_the_same_case(void) {
    REQUIRE(load_texts(NULL, NULL, "ideal_case=2"));
    const double hash = (double)(uint32_t)(hash_text(storm.identity) ^ hash_text(storm.name));
    CHECK(team_sum(&team, hash) == team.size * hash && storm.bubble_count == 1, "they differ");
}

static void all_ranks_get_the_same_error(void) {
    REFUSED(load_folder("absent", "", -1.0), "absent is not a folder");
    REFUSED(load_texts(NULL, NULL, "dx=0"), "dx = 0 is not within");
    REFUSED(load_texts(NULL, NULL, "sounding=absent"), "cannot read absent");
    REFUSED(load_texts(NULL, "1000 300", ""), "line 1: there are 2 columns");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(all_ranks_get_the_same_case),
                               TEST(all_ranks_get_the_same_error)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
