target_sources(pileus_linalg PRIVATE archive.c check.c conveyor.c outline.c read.c saved.c write.c)
