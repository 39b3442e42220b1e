#include "src/device/hardware.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/isa.h"
#include "base/memory.h"
#include "gpu/backend.h"

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && value[0];
}

/* A list that is empty, or that starts with no device, hides the GPUs on purpose. Older releases of
 * Slurm write NoDevFiles for a job that has booked none. */
static bool gpu_is_expected(void) {
    if (is_set("SLURM_JOB_GPUS") || is_set("SLURM_STEP_GPUS"))
        return true;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible)
        return visible[0] && visible[0] != '-' && strcmp(visible, "NoDevFiles") != 0;
    return is_set("PILEUS_CUDA_MODULE") || topology_has_nvidia_gpu("/sys");
}

static pileus_status find_gpus(rank_hardware *hardware, pileus_error *error) {
    if (hardware->request.device == PILEUS_DEVICE_CPU)
        return PILEUS_OK;
    const gpu_backend *backend = NULL;
    pileus_error *why_not = &hardware->why_no_gpu;
    int count = 0;
    if (gpu_module_open(&backend, why_not) == PILEUS_OK) {
        double timeout = 0.0;
        TRY(gpu_timeout(&timeout, error)); /* a bad setting is the user's fault, and not a GPU's */
        backend->count(&count, why_not);
    }
    while (hardware->visible < LESSER(count, MOST_VISIBLE_GPUS) &&
           backend->describe(hardware->visible, &hardware->gpus[hardware->visible], why_not) ==
               PILEUS_OK)
        hardware->visible++;
    hardware->misses_gpu = hardware->visible == 0 && (count > 0 || gpu_is_expected());
    return PILEUS_OK;
}

static void make_claim(const rank_hardware *hardware, gpu_claim *claim) {
    const cpu_set_t cores = resources_allowed_cores();
    claim->visible = hardware->visible;
    claim->insists = hardware->request.device == PILEUS_DEVICE_GPU || hardware->request.shares_gpu;
    for (int g = 0; g < hardware->visible; g++) {
        memcpy(claim->uuid[g], hardware->gpus[g].uuid, sizeof claim->uuid[g]);
        claim->distance[g] = topology_distance("/sys", hardware->gpus[g].pci, &cores);
    }
}

/* The first rank that took the GPU, or else the first that sees it. */
static int keeper_of(const gpu_claim *claims, int ranks, const char *uuid) {
    int keeper = -1;
    for (int r = 0; r < ranks; r++)
        for (int g = 0; g < claims[r].visible; g++) {
            if (strcmp(claims[r].uuid[g], uuid) != 0)
                continue;
            if (claims[r].taken == g)
                return r;
            keeper = keeper < 0 ? r : keeper;
        }
    return keeper;
}

static pileus_status take_gpu(rank_hardware *hardware, const rank_team *team, pileus_error *error) {
    AUTO_FREE gpu_claim *claims = NULL;
    TRY(team_agree(team, ALLOCATE(claims, team->node_size, error), error));
    gpu_claim *own = &claims[team->node_rank];
    make_claim(hardware, own);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, claims, (int)sizeof *claims, MPI_BYTE, team->node);
    binding_assign(claims, team->node_size);
    hardware->gpu = own->taken;
    hardware->gpu_users = binding_users(claims, team->node_size, team->node_rank);
    for (int g = 0; g < hardware->visible; g++)
        hardware->looks_after[g] =
            keeper_of(claims, team->node_size, own->uuid[g]) == team->node_rank;
    return PILEUS_OK;
}

static pileus_status check_request(const rank_hardware *hardware, pileus_error *error) {
    const hardware_request *request = &hardware->request;
    if (!isa_supported(request->isa))
        return BAD_INPUT(error, "--isa %s is not supported by this processor (%s); its best is %s",
                         isa_name(request->isa), hardware->cpu_name, isa_name(isa_best()));
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    if (request->threads > 1 && level < MPI_THREAD_FUNNELED)
        return BAD_INPUT(
            error,
            "this MPI library allows no threads; use --threads 1, with a rank for each core");
    if (request->device == PILEUS_DEVICE_GPU && hardware->gpu == NO_GPU)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE,
                    "--device gpu, but no GPU can be used: %s; use --device auto or cpu",
                    hardware->why_no_gpu.message);
    return PILEUS_OK;
}

pileus_status hardware_bind(rank_hardware *hardware, const rank_team *team,
                            hardware_request request, pileus_error *error) {
    if (request.bound) {
        *hardware = *request.bound;
        return PILEUS_OK;
    }
    *hardware = (rank_hardware){.request = request, .cores = resources_cores(team), .gpu = NO_GPU};
    if (request.threads == 0)
        hardware->request.threads =
            getenv("OMP_NUM_THREADS") ? omp_get_max_threads() : hardware->cores.fair;
    if (request.isa == PILEUS_ISA_BEST)
        hardware->request.isa = isa_best();
    resources_cpu_name(hardware->cpu_name, sizeof hardware->cpu_name);
    TRY(team_agree(team, find_gpus(hardware, error), error));
    TRY(take_gpu(hardware, team, error));
    const bool is_left_over = hardware->visible > 0 && hardware->gpu == NO_GPU;
    if (request.device == PILEUS_DEVICE_AUTO && is_set("PILEUS_REQUIRE_GPUS") && !is_left_over)
        hardware->request.device = PILEUS_DEVICE_GPU;
    return team_agree(team, check_request(hardware, error), error);
}

/* Whatever changes a device's speed is part of its name, and so has rates of its own. */
device_identity hardware_identity(const rank_hardware *hardware, int gpu) {
    const hardware_request *request = &hardware->request;
    device_identity who = {.is_gpu = gpu != NO_GPU};
    pileus_error name;
    if (who.is_gpu) {
        const gpu_info *info = &hardware->gpus[gpu];
        error_set(&name, "%s", info->name);
        if (gpu == hardware->gpu && hardware->gpu_users > 1)
            error_append(&name, ", shared by %d ranks", hardware->gpu_users);
        memcpy(who.uuid, info->uuid, sizeof who.uuid);
        snprintf(who.vendor, sizeof who.vendor, "%s", info->simulated ? "simulated" : "NVIDIA");
        snprintf(who.architecture, sizeof who.architecture, "sm_%d",
                 10 * info->major + info->minor);
    } else {
        error_set(&name, "%s, %d thread%s, %s", hardware->cpu_name, request->threads,
                  request->threads > 1 ? "s" : "", isa_name(request->isa));
        snprintf(who.vendor, sizeof who.vendor, "%.*s",
                 (int)LESSER(strcspn(hardware->cpu_name, " ("), sizeof who.vendor - 1),
                 hardware->cpu_name);
        snprintf(who.architecture, sizeof who.architecture, "%s", isa_name(request->isa));
    }
    if (request->slowdown > 1)
        error_append(&name, ", slowed %d times", request->slowdown);
    snprintf(who.name, sizeof who.name, "%.*s", (int)sizeof who.name - 1, name.message);
    return who;
}

pileus_status hardware_open(const rank_hardware *hardware, int gpu, pileus_context **context,
                            pileus_error *error) {
    const pileus_options options = {.device = gpu == NO_GPU ? PILEUS_DEVICE_CPU : PILEUS_DEVICE_GPU,
                                    .gpu_index = gpu,
                                    .threads = hardware->request.threads,
                                    .isa = hardware->request.isa};
    TRY(pileus_context_create(&options, context, error));
    (*context)->slowdown = hardware->request.slowdown;
    return PILEUS_OK;
}
