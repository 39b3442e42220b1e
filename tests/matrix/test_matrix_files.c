/* Good files give the right values. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "src/cli/process/console.h"
#include "src/io/numbers.h"
#include "tests/matrix/samples.h"

static double entry_at(const pileus_sparse *a, int32_t i, int32_t j) {
    for (int64_t k = a->column_start[j]; k < a->column_start[j + 1]; k++)
        if (a->row[k] == i)
            return a->value[k];
    return 0.0;
}

static void check_sample(const sample *expected, const char *text) {
    pileus_sparse a;
    if (!CHECK(read_bytes(text, strlen(text), &a) == PILEUS_OK, "%s: %s", expected->name,
               test_error.message))
        return;
    REQUIRE(a.n == 3 && is_well_formed(&a));
    for (int k = 0; k < 9; k++)
        CHECK(entry_at(&a, k / 3, k % 3) == expected->dense[k / 3][k % 3], "%s has %g at (%d, %d)",
              expected->name, entry_at(&a, k / 3, k % 3), k / 3 + 1, k % 3 + 1);
    matrix_free(&a);
}

static void every_kind_reads_right_with_any_line_ending(void) {
    const char *const endings[] = {"\n", "\r\n", "\r", "  \n\n", "\u00a0\033[0m\n"};
    for (int trial = 0; trial < SAMPLE_COUNT * COUNT_OF(endings); trial++) {
        const sample *expected = &SAMPLES[trial / COUNT_OF(endings)];
        char text[2048], *end = stpcpy(text, trial % 2 ? "\xef\xbb\xbf" : "");
        for (const char *c = expected->text; *c; c++)
            end = stpcpy(end, *c == '\n' ? endings[trial % COUNT_OF(endings)] : (char[]){*c, '\0'});
        check_sample(expected, text);
    }
}

static void check_against_strtod(const char *text) {
    double value = NAN;
    const double expected = strtod(text, NULL);
    const bool read = parse_real((text_span){text, text + strlen(text)}, (number_style){0}, &value);
    CHECK(read == (bool)isfinite(expected) && value == expected &&
              signbit(value) == signbit(expected),
          "%.60s gave %a, not %a", text, value, expected);
}

/* Midpoints of neighbouring doubles, cut to 19 digits or so, are where double rounding errs. */
static void numbers_are_rounded_as_the_c_library_does(void) {
    const char *const edges[] = {"9007199254740993",
                                 "-0.0",
                                 "4.9e-324",
                                 "2.4e-324",
                                 "1e23",
                                 "1.7976931348623157e308",
                                 "1.8e308",
                                 "0e99999999999999999999",
                                 "18446744073709551616",
                                 "0.000000000000000000000000000000001"};
    char text[1200];
    uint64_t seed = 1;
    for (int e = 0; e < COUNT_OF(edges); e++)
        check_against_strtod(edges[e]);
    snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    check_against_strtod(text);
    for (int trial = 0; trial < 40000; trial++) {
        const int range = trial % 8 ? 60 : 1000;
        const double x =
            ldexp(random_uniform(&seed) - 0.5, (int)(range * (2 * random_uniform(&seed) - 1)));
        const long double middle = ((long double)x + nextafter(x, INFINITY)) / 2;
        snprintf(text, sizeof text, "%.*Le", trial % 3 ? 18 : trial % 25, middle);
        check_against_strtod(text);
    }
}

/* Larger than the reader's buffer, by rows from the last, with each entry in two halves. */
static void a_long_pipe_equals_the_grid(void) {
    const grid_size grid = {3, {11, 9, 7}};
    const double below[] = {-1 - 0.2, -1 - 0.1, -1 - 0.05},
                 above[] = {-1 + 0.2, -1 + 0.1, -1 + 0.05};
    const int n = 11 * 9 * 7, stride[] = {1, 11, 99}, entries = 7 * n - 2 * (63 + 77 + 99);
    FILE *file = fopen("grid.mtx", "w");
    REQUIRE(file);
    fprintf(file, "%s%d %d %d\r\n", GENERAL_BANNER, n, n, 2 * entries);
    for (int half = 2 * n - 1; half >= 0; half--) {
        const int i = half % n + 1;
        fprintf(file, "%d %d 3\r\n", i, i);
        for (int axis = 0; axis < 3; axis++) {
            const int place = (i - 1) / stride[axis] % grid.points[axis];
            if (place > 0)
                fprintf(file, "%d %d %.17g\r\n", i, i - stride[axis], below[axis] / 2);
            if (place < grid.points[axis] - 1)
                fprintf(file, "%d %d %.17g\r\n", i, i + stride[axis], above[axis] / 2);
        }
    }
    MUST(fclose(file));
    FILE *pipe = popen("cat grid.mtx", "r");
    char path[32];
    pileus_sparse read, made;
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(pipe));
    MUST(matrix_read(path, &read, NULL, NULL, &test_error));
    MUST(pclose(pipe));
    MUST(matrix_of_grid(grid, &made, &test_error));
    REQUIRE(matrix_entries(&read) == entries && matrix_entries(&made) == entries);
    int wrong = memcmp(read.column_start, made.column_start, (n + 1) * sizeof(int64_t)) != 0;
    for (int k = 0; k < entries; k++)
        wrong += read.row[k] != made.row[k] || read.value[k] != made.value[k];
    CHECK(wrong == 0, "%d entries differ", wrong);
    matrix_free(&read);
    matrix_free(&made);
}

