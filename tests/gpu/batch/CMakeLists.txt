pileus_test(batch_gpu LINK batch_support SIMULATED LEAKS)
pileus_test(batch_gpu_real PROGRAM batch_gpu LEAKS ENV PILEUS_CUDA_MODULE=)
pileus_test(batch_faults LINK batch_support pileus_cuda_sim SIMULATED LEAKS)
