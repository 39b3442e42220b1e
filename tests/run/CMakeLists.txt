add_executable(test_run_files test_run_files.c made_up.c)
target_link_libraries(test_run_files PRIVATE program_support)
pileus_add_test(run_files "${program_environment};VERSION_1=${CMAKE_CURRENT_SOURCE_DIR}/version-1"
  ${MPIEXEC_EXECUTABLE} -np 3 $<TARGET_FILE:test_run_files>)
set_tests_properties(run_files PROPERTIES FAIL_REGULAR_EXPRESSION "HDF5(-DIAG|: infinite)")
