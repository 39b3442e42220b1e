add_library(pileus_physics OBJECT microphysics/schemes.c microphysics/wsm5/arguments.c
  microphysics/wsm5/coefficients.c microphysics/wsm5/host.c microphysics/wsm5/scheme.c)
target_link_libraries(pileus_physics PRIVATE pileus_options pileus_warnings pileus_system)
pileus_add_kernels(wsm5_kernel microphysics/wsm5/kernel.c INTO pileus_shared pileus_core)
