# cpack makes a .deb, whose dependencies dpkg-shlibdeps reads from the binaries.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME pileus)
set(CPACK_PACKAGE_CONTACT "The Pileus contributors" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "An anelastic storm model, with WRF's WSM5, WSM6 and Morrison
microphysics and a sparse LU solver. All three parts are also C libraries and a
Python package. It runs on any mix of CPUs and NVIDIA GPUs, across MPI ranks.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(TARGET pileus_lu_shared)
  # No binary names these: mpirun, and the OpenBLAS that shares OpenMP's threads.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libopenblas0-openmp")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, libopenmpi-dev")
endif()
if(PILEUS_PROGRAM)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python3 (>= 3.9), python3-cffi, python3-matplotlib"
    ", python3-netcdf4, python3-numpy, python3-scipy, python3-tqdm, python3-xarray")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-metpy) # for the skew-T; Debian 12 lacks it
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", ffmpeg, python3-mpi4py")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/packaging/debian/postinst ${PROJECT_SOURCE_DIR}/packaging/debian/prerm)
endif()
include(CPack)
