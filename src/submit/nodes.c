#include "src/submit/nodes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/submit/process.h"
#include "src/submit/sbatch_options.h"

/* A line is PARTITION CPUS SOCKETS CORES THREADS GRES MEMORY, with a star after the default
 * partition. */
static node_shape shape_in(char *line, bool only_default) {
    node_shape node = {0};
    char *rest = strchr(line, ' ');
    if (!rest || rest == line || (only_default && rest[-1] != '*'))
        return node;
    int *const numbers[] = {&node.cpus, &node.sockets, &node.cores_per_socket,
                            &node.threads_per_core};
    for (int n = 0; n < COUNT_OF(numbers); n++)
        *numbers[n] = (int)strtol(rest, &rest, 10);
    rest += strspn(rest, " ");
    char *memory = strchr(rest, ' ');
    if (memory) {
        *memory = '\0';
        node.bytes = MEBIBYTE * (double)strtol(memory + 1, NULL, 10);
    }
    node.gpus = sbatch_count_in_list(rest, "gpu");
    return node;
}

static pileus_status run_sinfo(const char *partition, const char *cluster, process_result *sinfo) {
    word_list words = {0};
    process_forget("SINFO_", NULL); /* a user's filters could hide the partition */
    pileus_status status = words_add_all(
        &words, (char *[]){"sinfo", "--noheader", "--exact", "--format=%P %c %X %Y %Z %G %m", NULL},
        NULL);
    THEN(status, partition ? words_add(&words, NULL, "--partition=%s", partition) : PILEUS_OK);
    THEN(status, cluster ? words_add(&words, NULL, "--clusters=%s", cluster) : PILEUS_OK);
    THEN(status, process_run(words.word, "", sinfo, NULL));
    words_free(&words);
    return status;
}

node_kinds nodes_ask(const word_list *options, int gpus) {
    const char *partition = sbatch_value(options, "partition");
    partition = partition ? partition : getenv("SBATCH_PARTITION");
    node_kinds kinds = {0};
    process_result sinfo = {0};
    if (run_sinfo(partition, sbatch_value(options, "clusters"), &sinfo) != PILEUS_OK)
        return kinds;
    for (char *line = strtok(sinfo.out, "\n"); line; line = strtok(NULL, "\n")) {
        const node_shape node = shape_in(line, !partition), least = kinds.smallest;
        if (cores_of(node) <= 0 || node.gpus < gpus)
            continue;
        kinds.most_bytes = fmax(kinds.most_bytes, node.bytes);
        if (cores_of(least) == 0 ||
            cores_of(node) * (gpus ? least.gpus : 1) < cores_of(least) * (gpus ? node.gpus : 1))
            kinds.smallest = node;
    }
    return kinds;
}
