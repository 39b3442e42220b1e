add_library(pileus_physics OBJECT wsm5/arguments.c wsm5/coefficients.c wsm5/host.c)
target_link_libraries(pileus_physics PRIVATE pileus_options pileus_warnings pileus_system)
pileus_add_kernels(wsm5_kernel wsm5/kernel.c INTO pileus_shared pileus_core)
