# FFTW is a peer to measure against. This program is never installed, and nothing else links FFTW.
option(PILEUS_FFTW_PEER "Build batch_vs_fftw, which times the batch beside FFTW" OFF)
if(PILEUS_FFTW_PEER)
  pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
  add_executable(batch_vs_fftw batch_vs_fftw.c ../batch/operators.c)
  target_link_libraries(batch_vs_fftw PRIVATE pileus_lu_core pileus_warnings PkgConfig::FFTW)
endif()
