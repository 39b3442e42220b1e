target_sources(pileus PRIVATE
  job_log.c layout.c process.c queue.c sbatch_options.c script.c site.c supervisor.c words.c
  ../cli/submit.c ../cli/submit_check.c ../cli/submit_supervise.c)
