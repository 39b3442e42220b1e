# A microphysics scheme is a folder: see physics/microphysics/scheme.h. These take folders by their
# paths from the project's root.

# Compiles each folder's sources and host kernels, and adds them to the libraries.
function(pileus_add_host_schemes folders)
  foreach(folder ${folders})
    cmake_path(GET folder FILENAME name)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    add_library(${name}_scheme OBJECT ${sources})
    target_link_libraries(${name}_scheme PRIVATE pileus_options pileus_warnings pileus_system)
    foreach(library ${ARGN})
      target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}_scheme>)
    endforeach()
    set(kernel ${PROJECT_SOURCE_DIR}/physics/microphysics/common/kernel.c)
    set(header "-DSCHEME_KERNEL=\"${folder}/kernel.h\"")
    pileus_add_kernels(${name}_kernel ${kernel} INTO ${ARGN} OPTIONS ${header})
    pileus_add_kernels(${name}_kernel_rates ${kernel} INTO ${ARGN} NOT_PORTABLE X86_SETS avx2
      OPTIONS ${header} -DWITH_RATES)
  endforeach()
endfunction()

# Writes each folder's CUDA source, and sets `result` to their paths.
function(pileus_cuda_scheme_sources folders result)
  foreach(folder ${folders})
    cmake_path(GET folder FILENAME name)
    file(CONFIGURE OUTPUT ${name}.cu CONTENT [[
#define SCHEME_NAME @name@
#define SCHEME_KERNEL "@folder@/kernel.h"
#include "gpu/cuda/microphysics.cuh"
]] @ONLY)
    list(APPEND written ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  endforeach()
  set(${result} ${written} PARENT_SCOPE)
endfunction()

# Defines PILEUS_SCHEMES in `source`, for the targets of the current directory.
function(pileus_list_schemes folders source)
  list(TRANSFORM folders REPLACE "^.*/(.*)$" "SCHEME(\\1)")
  list(JOIN folders "" list)
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS "PILEUS_SCHEMES=${list}")
endfunction()
