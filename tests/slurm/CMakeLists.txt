# `pileus submit`. Its scripts and refusals need no Slurm; the rest runs beside a real one.
set(environment ${program_environment} PYTHONPATH=${PROJECT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1)
foreach(name submit signals)
  pileus_add_test(${name} "${environment}" ${PILEUS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()

if(NOT PILEUS_SANITIZE)
  foreach(name cluster jobs requeue)
    pileus_add_test(slurm_${name} "${environment}" ${CMAKE_CURRENT_SOURCE_DIR}/with-slurm
      ${PILEUS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(slurm_${name} PROPERTIES LABELS slurm)
  endforeach()
endif()
