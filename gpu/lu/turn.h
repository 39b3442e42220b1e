/* A turn: whole subtrees that are on the device together, and are factored level by level.
 *
 * Levels go by depth, so a front's children are all in the level before. Two levels are held at a
 * time, at the two ends of one arena, and a parent reads each update where it was made. */
#ifndef GPU_LU_TURN_H
#define GPU_LU_TURN_H

#include "gpu/lu/state.h"

/* A node's memory, at most. A subtree needs no more than the sum over its nodes. */
size_t turn_arena_bytes(const lu_node *node);
size_t turn_other_bytes(const lu_analysis *analysis, int node);
enum { TURN_FIXED_BYTES = 2048 };

enum { CLASSES = PILEUS_LU_SIZE_CLASSES };

typedef enum turn_outcome { TURN_DONE, TURN_DELAYS, TURN_DOES_NOT_FIT } turn_outcome;

/* The offsets of a job's parts: `arena` in bytes, and the others in their own elements. */
typedef struct job_places {
    int node;
    size_t entries, place, record, arena, packed;
} job_places;

typedef struct lu_turn {
    const lu_progress *progress;
    const int *roots; /* rising */
    int root_count;
    int *job_of_node; /* the caller's scratch */
    bool *delays;     /* by node: set where a front would delay a pivot */
    turn_outcome outcome;

    int count, levels;
    int *group_start;   /* of the jobs: by level from the deepest, and then by falling class */
    job_places *places; /* for each job, and then the totals */
    front_job *jobs;    /* the start of the host's copy of the tables, which begin `work` */
    size_t entries_at, places_at, records_at, arena_at, work_bytes; /* bytes into the work */

    gpu_buffer work, store; /* the store has the packed factors */
    int64_t launches;       /* about how many are queued so far */
    int stretches, stretches_downloaded;
    int64_t stretch_launches[MOST_STRETCHES];
    int stretch_end[MOST_STRETCHES]; /* the jobs before these are packed at each stretch's mark */
    double seconds[CLASSES];
} lu_turn;

/* The first job of a level's group. Group 0 has the largest size class. */
static inline int turn_group_start(const lu_turn *turn, int level, int from_largest) {
    return turn->group_start[(size_t)level * CLASSES + (size_t)from_largest];
}

/* From the first five members, orders the jobs and sizes the buffers. */
pileus_status turn_plan(lu_turn *turn, pileus_error *error);

/* Once the buffers are there, writes the tables. */
pileus_status turn_fill_tables(lu_turn *turn, int threads, pileus_error *error);

/* Queues the next level's kernels, and may end a stretch. It waits only to time fronts. */
void turn_queue_level(const lu_device_state *state, lu_turn *turn, int level);

/* Queues every level, downloads the results as they come, and sets the outcome. Only TURN_DONE
 * hands them over to `progress`, and leaves the store with the state. A failure of the device is
 * PILEUS_ERROR_DEVICE, and changes nothing. */
pileus_status turn_run(lu_device_state *state, lu_turn *turn, pileus_error *error);

#endif
