pileus_test(queue LINK storm_rig)
