# `pileus solve` and `pileus bench lu`, as a user starts them.
foreach(name solve solve_collection)
  add_executable(test_${name} test_${name}.c residual.c)
  target_link_libraries(test_${name} PRIVATE program_support)
  add_dependencies(test_${name} pileus pileus_cuda_sim)
  pileus_add_test(${name} "${program_environment}" test_${name})
endforeach()
target_sources(test_solve_collection PRIVATE ../files/manifest.c)
target_link_libraries(test_solve PRIVATE lu_support)
