/* The built-in supercell made small, for tests that start the program. */
#ifndef TESTS_RUN_SMALL_STORM_H
#define TESTS_RUN_SMALL_STORM_H

/* A noisy 37 x 29 x 12 cells with a tracer, in which it rains after 15 minutes. There are 4 steps a
 * minute, and a frame every 5 minutes. */
#define SMALL_STORM                                                                                \
    "--set e_we=38 --set e_sn=30 --set e_vert=13 --set dx=1500 --set dy=1500 --set ztop=12000 "    \
    "--set time_step=15 --set bubble_x=25000 --set bubble_y=20000 --set bubble_amplitude=6 "       \
    "--set noise_amplitude=0.3 --set tracer_top=2000 --set history_interval=5 --threads 1 "

#define RUN "run " SMALL_STORM
#define FEW_COLUMNS(faces)                                                                         \
    "--set e_we=" #faces " --set e_sn=" #faces " --set bubble_x=3000 --set bubble_y=3000 "
#define FRAME_AT(minutes) "/wrfout_d01_2000-01-01_00:" minutes ":00"

/* The previous checkpoint depends on where a run was stopped. */
#define SAME_RUNS "diff -r -x checkpoint.previous "

#endif
