add_library(run_here STATIC here.c)
target_link_libraries(run_here PUBLIC program_support)
list(APPEND test_environment VERSION_1=${CMAKE_CURRENT_SOURCE_DIR}/version-1)

pileus_test(run LINK program_support SECONDS 25)
pileus_test(run_stops LINK program_support)
pileus_test(run_full_disk LINK program_support SECONDS 12)
pileus_test(run_folder LINK run_here)
pileus_test(run_results LINK run_here)
pileus_test(replay LINK run_here)
pileus_test(run_rates LINK run_here)
pileus_test(run_schemes LINK program_support)
pileus_test(run_fuzz LINK run_here SANITIZED)
pileus_test(trust_run LINK program_support SECONDS 25)
pileus_python_test(initial_state test_initial_state.py)

if(NOT PILEUS_SANITIZE)
  pileus_python_test(no_side_effects test_no_side_effects.py CASES
    $<TARGET_FILE:pileus_process> $<TARGET_FILE:pileus_app> $<TARGET_FILE:pileus_lu_core> $<TARGET_FILE:pileus_core>)
endif()

add_subdirectory(library)
