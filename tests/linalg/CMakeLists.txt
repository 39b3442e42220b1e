add_library(lu_support STATIC samples.c scaled.c)
target_link_libraries(lu_support PUBLIC test_support pileus_process)

pileus_test(lu_analysis LINK lu_support LEAKS SANITIZED)
pileus_test(lu LINK lu_support LEAKS SANITIZED)
pileus_test(lu_limits LINK lu_support -Wl,--wrap=posix_memalign LEAKS SANITIZED)
pileus_test(lu_scaling LINK lu_support LEAKS SANITIZED)
pileus_test(lu_signals LINK lu_support LEAKS SANITIZED)

# With the solver shared among ranks.
add_executable(test_lu_ranks test_lu_ranks.c)
target_link_libraries(test_lu_ranks PRIVATE lu_support)
function(pileus_lu_on_ranks name ranks)
  pileus_test(${name}_on_${ranks} PROGRAM ${name} RANKS ${ranks} ENV OPENBLAS_NUM_THREADS=1 ${ARGN})
endfunction()
pileus_lu_on_ranks(lu 2 SANITIZED)
pileus_lu_on_ranks(lu_scaling 2)
pileus_lu_on_ranks(lu_limits 3 SANITIZED)
pileus_lu_on_ranks(lu_ranks 3 SANITIZED)
pileus_lu_on_ranks(lu_ranks 8)

# The middle of the rod is at 1/8.
pileus_example_test(example_lu lu_solve pileus_lu_shared "middle is at 0\\.125000")

foreach(folder batch saved fftw peers)
  add_subdirectory(${folder})
endforeach()
