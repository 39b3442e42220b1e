# The storm model's kernels.
add_library(pileus_dynamics STATIC cpu/copies.c cpu/host.c cpu/laying.c cpu/parcels.c
  multigrid/host.c pressure/reduction.c vertical_modes.c)
target_link_libraries(pileus_dynamics PUBLIC pileus_core PRIVATE pileus_warnings)

# A stencil has more addresses and constants than there are registers. Kept outside its loop, they are only spilled.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(lean_loops -fno-ivopts -fno-tree-loop-im -fno-move-loop-invariants)
endif()
pileus_add_kernels(dynamics_sweeps cpu/kernel.c INTO pileus_dynamics OPTIONS ${lean_loops} ${unforced_inlining})
pileus_add_kernels(terrain_sweeps cpu/kernel.c INTO pileus_dynamics
  OPTIONS -DOVER_TERRAIN=true ${lean_loops} ${unforced_inlining})
pileus_add_kernels(multigrid_sweep multigrid/sweep.c INTO pileus_dynamics)
pileus_add_kernels(parcel_sweep cpu/parcel_kernel.c INTO pileus_dynamics)
