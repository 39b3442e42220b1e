# The real sources of the CUDA module, built for the host against the stand-in. Never installed.
set(cuda_sources ${PROJECT_SOURCE_DIR}/gpu/cuda/backend.c ${PROJECT_SOURCE_DIR}/gpu/cuda/wsm5.cu)
add_library(pileus_cuda_sim SHARED devices.c memory.c streams.c threads.c ${cuda_sources}
  ${PROJECT_SOURCE_DIR}/base/memory.c ${PROJECT_SOURCE_DIR}/base/status.c)
set_source_files_properties(${PROJECT_SOURCE_DIR}/gpu/cuda/wsm5.cu PROPERTIES LANGUAGE CXX)
set_target_properties(pileus_cuda_sim PROPERTIES C_VISIBILITY_PRESET default CXX_STANDARD 17)
target_include_directories(pileus_cuda_sim PUBLIC include)
target_link_libraries(pileus_cuda_sim PRIVATE pileus_options Threads::Threads m)
