file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(cli|submit)/")
add_library(pileus_app STATIC ${sources})
target_link_libraries(pileus_app
  PUBLIC pileus_dynamics pileus_lu_core MPI::MPI_C NetCDF::Parallel PkgConfig::Jansson
  PRIVATE PkgConfig::Deflate pileus_warnings)

# As with the solver, users link the shared library, which exports only the sources named here, and the
# program and the tests link the static one.
add_library(pileus_storm_shared SHARED
  run/create.c run/fields.c run/storm.c wrf/library.c study/library.c cli/process/mpi.c cli/process/ranks.c)
# It is never unloaded, since MPI's end calls back into HDF5.
target_link_options(pileus_storm_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
target_link_libraries(pileus_storm_shared
  PUBLIC pileus_shared $<BUILD_INTERFACE:MPI::MPI_C> PRIVATE pileus_app pileus_warnings)
pileus_public_library(pileus_storm_shared storm)

add_subdirectory(${PROJECT_SOURCE_DIR}/physics/dynamics dynamics)
add_subdirectory(case)
add_subdirectory(output)
add_subdirectory(submit)
add_subdirectory(cli)
