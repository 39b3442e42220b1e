/* Files of factors that are damaged or foreign, and disks that are full. */
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/linalg/saved/made_up.h"
#include "tests/support/mutate.h"
#include "tests/support/program.h"

enum { PIVOTS = 2, ORDER = PIVOTS * MADE_UP_BLOCKS };

static const lu_group ALONE = {.size = 1};

/* Whether it loads. If so it must be intact, and if not the message must name the file. */
static bool loads(const char *path, int pivots) {
    made_up m;
    const pileus_status status = made_up_read(&m, &ALONE, pivots, path, (read_limits){0});
    if (status == PILEUS_OK)
        CHECK(made_up_intact_blocks(&m) == MADE_UP_BLOCKS, "damage got through");
    else
        CHECK(status == PILEUS_ERROR_INPUT && strstr(test_error.message, path), "%s",
              test_error.message);
    made_up_free(&m);
    return status == PILEUS_OK;
}

static void check_refused(const char *path, const char *cause) {
    if (CHECK(!loads(path, PIVOTS), "it should say '%s'", cause))
        CHECK_HAS(test_error.message, cause);
}

static off_t write_fresh(void) {
    struct stat file;
    MUST(made_up_write(&ALONE, PIVOTS, "f.h5"));
    MUST(stat("f.h5", &file));
    return file.st_size;
}

