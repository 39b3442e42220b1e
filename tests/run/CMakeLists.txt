set(version_1 VERSION_1=${CMAKE_CURRENT_SOURCE_DIR}/version-1)

add_executable(test_run_files test_run_files.c made_up.c)
target_link_libraries(test_run_files PRIVATE program_support)
pileus_add_test(run_files "${program_environment};${version_1}"
  ${MPIEXEC_EXECUTABLE} -np 3 $<TARGET_FILE:test_run_files>)
set_tests_properties(run_files PROPERTIES FAIL_REGULAR_EXPRESSION "HDF5(-DIAG|: infinite)")

foreach(name run run_stops run_full_disk network_disk limits)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE program_support)
  pileus_add_test(${name} "${program_environment};${version_1}" test_${name})
endforeach()

add_library(run_here STATIC here.c)
target_link_libraries(run_here PUBLIC program_support)
foreach(name run_folder run_results run_fuzz)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE run_here)
  pileus_add_test(${name} "${program_environment};${version_1}" test_${name})
endforeach()

# scripts/setup --dev gives wrf-python an environment of its own, as Debian does not package it.
find_program(PILEUS_WRF_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/wrf-python/bin NO_CACHE)
if(PILEUS_PYTHON AND NOT PILEUS_SANITIZE)
  set(peers ${CMAKE_CURRENT_SOURCE_DIR}/test_history_peers.py)
  pileus_add_test(history_with_Xarray "${program_environment}" ${PILEUS_PYTHON} ${peers} Xarray)
  pileus_add_test(history_with_WrfPython "${program_environment}" ${PILEUS_WRF_PYTHON} ${peers} WrfPython)
endif()
