/* Times Pileus's sparse solver beside its peers. */
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/linalg/peers/standings.h"

static const char USAGE[] =
    "usage: pileus_peers [--solvers LIST] [--repeats N] [--cores N] INPUT...\n\n"
    "An INPUT is a matrix file, or a grid such as 2:512 or 3:40. The figures are medians over\n"
    "the repeats (3), in each of which every solver runs once, in a new process. An ordering far\n"
    "behind its solver's best is not repeated. Memory is that of the largest process.\n\n"
    "LIST has commas between items, each SOLVER or SOLVER:ORDERING. The default is the first "
    "four,\n"
    "which use one core. The others use --cores (2), on this node.\n";

typedef struct bench_request {
    bool chosen[SOLVERS][MOST_ORDERINGS];
    int repeats, cores;
} bench_request;

static void print_usage(FILE *to) {
    fputs(USAGE, to);
    for (const solver_kind *kind = solver_kinds; kind < solver_kinds + SOLVERS; kind++) {
        fprintf(to, "  %-15s", kind->name);
        for (int o = 0; o < MOST_ORDERINGS && kind->orderings[o]; o++)
            fprintf(to, " %s", kind->orderings[o]);
        fputc('\n', to);
    }
}

static pileus_status choose_solvers(char *list, bench_request *request, pileus_error *error) {
    for (char *ordering = NULL; (ordering = strsep(&list, ","));) {
        const char *name = strsep(&ordering, ":");
        bool known = false;
        for (int s = 0; s < SOLVERS; s++)
            for (int o = 0; o < MOST_ORDERINGS && solver_kinds[s].orderings[o]; o++)
                if (strcmp(name, solver_kinds[s].name) == 0 &&
                    (!ordering || strcmp(ordering, solver_kinds[s].orderings[o]) == 0))
                    known = request->chosen[s][o] = true;
        if (!known)
            return FAIL(error, PILEUS_ERROR_INPUT, "there is no solver '%s%s%s'", name,
                        ordering ? ":" : "", ordering ? ordering : "");
    }
    return PILEUS_OK;
}

static pileus_status read_count(const char *text, int most, int *count, pileus_error *error) {
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > most)
        return FAIL(error, PILEUS_ERROR_INPUT, "'%s' is not a number from 1 to %d", text, most);
    *count = (int)number;
    return PILEUS_OK;
}

static pileus_status read_options(int argc, char **argv, bench_request *request,
                                  pileus_error *error) {
    static const struct option OPTIONS[] = {{"solvers", required_argument, NULL, 's'},
                                            {"repeats", required_argument, NULL, 'r'},
                                            {"cores", required_argument, NULL, 'c'},
                                            {0}};
    char usual[] = "pileus,pardiso,mumps,umfpack", *list = usual;
    opterr = 0;
    for (int code = 0; (code = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;)
        if (code == 's')
            list = optarg;
        else if (code == 'r')
            TRY(read_count(optarg, MOST_REPEATS, &request->repeats, error));
        else if (code == 'c')
            TRY(read_count(optarg, 1024, &request->cores, error));
        else
            return FAIL(error, PILEUS_ERROR_INPUT, "%s is no option, or lacks its value",
                        argv[optind - 1]);
    if (optind == argc)
        return FAIL(error, PILEUS_ERROR_INPUT, "there is no input");
    return choose_solvers(list, request, error);
}

/* Every other round goes backwards, so that a drift in the machine's speed favours nobody. */
static void run_round(trial_system *system, const bench_request *request, int round,
                      standings *table) {
    for (int turn = 0; turn < SOLVERS; turn++)
        for (int o = 0; o < MOST_ORDERINGS; o++) {
            const int s = round % 2 ? SOLVERS - 1 - turn : turn;
            entrant *e = &table->entrant[s][o];
            pileus_error cause;
            e->chosen = request->chosen[s][o];
            if (!e->chosen || e->dropped)
                continue;
            if (trial_run(system, &solver_kinds[s], solver_kinds[s].orderings[o], request->cores,
                          e->figure[e->runs], &cause) == PILEUS_OK)
                e->runs++;
            else
                e->failure = cause;
        }
    standings_drop_laggards(table);
}

static pileus_status compare_on(const char *input, const bench_request *request,
                                double *factor_ratio, pileus_error *error) {
    static standings table;
    memset(&table, 0, sizeof table);
    trial_system system;
    const pileus_status status = trial_open(&system, input, error);
    if (status == PILEUS_OK) {
        printf("%s: order %d, %lld entries\n", input, system.rows.n,
               (long long)system.file.head.entries);
        for (int round = 0; round < request->repeats; round++)
            run_round(&system, request, round, &table);
        standings_print(&table);
        putchar('\n');
        *factor_ratio = standings_factor_ratio(&table);
    }
    trial_close(&system);
    return status;
}

int main(int argc, char **argv) {
    bench_request request = {.repeats = 3, .cores = 2};
    pileus_error error;
    setlinebuf(stdout);
    if (read_options(argc, argv, &request, &error) != PILEUS_OK) {
        fprintf(stderr, "pileus_peers: %s\n\n", error.message);
        print_usage(stderr);
        return 2;
    }
    double mean = 1.0;
    for (int input = optind; input < argc; input++) {
        double ratio = 0.0;
        if (compare_on(argv[input], &request, &ratio, &error) != PILEUS_OK) {
            fprintf(stderr, "pileus_peers: %s\n", error.message);
            return 2;
        }
        mean *= pow(ratio, 1.0 / (argc - optind));
    }
    if (argc - optind > 1 && isnormal(mean))
        printf("Factor, fastest peer over Pileus, in the geometric mean: %.2f   target: 1.3\n",
               mean);
    return 0;
}
