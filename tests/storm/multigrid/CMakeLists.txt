pileus_test(multigrid_cycle LINK storm_rig pileus_cuda_sim RANKS 7 SIMULATED SANITIZED)
if(cuda_aware_mpi)
  pileus_test(multigrid_cycle_direct PROGRAM multigrid_cycle CASES it_has_the_same_bits_on_any_device RANKS 3
    SIMULATED ENV ${cuda_aware_mpi})
endif()
pileus_test(multigrid_sizes LINK storm_rig)
