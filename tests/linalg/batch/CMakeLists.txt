add_library(batch_support STATIC operators.c trial.c)
target_link_libraries(batch_support PUBLIC test_support pileus_lu_core)

pileus_test(batch LINK batch_support SIMULATED LEAKS SANITIZED)
pileus_test(batch_bits LINK batch_support SIMULATED LEAKS)
pileus_test(batch_errors LINK batch_support -Wl,--wrap=posix_memalign SIMULATED LEAKS SANITIZED)
