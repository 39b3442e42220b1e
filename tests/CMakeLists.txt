enable_language(CXX)
add_subdirectory(sim)
