target_sources(pileus_linalg PRIVATE create.c)
