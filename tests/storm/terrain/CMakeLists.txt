# Whole runs over terrain, by pytest.
foreach(name bands given_ground keeping)
  pileus_test(terrain_${name} SECONDS 15 ENV PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}
    COMMAND ${PROJECT_BINARY_DIR}/venv/bin/python -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
