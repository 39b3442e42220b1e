pileus_test(wrf_contents LINK program_support)
pileus_test(wrf_fuzz LINK program_support)
