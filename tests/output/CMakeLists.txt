pileus_test(run_files LINK program_support RANKS 3 SANITIZED ENV VERSION_1=${PROJECT_SOURCE_DIR}/tests/run/version-1
  PROPERTIES FAIL_REGULAR_EXPRESSION "HDF5(-DIAG|: infinite)")
target_sources(test_run_files PRIVATE made_up.c)
pileus_test(history_join LINK program_support)

# scripts/setup --dev gives wrf-python and MetPy an environment of their own, as Debian does not package the first.
find_program(PILEUS_WRF_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/wrf-python/bin NO_CACHE)
if(PILEUS_PYTHON AND NOT PILEUS_SANITIZE)
  pileus_python_test(parcels_with_Xarray test_parcels.py)
  pileus_python_test(history_with_Xarray test_history_peers.py CASES Xarray)
  pileus_test(history_with_WrfPython COMMAND ${PILEUS_WRF_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_history_peers.py WrfPython WrfPythonOverTerrain)
  pileus_test(history_with_MetPy COMMAND ${PILEUS_WRF_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_history_peers.py MetPy)
endif()
