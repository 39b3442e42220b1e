# The readers alone. Without ../shared, the test of the collection shows as skipped.
foreach(name matrix_files matrix_faults matrix_fuzz matrix_collection)
  add_executable(test_${name} test_${name}.c samples.c)
  target_link_libraries(test_${name} PRIVATE program_support)
  pileus_add_test(${name} "SHARED=${shared}" test_${name})
endforeach()
target_sources(test_matrix_collection PRIVATE manifest.c)
