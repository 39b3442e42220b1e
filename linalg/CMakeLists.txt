add_library(pileus_lu_needs INTERFACE)
target_include_directories(pileus_lu_needs SYSTEM INTERFACE ${AMD_INCLUDE_DIR})
target_link_libraries(pileus_lu_needs INTERFACE
  pileus_core BLAS::BLAS MPI::MPI_C HDF5::HDF5 METIS::METIS ${AMD_LIBRARY})

add_library(pileus_linalg OBJECT
  analysis/analysis.c analysis/elimination.c analysis/entries.c
  analysis/graph.c analysis/landmarks.c analysis/matching.c analysis/metis_call.c
  analysis/ordering.c analysis/prices.c analysis/scaling.c analysis/transversal.c analysis/tree.c
  dense/kernels.c
  factor/assembly.c factor/job.c factor/local_front.c factor/panel.c factor/schedule.c factor/trailing.c
  ranks/exchange.c ranks/group.c ranks/mapping.c ranks/shared_front.c
  solve/condition.c solve/refine.c solve/residual.c solve/sensitivity.c solve/sweeps.c
  analyse.c audit.c export.c factorise.c factors.c forecast.c judge.c matrix.c solve.c solver.c
)
target_compile_definitions(pileus_linalg PRIVATE PILEUS_OPENBLAS=$<STREQUAL:${BLA_VENDOR},OpenBLAS>)
target_link_libraries(pileus_linalg PRIVATE pileus_lu_needs pileus_warnings)

# As with libpileus, users link the shared library, and the program and the tests the static one.
# The shared one takes its contexts from libpileus, and keeps its own copy of that one's insides.
add_library(pileus_lu_shared SHARED $<TARGET_OBJECTS:pileus_linalg>)
add_library(pileus_lu_core STATIC $<TARGET_OBJECTS:pileus_linalg>)
target_link_options(pileus_lu_shared PRIVATE LINKER:--exclude-libs,ALL)
target_link_libraries(pileus_lu_shared PUBLIC pileus_shared PRIVATE pileus_lu_needs)
target_link_libraries(pileus_lu_core PUBLIC pileus_lu_needs)

set(lu_libraries pileus_lu_shared pileus_lu_core)
pileus_add_kernels(front_kernels dense/front_kernels.c INTO ${lu_libraries} OPTIONS ${unforced_inlining})
pileus_add_kernels(sweep_kernels dense/sweep_kernels.c INTO ${lu_libraries} OPTIONS ${unforced_inlining})

# These add their sources to pileus_linalg.
add_subdirectory(batch)
add_subdirectory(saved)
