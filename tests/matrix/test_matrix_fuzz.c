/* Each reader of text takes a damaged file for a well-formed result, or refuses it by name. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/cli/process/console.h"
#include "tests/matrix/samples.h"
#include "tests/support/mutate.h"

enum { ORDER = 3, ROOM = 1024 };

static const char *const TABLES[] = {"1.5\n-2\n3e2\n", "# b\n1 0.5\n2\t-1D0\n3 4 % last\n",
                                     "1.0,2\r\n3,-4\r\n5,6\r\n", "1; 2; 3\n"};
static const char *const ORDERS[] = {"2 0 1\n", "# by hand\n3.0e+00\n1\n2\n",
                                     BANNER "array integer general\n3 1\n1\n3\n2\n"};

/* As text or as bytes, by turns. */
static void write_mutant(const char *good, long round) {
    char text[ROOM];
    snprintf(text, sizeof text, "%s", good);
    if (round % 4 != 0)
        mutate_text(text, sizeof text);
    remove("sample.txt");
    write_text("sample.txt", text);
    if (round % 4 == 0)
        mutate_binary_file("sample.txt", "sample.txt");
}

/* Tells whether it was read. A header may claim more than the machine's memory. */
static bool check_status(pileus_status status, long round) {
    CHECK(status == PILEUS_OK || ((status == PILEUS_ERROR_INPUT || status == PILEUS_ERROR_MEMORY) &&
                                  strstr(test_error.message, "sample.txt")),
          "round %ld: status %d, %s", round, status, test_error.message);
    return status == PILEUS_OK;
}

static void check_some_were_read(long read, long rounds) {
    CHECK(read > rounds / 100 && read < rounds * 3 / 4, "%ld of %ld were read", read, rounds);
}

static void damaged_matrices(void) {
    const long rounds = mutate_rounds(100L * SAMPLE_COUNT);
    long read = 0;
    for (long round = 0; round < rounds; round++) {
        pileus_sparse a;
        write_mutant(SAMPLES[mutate_below((size_t)SAMPLE_COUNT)].text, round);
        const bool is_read =
            check_status(matrix_read("sample.txt", &a, NULL, NULL, &test_error), round);
        CHECK(is_read ? is_well_formed(&a) : !a.column_start, "round %ld", round);
        read += is_read;
        matrix_free(&a);
    }
    check_some_were_read(read, rounds);
}

static void damaged_right_hand_sides(void) {
    const long rounds = mutate_rounds(2000);
    long read = 0;
    for (long round = 0; round < rounds; round++) {
        dense_columns b;
        write_mutant(mutate_below(2) ? ONE_OF(TABLES)
                                     : SAMPLES[mutate_below((size_t)SAMPLE_COUNT)].text,
                     round);
        if (!check_status(matrix_read_columns("sample.txt", ORDER, &b, NULL, &test_error), round))
            continue;
        bool is_sound = b.rows == ORDER;
        for (int64_t k = 0; k < b.rows * b.count; k++)
            is_sound &= isfinite(b.value[k]) != 0;
        CHECK(is_sound, "round %ld", round);
        read++;
        free(b.value);
    }
    check_some_were_read(read, rounds);
}

static void damaged_orders(void) {
    const long rounds = mutate_rounds(1000);
    long read = 0;
    for (long round = 0; round < rounds; round++) {
        int32_t *order = NULL;
        write_mutant(ONE_OF(ORDERS), round);
        if (!check_status(matrix_read_order("sample.txt", ORDER, &order, &test_error), round))
            continue;
        unsigned seen = 0;
        for (int k = 0; k < ORDER; k++)
            seen |= order[k] >= 0 && order[k] < ORDER ? 1U << order[k] : 0U;
        CHECK(seen == (1U << ORDER) - 1, "round %ld gave no permutation", round);
        read++;
        free(order);
    }
    check_some_were_read(read, rounds);
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    console_configure(false, true);
    const test_case tests[] = {TEST(damaged_matrices), TEST(damaged_right_hand_sides),
                               TEST(damaged_orders)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
