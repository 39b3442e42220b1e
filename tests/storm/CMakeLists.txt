add_library(storm_rig STATIC rig.c)
target_link_libraries(storm_rig PUBLIC test_support pileus_app)
target_compile_definitions(storm_rig PRIVATE INPUT_FOLDER="${PROJECT_SOURCE_DIR}/input")

foreach(name flows forces clear_air bands same_bits ground)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE storm_rig)
endforeach()
target_link_libraries(test_same_bits PRIVATE pileus_cuda_sim)

pileus_add_test(storm_flows "${program_environment}" test_flows)
pileus_add_test(storm_forces "${program_environment}" test_forces)
pileus_add_test(storm_ground "${program_environment}" ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:test_ground>)
pileus_add_test(storm_clear_air "${program_environment}" test_clear_air)
# These take minutes under the sanitizers, and reach no code that the others miss.
if(NOT PILEUS_SANITIZE)
  pileus_add_test(storm_bands "${program_environment}" test_bands density_current dry_bubble)
  pileus_add_test(storm_bands_shared "${program_environment}" test_bands wrf_density_current wrf_squall_line wrf_supercell_2km)
endif()
pileus_add_test(storm_same_bits "${program_environment};${simulated}" ${MPIEXEC_EXECUTABLE} -n 7 $<TARGET_FILE:test_same_bits>)

add_executable(test_storm_balancing test_balancing.c)
target_link_libraries(test_storm_balancing PRIVATE storm_rig pileus_cuda_sim)
pileus_add_test(storm_balancing "${program_environment};${simulated}" ${MPIEXEC_EXECUTABLE} -n 8 $<TARGET_FILE:test_storm_balancing>)

add_executable(test_storm_planning test_planning.c)
target_link_libraries(test_storm_planning PRIVATE program_support)
pileus_add_test(storm_planning "${program_environment};ROOT=${PROJECT_SOURCE_DIR}" test_storm_planning)
