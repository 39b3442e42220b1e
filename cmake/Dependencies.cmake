# Finds the libraries that this build needs, and names all that are missing in one message.
set(missing_libraries "")
set(debian_packages "")
set(conda_packages "")

macro(pileus_need found library debian conda)
  if(NOT ${found})
    string(APPEND missing_libraries "  ${library}\n")
    string(APPEND debian_packages " ${debian}")
    string(APPEND conda_packages " ${conda}")
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS C)
pileus_need(OpenMP_C_FOUND "OpenMP, for ${CMAKE_C_COMPILER}" libomp-dev llvm-openmp)

if(PILEUS_LU OR PILEUS_PROGRAM)
  find_package(MPI COMPONENTS C)
  pileus_need(MPI_C_FOUND MPI "libopenmpi-dev openmpi-bin" openmpi)
  if(NOT DEFINED BLA_VENDOR)
    set(BLA_VENDOR OpenBLAS)
  endif()
  find_package(BLAS)
  pileus_need(BLAS_FOUND "BLAS (${BLA_VENDOR})" libopenblas-openmp-dev "'openblas=*=openmp*'")
  find_package(METIS MODULE)
  pileus_need(METIS_FOUND "METIS 5" libmetis-dev metis)
  find_package(AMD MODULE)
  pileus_need(AMD_FOUND "SuiteSparse's AMD" libsuitesparse-dev suitesparse)
endif()

if(PILEUS_PROGRAM)
  find_package(NetCDFPar)
  pileus_need(NetCDFPar_FOUND "parallel NetCDF-4, built with MPI (a serial NetCDF will not do)"
    libnetcdf-mpi-dev "'libnetcdf=*=mpi_openmpi*'")
  find_package(PkgConfig)
  pileus_need(PKG_CONFIG_FOUND pkg-config pkg-config pkg-config)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(Jansson IMPORTED_TARGET jansson>=2.13)
    pileus_need(Jansson_FOUND "Jansson 2.13 or later" libjansson-dev jansson)
    pkg_check_modules(Deflate IMPORTED_TARGET libdeflate)
    pileus_need(Deflate_FOUND libdeflate libdeflate-dev libdeflate)
  endif()
endif()

# HDF5 must be the one under NetCDF, which brings it. A serial one found before then would stay in the cache.
if(MPI_C_FOUND AND (NetCDFPar_FOUND OR (PILEUS_LU AND NOT PILEUS_PROGRAM)))
  set(HDF5_PREFER_PARALLEL ON)
  find_package(HDF5 1.10.3 COMPONENTS C) # the first with H5Dwrite_chunk
  pileus_need(HDF5_FOUND "HDF5 1.10.3 or later" libhdf5-openmpi-dev "'hdf5=*=mpi_openmpi*'")
endif()

if(missing_libraries)
  message(FATAL_ERROR "Pileus needs these, which were not found:\n${missing_libraries}"
    "On Debian or Ubuntu, run:\n  sudo apt-get install${debian_packages}\n"
    "In a conda environment, run:\n  conda install -c conda-forge${conda_packages}\n"
    "On a cluster, load their modules, or name their folders in CMAKE_PREFIX_PATH. See docs/install.md.")
endif()
