/* A disk that fails at any write gives a status, and leaves the process sound. */
#include <errno.h>
#include <glob.h>
#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/run/library/user.h"
#include "tests/support/disk.h"

enum { STRIDE = 3 };

static long writes, first_failing = -1;
static dev_t disk;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): theirs are reserved. */
/* It takes the place of the C library's, for HDF5 too. */
__attribute__((visibility("default"))) ssize_t pwrite(int descriptor, const void *data,
                                                      size_t bytes, off_t offset) {
    struct stat file;
    if (fstat(descriptor, &file) == 0 && file.st_dev == disk && writes++ >= first_failing &&
        first_failing >= 0) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_pwrite64, descriptor, data, bytes, offset);
}

__attribute__((visibility("default"))) ssize_t pwrite64(int descriptor, const void *data,
                                                        size_t bytes, off64_t offset) {
    return pwrite(descriptor, data, bytes, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* HDF5 loses a buffer if the first write to a new file fails. */
__attribute__((visibility("default"))) const char *
__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier)
    return "leak:libhdf5";
}

/* Two frames, which are joined, with the ground's file and a checkpoint. */
static pileus_status run_into(const char *folder, bool resumes) {
    pileus_storm *storm =
        STORM(.output = folder, .resume = resumes, .overwrite = !resumes, .minutes = 0.25,
              .overrides = SETS("history_interval=0", "history_interval_s=15",
                                "frames_per_outfile=2", "history_fields=W", "mp_physics=0"));
    const pileus_status status = pileus_storm_advance_to(storm, 0.25, &test_error);
    pileus_storm_destroy(storm);
    return status;
}

static void any_write_may_fail(void) {
    struct stat here;
    MUST(stat(".", &here));
    disk = here.st_dev;
    MUST(run_into("whole", false));
    const long all = writes;
    CHECK(all > 50, "only %ld writes were seen", all);
    for (long failing = 0; failing < all; failing += STRIDE) {
        writes = 0;
        first_failing = failing;
        CHECK(run_into("failed", false) == PILEUS_ERROR_WRITE, "write %ld of %ld", failing, all);
        first_failing = -1;
        CHECK_HAS(test_error.message, "cannot write");
        glob_t partial;
        CHECK(glob("failed/.pileus-partial-*", 0, NULL, &partial) == GLOB_NOMATCH,
              "write %ld left a file", failing);
        globfree(&partial);
        CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE) == 0, "write %ld left a file open",
              failing);
    }
    MUST(run_into("failed", true));
    check_success(shell("diff -r whole failed"));
}

static void a_limit_on_the_size_of_files_is_a_failed_write(void) {
    pileus_storm *storm = STORM(.overrides = SETS("e_we=61", "e_sn=61", "noise_amplitude=1",
                                                  "history_fields=U,V,W,T"));
    ADVANCE(storm, 1);
    struct stat file;
    struct rlimit usual;
    MUST(pileus_storm_write_history(storm, "large.nc", &test_error));
    MUST(stat("large.nc", &file) || getrlimit(RLIMIT_FSIZE, &usual));
    signal(SIGXFSZ, SIG_IGN);
    MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)file.st_size - 1, usual.rlim_max}));
    const pileus_status status = pileus_storm_write_history(storm, "large.nc", &test_error);
    MUST(setrlimit(RLIMIT_FSIZE, &usual));
    CHECK(status == PILEUS_ERROR_WRITE && H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE) == 0,
          "status %d", (int)status);
    CHECK_HAS(test_error.message, "too large");
    ADVANCE(storm, 1);
    pileus_storm_destroy(storm);
}

/* This is the last test, since the disk stays so. */
static void a_disk_with_no_locks_is_refused_at_once(void) {
    pileus_storm *storm = NULL;
    const pileus_storm_options options = {"case", .output = "networked"};
    if (disk_act_as_networked())
        REFUSED(pileus_storm_create(MPI_COMM_SELF, &options, &storm, &test_error),
                "HDF5_USE_FILE_LOCKING=FALSE");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(any_write_may_fail),
                               TEST(a_limit_on_the_size_of_files_is_a_failed_write),
                               TEST(a_disk_with_no_locks_is_refused_at_once)};
    MUST(unsetenv("HDF5_USE_FILE_LOCKING"));
    return user_run_suite(tests, COUNT_OF(tests), argc, argv);
}
