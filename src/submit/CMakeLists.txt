add_library(pileus_submit STATIC
  job_log.c job_memory.c layout.c nodes.c process.c queue.c sbatch_options.c script.c site.c supervisor.c)
target_link_libraries(pileus_submit PUBLIC pileus_process PRIVATE pileus_warnings)
