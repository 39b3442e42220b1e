target_sources(pileus_linalg PRIVATE batch.c chores.c load.c solve.c)
