#include "src/submit/layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/io/console.h"
#include "src/submit/process.h"
#include "src/submit/sbatch_options.h"

enum { MOST_RANK_CORES = 8, MOST_COUNT = 1000000 };

typedef struct node_shape {
    int cpus, sockets, cores_per_socket, threads_per_core, gpus;
} node_shape;

/* What the options ask for. 0 is not given. */
typedef struct job_counts {
    int nodes, ranks, ranks_per_node, cores_per_rank, gpus, gpus_per_node, gpus_per_rank;
} job_counts;

/* Of a list such as "nvme:1,gpu:a100:4(S:0-1)" or "cpu=8,gres/gpu=1". An item with no count has
 * one. */
static int count_in_list(const char *list, const char *kind) {
    int total = 0;
    for (; list && *list; list += strcspn(list, ","), list += *list == ',') {
        list += strncmp(list, "gres/", 5) == 0 || strncmp(list, "gres:", 5) == 0 ? 5 : 0;
        if (strcspn(list, ",(:=") != strlen(kind) || strncmp(list, kind, strlen(kind)) != 0)
            continue;
        const char *end = list + strcspn(list, ",("), *digits = end;
        while (isdigit((unsigned char)digits[-1]))
            digits--;
        const long count = digits < end && strchr(":=", digits[-1]) ? strtol(digits, NULL, 10) : 1;
        total = (int)LESSER(total + LESSER(count, MOST_COUNT), MOST_COUNT);
    }
    return total;
}

/* A GPU's type may come before the count, and the most nodes after the least. */
static pileus_status take_count(const word_list *options, const char *name, int *count,
                                pileus_error *error) {
    const char *value = sbatch_value(options, name);
    const bool of_gpus = strncmp(name, "gpus", 4) == 0;
    for (const char *item = value; item;) {
        const char *colon = of_gpus ? memchr(item, ':', strcspn(item, ",")) : NULL;
        const char *digits = colon ? colon + 1 : item;
        char *end = NULL;
        const long number = strtol(digits, &end, 10);
        const bool goes_on = colon && *end == ',';
        if (!isdigit((unsigned char)*digits) || number < !of_gpus || number > MOST_COUNT ||
            (*end && !goes_on && (*end != '-' || strcmp(name, "nodes") != 0)))
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "--%s must be a whole number from %d to %d, not '%s'", name, !of_gpus,
                        MOST_COUNT, value);
        *count = (int)LESSER(*count + number, MOST_COUNT);
        item = goes_on ? end + 1 : NULL;
    }
    return PILEUS_OK;
}

static pileus_status take_counts(const word_list *options, job_counts *job, pileus_error *error) {
    const char *for_each_rank = sbatch_value(options, "tres-per-task");
    *job = (job_counts){.gpus_per_node = count_in_list(sbatch_value(options, "gres"), "gpu"),
                        .gpus_per_rank = count_in_list(for_each_rank, "gpu"),
                        .cores_per_rank = count_in_list(for_each_rank, "cpu")};
    TRY(take_count(options, "nodes", &job->nodes, error));
    TRY(take_count(options, "ntasks", &job->ranks, error));
    TRY(take_count(options, "ntasks-per-node", &job->ranks_per_node, error));
    TRY(take_count(options, "cpus-per-task", &job->cores_per_rank, error));
    TRY(take_count(options, "gpus", &job->gpus, error));
    TRY(take_count(options, "gpus-per-node", &job->gpus_per_node, error));
    return take_count(options, "gpus-per-task", &job->gpus_per_rank, error);
}

bool layout_has_gpus(const word_list *options) {
    job_counts job;
    take_counts(options, &job, NULL);
    return job.gpus + job.gpus_per_node + job.gpus_per_rank > 0;
}

static int cores_of(node_shape node) {
    return LESSER(node.sockets * node.cores_per_socket, node.cpus);
}

/* A line is PARTITION CPUS SOCKETS CORES THREADS GRES, with a star after the default partition. */
static node_shape shape_in(char *line, bool only_default) {
    node_shape node = {0};
    char *rest = strchr(line, ' ');
    if (!rest || rest == line || (only_default && rest[-1] != '*'))
        return node;
    int *const numbers[] = {&node.cpus, &node.sockets, &node.cores_per_socket,
                            &node.threads_per_core};
    for (int n = 0; n < COUNT_OF(numbers); n++)
        *numbers[n] = (int)strtol(rest, &rest, 10);
    node.gpus = count_in_list(rest + strspn(rest, " "), "gpu");
    return node;
}

/* Of the partition's nodes with that many GPUs, the kind with the fewest cores, or the fewest for
 * each GPU, so that the job fits on any of them. It has no cores if there is none. */
