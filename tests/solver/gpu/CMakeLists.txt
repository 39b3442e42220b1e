add_library(lu_gpu_support STATIC device_run.c problems.c)
target_link_libraries(lu_gpu_support PUBLIC test_support pileus_app)

function(pileus_lu_gpu_test name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE lu_gpu_support ${ARGN})
  add_dependencies(test_${name} pileus_cuda_sim)
  pileus_add_test(${name} "${simulated};OMP_WAIT_POLICY=passive" test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 255)
endfunction()

pileus_lu_gpu_test(lu_kernels)

# On real hardware it takes larger sizes. Only this run may be skipped.
pileus_add_test(lu_kernels_real "PILEUS_CUDA_MODULE=" test_lu_kernels)
