/* An MPI that was started with no support for threads. */
#include "src/device/hardware.h"
#include "tests/support/suite.h"

static void only_one_thread_is_allowed(void) {
    const rank_team team = TEAM_ALONE;
    static rank_hardware hardware;
    hardware_request request = {.device = PILEUS_DEVICE_CPU, .threads = 1};
    MUST(hardware_bind(&hardware, &team, request, &test_error));
    request.threads = 2;
    CHECK(hardware_bind(&hardware, &team, request, &test_error) == PILEUS_ERROR_INPUT, "2 threads");
    CHECK_HAS(test_error.message, "--threads 1");
}

int main(int argc, char **argv) {
    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &level);
    const test_case tests[] = {TEST(only_one_thread_is_allowed)};
    const int status =
        level == MPI_THREAD_SINGLE ? suite_run(tests, COUNT_OF(tests), argc, argv) : SKIPPED;
    MPI_Finalize();
    return status;
}
