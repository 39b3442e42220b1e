# These link the shared library, as a user does. Every build checks them for leaks.
add_library(library_support STATIC user.c)
target_link_libraries(library_support PUBLIC pileus_storm_shared program_support)
if(NOT PILEUS_SANITIZE)
  target_link_options(library_support PUBLIC -fsanitize=leak)
endif()
list(APPEND test_environment LSAN_OPTIONS=detect_leaks=1:print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/mpi.supp)

pileus_test(library_runs LINK library_support SANITIZED LEAKS)
pileus_test(library_fields LINK library_support pileus_cuda_sim SIMULATED SANITIZED LEAKS SECONDS 15)
pileus_test(library_ranks LINK library_support RANKS 3 SANITIZED LEAKS)
pileus_test(library_refusals LINK library_support SANITIZED LEAKS)
pileus_test(library_disk LINK library_support SANITIZED LEAKS
  PROPERTIES FAIL_REGULAR_EXPRESSION "HDF5(-DIAG|: infinite)")
pileus_test(library_leak LINK library_support LEAKS
  PROPERTIES PASS_REGULAR_EXPRESSION "LeakSanitizer: detected memory leaks.*pileus_storm")

add_executable(example_storm_step ${PROJECT_SOURCE_DIR}/examples/storm_step.c)
target_link_libraries(example_storm_step PRIVATE pileus_storm_shared)
target_link_options(example_storm_step PRIVATE ${sanitizers})
pileus_test(example_storm RANKS 2 COMMAND $<TARGET_FILE:example_storm_step> ENV OMP_NUM_THREADS=1 CUDA_VISIBLE_DEVICES=
  PROPERTIES PASS_REGULAR_EXPRESSION "updraft is [78]\\.[0-9] m/s")
