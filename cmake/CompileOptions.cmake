# Defines pileus_options (for all code), pileus_warnings (for the product's) and pileus_system.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH "$ORIGIN") # where the CUDA module is looked for

add_library(pileus_options INTERFACE)
target_include_directories(pileus_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(pileus_options INTERFACE _GNU_SOURCE PILEUS_VERSION="${PROJECT_VERSION}")
# The same bits everywhere: nothing is fused or reordered unless the source says so.
target_compile_options(pileus_options INTERFACE
  $<$<COMPILE_LANGUAGE:C,CXX>:-fno-fast-math -ffp-contract=off -fno-math-errno>)

if(PILEUS_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(pileus_options INTERFACE ${sanitizers})
  target_link_options(pileus_options INTERFACE ${sanitizers})
  # For the kernels that would take several times longer to compile than their tests take to run.
  set(unforced_inlining -Dalways_inline=unused)
endif()

add_library(pileus_warnings INTERFACE)
target_compile_options(pileus_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:C>:-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes>
  $<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${PILEUS_WERROR}>>:-Werror>)

add_library(pileus_system INTERFACE)
target_link_libraries(pileus_system INTERFACE OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} m)
