/* Real files read to the sums and norms that another reader found. */
#include <math.h>

#include "tests/matrix/manifest.h"
#include "tests/matrix/samples.h"

static listed_matrix list[MOST_LISTED];
static int count;

static void check_values(const listed_matrix *listed, const pileus_sparse *a) {
    long double sum = 0.0L, sizes = 0.0L, squares = 0.0L;
    for (int64_t k = 0; k < matrix_entries(a); k++) {
        sum += a->value[k];
        sizes += fabs(a->value[k]);
        squares += (long double)a->value[k] * a->value[k];
    }
    CHECK(is_well_formed(a) && a->n == listed->n && (double)matrix_entries(a) == listed->entries &&
              fabsl(sum - listed->sum) <= 1e-14 * sizes &&
              fabsl(sqrtl(squares) - listed->norm) <= 1e-13 * listed->norm,
          "%s has the sum %.17Lg and the norm %.17Lg", listed->path, sum, sqrtl(squares));
}

static void every_file_reads_right_or_is_refused(void) {
    for (const listed_matrix *listed = list; listed < list + count; listed++) {
        pileus_sparse a;
        const pileus_status status = matrix_read(listed->path, &a, NULL, NULL, &test_error);
        if (!CHECK(status == (listed->refusal ? PILEUS_ERROR_INPUT : PILEUS_OK),
                   "%s: status %d, %s", listed->path, status, test_error.message))
            continue;
        if (listed->refusal) {
            CHECK_HAS(test_error.message, listed->refusal);
            CHECK_HAS(test_error.message, ", line ");
        } else {
            check_values(listed, &a);
        }
        matrix_free(&a);
    }
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    count = manifest_unpack(list);
    const test_case tests[] = {TEST(every_file_reads_right_or_is_refused)};
    return count ? suite_run(tests, COUNT_OF(tests), argc, argv) : SKIPPED;
}
