add_library(lu_support STATIC samples.c scaled.c)
target_link_libraries(lu_support PUBLIC test_support pileus_app)

foreach(name lu_analysis lu lu_limits lu_ranks lu_scaling lu_signals)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE lu_support)
endforeach()
target_link_options(test_lu_limits PRIVATE LINKER:--wrap=posix_memalign)

# The same tests run alone, where leaks are looked for, and with the solver shared among ranks.
foreach(name lu_analysis lu lu_limits lu_scaling lu_signals)
  pileus_add_test(${name} "OMP_WAIT_POLICY=passive" test_${name})
endforeach()
function(pileus_lu_on_ranks name ranks)
  pileus_add_test(${name}_on_${ranks} "${program_environment};OPENBLAS_NUM_THREADS=1"
    ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:test_${name}> ${ARGN})
  set_tests_properties(${name}_on_${ranks} PROPERTIES PROCESSORS ${ranks}) # they wait by spinning
endfunction()
pileus_lu_on_ranks(lu 2)
pileus_lu_on_ranks(lu_scaling 2)
pileus_lu_on_ranks(lu_limits 3)
pileus_lu_on_ranks(lu_ranks 3)
pileus_lu_on_ranks(lu_ranks 8)

# The manual's example, on the shared library alone. The middle of the rod is at 1/8.
add_executable(example_lu_solve ${PROJECT_SOURCE_DIR}/examples/lu_solve.c)
target_link_libraries(example_lu_solve PRIVATE pileus_lu_shared)
target_link_options(example_lu_solve PRIVATE ${sanitizers})
pileus_add_test(example_lu "" example_lu_solve)
set_tests_properties(example_lu PROPERTIES PASS_REGULAR_EXPRESSION "middle is at 0\\.125000")
