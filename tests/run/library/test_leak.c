/* Leaks a storm on purpose. CTest passes this only if LeakSanitizer reports that. */
#include "tests/run/library/user.h"

static void storms_are_left_behind(void) {
    for (int s = 0; s < 2; s++) /* the last one's address may linger on the stack */
        CHECK(STORM(0) != NULL, "there is no storm");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(storms_are_left_behind)};
    return user_run_suite(tests, COUNT_OF(tests), argc, argv);
}
