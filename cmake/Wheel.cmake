# What scikit-build-core adds to python/pileus to make a wheel: the folder _native.
set(native pileus/_native)

if(SKBUILD_STATE STREQUAL editable) # the build folder has the whole package, as links to the source
  file(WRITE ${PROJECT_BINARY_DIR}/pileus.pth "${PROJECT_BINARY_DIR}/python\n")
  install(FILES ${PROJECT_BINARY_DIR}/pileus.pth DESTINATION .)
  return()
endif()

foreach(target pileus pileus_shared pileus_lu_shared pileus_storm_shared)
  # A wheel cannot hold links, so a library has one name. That name says nothing of its version, so
  # the run path is of the kind that comes before LD_LIBRARY_PATH, where another Pileus may be.
  set_property(TARGET ${target} PROPERTY VERSION)
  set_property(TARGET ${target} PROPERTY SOVERSION)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  pileus_set_run_path(${target} $ORIGIN)
  install(TARGETS ${target} DESTINATION ${native})
endforeach()
if(PILEUS_WITH_CUDA)
  pileus_set_run_path(pileus_cuda $ORIGIN ${CUDAToolkit_LIBRARY_DIR}) # for cuBLAS
  install(TARGETS pileus_cuda DESTINATION ${native})
endif()
install(DIRECTORY include/pileus/ DESTINATION ${native}/include)
install(DIRECTORY input DESTINATION ${native})
