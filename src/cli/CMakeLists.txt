# What belongs to a process and not to a library: the console, signals, and starting and ending MPI.
add_library(pileus_process STATIC process/console.c process/mpi.c process/session.c process/signals.c process/watchdog.c)
target_link_libraries(pileus_process PUBLIC pileus_app PRIVATE pileus_warnings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/process/[^/]*$")
add_executable(pileus ${sources})
target_link_libraries(pileus PRIVATE pileus_submit pileus_process pileus_warnings)
set_property(SOURCE report.c PROPERTY COMPILE_DEFINITIONS
  "PILEUS_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\""
  "PILEUS_BUILD_TYPE=\"${CMAKE_BUILD_TYPE}\"" "PILEUS_CUDA_BUILD=\"${PILEUS_CUDA_BUILD}\"")
# The way from the installed program to its package is relative, so that the tree can move.
include(GNUInstallDirs)
cmake_path(ABSOLUTE_PATH PILEUS_INSTALL_PYTHONDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE packages)
file(RELATIVE_PATH to_packages ${CMAKE_INSTALL_FULL_BINDIR} ${packages})
set_property(SOURCE plot.c PROPERTY COMPILE_DEFINITIONS "PILEUS_PYTHON_FROM_BIN=\"${to_packages}\"")
if(PILEUS_WITH_CUDA)
  add_dependencies(pileus pileus_cuda)
endif()
