# The library and the program on simulated GPUs that are absent, wrong or hung.
foreach(name devices run)
  add_executable(test_trust_${name} test_${name}.c)
  target_link_libraries(test_trust_${name} PRIVATE program_support)
  add_dependencies(test_trust_${name} pileus_cuda_sim)
  pileus_add_test(trust_${name} "${program_environment}" test_trust_${name})
endforeach()

add_executable(test_trust_storm test_storm.c)
target_link_libraries(test_trust_storm PRIVATE storm_rig pileus_cuda_sim)
pileus_add_test(trust_storm "${program_environment};${simulated}" test_trust_storm)

add_library(faulty_paths STATIC paths.c)
target_link_libraries(faulty_paths PUBLIC test_support pileus_cuda_sim)
add_executable(test_trust_library test_library.c)
target_link_libraries(test_trust_library PRIVATE faulty_paths)
pileus_add_test(trust_library "${simulated};OMP_WAIT_POLICY=passive" test_trust_library)
