# Pileus as others get it: installed, packaged, or fetched into their own build.
set(environment ${program_environment} PYTHONPATH=${PROJECT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1
  BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND} CC=${CMAKE_C_COMPILER}
  LIBDIR=${CMAKE_INSTALL_LIBDIR} VERSION=${PROJECT_VERSION} WITH_CUDA=${PILEUS_WITH_CUDA})
foreach(name Installed Debian FromSource)
  pileus_add_test(install_${name} "${environment}"
    ${PILEUS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py ${name})
  set_tests_properties(install_${name} PROPERTIES LABELS install)
endforeach()
set_tests_properties(install_Installed install_Debian PROPERTIES RESOURCE_LOCK install_manifest)
