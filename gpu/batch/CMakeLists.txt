target_sources(pileus_linalg PRIVATE batch.c check.c chores.c load.c solve.c)
