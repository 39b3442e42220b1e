file(GLOB sources CONFIGURE_DEPENDS *.c microphysics/*.c)
add_library(pileus_gpu OBJECT ${sources})
target_compile_definitions(pileus_gpu PRIVATE PILEUS_WITH_CUDA=${PILEUS_WITH_CUDA})
target_link_libraries(pileus_gpu PRIVATE pileus_options pileus_warnings pileus_system)

# The tests build these too, against a stand-in for CUDA.
file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.c cuda/*.cu)
set(PILEUS_CUDA_SOURCES ${cuda_sources} PARENT_SCOPE)

if(PILEUS_WITH_CUDA)
  pileus_cuda_scheme_sources("${PILEUS_SCHEMES}" scheme_sources)
  pileus_list_schemes("${PILEUS_SCHEMES}" cuda/schemes.c)
  # The runtime is linked statically, so the module needs only a driver, and loads without one.
  add_library(pileus_cuda MODULE ${cuda_sources} ${scheme_sources} ../base/memory.c ../base/status.c)
  set_target_properties(pileus_cuda PROPERTIES CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static)
  target_include_directories(pileus_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(pileus_cuda PRIVATE pileus_options pileus_warnings ${CMAKE_DL_LIBS})
  # cuBLAS is loaded when the solver first needs it, from the toolkit if the system has none.
  target_compile_definitions(pileus_cuda PRIVATE CUBLAS_LIBRARY="libcublas.so.${CUDAToolkit_VERSION_MAJOR}"
    DRIVER_LIBRARY="libcuda.so.1")
  set_property(TARGET pileus_cuda APPEND PROPERTY BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
  target_compile_options(pileus_cuda PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false --ftz=false --prec-div=true --prec-sqrt=true -lineinfo --threads=0
      -Xptxas=--warn-on-spills,--warn-on-local-memory-usage>
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${PILEUS_WERROR}>>:--Werror=all-warnings>)
endif()
