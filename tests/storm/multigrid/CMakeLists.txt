pileus_test(multigrid_cycle LINK storm_rig pileus_cuda_sim RANKS 7 SIMULATED SANITIZED)
