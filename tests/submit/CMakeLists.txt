# The scripts and refusals of `pileus submit` need no Slurm.
foreach(name submit submit_resources signals)
  pileus_python_test(${name} test_${name}.py)
endforeach()
pileus_test(submit_fuzz LINK program_support pileus_submit LEAKS SANITIZED)

# These run beside a real one.
if(PILEUS_PYTHON AND NOT PILEUS_SANITIZE)
  set(names cluster jobs requeue)
  set(lengths 20 35 100)
  foreach(name seconds IN ZIP_LISTS names lengths)
    pileus_test(slurm_${name} SECONDS ${seconds} PROPERTIES LABELS slurm
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-slurm ${PILEUS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  endforeach()
endif()
