add_library(test_support STATIC atmosphere.c mutate.c suite.c)
target_link_libraries(test_support PUBLIC pileus_core PkgConfig::CUnit)
add_dependencies(test_support napping_yield)

# For the tests that start the program, or read and write its files.
add_library(program_support STATIC agreement.c dataset.c disk.c program.c)
target_link_libraries(program_support PUBLIC test_support pileus_process)
add_dependencies(program_support pileus pileus_cuda_sim)

pileus_python_test(misspelt_names test_misspelt_names.py ENV PROGRAM=$<TARGET_FILE:test_math>)

# The list of schemes with the tests' own, which a program that links it takes in place of the product's.
set(list_source ${PROJECT_SOURCE_DIR}/physics/microphysics/schemes.c)
set(own_schemes ${PILEUS_SCHEMES})
list(FILTER own_schemes INCLUDE REGEX "^tests/")
add_library(test_scheme_code STATIC)
pileus_add_host_schemes("${own_schemes}" test_scheme_code)
add_library(test_schemes OBJECT ${list_source})
pileus_list_schemes("${PILEUS_SCHEMES}" ${list_source})
target_link_libraries(test_schemes PUBLIC test_scheme_code pileus_core)

add_executable(pileus_with_test_schemes $<TARGET_OBJECTS:pileus>)
target_link_libraries(pileus_with_test_schemes PRIVATE test_schemes $<TARGET_PROPERTY:pileus,LINK_LIBRARIES>)
add_dependencies(pileus_with_test_schemes pileus)
