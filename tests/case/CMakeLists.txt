# The reading of cases, without the program. Without ../shared, case_collection shows as skipped.
add_library(case_support STATIC loading.c tables.c)
target_link_libraries(case_support PUBLIC program_support)

foreach(name namelist commas foreign effects schemes setup wrf_options soundings indices ascents parcels terrain fuzz collection)
  pileus_test(case_${name} LINK case_support SANITIZED)
endforeach()
pileus_test(case_ranks LINK case_support RANKS 2 SANITIZED)
pileus_test(case_examples LINK storm_rig)
