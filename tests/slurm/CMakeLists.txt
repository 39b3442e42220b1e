# `pileus submit`. Its scripts and refusals need no Slurm; the rest runs beside a real one.
set(environment ${program_environment} PYTHONPATH=${PROJECT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1)
foreach(name submit submit_resources signals)
  pileus_add_test(${name} "${environment}" ${PILEUS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()

# Damage to the files that describe a cluster and its speed.
add_executable(test_submit_fuzz test_submit_fuzz.c)
target_link_libraries(test_submit_fuzz PRIVATE program_support pileus_submit)
add_executable(test_measurements_fuzz test_measurements_fuzz.c)
target_link_libraries(test_measurements_fuzz PRIVATE program_support pileus_plot)
pileus_add_test(submit_fuzz "" test_submit_fuzz)
# Fontconfig, which Cairo uses, does not free all of its memory.
pileus_add_test(measurements_fuzz "SOURCE=${PROJECT_SOURCE_DIR};ASAN_OPTIONS=detect_leaks=0" test_measurements_fuzz)

if(NOT PILEUS_SANITIZE)
  foreach(name cluster jobs requeue)
    pileus_add_test(slurm_${name} "${environment}" ${CMAKE_CURRENT_SOURCE_DIR}/with-slurm
      ${PILEUS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(slurm_${name} PROPERTIES LABELS slurm)
  endforeach()
endif()
