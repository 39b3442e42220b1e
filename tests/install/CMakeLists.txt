# Pileus as others get it: installed, packaged, or fetched into their own build.
if(NOT PILEUS_INSTALL OR PILEUS_SANITIZE)
  return()
endif()
list(APPEND test_environment BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND}
  CC=${CMAKE_C_COMPILER} MPICC=${MPI_C_COMPILER}
  LIBDIR=${CMAKE_INSTALL_LIBDIR} PYTHONDIR=${PILEUS_INSTALL_PYTHONDIR}
  VERSION=${PROJECT_VERSION} WITH_CUDA=${PILEUS_WITH_CUDA})
foreach(name Installed Debian)
  pileus_python_test(install_${name} test_install.py CASES ${name} PROPERTIES LABELS install RESOURCE_LOCK install_manifest)
endforeach()
pileus_python_test(install_FromSource test_install.py CASES FromSource SECONDS 40 PROPERTIES LABELS install)
pileus_test(install_Wheel SECONDS 40 PROPERTIES LABELS install
  COMMAND ${PROJECT_BINARY_DIR}/venv/bin/python -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_wheel.py)
