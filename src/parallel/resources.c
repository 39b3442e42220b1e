#include "src/parallel/resources.h"

#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/common.h"
#include "base/text.h"

/* Under OMP_PROC_BIND the first thread is bound to one place already, so all threads are asked. */
cpu_set_t resources_allowed_cores(void) {
    cpu_set_t all;
    CPU_ZERO(&all);
#pragma omp parallel num_threads(GREATER(omp_get_num_places(), 1))
    {
        cpu_set_t own;
        CPU_ZERO(&own);
        sched_getaffinity(0, sizeof own, &own);
#pragma omp critical
        CPU_OR(&all, &all, &own);
    }
    return all;
}

core_share resources_cores(const rank_team *team) {
    const cpu_set_t cores = resources_allowed_cores();
    int users[CPU_SETSIZE];
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &cores);
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, team->node);
    double share = 1e-6;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &cores) ? 1.0 / users[core] : 0.0;
    return (core_share){GREATER(CPU_COUNT(&cores), 1), GREATER((int)share, 1)};
}

/* The rest of the file's first line that holds `key`. False if there is none. */
static bool text_after(const char *path, const char *key, char *text, size_t size) {
    FILE *file = fopen(path, "r");
    char line[PATH_MAX];
    const char *found = NULL;
    while (file && !found && fgets(line, sizeof line, file))
        found = strstr(line, key);
    if (found) {
        found += strlen(key);
        found += strspn(found, ": \t");
        snprintf(text, size, "%.*s", (int)strcspn(found, "\n"), found);
    }
    if (file)
        fclose(file);
    return found != NULL;
}

static double number_after(const char *path, const char *key) {
    char text[64];
    const double number = text_after(path, key, text, sizeof text) ? strtod(text, NULL) : 0.0;
    return number > 0.0 ? number : HUGE_VAL;
}

/* Slurm and containers limit memory through a control group, or one above it. */
static double group_limit(const char *key, const char *root, const char *file) {
    char group[PATH_MAX];
    double limit = HUGE_VAL;
    if (!text_after("/proc/self/cgroup", key, group, sizeof group))
        return limit;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        limit = fmin(limit, number_after(formatted("%s%s/%s", root, group, file).text, ""));
    }
    return limit;
}

double resources_most_memory(void) {
    return fmin(1024.0 * number_after("/proc/meminfo", "MemTotal"),
                fmin(group_limit("0::", "/sys/fs/cgroup", "memory.max"),
                     group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes")));
}

double resources_resident_bytes(void) {
    malloc_trim(0);
    return 1024.0 * number_after("/proc/self/status", "VmRSS");
}

static double node_memory(double held) {
    return fmin(1024.0 * number_after("/proc/meminfo", "MemAvailable") + held,
                resources_most_memory());
}

static double address_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? (double)limit.rlim_cur : HUGE_VAL;
}

double resources_memory_share(const rank_team *team) {
    return -team_max(team, -fmin(node_memory(0.0) / team->node_size, address_limit()));
}

static pileus_status check_memory(const rank_team *team, double bytes, double held,
                                  const char *what, pileus_error *error) {
    double sums[] = {bytes, held};
    MPI_Allreduce(MPI_IN_PLACE, sums, COUNT_OF(sums), MPI_DOUBLE, MPI_SUM, team->node);
    const double on_node = sums[0];
    const double available = node_memory(sums[1]);
    if (on_node > available)
        return FAIL(error, PILEUS_ERROR_MEMORY,
                    "%s needs %.3g GB of memory on this node, and %.3g GB are available; use more "
                    "nodes or a smaller grid",
                    what, on_node * 1e-9, available * 1e-9);
    if (bytes > address_limit())
        return FAIL(error, PILEUS_ERROR_MEMORY,
                    "%s needs %.3g GB of memory on a rank, and ulimit -v allows %.3g GB; use more "
                    "ranks or a smaller grid",
                    what, bytes * 1e-9, address_limit() * 1e-9);
    return PILEUS_OK;
}

pileus_status resources_check_memory(const rank_team *team, double bytes, double held,
                                     const char *what, pileus_error *error) {
    return team_agree(team, check_memory(team, bytes, held, what, error), error);
}

void resources_cpu_name(char *name, size_t size) {
    char part[16] = "", model[16] = "", family[16] = "", text[128] = "CPU";
    text_after("/proc/cpuinfo", "model name", text, sizeof text);
    text_after("/proc/cpuinfo", "cpu family", family, sizeof family);
    text_after("/proc/cpuinfo", "model\t", model, sizeof model);
    /* Arm has only a part number, and a virtual machine often a name that many processors share. */
    if (text_after("/proc/cpuinfo", "CPU part", part, sizeof part))
        snprintf(name, size, "%s %s", text, part);
    else if (!strpbrk(text, "0123456789") && family[0])
        snprintf(name, size, "%s family %s model %s", text, family, model);
    else
        snprintf(name, size, "%s", text);
}
