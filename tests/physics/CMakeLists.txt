set(wsm5_kernel ${PROJECT_SOURCE_DIR}/physics/microphysics/common/kernel.c
  "-DSCHEME_KERNEL=\"physics/microphysics/wsm5/kernel.h\"")
pileus_add_kernel(wsm5_kernel_one_lane ${wsm5_kernel} -w)
pileus_add_kernel(wsm5_kernel_sixteen_lanes ${wsm5_kernel} ${lane_options_portable} -DLANE_WIDTH=16 -Og -Wno-psabi)

pileus_test(processes LEAKS)
pileus_test(columns SIMULATED LEAKS)
pileus_test(host LINK wsm5_kernel_one_lane wsm5_kernel_sixteen_lanes SIMULATED LEAKS)

pileus_test(new_scheme LINK test_schemes program_support SIMULATED
  ENV EXTENDED=$<TARGET_FILE:pileus_with_test_schemes>)
add_dependencies(test_new_scheme pileus_with_test_schemes)

# 2.3 g/m3 falls at about 6.5 m/s for a minute.
pileus_example_test(example wsm5_step pileus_shared "0\\.[89][0-9] mm of rain")
