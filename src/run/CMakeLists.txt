pkg_check_modules(Deflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
target_sources(pileus_app PRIVATE
  check.c checkpoint.c checkpoint_header.c chunks.c deflate.c digest.c folder.c history.c history_join.c
  identity.c layout.c run_start.c run_steps.c schedule.c spread.c stats.c stop.c
  variables.c wrfout.c
)
target_link_libraries(pileus_app PRIVATE PkgConfig::Deflate)
