add_subdirectory(${PROJECT_SOURCE_DIR}/physics/dynamics dynamics)
target_sources(pileus_app PRIVATE core.c host_copy.c layout.c microphysics.c model.c placing.c pressure.c projection.c
  rates.c route.c route_plan.c shares.c start.c statistics.c step.c tables.c
  forecast.c trial.c trust.c tuner.c ground.c ground_axis.c ground_remap.c)
target_link_libraries(pileus_app PUBLIC pileus_dynamics)
