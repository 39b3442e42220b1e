# The program on simulated GPUs that are absent, wrong or hung.
foreach(name devices run)
  add_executable(test_trust_${name} test_${name}.c)
  target_link_libraries(test_trust_${name} PRIVATE program_support)
  add_dependencies(test_trust_${name} pileus_cuda_sim)
  pileus_add_test(trust_${name} "${program_environment}" test_trust_${name})
endforeach()

add_executable(test_trust_storm test_storm.c)
target_link_libraries(test_trust_storm PRIVATE storm_rig pileus_cuda_sim)
pileus_add_test(trust_storm "${program_environment};${simulated}" test_trust_storm)
