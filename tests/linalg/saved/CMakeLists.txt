add_library(saved_support STATIC made_up.c)
target_link_libraries(saved_support PUBLIC program_support)

pileus_test(saved_ranks LINK saved_support RANKS 3)
pileus_test(saved_damage LINK saved_support LEAKS SANITIZED ENV LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp
  PROPERTIES FAIL_REGULAR_EXPRESSION "HDF5(-DIAG|: infinite)")
pileus_test(saved_solver LINK program_support RANKS 3)
target_compile_definitions(test_saved_solver PRIVATE VERSION_1_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version-1.h5")
