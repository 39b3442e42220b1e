# A host kernel is one source, compiled once for each instruction set and chosen at run time.
set(lane_options_portable -DLANE_PORTABLE ${unforced_inlining})
set(lane_options_avx2 -DLANE_AVX2 -mavx2 -mfma)
set(lane_options_avx512 -DLANE_AVX512 -mavx512f -mavx512dq -mfma)

# Makes the object library `name` from `source`, with KERNEL_NAME defined as `name` and the options that follow.
function(pileus_add_kernel name source)
  add_library(${name} OBJECT ${source})
  target_compile_definitions(${name} PRIVATE KERNEL_NAME=${name})
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE pileus_options pileus_warnings pileus_system)
endfunction()

# pileus_add_kernels(name source INTO library... [X86_SETS set...] [OPTIONS option...])
# Adds the kernel <name>_<set> to each library, for each instruction set of this architecture.
function(pileus_add_kernels name source)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "INTO;X86_SETS;OPTIONS")
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(given_X86_SETS "")
  elseif(NOT given_X86_SETS)
    set(given_X86_SETS avx2 avx512)
  endif()
  foreach(set portable ${given_X86_SETS})
    pileus_add_kernel(${name}_${set} ${source} ${lane_options_${set}} ${given_OPTIONS})
    foreach(library ${given_INTO})
      target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}_${set}>)
    endforeach()
  endforeach()
endfunction()
