include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  pileus_test(wrf COMMAND sh -c "echo skipped: there is no Fortran compiler && exit 77")
  return()
endif()
enable_language(Fortran)
find_package(OpenMP REQUIRED COMPONENTS Fortran)

# As in WRF, the module sees only the shared library.
set(module ${PROJECT_SOURCE_DIR}/bindings/module_mp_wsm5.F)
add_executable(wrf_stand_in ${module} wrf_stand_in.F90)
set_target_properties(wrf_stand_in PROPERTIES Fortran_FORMAT FREE)
target_compile_options(wrf_stand_in PRIVATE ${sanitizers}
  $<$<Fortran_COMPILER_ID:GNU>:-O1 -std=f2008 -Wall -Wno-unused-dummy-argument -fcheck=bounds>)
target_link_options(wrf_stand_in PRIVATE ${sanitizers})
target_link_libraries(wrf_stand_in PRIVATE pileus_shared OpenMP::OpenMP_Fortran)

list(APPEND test_environment WRF=$<TARGET_FILE:wrf_stand_in> FC=${CMAKE_Fortran_COMPILER} MODULE=${module})
pileus_test(wrf LINK program_support ENV CASES=${PROJECT_SOURCE_DIR}/tests/data)
add_dependencies(test_wrf wrf_stand_in)
pileus_test(wrf_shared PROGRAM wrf CASES every_case_agrees_with_wrf ENV CASES=${shared}/wsm5/cases)
