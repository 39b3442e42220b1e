/* Bad files are refused with the line and the cause. */
#include <stdlib.h>
#include <string.h>

#include "src/cli/process/console.h"
#include "src/io/lines.h"
#include "tests/matrix/samples.h"

typedef struct refusal {
    const char *text, *message;
} refusal;

#define TWO GENERAL_BANNER "2 2 2\n1 1 1\n"
#define HEAD "title\n 3 1 1 1\n"
#define RUA HEAD "RUA 2 2 2 0\n"
#define FORMATS "(3I2) (2I2) (2F4.1)\n"

static const refusal MATRICES[] = {
    {"", "is empty"},
    {"2 2 1\n1 1 1\n", "line 1: this is neither Matrix Market"},
    {"\x1f\x8b\x08", "gzip -dc"},
    {"\3757zXZ", "xz -dc"},
    {"\xff\xfe%", "UTF-16"},
    {BANNER "coordinate complex general\n", "line 1: the matrix is complex"},
    {BANNER "array pattern general\n", "line 1: the banner has 'pattern'"},
    {BANNER "coordinate real\n", "line 1: the banner has '' where it needs general"},
    {GENERAL_BANNER "% only\n", "line 2: the file ends before"},
    {GENERAL_BANNER "2 3 1\n1 1 1\n", "line 2: the matrix is rectangular, 2 by 3"},
    {GENERAL_BANNER "2 2\n", "line 2: the number of entries is missing"},
    {GENERAL_BANNER "-2 -2 1\n", "line 2: the header gives a negative size"},
    {GENERAL_BANNER "4294967298 4294967298 1\n1 1 1\n", "line 2: the header's size"},
    {GENERAL_BANNER "2000000000 2000000000 1\n1 1 1\n",
     "line 2: the header claims 2000000000 columns"},
    {GENERAL_BANNER "2 2 99999999999999999999999\n", "too many for a file of"},
    {BANNER "array real general\n100000 100000\n1\n",
     "line 2: the header claims 10000000000 entries"},
    {TWO, "line 3: the file ends after 1 of its 2 entries"},
    {TWO "2 2 1\n1 2 1\n", "line 5: there is more after the 2 entries"},
    {TWO "0 1 1\n", "line 4: the row index is 0"},
    {TWO "2 3 1\n", "line 4: the column index 3 is out"},
    {TWO "2.5 2 1\n", "line 4: the row index '2.5' is not written as a whole number"},
    {TWO "2 2", "line 4: the value is missing; the file seems to be cut short"},
    {TWO "2 2 1,5\n", "line 4: the value '1,5' is not a number; write decimals with a point"},
    {TWO "2 2 \u22121\n", "holds a character that is not plain ASCII"},
    {"%%MatrixMarket\u2009matrix\n", "line 1: the banner holds a character"},
    {TWO "2 2 0x10\n", "line 4: the value '0x10' is not a number"},
    {TWO "2 2 1.2.3\n", "line 4: the value '1.2.3' is not a number"},
    {TWO "2 2 .e5\n", "line 4: the value '.e5' is not a number"},
    {TWO "2 2 1e\n", "line 4: the value '1e' is not a number"},
    {TWO "2 2 1-5\n", "line 4: the value '1-5' is not a number"},
    {TWO "2 2 -NaN\n", "line 4: the value '-NaN' is not finite"},
    {TWO "2 2 1e999\n", "line 4: the value '1e999' is too large"},
    {TWO "2 2 1 0\n", "line 4: the line has more than the banner allows"},
    {GENERAL_BANNER "1 1 2\n1 1 1e308\n1 1 1e308\n", "row 1, column 1 add up to more"},
    {BANNER "coordinate pattern general\n1 1 1\n1 1 2.5\n", "line 3: the line has more"},
    {BANNER "coordinate real symmetric\n2 2 2\n2 1 3\n1 2 3\n", "both (2, 1) and (1, 2)"},
    {BANNER "coordinate real skew-symmetric\n2 2 1\n2 2 3\n", "line 3: a skew-symmetric matrix"},
    {HEAD "CUA 2 2 2 0\n", "line 3: the matrix is complex"},
    {HEAD "RRA 2 3 2 0\n", "line 3: the matrix is rectangular"},
    {HEAD "RUA 2 2 999999999999 0\n", "line 3: the header claims"},
    {RUA "(3I2) (2I2) (2A4)\n", "line 4: the values need a Fortran format"},
    {RUA "(9999(9999(9999(9999X))))\n", "line 4: the pointers need a Fortran format"},
    {RUA FORMATS " 0 1 2\n", "line 5: the first pointer is 0"},
    {RUA FORMATS " 1 3 2\n", "line 5: pointer 3 is 2"},
    {RUA FORMATS " 1 2 3\n 1 3\n", "line 6: the row index 3 is out"},
    {RUA FORMATS " 1 2 3\n 1 2\n 1.0\n", "line 7: the value is missing"},
    {RUA FORMATS " 1 2 3\n 1 2\n 1.0 2.", "line 7: the file ends at value 1 of 2"},
    {RUA FORMATS " 1 2 3\n 1 2\n 1.0****\n", "line 7: the value '****' is not a number"},
};

