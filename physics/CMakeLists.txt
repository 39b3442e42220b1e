add_library(pileus_physics OBJECT wsm5/arguments.c wsm5/coefficients.c wsm5/host.c)
target_link_libraries(pileus_physics PRIVATE pileus_options pileus_warnings pileus_system)

# Builds the host kernel as wsm5_kernel_<name>, with the compiler flags that follow.
function(pileus_add_kernel name)
  add_library(pileus_kernel_${name} OBJECT ${PROJECT_SOURCE_DIR}/physics/wsm5/kernel.c)
  target_compile_definitions(pileus_kernel_${name} PRIVATE WSM5_KERNEL=wsm5_kernel_${name})
  target_compile_options(pileus_kernel_${name} PRIVATE ${ARGN})
  target_link_libraries(pileus_kernel_${name} PRIVATE pileus_options pileus_warnings)
  set(kernel_objects ${kernel_objects} $<TARGET_OBJECTS:pileus_kernel_${name}> PARENT_SCOPE)
endfunction()

pileus_add_kernel(portable -DLANE_PORTABLE ${unforced_inlining})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  pileus_add_kernel(avx2 -DLANE_AVX2 -mavx2 -mfma)
  pileus_add_kernel(avx512 -DLANE_AVX512 -mavx512f -mavx512dq -mfma)
endif()
set(PILEUS_KERNEL_OBJECTS ${kernel_objects} PARENT_SCOPE)
