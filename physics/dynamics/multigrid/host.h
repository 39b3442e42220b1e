/* Runs a pass of multigrid on the host's cores. */
#ifndef MULTIGRID_HOST_H
#define MULTIGRID_HOST_H

#include "physics/dynamics/cpu/host.h"
#include "physics/dynamics/multigrid/call.h"

/* One tile, with each instruction set. */
typedef void multigrid_sweep(const multigrid_call *call, int tile);
multigrid_sweep multigrid_sweep_portable, multigrid_sweep_avx2, multigrid_sweep_avx512;

void dynamics_host_multigrid(dynamics_host host, multigrid_call call);

#endif
