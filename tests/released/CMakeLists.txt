pileus_test(released LINK program_support ENV RELEASED=${CMAKE_CURRENT_SOURCE_DIR})
