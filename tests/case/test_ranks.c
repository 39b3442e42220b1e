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

static void one_rank_prints_a_long_list_of_problems(void) {
    REFUSED(SET("a=1 b=1 c=1 d=1 e=1 f=1 g=1 h=1 i=1 j=1 k=1 l=1 m=1 n=1 o=1 p=1 q=1 r=1 s=1 t=1 "
                "u=1 v=1"),
            "22 problems, which are listed above");
    CHECK(team_sum(&team, count_of_text(said, "is not a key")) == 22.0, "%s", said);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(all_ranks_get_the_same_case),
                               TEST(all_ranks_get_the_same_error),
                               TEST(one_rank_prints_a_long_list_of_problems)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
