add_executable(pileus
  main.c devices.c files.c input.c microphysics.c plot.c report.c tune.c
  bench/bench.c bench/compare.c bench/lu.c bench/lu_report.c bench/storm.c bench/storm_report.c
  bench/wsm5.c bench/wsm5_report.c
  options/parse.c options/shared.c options/table.c options/values.c
  plan/microphysics.c plan/nodes.c plan/plan.c plan/storm.c plan/tasks.c
  run/report.c run/run.c
  solve/job.c solve/report.c solve/solve.c
  submit/check.c submit/memory.c submit/submit.c submit/supervise.c
)
target_link_libraries(pileus PRIVATE pileus_plot pileus_submit pileus_app pileus_warnings)
set_property(SOURCE report.c PROPERTY COMPILE_DEFINITIONS
  "PILEUS_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\""
  "PILEUS_BUILD_TYPE=\"${CMAKE_BUILD_TYPE}\"" "PILEUS_CUDA_BUILD=\"${PILEUS_CUDA_BUILD}\"")
if(PILEUS_WITH_CUDA)
  add_dependencies(pileus pileus_cuda)
endif()
