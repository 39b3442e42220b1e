add_library(lu_gpu_support STATIC checked_run.c device_run.c problems.c solver_run.c)
target_link_libraries(lu_gpu_support PUBLIC test_support pileus_process)

pileus_test(lu_kernels LINK lu_gpu_support SIMULATED LEAKS)
pileus_test(lu_gpu LINK lu_gpu_support SIMULATED LEAKS)
pileus_test(lu_gpu_faults LINK lu_gpu_support pileus_cuda_sim SIMULATED LEAKS)
pileus_test(lu_gpu_wrong LINK lu_gpu_support pileus_cuda_sim SIMULATED LEAKS
  ENV LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
pileus_test(lu_gpu_ranks LINK lu_gpu_support pileus_cuda_sim RANKS 3 SIMULATED ENV PILEUS_SIM_DEVICES=3)

# On real hardware they take larger sizes.
pileus_test(lu_kernels_real PROGRAM lu_kernels LEAKS ENV PILEUS_CUDA_MODULE=)
pileus_test(lu_gpu_real PROGRAM lu_gpu LEAKS ENV PILEUS_CUDA_MODULE=)
