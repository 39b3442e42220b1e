/* Reads sysfs for where the GPUs are. */
#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/device/hardware.h"

enum { NVIDIA = 0x10de, DISPLAY_CLASS = 0x03 }; /* which includes GPUs with no outputs */

/* Number `place` of a file's line, counted from 0; -1 if there is none. */
static long number_in(const char *folder, const char *name, int place) {
    char path[2 * PATH_MAX], word[32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    int words = 0;
    while (words <= place && fscanf(file, "%31s", word) == 1)
        words++;
    fclose(file);
    return words > place ? strtol(word, NULL, 0) : -1;
}

static int is_numa_node(const struct dirent *entry) {
    return strncmp(entry->d_name, "node", 4) == 0;
}

static int cores_in_node(const char *nodes, const char *node, const cpu_set_t *cores) {
    int count = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, cores)) {
            char path[2 * PATH_MAX];
            snprintf(path, sizeof path, "%s/%s/cpu%zu", nodes, node, core);
            count += access(path, F_OK) == 0;
        }
    return count;
}

/* A node's `distance` has a number for each node that is online, and theirs may have gaps. */
int topology_distance(const char *sys, const char *pci, const cpu_set_t *cores) {
    char card[PATH_MAX], nodes[PATH_MAX], distances[64];
    snprintf(card, sizeof card, "%s/bus/pci/devices/%s", sys, pci);
    snprintf(nodes, sizeof nodes, "%s/devices/system/node", sys);
    snprintf(distances, sizeof distances, "node%ld/distance", number_in(card, "numa_node", 0));
    struct dirent **node = NULL;
    const int count = scandir(nodes, &node, is_numa_node, versionsort);
    long sum = 0, weight = 0;
    for (int n = 0; n < count; n++) {
        const long distance = number_in(nodes, distances, n);
        const long here = distance > 0 ? cores_in_node(nodes, node[n]->d_name, cores) : 0;
        sum += here * distance;
        weight += here;
        free(node[n]);
    }
    free(node);
    return weight ? (int)(100 * sum / weight) : 0;
}

bool topology_has_nvidia_gpu(const char *sys) {
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/bus/pci/devices/*", sys);
    glob_t cards = {0};
    glob(pattern, GLOB_NOSORT, NULL, &cards);
    bool found = false;
    for (size_t c = 0; c < cards.gl_pathc && !found; c++)
        found = number_in(cards.gl_pathv[c], "vendor", 0) == NVIDIA &&
                number_in(cards.gl_pathv[c], "class", 0) / 0x10000 == DISPLAY_CLASS;
    globfree(&cards);
    return found;
}
