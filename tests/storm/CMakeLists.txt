add_library(storm_rig STATIC rig.c)
target_link_libraries(storm_rig PUBLIC test_support pileus_process)
target_compile_definitions(storm_rig PRIVATE INPUT_FOLDER="${PROJECT_SOURCE_DIR}/input")

pileus_test(storm_flows LINK storm_rig)
pileus_test(storm_forces LINK storm_rig)
pileus_test(storm_ground LINK storm_rig RANKS 3)
pileus_test(storm_clear_air LINK storm_rig)
pileus_test(storm_same_bits LINK storm_rig pileus_cuda_sim RANKS 7 SIMULATED)
pileus_test(storm_balancing LINK storm_rig pileus_cuda_sim RANKS 8 SIMULATED)
pileus_test(storm_planning LINK program_support ENV ROOT=${PROJECT_SOURCE_DIR})
pileus_test(trust_storm LINK storm_rig pileus_cuda_sim SIMULATED)

# These take minutes under the sanitizers, and reach no code that the others miss.
if(NOT PILEUS_SANITIZE)
  pileus_test(storm_bands LINK storm_rig CASES density_current dry_bubble)
  pileus_test(storm_bands_shared PROGRAM storm_bands CASES wrf_density_current wrf_squall_line wrf_supercell_2km)
endif()
