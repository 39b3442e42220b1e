/* Every kind of file, on a disk that has no locks and cannot claim space. */
#include <stdlib.h>

#include "linalg/saved/archive.h"
#include "tests/run/small_storm.h"
#include "tests/support/disk.h"
#include "tests/support/program.h"

static void a_run_is_written_and_read(void) {
    check_success(pileus(2, RUN FEW_COLUMNS(7) "--minutes 5 --set frames_per_outfile=2 -o storm"));
    CHECK_HAS(shell("ls storm | grep -c wrfout")->out, "1\n");
    check_success(pileus(2, "microphysics storm" FRAME_AT("00") " --dt 6 --steps 1 -o out.nc"));
}

static void factors_are_saved_and_loaded(void) {
    write_text("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n2\n1\n1\n3\n");
    check_success(pileus(1, "solve a.mtx --save-factors f.h5 -o x.mtx"));
    check_success(pileus(1, "solve a.mtx --factors f.h5 -o y.mtx"));
    check_success(shell("cmp x.mtx y.mtx"));
}

/* The C library then reads what is there, before it writes. */
static void factors_replace_a_longer_file(void) {
    saved_archive archive;
    check_success(shell("head -c 99999 /dev/zero >long.h5"));
    MUST(setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1));
    archive_create(&archive, "long.h5", &(saved_header){0}, &test_error);
    CHECK(archive_close(&archive, PILEUS_OK) == PILEUS_OK, "%s", test_error.message);
    MUST(unsetenv("HDF5_USE_FILE_LOCKING"));
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    MUST(unsetenv("HDF5_USE_FILE_LOCKING"));
    if (!disk_act_as_networked())
        return SKIPPED;
    const test_case tests[] = {TEST(a_run_is_written_and_read), TEST(factors_are_saved_and_loaded),
                               TEST(factors_replace_a_longer_file)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
