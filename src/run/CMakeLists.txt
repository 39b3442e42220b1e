pkg_check_modules(Deflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
target_sources(pileus_app PRIVATE
  check.c checkpoint.c checkpoint_data.c checkpoint_header.c chunks.c deflate.c digest.c folder.c
  ground_file.c history.c history_cut.c history_join.c identity.c journal.c kept_case.c layout.c
  record.c run_start.c run_steps.c schedule.c spread.c stats.c stop.c track.c variables.c wrfout.c
)
target_link_libraries(pileus_app PRIVATE PkgConfig::Deflate)
