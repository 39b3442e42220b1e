# A run records the build that made it, as a hash of the sources that a storm's results depend on.
set(patterns base/*.[ch] physics/*.[ch] linalg/*.[ch] src/case/*.[ch] src/fields/*.[ch] src/storm/*.[ch])
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE model_sources CONFIGURE_DEPENDS ${patterns})
list(JOIN model_sources "\n" lines)
file(CONFIGURE OUTPUT model_sources.txt CONTENT "@lines@\n" @ONLY)
set(script ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake)
add_custom_command(OUTPUT build_id.c DEPENDS ${model_sources} ${script} model_sources.txt VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=build_id.c -DLIST=model_sources.txt
    -DCOMPILER=${CMAKE_C_COMPILER_ID}-${CMAKE_C_COMPILER_VERSION} -P ${script})
add_library(pileus_build_id OBJECT build_id.c)
target_link_libraries(pileus_build_id PRIVATE pileus_options)
target_sources(pileus_app PRIVATE $<TARGET_OBJECTS:pileus_build_id>)
