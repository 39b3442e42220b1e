/* METIS catches SIGTERM and SIGABRT while it orders. The program must not notice. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "linalg/analysis/metis_call.h"
#include "tests/linalg/samples.h"

static volatile sig_atomic_t heard;
static int signal_to_send;

/* Takes the place of the C library's, which METIS calls once it has set its handlers. */
__attribute__((visibility("default"))) void srand(unsigned seed) {
    const int number = signal_to_send;
    signal_to_send = 0;
    if (number != 0)
        raise(number);
    srandom(seed);
}

static void hear(int number, siginfo_t *info, void *context) {
    (void)context;
    heard += info->si_signo == number;
}

static pileus_status order_with(int number, int *order) {
    pileus_sparse matrix = sample_grid(20, 20, 1);
    int same[400];
    for (int k = 0; k < matrix.n; k++)
        same[k] = k;
    lu_graph graph = {0};
    MUST(graph_of_matrix(&matrix, same, &graph, &test_error));
    signal_to_send = number;
    const pileus_status status = metis_order_graph(&graph, order, &test_error);
    graph_free(&graph);
    matrix_free(&matrix);
    return status;
}

static void check_intact(int number) {
    struct sigaction action;
    sigset_t blocked;
    MUST(sigaction(number, NULL, &action));
    MUST(sigprocmask(SIG_SETMASK, NULL, &blocked));
    CHECK(action.sa_sigaction == hear && action.sa_flags & SA_SIGINFO &&
              !(action.sa_flags & SA_RESTART) && sigismember(&action.sa_mask, SIGUSR1) == 1,
          "the handler of signal %d has changed", number);
    CHECK(sigismember(&blocked, number) == 0, "signal %d is blocked", number);
}

static void the_programs_handlers_hear_and_survive(void) {
    struct sigaction action = {.sa_sigaction = hear, .sa_flags = SA_SIGINFO};
    sigaddset(&action.sa_mask, SIGUSR1);
    MUST(sigaction(SIGTERM, &action, NULL));
    MUST(sigaction(SIGABRT, &action, NULL));
    int quiet[400], disturbed[400];
    MUST(order_with(0, quiet));
    CHECK(order_with(SIGTERM, disturbed) == PILEUS_OK, "%s", test_error.message);
    if (signal_to_send == 0) { /* some builds of METIS have a generator of their own */
        CHECK(heard == 1 && memcmp(quiet, disturbed, sizeof quiet) == 0, "it was heard %d times",
              (int)heard);
        CHECK(order_with(SIGABRT, disturbed) == PILEUS_ERROR_MEMORY, "METIS's sign for memory");
    }
    check_intact(SIGTERM);
    check_intact(SIGABRT);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_programs_handlers_hear_and_survive)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
