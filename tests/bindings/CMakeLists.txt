pileus_test(microphysics_library SIMULATED LEAKS)
# The column holds 2 mm of hail, of which most melts and some evaporates.
pileus_example_test(example_hail hail_shaft pileus_shared "1\\.[5-9][0-9] mm has landed, and 0\\.[3-8]")

include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  pileus_test(wrf COMMAND sh -c "echo skipped: there is no Fortran compiler && exit 77")
  return()
endif()
enable_language(Fortran)
find_package(OpenMP REQUIRED COMPONENTS Fortran)

# As in WRF, the modules see only the shared library.
file(GLOB modules ${PROJECT_SOURCE_DIR}/bindings/*.F)
add_executable(wrf_stand_in ${modules} wrf_services.F90 wrf_stand_in.F90)
set_target_properties(wrf_stand_in PROPERTIES Fortran_FORMAT FREE)
target_compile_options(wrf_stand_in PRIVATE ${sanitizers}
  $<$<Fortran_COMPILER_ID:GNU>:-O1 -std=f2008 -ffree-line-length-none -fcheck=bounds -Wall
    -Wno-unused-dummy-argument -Wno-unused-function>)
target_link_options(wrf_stand_in PRIVATE ${sanitizers})
target_link_libraries(wrf_stand_in PRIVATE pileus_shared OpenMP::OpenMP_Fortran)

list(APPEND test_environment WRF=$<TARGET_FILE:wrf_stand_in> FC=${CMAKE_Fortran_COMPILER}
  MODULES=${PROJECT_BINARY_DIR}/staged)
set(data ${PROJECT_SOURCE_DIR}/tests/data)
pileus_test(wrf LINK program_support ENV CASES=${data})
add_dependencies(test_wrf wrf_stand_in)
pileus_test(wrf_shared PROGRAM wrf CASES every_case_agrees_with_wrf ENV CASES=${shared}/wsm5/cases)
foreach(scheme wsm6 morrison)
  pileus_test(wrf_${scheme} PROGRAM wrf CASES every_case_agrees_with_wrf a_simulated_gpu_agrees_with_wrf
    ENV CASES=${data}/${scheme} SCHEME=${scheme})
  pileus_test(wrf_shared_${scheme} PROGRAM wrf CASES every_case_agrees_with_wrf
    ENV CASES=${shared}/${scheme}/cases SCHEME=${scheme})
endforeach()
