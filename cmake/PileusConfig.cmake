# find_package(Pileus [COMPONENTS lu]) defines Pileus::pileus, and Pileus::lu if the sparse solver was
# built. Both are shared libraries that bring their own dependencies. Only pileus/lu_mpi.h needs MPI.
include("${CMAKE_CURRENT_LIST_DIR}/PileusTargets.cmake")

foreach(_pileus_part IN LISTS Pileus_FIND_COMPONENTS)
  if(TARGET Pileus::${_pileus_part})
    set(Pileus_${_pileus_part}_FOUND TRUE)
  elseif(Pileus_FIND_REQUIRED_${_pileus_part})
    set(Pileus_FOUND FALSE)
    set(Pileus_NOT_FOUND_MESSAGE "This installation has no component '${_pileus_part}'. \
There are pileus, and lu if it is built with -DPILEUS_LU=ON.")
  endif()
endforeach()