static node_shape smallest_node(const word_list *options, int gpus) {
    const char *partition = sbatch_value(options, "partition"),
               *cluster = sbatch_value(options, "clusters");
    partition = partition ? partition : getenv("SBATCH_PARTITION");
    word_list words = {0};
    process_result sinfo = {0};
    process_forget("SINFO_", NULL); /* a user's filters could hide the partition */
    pileus_status status = words_add_all(
        &words, (char *[]){"sinfo", "--noheader", "--exact", "--format=%P %c %X %Y %Z %G", NULL},
        NULL);
    THEN(status, partition ? words_add(&words, NULL, "--partition=%s", partition) : PILEUS_OK);
    THEN(status, cluster ? words_add(&words, NULL, "--clusters=%s", cluster) : PILEUS_OK);
    THEN(status, process_run(words.word, "", &sinfo, NULL));
    words_free(&words);
    node_shape least = {0};
    for (char *line = strtok(sinfo.out, "\n"); line && status == PILEUS_OK;
         line = strtok(NULL, "\n")) {
        const node_shape node = shape_in(line, !partition);
        if (cores_of(node) > 0 && node.gpus >= gpus &&
            (cores_of(least) == 0 ||
             cores_of(node) * (gpus ? least.gpus : 1) < cores_of(least) * (gpus ? node.gpus : 1)))
            least = node;
    }
    return least;
}

/* Slurm counts a core's threads as CPUs, unless it is told otherwise. */
static pileus_status give_cores(word_list *options, node_shape node, int cores,
                                pileus_error *error) {
    if (node.threads_per_core > 1 && node.cpus > cores_of(node) &&
        !sbatch_has_any(options, "hint ntasks-per-core extra-node-info"))
        TRY(sbatch_default(options, "threads-per-core", "1", error));
    if (count_in_list(sbatch_value(options, "tres-per-task"), "cpu") > 0)
        return PILEUS_OK; /* Slurm refuses the two together */
    return sbatch_default_count(options, "cpus-per-task", GREATER(cores, 1), error);
}

static pileus_status choose_for_gpus(word_list *options, job_counts job, pileus_error *error) {
    const int gpus_per_rank = GREATER(job.gpus_per_rank, 1);
    if (!sbatch_has_any(options, "ntasks ntasks-per-node ntasks-per-gpu")) {
        const int gpus = job.gpus ? job.gpus : job.gpus_per_node;
        const int ranks = GREATER(gpus / gpus_per_rank, 1);
        job.ranks_per_node = job.gpus ? 0 : ranks;
        TRY(sbatch_default_count(options, job.gpus ? "ntasks" : "ntasks-per-node", ranks, error));
    }
    if (job.cores_per_rank > 0 || sbatch_has_any(options, "cpus-per-gpu"))
        return PILEUS_OK;
    const node_shape node = smallest_node(options, GREATER(job.gpus_per_node, gpus_per_rank));
    if (node.gpus == 0)
        return PILEUS_OK;
    const int share = cores_of(node) / node.gpus;
    return give_cores(options, node,
                      job.gpus_per_node && job.ranks_per_node
                          ? share * job.gpus_per_node / job.ranks_per_node
                          : share * gpus_per_rank,
                      error);
}

static int cores_for_a_rank(node_shape node) {
    int cores = LESSER(node.cores_per_socket, MOST_RANK_CORES);
    while (node.cores_per_socket % cores != 0)
        cores--;
    return cores;
}

static pileus_status choose_for_cores(word_list *options, job_counts job, pileus_error *error) {
    if (job.ranks > 0 || (job.ranks_per_node > 0 && job.cores_per_rank > 0))
        return PILEUS_OK;
    const node_shape node = smallest_node(options, 0);
    if (cores_of(node) == 0) {
        console_notice("sinfo does not say what cores the nodes have; set --ntasks-per-node and "
                       "--cpus-per-task to choose the ranks and their cores");
        if (job.cores_per_rank == 0 && !sbatch_has_any(options, "oversubscribe"))
            TRY(sbatch_default(options, "exclusive", "", error));
        return sbatch_default(options, "ntasks-per-node", "1", error);
    }
    if (job.ranks_per_node > 0)
        return give_cores(options, node, cores_of(node) / job.ranks_per_node, error);
    const int cores = job.cores_per_rank ? job.cores_per_rank : cores_for_a_rank(node);
    TRY(sbatch_default_count(options, "ntasks-per-node", GREATER(cores_of(node) / cores, 1),
                             error));
    return give_cores(options, node, cores, error);
}

pileus_status layout_choose(word_list *options, pileus_error *error) {
    job_counts job;
    TRY(take_counts(options, &job, error));
    if (job.gpus_per_node == 0)
        sbatch_remove(options, "gpus-per-node"); /* Slurm may refuse a count of 0 */
    if (job.ranks == 0 && job.gpus == 0)
        TRY(sbatch_default(options, "nodes", "1", error));
    /* Left to itself, Slurm puts 8 ranks on 2 nodes as 7 and 1. */
    if (job.nodes > 0 && job.ranks > 0 && job.ranks % job.nodes == 0 && !job.ranks_per_node) {
        job.ranks_per_node = job.ranks / job.nodes;
        TRY(sbatch_default_count(options, "ntasks-per-node", job.ranks_per_node, error));
    }
    return layout_has_gpus(options) ? choose_for_gpus(options, job, error)
                                    : choose_for_cores(options, job, error);
}

pileus_status layout_choose_serial(word_list *options, pileus_error *error) {
    job_counts job;
    TRY(take_counts(options, &job, error));
    return sbatch_has_any(options, "nodes ntasks-per-node")
               ? PILEUS_OK
               : sbatch_default(options, "ntasks", "1", error);
}
