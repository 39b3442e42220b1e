foreach(name saved_ranks saved_damage)
  add_executable(test_${name} test_${name}.c made_up.c)
  target_link_libraries(test_${name} PRIVATE program_support)
endforeach()
pileus_add_test(saved_ranks "${program_environment}" ${MPIEXEC_EXECUTABLE} -np 3 $<TARGET_FILE:test_saved_ranks>)
pileus_add_test(saved_damage "${program_environment};ASAN_OPTIONS=detect_leaks=1;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp"
  test_saved_damage)
set_tests_properties(saved_damage PROPERTIES FAIL_REGULAR_EXPRESSION "HDF5(-DIAG|: infinite)")

add_executable(test_saved_solver test_saved_solver.c)
target_link_libraries(test_saved_solver PRIVATE program_support)
target_compile_definitions(test_saved_solver PRIVATE VERSION_1_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version-1.h5")
pileus_add_test(saved_solver "${program_environment}" ${MPIEXEC_EXECUTABLE} -np 3 $<TARGET_FILE:test_saved_solver>)
