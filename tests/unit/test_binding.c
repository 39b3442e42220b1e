/* Which rank takes which GPU, for each way in which launchers show them. */
#include <stdio.h>

#include "src/parallel/binding.h"
#include "tests/support/suite.h"

/* `seen` has a word for each rank, with a letter for each GPU that it sees, or "-". A "!" first
 * makes it insist. The result has the letter that each takes. */
static const char *assign(const char *seen) {
    static gpu_claim claims[16];
    static char taken[17];
    int ranks = 0;
    memset(claims, 0, sizeof claims);
    for (const char *c = seen; *c; c++) {
        gpu_claim *claim = &claims[ranks];
        claim->insists |= *c == '!';
        if (*c >= 'A')
            claim->uuid[claim->visible++][0] = *c;
        ranks += *c == ' ' || !c[1];
    }
    binding_assign(claims, ranks);
    memset(taken, 0, sizeof taken);
    for (int r = 0; r < ranks; r++)
        taken[r] = *(claims[r].taken == NO_GPU ? "-" : claims[r].uuid[claims[r].taken]);
    return taken;
}

static void each_gpu_goes_to_one_rank_that_sees_it(void) {
    const char *const cases[][2] = {
        {"ABCD ABCD ABCD ABCD", "ABCD"}, /* --gres */
        {"D C B A", "DCBA"},             /* --gpus-per-task: each is its rank's device 0 */
        {"AB AB CD CD", "ABCD"},
        {"AB AB AB AB", "AB--"}, /* those left over use their cores */
        {"AB A", "BA"},          /* the first must give way */
        {"AB BC A", "BCA"},
        {"- A -", "-A-"},
        {"!AB !AB !AB !AB !AB", "ABABA"}, /* --device gpu shares evenly */
        {"A !A", "-A"},
        {"!- !A", "-A"},
    };
    for (int c = 0; c < COUNT_OF(cases); c++)
        CHECK(strcmp(assign(cases[c][0]), cases[c][1]) == 0, "%s gave %s", cases[c][0],
              assign(cases[c][0]));
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(each_gpu_goes_to_one_rank_that_sees_it)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
