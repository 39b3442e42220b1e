/* Output onto a real file system that is too small. It needs the right to mount one. */
#include "tests/support/dataset.h"
#include "tests/support/disk.h"
#include "tests/support/program.h"

#define RUN "microphysics \"$DATA/sweep7.nc\" --dt 30 --steps 1 --device cpu "

/* From far too small to ample, through the sizes at which the data fit and HDF5's index does not.
 */
static void every_size_of_disk_gives_a_whole_file_or_the_old_one(void) {
    const int kilobytes[] = {8, 100, 172, 184, 200, 216, 260, 2000};
    int failures = 0, successes = 0;
    check_success(pileus(1, RUN "-o expected.nc"));
    for (int trial = 0; trial < 2 * COUNT_OF(kilobytes); trial++) {
        disk_mount(kilobytes[trial / 2]);
        write_text("disk/out.nc", "precious");
        const outcome *result = pileus(trial % 2 ? 3 : 1, RUN "-o disk/out.nc");
        if (result->status == 0) {
            successes += check_same_results("expected.nc", "disk/out.nc");
        } else {
            failures += check_failure(result, 1, "out.nc");
            CHECK_HAS(shell("cat disk/out.nc")->out, "precious");
        }
        CHECK(strcmp(shell("ls -A disk")->out, "out.nc\n") == 0,
              "a partial file is left on a disk of %d kB", kilobytes[trial / 2]);
        disk_unmount();
    }
    CHECK(failures >= 8 && successes >= 2, "%d failures and %d successes", failures, successes);
}

static void a_full_standard_output_is_a_failure(void) {
    check_failure(pileus(1, "devices >/dev/full"), 1, "standard output");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    if (!disk_prepare())
        return SKIPPED;
    const test_case tests[] = {TEST(every_size_of_disk_gives_a_whole_file_or_the_old_one),
                               TEST(a_full_standard_output_is_a_failure)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
