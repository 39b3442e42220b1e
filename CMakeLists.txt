cmake_minimum_required(VERSION 3.21)
project(Pileus VERSION 0.1.0 LANGUAGES C DESCRIPTION "Storm simulation on GPUs and CPUs")

option(PILEUS_CUDA "Build the CUDA module, if the CUDA Toolkit is found" ON)
option(PILEUS_PROGRAM "Build the pileus program and the storm library, which need the sparse solver, NetCDF, Jansson and libdeflate" ${PROJECT_IS_TOP_LEVEL})
option(PILEUS_LU "Build the sparse solver, which needs BLAS, METIS, AMD, MPI and HDF5" ${PILEUS_PROGRAM})
option(PILEUS_TESTS "Build the tests, which need the program, CUnit and a C++ compiler" ${PROJECT_IS_TOP_LEVEL})
option(PILEUS_INSTALL "Make the rules for cmake --install and cpack" ${PROJECT_IS_TOP_LEVEL})
option(PILEUS_WERROR "Make warnings in the product's source errors" OFF)
option(PILEUS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(PILEUS_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING
  "The folder that gets the Python package pileus, absolute or from the prefix")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(CompileOptions)
include(Cuda)
include(GNUInstallDirs)
include(Kernels)
include(PublicLibrary)
include(Schemes)

# Users link the shared library, which exports only include/pileus. The program and the tests link
# the same objects statically, to reach the rest.
set(library_objects $<TARGET_OBJECTS:pileus_base> $<TARGET_OBJECTS:pileus_physics> $<TARGET_OBJECTS:pileus_gpu>)
add_library(pileus_shared SHARED ${library_objects})
add_library(pileus_core STATIC ${library_objects})
pileus_public_library(pileus_shared pileus)
target_include_directories(pileus_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(PILEUS_WITH_CUDA)
  add_dependencies(pileus_shared pileus_cuda)
endif()
target_link_libraries(pileus_shared PRIVATE pileus_options pileus_system)
target_link_libraries(pileus_core PUBLIC pileus_options pileus_system)

add_subdirectory(base)
add_subdirectory(physics)
add_subdirectory(gpu)

if(PILEUS_LU OR PILEUS_PROGRAM)
  add_subdirectory(linalg)
  add_subdirectory(gpu/lu) # these two add their sources to the solver's library
  add_subdirectory(gpu/batch)
  pileus_public_library(pileus_lu_shared lu)
endif()

if(PILEUS_PROGRAM)
  add_subdirectory(src)
  add_subdirectory(python)
endif()

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(Wheel)
elseif(PILEUS_INSTALL)
  include(Install)
  include(Package)
endif()

if(PILEUS_PROGRAM AND PILEUS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
