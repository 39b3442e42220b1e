/* Solves -u'' = 1 on a rod whose ends are held at 0.
 *
 *   cc lu_solve.c $(pkg-config --cflags --libs pileus-lu) */
#include <pileus/lu.h>
#include <stdio.h>

enum { N = 999 };

int main(void) {
    static int64_t column_start[N + 1];
    static int32_t row[3 * N];
    static double value[3 * N], b[N], u[N];
    const double spacing = 1.0 / (N + 1);
    for (int j = 0, entries = 0; j < N; j++) {
        for (int i = j - 1; i <= j + 1; i++)
            if (i >= 0 && i < N) {
                row[entries] = i;
                value[entries++] = i == j ? 2.0 : -1.0;
            }
        column_start[j + 1] = entries;
        b[j] = spacing * spacing;
    }
    const pileus_sparse matrix = {N, column_start, row, value};
    const pileus_lu_system system = {.count = 1, .b = b, .x = u};

    pileus_context *context = NULL;
    pileus_lu *lu = NULL;
    pileus_error error;
    const int failed =
        pileus_context_create(NULL, &context, &error) ||
        pileus_lu_create(context, NULL, &lu, &error) || pileus_lu_analyse(lu, &matrix, &error) ||
        pileus_lu_factor(lu, &matrix, &error) || pileus_lu_solve(lu, &matrix, &system, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("the middle is at %f, with a backward error of %.0e\n", u[N / 2],
               pileus_lu_get_report(lu)->backward_error);
    pileus_lu_destroy(lu);
    pileus_context_destroy(context);
    return failed;
}
