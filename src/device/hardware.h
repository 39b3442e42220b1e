/* What a rank has: its cores, the GPUs that it sees, and the one that it takes. */
#ifndef DEVICE_HARDWARE_H
#define DEVICE_HARDWARE_H

#include "gpu/context.h"
#include "src/device/binding.h"
#include "src/device/rates/record.h"
#include "src/parallel/resources.h"

typedef struct hardware_request {
    pileus_device device;
    int threads; /* 0 for OMP_NUM_THREADS, or else the rank's fair share of cores */
    pileus_isa isa;
    int slowdown;
    bool shares_gpu; /* even under PILEUS_DEVICE_AUTO */

    /* What the rank was given within a larger team, which it then keeps; or NULL. Only a team with
     * all of a node's ranks can share out its cores and GPUs. */
    const struct rank_hardware *bound;
} hardware_request;

typedef struct rank_hardware {
    hardware_request request; /* with the threads and the instruction set resolved */
    core_share cores;
    char cpu_name[160];
    int visible;
    gpu_info gpus[MOST_VISIBLE_GPUS];
    bool looks_after[MOST_VISIBLE_GPUS]; /* of a node's ranks, just one does for each GPU */
    int gpu, gpu_users;                  /* the one taken, or NO_GPU */
    pileus_error why_no_gpu;             /* if it wanted one and sees none */
    bool misses_gpu;                     /* it sees none, where one could be expected */
} rank_hardware;

/* Collective. It opens no GPU. */
pileus_status hardware_bind(rank_hardware *hardware, const rank_team *team,
                            hardware_request request, pileus_error *error);

/* `gpu` is a visible one, or NO_GPU for the rank's cores. */
device_identity hardware_identity(const rank_hardware *hardware, int gpu);

/* A context that does not fall back to the host. */
pileus_status hardware_open(const rank_hardware *hardware, int gpu, pileus_context **context,
                            pileus_error *error);

/* For AUTO(). */
static inline void close_context(pileus_context *const *context) {
    pileus_context_destroy(*context);
}

/* What Linux says of the node's GPUs, with no help from their driver. `sys` is where sysfs is. */

/* The mean NUMA distance from the cores to the card at a PCI address, in hundredths of the
 * firmware's units, so 1000 for local. 0 if it is not known. */
int topology_distance(const char *sys, const char *pci, const cpu_set_t *cores);

bool topology_has_nvidia_gpu(const char *sys);

#endif
