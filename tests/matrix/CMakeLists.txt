# The readers alone. Without ../shared, the test of the collection shows as skipped.
add_library(matrix_support STATIC manifest.c samples.c)
target_link_libraries(matrix_support PUBLIC program_support)

foreach(name files faults fuzz collection)
  pileus_test(matrix_${name} LINK matrix_support LEAKS SANITIZED)
endforeach()
