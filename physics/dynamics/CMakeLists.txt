# The storm model's kernels, and the workplace that runs them. Only the program links them.
add_library(pileus_dynamics STATIC clear_rows.c host.c vertical_modes.c ${PROJECT_SOURCE_DIR}/gpu/workplace.c)
target_link_libraries(pileus_dynamics PUBLIC pileus_core PRIVATE pileus_warnings)

# Builds the kernels as dynamics_sweeps_<name>, with the compiler flags that follow.
function(pileus_add_dynamics name)
  add_library(pileus_dynamics_${name} OBJECT kernel.c)
  target_compile_definitions(pileus_dynamics_${name} PRIVATE DYNAMICS_SWEEPS=dynamics_sweeps_${name})
  target_compile_options(pileus_dynamics_${name} PRIVATE ${ARGN})
  target_link_libraries(pileus_dynamics_${name} PRIVATE pileus_options pileus_warnings)
  target_sources(pileus_dynamics PRIVATE $<TARGET_OBJECTS:pileus_dynamics_${name}>)
endfunction()

pileus_add_dynamics(portable -DLANE_PORTABLE ${unforced_inlining})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  pileus_add_dynamics(avx2 -DLANE_AVX2 -mavx2 -mfma)
  pileus_add_dynamics(avx512 -DLANE_AVX512 -mavx512f -mavx512dq -mfma)
endif()
