pileus_test(released LINK plot_support ENV RELEASED=${CMAKE_CURRENT_SOURCE_DIR})
