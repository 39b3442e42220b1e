# A project that uses Pileus: an installed one, or else one that it fetches and builds.
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_IT_IS_INSTALLED
#   cmake -S . -B build -DPILEUS_URL=ITS_GIT_REPOSITORY
cmake_minimum_required(VERSION 3.21)
project(PileusExamples LANGUAGES C)
option(PILEUS_LU "Use the sparse solver too, which needs BLAS, METIS, AMD, MPI and HDF5" ON)

if(PILEUS_URL)
  include(FetchContent)
  FetchContent_Declare(Pileus GIT_REPOSITORY ${PILEUS_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Pileus)
elseif(PILEUS_LU)
  find_package(Pileus 0.1 REQUIRED COMPONENTS lu OPTIONAL_COMPONENTS storm)
else()
  find_package(Pileus 0.1 REQUIRED)
endif()

foreach(example hail_shaft wsm5_step)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE Pileus::pileus)
endforeach()

if(PILEUS_LU)
  add_executable(lu_solve lu_solve.c)
  target_link_libraries(lu_solve PRIVATE Pileus::lu)
endif()

if(PILEUS_LU AND TARGET Pileus::storm) # a fetched Pileus has it with -DPILEUS_PROGRAM=ON
  add_executable(storm_step storm_step.c)
  target_link_libraries(storm_step PRIVATE Pileus::storm)
endif()
