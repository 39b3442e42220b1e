file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(pileus ${sources})
target_link_libraries(pileus PRIVATE pileus_plot pileus_submit pileus_app pileus_warnings)
set_property(SOURCE report.c PROPERTY COMPILE_DEFINITIONS
  "PILEUS_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\""
  "PILEUS_BUILD_TYPE=\"${CMAKE_BUILD_TYPE}\"" "PILEUS_CUDA_BUILD=\"${PILEUS_CUDA_BUILD}\"")
if(PILEUS_WITH_CUDA)
  add_dependencies(pileus pileus_cuda)
endif()
