# find_package(Pileus [COMPONENTS lu storm]) defines Pileus::pileus, and Pileus::lu and Pileus::storm if
# those were built. All are shared libraries that bring their own dependencies. Of the headers, only
# pileus/lu_mpi.h and pileus/storm.h need MPI, which the component storm finds and adds to its target.
include("${CMAKE_CURRENT_LIST_DIR}/PileusTargets.cmake")

if(TARGET Pileus::storm AND DEFINED Pileus_FIND_REQUIRED_storm)
  include(CMakeFindDependencyMacro)
  find_dependency(MPI)
  target_link_libraries(Pileus::storm INTERFACE
    $<TARGET_NAME_IF_EXISTS:MPI::MPI_C> $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
endif()

foreach(_pileus_part IN LISTS Pileus_FIND_COMPONENTS)
  if(TARGET Pileus::${_pileus_part})
    set(Pileus_${_pileus_part}_FOUND TRUE)
  elseif(Pileus_FIND_REQUIRED_${_pileus_part})
    set(Pileus_FOUND FALSE)
    set(Pileus_NOT_FOUND_MESSAGE "This installation has no component '${_pileus_part}'. \
There are pileus, lu if it is built with -DPILEUS_LU=ON, and storm with -DPILEUS_PROGRAM=ON.")
  endif()
endforeach()
