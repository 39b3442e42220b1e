add_executable(test_released test_released.c)
target_link_libraries(test_released PRIVATE plot_support)
add_dependencies(test_released pileus)
pileus_add_test(released "${program_environment};RELEASED=${CMAKE_CURRENT_SOURCE_DIR}" test_released)
