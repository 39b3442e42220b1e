add_library(pileus_gpu OBJECT context.c module.c wsm5_pass.c wsm5_run.c wsm5_state.c)
target_compile_definitions(pileus_gpu PRIVATE PILEUS_WITH_CUDA=${PILEUS_WITH_CUDA})
target_link_libraries(pileus_gpu PRIVATE pileus_options pileus_warnings pileus_system)

if(PILEUS_WITH_CUDA)
  # The runtime is linked statically, so the module needs only a driver, and loads without one.
  add_library(pileus_cuda MODULE cuda/backend.c cuda/wsm5.cu ../base/memory.c ../base/status.c)
  set_target_properties(pileus_cuda PROPERTIES CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static)
  target_include_directories(pileus_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(pileus_cuda PRIVATE pileus_options pileus_warnings ${CMAKE_DL_LIBS})
  # At 96 registers a multiprocessor holds 640 threads and nothing spills; at 80 some do.
  target_compile_options(pileus_cuda PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false --ftz=false --prec-div=true --prec-sqrt=true -lineinfo
      --maxrregcount=96
      -Xptxas=--warn-on-spills,--warn-on-local-memory-usage>
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${PILEUS_WERROR}>>:--Werror=all-warnings>)
endif()
