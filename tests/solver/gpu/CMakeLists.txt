add_library(lu_gpu_support STATIC checked_run.c device_run.c problems.c solver_run.c)
target_link_libraries(lu_gpu_support PUBLIC test_support pileus_app)

function(pileus_lu_gpu_test name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE lu_gpu_support ${ARGN})
  add_dependencies(test_${name} pileus_cuda_sim)
  pileus_add_test(${name} "${simulated};OMP_WAIT_POLICY=passive" test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 255)
endfunction()

pileus_lu_gpu_test(lu_kernels)
pileus_lu_gpu_test(lu_gpu)
pileus_lu_gpu_test(lu_gpu_faults pileus_cuda_sim)
pileus_lu_gpu_test(lu_gpu_wrong pileus_cuda_sim)
set_property(TEST lu_gpu_wrong APPEND PROPERTY ENVIRONMENT
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)

# On real hardware they take larger sizes. Only these runs may be skipped.
pileus_add_test(lu_kernels_real "PILEUS_CUDA_MODULE=" test_lu_kernels)
pileus_add_test(lu_gpu_real "PILEUS_CUDA_MODULE=" test_lu_gpu)

add_executable(test_lu_gpu_program test_lu_gpu_program.c)
target_link_libraries(test_lu_gpu_program PRIVATE program_support)
pileus_add_test(lu_gpu_program "${program_environment}" test_lu_gpu_program)

add_executable(test_lu_gpu_ranks test_lu_gpu_ranks.c)
target_link_libraries(test_lu_gpu_ranks PRIVATE lu_gpu_support pileus_cuda_sim)
pileus_add_test(lu_gpu_ranks "${program_environment};${simulated};PILEUS_SIM_DEVICES=3"
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_lu_gpu_ranks>)
