find_package(MPI REQUIRED COMPONENTS C)
find_package(NetCDFPar REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson>=2.13)

add_library(pileus_app STATIC
  balance/balancer.c balance/cloud_map.c balance/compare.c balance/measure.c balance/partition.c
  balance/rate.c balance/record.c balance/record_json.c balance/settings.c balance/starpu.c
  balance/starpu_read.c balance/starpu_write.c balance/store.c balance/tuner.c balance/worker.c
  balance/lu/solver_rates.c balance/lu/solver_tuner.c
  model/budget.c model/engine.c model/engine_lu.c model/hardware.c model/inventory.c model/rate_files.c
  model/stepper.c model/timeline.c model/watchdog.c
  parallel/binding.c parallel/overlaps.c parallel/resources.c parallel/team.c parallel/topology.c
  patch/patch.c patch/sample_storm.c
)
target_link_libraries(pileus_app PUBLIC pileus_lu_core MPI::MPI_C NetCDF::Parallel PkgConfig::Jansson PRIVATE pileus_warnings)
add_subdirectory(io)
add_subdirectory(matrix)
add_subdirectory(case)
add_subdirectory(run)
add_subdirectory(storm)
add_subdirectory(plot)
add_subdirectory(submit)
add_subdirectory(cli)
