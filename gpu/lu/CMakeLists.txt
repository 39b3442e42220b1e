target_sources(pileus_linalg PRIVATE held.c rates.c state.c subtrees.c sweep.c sweep_plan.c turn_plan.c
  turn_queue.c turn_run.c)
