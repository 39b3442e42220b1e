option(PILEUS_PEERS "Build pileus_peers, which times the sparse solver beside installed peers" OFF)
if(NOT PILEUS_PEERS)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/peers)
add_executable(pileus_peers exchange.c main.c standings.c trial.c)
target_link_libraries(pileus_peers PRIVATE pileus_process pileus_warnings)
target_compile_definitions(pileus_peers PRIVATE
  MPIEXEC="${MPIEXEC_EXECUTABLE}" WORKERS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# Each solver is a program of its own, so that it has its own peak memory and its own BLAS. It is
# left out unless HEADER and all of the LIBRARIES are installed.
function(pileus_add_worker name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ON_RANKS" "SOURCE;HEADER" "LIBRARIES;TARGETS")
  set(found)
  if(arg_HEADER)
    find_path(PEER_${name}_INCLUDE ${arg_HEADER} HINTS ${MKL_ROOT}/include PATH_SUFFIXES suitesparse superlu-dist)
    set(found ${PEER_${name}_INCLUDE})
  endif()
  foreach(library ${arg_LIBRARIES})
    find_library(PEER_${library}_LIBRARY ${library} HINTS ${MKL_ROOT}/lib)
    list(APPEND found ${PEER_${library}_LIBRARY})
    list(APPEND arg_TARGETS ${PEER_${library}_LIBRARY})
  endforeach()
  if(found MATCHES NOTFOUND)
    message(STATUS "The peer ${name} is not installed")
    return()
  endif()
  add_executable(with_${name} ${arg_SOURCE} exchange.c worker.c
    ${PROJECT_SOURCE_DIR}/base/memory.c ${PROJECT_SOURCE_DIR}/base/status.c)
  target_compile_definitions(with_${name} PRIVATE ON_RANKS=$<BOOL:${arg_ON_RANKS}>)
  target_include_directories(with_${name} SYSTEM PRIVATE ${PEER_${name}_INCLUDE} ${METIS_INCLUDE_DIR})
  target_link_libraries(with_${name} PRIVATE ${arg_TARGETS} $<$<BOOL:${arg_ON_RANKS}>:MPI::MPI_C>
    pileus_options pileus_warnings)
  add_dependencies(pileus_peers with_${name})
endfunction()

pileus_add_worker(pileus SOURCE with_pileus.c TARGETS pileus_lu_shared)
pileus_add_worker(pileus_ranks ON_RANKS SOURCE with_pileus.c TARGETS pileus_lu_shared)
# MKL loads parts of itself that need libm, and do not say so.
pileus_add_worker(pardiso SOURCE with_pardiso.c HEADER mkl_pardiso.h LIBRARIES mkl_rt TARGETS -Wl,--no-as-needed m)
pileus_add_worker(umfpack SOURCE with_umfpack.c HEADER umfpack.h LIBRARIES umfpack)
pileus_add_worker(mumps SOURCE with_mumps.c HEADER dmumps_c.h LIBRARIES dmumps_seq TARGETS METIS::METIS)
pileus_add_worker(mumps_ranks ON_RANKS SOURCE with_mumps.c HEADER dmumps_c.h LIBRARIES dmumps TARGETS METIS::METIS)
pileus_add_worker(superlu_ranks ON_RANKS SOURCE with_superlu.c HEADER superlu_ddefs.h LIBRARIES superlu_dist)
