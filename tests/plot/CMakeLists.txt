# Pictures are drawn in the test's own process, and judged by their pixels.
add_library(plot_support STATIC history.c image.c)
target_link_libraries(plot_support PUBLIC program_support pileus_plot)

foreach(name scales fields pictures charts runs)
  pileus_test(plot_${name} LINK plot_support)
endforeach()