static void check_refusal(pileus_status status, const char *message) {
    CHECK(status == PILEUS_ERROR_INPUT, "status %d where '%s' was expected", status, message);
    CHECK_HAS(test_error.message, "sample.txt");
    CHECK_HAS(test_error.message, message);
}

static void bad_matrices_are_refused(void) {
    pileus_sparse a;
    for (const refusal *r = MATRICES; r < MATRICES + COUNT_OF(MATRICES); r++)
        check_refusal(read_bytes(r->text, strlen(r->text), &a), r->message);
    check_refusal(read_bytes(TWO "2 2 1\0", sizeof TWO + 5, &a), "line 4: it holds a zero byte");
    static char endless[2 * LONGEST_LINE];
    memset(endless, '%', sizeof endless);
    check_refusal(read_bytes(endless, sizeof endless, &a), "line 1: the line is longer");
}

static void bad_right_hand_sides_and_orders_are_refused(void) {
    const refusal sides[] = {
        {BANNER "array real general\n1 3\n1\n2\n3\n", "has 1 rows, and the matrix has 3; write"},
        {BANNER "array real symmetric\n3 1\n1\n2\n3\n", "cannot have the header's symmetry"},
        {GENERAL_BANNER "3 100000000 1\n1 1 1\n", "claims 100000000 columns"},
        {"1\n2\n", "has 2 rows, and the matrix has 3"},
        {"3\n1\n2\n3\n", "line 4: the right-hand side has more than the matrix's 3 rows"},
        {"1 2 3\n4 5 6\n", "write it as columns"},
        {"1 2\n3\n4 5\n", "line 2: this row has 1 number, and those above it have 2"},
        {"1,5\n2,5\n-3,25\n", "line 1: a comma may lie within a number"},
        {"1\n2,5\n3\n", "line 2: a comma may lie within a number"},
        {"1,5;2,5\n1,5;2,5\n1,5;2,5\n", "write decimals with a point"},
        {"1,234.5\n2,000\n3,100.25\n", "a comma may lie within a number"},
        {"1,5;2.000,25\n1;2\n3;4\n", "line 1: a comma may lie within a number"},
        {"1\u00a0234\n2\u00a0345\n3\u00a0456\n", "line 1: a no-break space may lie within"},
        {"1.0,,2\n", "line 1: the value is missing"},
        {"b\n1\n2\n3\n", "with no heading"},
        {"1\nnan\n3\n", "line 2: the value 'nan' is not finite"}};
    const refusal orders[] = {{"1 2\n", "ends after 2"},
                              {"1\n2\n2\n", "line 3: the order has column 2 twice"},
                              {"0 1 3\n", "both 0 and 3"},
                              {"1 2 4\n", "'4' is not one"},
                              {"1 2 3 0\n", "has more than"}};
    for (int r = 0; r < COUNT_OF(sides); r++) {
        dense_columns b;
        write_text("sample.txt", sides[r].text);
        check_refusal(matrix_read_columns("sample.txt", 3, &b, NULL, &test_error),
                      sides[r].message);
    }
    for (int r = 0; r < COUNT_OF(orders); r++) {
        int32_t *order = NULL;
        write_text("sample.txt", orders[r].text);
        check_refusal(matrix_read_order("sample.txt", 3, &order, &test_error), orders[r].message);
    }
}

static void check_other_format(const char *bytes, size_t length, const char *loader) {
    pileus_sparse a;
    dense_columns b;
    check_refusal(read_bytes(bytes, length, &a), loader);
    check_refusal(matrix_read_columns("sample.txt", 3, &b, NULL, &test_error), "scipy.io.mmwrite");
}

#define CHECK_OTHER(bytes, loader) check_other_format(bytes, sizeof(bytes) - 1, loader)

static void other_programs_files_are_refused_with_the_way_to_convert_them(void) {
    CHECK_OTHER("PK\3\4\x2d\0\0\0\x08\0\0\0\x21\0\0\0\0\0\0\0\0\0\0\0\0\0\x0b\0\x14\0indices.npy",
                "scipy.sparse.load_npz");
    CHECK_OTHER("\x93NUMPY\1\0v\0{'descr': '<f8'", "numpy.load");
    CHECK_OTHER("MATLAB 5.0 MAT-file, Platform: GLNXA64\0\1IM", "scipy.io.loadmat");
    CHECK_OTHER("MATLAB 7.3 MAT-file", "h5py");
    CHECK_OTHER("\x89HDF\r\n\x1a\n", "h5py");
    CHECK_OTHER("\0\x12\x7b\x50\0\0\0\3", "PetscBinaryIO");
    CHECK_OTHER("# Created by Octave 8\n# name: b\n# type: sparse matrix\n1 1 4\n2 1 5\n3 1 6\n",
                "save -v7");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    console_configure(false, true);
    const test_case tests[] = {TEST(bad_matrices_are_refused),
                               TEST(bad_right_hand_sides_and_orders_are_refused),
                               TEST(other_programs_files_are_refused_with_the_way_to_convert_them)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
