# Sixteen lanes stand in for AVX-512 where the processor lacks it.
foreach(scheme wsm5 wsm6 morrison)
  pileus_add_kernel(${scheme}_sixteen_lanes ${PROJECT_SOURCE_DIR}/physics/microphysics/common/kernel.c
    "-DSCHEME_KERNEL=\"physics/microphysics/${scheme}/kernel.h\"" ${lane_options_portable} -DLANE_WIDTH=16
    -Og -Dalways_inline=unused -Wno-psabi)
  list(APPEND wide_kernels ${scheme}_sixteen_lanes)
endforeach()

pileus_test(processes LEAKS)
pileus_test(morrison LEAKS)
pileus_test(columns LEAKS)
pileus_test(process_rates LEAKS)
pileus_test(parameters LEAKS)
pileus_test(kernels LINK ${wide_kernels} SIMULATED LEAKS)
pileus_test(kernels_with_stray_votes PROGRAM kernels CASES a_gpu_gives_the_same_bits SIMULATED
  ENV PILEUS_SIM_HASTY=1)
pileus_test(host SIMULATED LEAKS)

pileus_test(new_scheme LINK test_schemes program_support SIMULATED
  ENV EXTENDED=$<TARGET_FILE:pileus_with_test_schemes>)
add_dependencies(test_new_scheme pileus_with_test_schemes)

# 2.3 g/m3 falls at about 6.5 m/s for a minute.
pileus_example_test(example wsm5_step pileus_shared "0\\.[89][0-9] mm of rain")
