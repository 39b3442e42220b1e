add_library(test_support STATIC atmosphere.c mutate.c suite.c)
target_link_libraries(test_support PUBLIC pileus_core PkgConfig::CUnit)

# For the tests that start the program, or read and write its files.
add_library(program_support STATIC agreement.c dataset.c disk.c program.c)
target_link_libraries(program_support PUBLIC test_support pileus_process)
add_dependencies(program_support pileus pileus_cuda_sim)

pileus_python_test(misspelt_names test_misspelt_names.py ENV PROGRAM=$<TARGET_FILE:test_math>)
