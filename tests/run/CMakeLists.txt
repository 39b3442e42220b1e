add_library(run_here STATIC here.c)
target_link_libraries(run_here PUBLIC program_support)
list(APPEND test_environment VERSION_1=${CMAKE_CURRENT_SOURCE_DIR}/version-1)

pileus_test(run LINK program_support SECONDS 25)
pileus_test(run_stops LINK program_support)
pileus_test(run_full_disk LINK program_support SECONDS 12)
pileus_test(run_folder LINK run_here)
pileus_test(run_results LINK run_here)
pileus_test(replay LINK run_here)
pileus_test(follow_run LINK program_support CASES
  a_followed_storm_says_where_its_grid_is_and_resumes_with_the_same_bits
  a_branch_may_set_the_grid_moving_turn_it_or_stop_it a_notice_says_once_that_the_storm_nears_a_side)
pileus_test(follow_topeka PROGRAM follow_run CASES topekas_storm_lasts_and_stays_in_the_middle SECONDS 30)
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
