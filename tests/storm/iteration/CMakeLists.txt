pileus_test(iteration_operator LINK storm_rig SANITIZED)
pileus_test(iteration_solves LINK storm_rig)
pileus_test(iteration_devices LINK storm_rig pileus_cuda_sim RANKS 7 SIMULATED SECONDS 15)
