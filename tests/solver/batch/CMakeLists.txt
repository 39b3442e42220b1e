add_library(batch_support STATIC operators.c trial.c)
target_link_libraries(batch_support PUBLIC test_support pileus_lu_core)

foreach(name batch batch_bits batch_errors batch_gpu batch_faults)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE batch_support)
  add_dependencies(test_${name} pileus_cuda_sim)
  pileus_add_test(${name} "${simulated};OMP_WAIT_POLICY=passive" test_${name})
endforeach()
target_link_options(test_batch_errors PRIVATE LINKER:--wrap=posix_memalign)
target_link_libraries(test_batch_faults PRIVATE pileus_cuda_sim)

# Only the run on real hardware may be skipped.
set_tests_properties(batch_gpu PROPERTIES SKIP_RETURN_CODE 255)
pileus_add_test(batch_gpu_real "PILEUS_CUDA_MODULE=" test_batch_gpu)
