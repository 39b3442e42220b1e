# The storm model's kernels, and the workplace that runs them. Only the program links them.
add_library(pileus_dynamics STATIC host.c host_copies.c vertical_modes.c ${PROJECT_SOURCE_DIR}/gpu/workplace.c
  ${PROJECT_SOURCE_DIR}/gpu/wsm5_spot_check.c)
target_link_libraries(pileus_dynamics PUBLIC pileus_core PRIVATE pileus_warnings)

# A stencil has more addresses and constants than there are registers. Kept outside its loop, they are only spilled.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(lean_loops -fno-ivopts -fno-tree-loop-im -fno-move-loop-invariants)
endif()
pileus_add_kernels(dynamics_sweeps kernel.c INTO pileus_dynamics OPTIONS ${lean_loops})
