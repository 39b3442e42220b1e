target_sources(pileus_app PRIVATE solver_rates.c solver_tuner.c ../../model/engine_lu.c)
