/* The host's kernels. They are built for each instruction set and each kind of pack. */
#ifndef BATCH_KERNEL_H
#define BATCH_KERNEL_H

#include <stdatomic.h>

#include "linalg/batch/schedule.h"

enum { KERNEL_WIDTHS = 3 }; /* of each precision: a whole pack, half of one, and one lane */

typedef struct batch_kernel batch_kernel;

/* Members that are solved together. Lanes past `count` repeat the last of them. */
typedef struct batch_group {
    const batch_kernel *kernel;
    int count;
    int member[MOST_LANES];
    batch_parts parts;
    char *block;
} batch_group;

typedef struct factor_job {
    const batch_plan *plan;
    const batch_group *group; /* with its scales set */
    const double *value[MOST_LANES];
    bool threaded;
    double **fronts; /* for each node, until its parent has taken the update; else NULL */
    atomic_bool out_of_memory;
    atomic_int bad_pivot[MOST_LANES]; /* the least id whose pivot is too small; it starts at n */
} factor_job;

typedef struct solve_job {
    const batch_index *index;
    const batch_group *group;
    void *work; /* a pack for each id, and then the stages' slots */
    double normaliser[MOST_LANES];
} solve_job;

/* Unknowns first to end - 1 of the caller's vectors, on their way in or out. */
typedef struct vector_pass {
    batch_vectors vectors;
    const int *member; /* of each lane */
    int first, end;
} vector_pass;

struct batch_kernel {
    int lanes;
    size_t real_bytes;
    batch_task factor;            /* a stage of a factor_job */
    batch_task forward, backward; /* a stage of a solve_job */

    /* Scales b into the workspace, and sets each lane's largest magnitude. */
    void (*gather)(const solve_job *job, const vector_pass *pass, double *largest);
    /* Returns a bit for each lane that is not finite. */
    unsigned (*scatter)(const solve_job *job, const vector_pass *pass);
};

static inline size_t kernel_pack_bytes(const batch_kernel *kernel) {
    return (size_t)kernel->lanes * kernel->real_bytes;
}

/* The kernel for the next group, when `members` of that precision have none yet. */
const batch_kernel *kernel_choose(pileus_isa isa, pileus_precision precision, int members);

#endif
