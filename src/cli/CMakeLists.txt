# What belongs to a process and not to a library: the console, signals, and starting and ending MPI.
add_library(pileus_process STATIC process/console.c process/session.c process/signals.c process/watchdog.c)
target_link_libraries(pileus_process PUBLIC pileus_app PRIVATE pileus_warnings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/process/[^/]*$")
add_executable(pileus ${sources})
target_link_libraries(pileus PRIVATE pileus_plot pileus_submit pileus_process pileus_warnings)
set_property(SOURCE report.c PROPERTY COMPILE_DEFINITIONS
  "PILEUS_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\""
  "PILEUS_BUILD_TYPE=\"${CMAKE_BUILD_TYPE}\"" "PILEUS_CUDA_BUILD=\"${PILEUS_CUDA_BUILD}\"")
if(PILEUS_WITH_CUDA)
  add_dependencies(pileus pileus_cuda)
endif()