static void other_files_are_refused_with_the_cause(void) {
    check_refused("absent.h5", "No such file");
    check_refused(".", "not an HDF5 file");
    write_text("text.h5", "%%MatrixMarket");
    check_refused("text.h5", "not an HDF5 file");
    H5Fclose(H5Fcreate("other.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    check_refused("other.h5", "of another kind");
    for (off_t size = write_fresh() - 1; size > 100; size /= 2) {
        MUST(truncate("f.h5", size));
        check_refused("f.h5", "cut short");
    }
}

static void a_changed_byte_is_noticed_or_harmless(void) {
    const off_t size = write_fresh();
    const int file = open("f.h5", O_RDWR);
    int refused = 0, tried = 0;
    for (off_t at = 0; at < size; at += 37, tried++) {
        unsigned char byte = 0;
        REQUIRE(pread(file, &byte, 1, at) == 1);
        REQUIRE(pwrite(file, &(unsigned char){byte ^ 1 << at % 8}, 1, at) == 1);
        refused += !loads("f.h5", PIVOTS);
        REQUIRE(pwrite(file, &byte, 1, at) == 1);
    }
    close(file);
    CHECK(refused > 0.8 * tried && loads("f.h5", PIVOTS), "%d of %d", refused, tried);
}

static void mutants_are_intact_or_refused(void) {
    const long rounds = mutate_rounds(300);
    long refused = 0;
    write_fresh();
    for (long round = 0; round < rounds; round++) {
        remove("mutant.h5");
        mutate_binary_file("f.h5", "mutant.h5");
        refused += !loads("mutant.h5", PIVOTS);
    }
    CHECK(refused > rounds / 2, "%ld of %ld", refused, rounds);
}

static void a_blanked_chunk_is_noticed(void) {
    write_fresh();
    const hid_t file = H5Fopen("f.h5", H5F_ACC_RDWR, H5P_DEFAULT),
                values = H5Dopen2(file, "values", H5P_DEFAULT);
    static const char zeros[1 << 16];
    REQUIRE(H5Dget_storage_size(values) <= sizeof zeros);
    MUST(H5Dwrite_chunk(values, H5P_DEFAULT, 0, &(hsize_t){0}, H5Dget_storage_size(values), zeros));
    H5Dclose(values);
    H5Fclose(file);
    check_refused("f.h5", "wrong checksum");
}

static void add_to_attribute(hid_t owner, const char *name, int64_t change) {
    const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    uint64_t value = 0;
    MUST(H5Aread(attribute, type, &value));
    value += (uint64_t)change;
    MUST(H5Awrite(attribute, type, &value));
    H5Tclose(type);
    H5Aclose(attribute);
}

static void a_newer_file_or_another_matrix_is_refused(void) {
    const char *const cases[][2] = {{"version", "use a newer Pileus"},
                                    {"order", "another matrix, of order 49"},
                                    {"matrix_entries", "with 8 entries"},
                                    {"pattern_hash", "another pattern"},
                                    {"value_hash", "other values"}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        write_fresh();
        const hid_t file = H5Fopen("f.h5", H5F_ACC_RDWR, H5P_DEFAULT);
        add_to_attribute(file, cases[c][0], 1);
        H5Fclose(file);
        check_refused("f.h5", cases[c][1]);
    }
}

/* As a program with a fault would write it: with all the checksums right. */
static void set_element(const char *name, int at, int value) {
    static int elements[1 << 12];
    const hid_t file = H5Fopen("f.h5", H5F_ACC_RDWR, H5P_DEFAULT),
                array = H5Dopen2(file, name, H5P_DEFAULT);
    MUST(H5Dread(array, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements));
    add_to_attribute(array, "sum", (int64_t)(uint32_t)value - (uint32_t)elements[at]);
    elements[at] = value;
    MUST(H5Dwrite(array, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements));
    H5Dclose(array);
    H5Fclose(file);
}

/* The ids begin with block 0's: rows 0 1 2, columns 1 0 2, and the border 3 16 17 18 19 32. Block 1
 * follows from 27 on: rows 2 3, columns 3 2, and the border 16. */
static void every_index_is_checked(void) {
    const struct {
        const char *array;
        int at, value;
        const char *cause;
    } cases[] = {{"rows", 0, ORDER, "no permutation"},
                 {"columns", 0, 2, "no permutation"},
                 {"block_pivots", 0, 0, "impossible shape"},
                 {"block_listed", 0, INT32_MAX, "impossible shape"},
                 {"block_border", 0, -1, "impossible shape"},
                 {"block_border", 0, 1, "do not add up"},
                 {"subtree_blocks", 3, MADE_UP_BLOCKS, "impossible size"},
                 {"subtree_ends", 0, ORDER + 1, "impossible size"},
                 {"subtree_ends", 0, 1, "not independent"},
                 {"subtree_ends", 1, ORDER, "not independent"},
                 {"ids", 0, -1, "pivots are not"},
                 {"ids", 3, 0, "pivots are not"},
                 {"ids", 2, ORDER, "block 0 has an id"},
                 {"ids", 5, 3, "block 0 has an id"},
                 {"ids", 6, 20, "block 0 has an id"},
                 {"ids", 31, 0, "block 1 has an id"}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        write_fresh();
        set_element(cases[c].array, cases[c].at, cases[c].value);
        check_refused("f.h5", cases[c].cause);
    }
}

static void every_size_of_disk_gives_a_whole_file_or_none(void) {
    CHECK(made_up_write(&ALONE, PIVOTS, ".") == PILEUS_ERROR_WRITE, "a folder");
    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
        printf("skipped: this user may not mount a file system ... ");
        return;
    }
    MUST(mkdir("disk", 0700));
    int whole = 0, refused = 0;
    for (int kilobytes = 4; kilobytes < 1200; kilobytes += 20) {
        char size[32];
        snprintf(size, sizeof size, "size=%dk", kilobytes);
        MUST(mount("none", "disk", "tmpfs", 0, size));
        if (made_up_write(&ALONE, 16, "disk/f.h5") == PILEUS_OK)
            whole += CHECK(loads("disk/f.h5", 16), "%s", test_error.message);
        else
            refused += CHECK_HAS(test_error.message, "No space left") &&
                       CHECK(access("disk/f.h5", F_OK) != 0, "a part is left");
        MUST(umount("disk"));
    }
    CHECK(whole > 0 && refused > 0, "%d whole and %d refused", whole, refused);
}

static herr_t count_complaint(hid_t stack, void *count) {
    (void)stack;
    ++*(int *)count;
    return 0;
}

static void hdf5_is_silent_and_left_as_it_was(void) {
    static int complaints;
    H5E_auto2_t usual = NULL;
    H5Eget_auto2(H5E_DEFAULT, &usual, NULL);
    H5Eset_auto2(H5E_DEFAULT, count_complaint, &complaints);
    MUST(truncate("f.h5", write_fresh() / 2));
    check_refused("f.h5", "cut short");
    CHECK(complaints == 0 && H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0, "%d complaints",
          complaints);
    H5Fopen("f.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    CHECK(complaints == 1, "the caller's printer is lost");
    H5Eset_auto2(H5E_DEFAULT, usual, NULL);
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(hdf5_is_silent_and_left_as_it_was),
                               TEST(other_files_are_refused_with_the_cause),
                               TEST(a_changed_byte_is_noticed_or_harmless),
                               TEST(mutants_are_intact_or_refused),
                               TEST(a_blanked_chunk_is_noticed),
                               TEST(a_newer_file_or_another_matrix_is_refused),
                               TEST(every_index_is_checked),
                               TEST(every_size_of_disk_gives_a_whole_file_or_none)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
