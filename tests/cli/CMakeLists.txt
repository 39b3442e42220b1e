foreach(name ranks files outputs full_disk network_disk limits lu_gpu_program)
  pileus_test(${name} LINK program_support)
endforeach()
pileus_test(reference LINK program_support ENV CASES=${PROJECT_SOURCE_DIR}/tests/data)
pileus_test(reference_shared PROGRAM reference ENV CASES=${shared}/wsm5/cases)

add_library(solve_support STATIC residual.c)
target_link_libraries(solve_support PUBLIC program_support)
pileus_test(solve LINK solve_support lu_support)
pileus_test(solve_collection LINK solve_support matrix_support)

foreach(name Nco Xarray WrfFiles StarPu)
  pileus_python_test(with_${name} test_peers.py CASES ${name})
endforeach()
