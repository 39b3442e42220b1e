# The microphysics schemes, a line to each. The first is the default.
set(schemes
  physics/microphysics/wsm5
  physics/microphysics/wsm6
  physics/microphysics/morrison
)
set(PILEUS_SCHEMES ${schemes} PARENT_SCOPE)

add_library(pileus_physics OBJECT microphysics/call.c microphysics/common/host.c microphysics/schemes.c
  microphysics/start.c microphysics/wsm/coefficients.c)
target_link_libraries(pileus_physics PRIVATE pileus_options pileus_warnings pileus_system)
pileus_list_schemes("${schemes}" microphysics/schemes.c)
pileus_add_host_schemes("${schemes}" pileus_shared pileus_core)
