find_package(MPI REQUIRED COMPONENTS C)
find_package(NetCDFPar REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson>=2.13)

add_library(pileus_app STATIC
  balance/balancer.c balance/cloud_map.c balance/compare.c balance/measure.c balance/partition.c
  balance/rate.c balance/record.c balance/record_json.c balance/settings.c balance/starpu.c
  balance/starpu_read.c balance/starpu_write.c balance/store.c balance/tuner.c balance/worker.c
  balance/lu/solver_rates.c balance/lu/solver_tuner.c
  io/classic_length.c io/console.c io/lines.c io/netcdf_output.c io/numbers.c io/pending_file.c
  io/report_file.c io/wrf_copy.c io/wrf_field.c io/wrf_file.c io/wrf_read.c io/wrf_results.c
  io/wrf_sample.c io/wrf_write.c
  matrix/boeing.c matrix/entries.c matrix/fortran.c matrix/market.c matrix/matrix.c matrix/matrix_file.c
  model/budget.c model/engine.c model/engine_lu.c model/hardware.c model/stepper.c model/timeline.c
  parallel/binding.c parallel/overlaps.c parallel/resources.c parallel/team.c
  patch/patch.c patch/sample_storm.c
)
target_link_libraries(pileus_app PUBLIC pileus_lu_core MPI::MPI_C NetCDF::Parallel PkgConfig::Jansson PRIVATE pileus_warnings)
add_subdirectory(case)
add_subdirectory(run)
add_subdirectory(storm)

add_executable(pileus
  cli/bench_compare.c cli/bench_wsm5.c cli/devices.c cli/input.c cli/inventory.c
  cli/main.c cli/microphysics.c cli/options.c cli/plan.c cli/plan_node.c
  cli/plan_storm.c cli/plan_tasks.c
  cli/rate_files.c cli/report.c cli/tune.c
  cli/bench_lu.c cli/bench_lu_report.c cli/options_shared.c cli/solve.c cli/solver_input.c
  cli/solver_job.c cli/solver_report.c
  cli/bench_storm.c cli/bench_storm_report.c cli/run.c cli/run_report.c
)
target_link_libraries(pileus PRIVATE pileus_app pileus_warnings)
add_subdirectory(submit)
set_source_files_properties(cli/report.c PROPERTIES COMPILE_DEFINITIONS
  "PILEUS_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\";PILEUS_BUILD_TYPE=\"${CMAKE_BUILD_TYPE}\";PILEUS_CUDA_BUILD=\"${PILEUS_CUDA_BUILD}\"")
if(PILEUS_WITH_CUDA)
  add_dependencies(pileus pileus_cuda)
endif()
add_subdirectory(plot)
