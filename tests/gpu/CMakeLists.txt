add_library(faulty_paths STATIC paths.c)
target_link_libraries(faulty_paths PUBLIC test_support pileus_cuda_sim)

pileus_test(gpu SIMULATED LEAKS)
pileus_test(gpu_hasty PROGRAM gpu CASES same_bits_in_every_layout_and_chunking SIMULATED LEAKS ENV PILEUS_SIM_HASTY=1)
pileus_test(gpu_real PROGRAM gpu LEAKS ENV PILEUS_CUDA_MODULE=)
pileus_test(gpu_faults LINK faulty_paths SIMULATED LEAKS)
pileus_test(trust_library LINK faulty_paths SIMULATED LEAKS)

add_subdirectory(batch)
add_subdirectory(lu)
