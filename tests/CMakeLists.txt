enable_language(CXX)
find_package(MPI REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CUnit REQUIRED IMPORTED_TARGET cunit)
add_subdirectory(sim)

add_library(test_support STATIC support/atmosphere.c support/mutate.c support/suite.c)
target_link_libraries(test_support PUBLIC pileus_core PkgConfig::CUnit)

set(simulated PILEUS_CUDA_MODULE=$<TARGET_FILE:pileus_cuda_sim>)

function(pileus_add_test name environment)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# Builds unit/test_<name>.c with the libraries that follow. Any GPU that it finds is simulated.
function(pileus_unit_test name)
  file(GLOB source unit/test_${name}.c unit/test_${name}.cu)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
  add_dependencies(test_${name} pileus_cuda_sim)
  pileus_add_test(${name} "${simulated};OMP_WAIT_POLICY=passive" test_${name})
endfunction()

set(wsm5_kernel ${PROJECT_SOURCE_DIR}/physics/microphysics/wsm5/kernel.c)
pileus_add_kernel(wsm5_kernel_one_lane ${wsm5_kernel} -w)
pileus_add_kernel(wsm5_kernel_sixteen_lanes ${wsm5_kernel} ${lane_options_portable} -DLANE_WIDTH=16 -Og -Wno-psabi)

pileus_unit_test(math)
pileus_unit_test(processes)
pileus_unit_test(columns)
pileus_unit_test(host wsm5_kernel_one_lane wsm5_kernel_sixteen_lanes)
pileus_unit_test(gpu)
pileus_unit_test(gpu_faults faulty_paths)
pileus_unit_test(binding program_support)
pileus_unit_test(rates pileus_app)
pileus_unit_test(balancer pileus_app)

# The stand-in's own rules. tests/sim/watch.c says what the flag is for.
set(simulator_tests unit/test_simulator.cu unit/test_simulator_kernels.cu)
set_source_files_properties(${simulator_tests} PROPERTIES LANGUAGE CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT PILEUS_SANITIZE)
  set_source_files_properties(unit/test_simulator_kernels.cu PROPERTIES COMPILE_OPTIONS -fsanitize=thread)
endif()
pileus_unit_test(simulator pileus_cuda_sim)
pileus_unit_test(simulator_kernels pileus_cuda_sim)
pileus_add_test(gpu_hasty "${simulated};PILEUS_SIM_HASTY=1;OMP_WAIT_POLICY=passive"
  test_gpu same_bits_in_every_layout_and_chunking)

# Only the run on real hardware may be skipped.
set_tests_properties(gpu gpu_hasty PROPERTIES SKIP_RETURN_CODE 255)
pileus_add_test(gpu_real "PILEUS_CUDA_MODULE=" test_gpu)

# The tests below start the program. Open MPI is told to start quickly on one crowded machine, and
# does not free all of its memory, which LeakSanitizer would report.
add_library(program_support STATIC support/agreement.c support/dataset.c support/disk.c support/program.c)
target_link_libraries(program_support PUBLIC test_support pileus_app)
set(shared ${PROJECT_SOURCE_DIR}/../shared)
set(program_environment
  PILEUS=$<TARGET_FILE:pileus> SIM=$<TARGET_FILE:pileus_cuda_sim> MPIEXEC=${MPIEXEC_EXECUTABLE}
  DATA=${CMAKE_CURRENT_SOURCE_DIR}/data SHARED=${shared} ASAN_OPTIONS=detect_leaks=0 OMP_WAIT_POLICY=passive
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_odls_base_sigkill_timeout=0)

add_executable(test_thread_level unit/test_thread_level.c)
target_link_libraries(test_thread_level PRIVATE test_support pileus_app)
pileus_add_test(thread_level "${program_environment}" test_thread_level)

add_executable(test_patch unit/test_patch.c)
target_link_libraries(test_patch PRIVATE test_support pileus_app)
pileus_add_test(patch "${program_environment}" ${MPIEXEC_EXECUTABLE} -np 3 $<TARGET_FILE:test_patch>)

# The system's Python comes first, because that is where packages put xarray.
find_program(PILEUS_PYTHON python3 HINTS /usr/bin)

# The manual's example, on the shared library alone. 2.3 g/m3 falls at about 6.5 m/s for a minute.
add_executable(example_wsm5_step ${PROJECT_SOURCE_DIR}/examples/wsm5_step.c)
target_link_libraries(example_wsm5_step PRIVATE pileus_shared)
target_link_options(example_wsm5_step PRIVATE ${sanitizers})
pileus_add_test(example "" example_wsm5_step)
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "0\\.[89][0-9] mm of rain")

add_subdirectory(cli)
add_subdirectory(trust)
add_subdirectory(bindings)

# Each folder here tests one part of the sparse solver.
foreach(part batch command core fftw files gpu peers saved)
  add_subdirectory(solver/${part})
endforeach()
add_subdirectory(run)

if(PILEUS_PYTHON)
  add_subdirectory(slurm)
endif()
if(PILEUS_PYTHON AND PILEUS_INSTALL AND NOT PILEUS_SANITIZE)
  add_subdirectory(install)
endif()
add_subdirectory(case)

add_subdirectory(storm)
add_subdirectory(plot)
add_subdirectory(released)