static void check_columns(const char *path, int64_t count, const double *expected) {
    dense_columns b;
    MUST(matrix_read_columns(path, 3, &b, NULL, &test_error));
    REQUIRE(b.rows == 3 && b.count == count);
    for (int k = 0; k < 3 * count; k++)
        CHECK(b.value[k] == expected[k], "value %d is %a, not %a", k, b.value[k], expected[k]);
    free(b.value);
}

static void right_hand_sides_come_in_every_format(void) {
    write_text("b.mtx", GENERAL_BANNER "3 2 3\n3 2 7\n1 1 1\n1 1 1\n");
    check_columns("b.mtx", 2, (double[]){2, 0, 0, 0, 0, 7});
    for (const sample *s = SAMPLES; s < SAMPLES + SAMPLE_COUNT; s++) {
        double by_columns[9];
        for (int k = 0; k < 9; k++)
            by_columns[k] = s->dense[k % 3][k / 3];
        write_text("b.mtx", s->text);
        if (strstr(s->text, "FNN"))
            check_columns("b.mtx", 2, (double[]){1, 2, 3, 4, 5, 6});
        else
            check_columns("b.mtx", 3, by_columns);
    }
}

static void a_solution_reads_back_to_the_same_bits(void) {
    double values[] = {0.1 + 0.2, -1.0 / 3.0, DBL_MAX, DBL_TRUE_MIN, -DBL_MIN, 1e23};
    MUST(matrix_write_columns("x.mtx", &(dense_columns){3, 2, values}, &test_error));
    check_columns("x.mtx", 2, values);
}

static void an_order_counts_from_zero_or_one(void) {
    const char *const texts[] = {"3 1 2\n", "# saved\n2.0e+00\n0.0e+00\n1.0e+00\n",
                                 BANNER "array integer general\n%\n3 1\n3\n1\n2\n"};
    for (int t = 0; t < COUNT_OF(texts); t++) {
        int32_t *order = NULL;
        write_text("order.txt", texts[t]);
        MUST(matrix_read_order("order.txt", 3, &order, &test_error));
        CHECK(order[0] == 2 && order[1] == 0 && order[2] == 1, "%s was misread", texts[t]);
        free(order);
    }
}

static void a_plain_table_is_a_right_hand_side(void) {
    const struct {
        const char *text;
        int count;
    } tables[] = {{"1.5\n0\n-300\n", 1},
                  {"# from savetxt\n#\n#\n#\n#\n1.500000000000000000e+00\n0.0e+00\n-3.0e+02", 1},
                  {"\xef\xbb\xbf 1.5 \r\n\r\n0 % none\r\n-3D2\r\n", 1},
                  {"1.5 0 -300\n", 1},
                  {"1.5, 0, -300\n", 1},
                  {"1.5\t4\n0  5\n-300 6\n", 2},
                  {"1.5,4\n0,5\n-300,6\n", 2},
                  {"\"1.5\",\"4\"\n0,5\n-300,6\n,\n", 2},
                  {"1.5;4;\n0;5;\n-300;6;\n", 2},
                  {"1.5 4 1 1\n0 5 1 1\n-300 6 1 1\n", 4}};
    const double expected[] = {1.5, 0, -300, 4, 5, 6, 1, 1, 1, 1, 1, 1};
    for (int t = 0; t < COUNT_OF(tables); t++) {
        dense_columns b;
        write_text("b.txt", tables[t].text);
        if (CHECK(matrix_read_columns("b.txt", 3, &b, NULL, &test_error) == PILEUS_OK &&
                      b.count == tables[t].count,
                  "table %d: %s", t, test_error.message))
            for (int k = 0; k < 3 * b.count; k++)
                CHECK(b.value[k] == expected[k], "table %d has %g at %d", t, b.value[k], k);
        free(b.value);
    }
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    console_configure(false, true);
    const test_case tests[] = {TEST(a_plain_table_is_a_right_hand_side),
                               TEST(numbers_are_rounded_as_the_c_library_does),
                               TEST(every_kind_reads_right_with_any_line_ending),
                               TEST(a_long_pipe_equals_the_grid),
                               TEST(right_hand_sides_come_in_every_format),
                               TEST(a_solution_reads_back_to_the_same_bits),
                               TEST(an_order_counts_from_zero_or_one)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
