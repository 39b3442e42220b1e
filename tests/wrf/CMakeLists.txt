pileus_test(wrf_contents LINK program_support SANITIZED)
pileus_test(wrf_dataset LINK program_support SANITIZED)
pileus_test(wrf_fuzz LINK program_support SANITIZED)
pileus_test(wrf_species LINK program_support)
