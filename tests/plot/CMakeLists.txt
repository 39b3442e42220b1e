# Pictures are drawn in the test's own process, and judged by their pixels.
add_library(plot_support STATIC history.c image.c)
target_link_libraries(plot_support PUBLIC program_support pileus_plot)

foreach(name plot_scales plot_fields plot_pictures plot_charts plot_runs)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE plot_support)
  add_dependencies(test_${name} pileus)
  pileus_add_test(${name} "${program_environment}" test_${name})
endforeach()
