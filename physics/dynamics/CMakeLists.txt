# The storm model's kernels, and the workplace that runs them. Only the program links them.
add_library(pileus_dynamics STATIC clear_rows.c host.c vertical_modes.c ${PROJECT_SOURCE_DIR}/gpu/workplace.c)
target_link_libraries(pileus_dynamics PUBLIC pileus_core PRIVATE pileus_warnings)
pileus_add_kernels(dynamics_sweeps kernel.c INTO pileus_dynamics)
