from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

from spack.package import *


class Pileus(CMakePackage, CudaPackage):
    """A storm model for GPUs and CPUs, with WRF's microphysics and a sparse LU solver."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this recipe

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("lu", default=True, description="Build the sparse solver")
    variant("program", default=True, when="+lu", description="Build the pileus program")
    variant("python", default=True, when="+program", description="Add Python, which plot needs")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("cmake@3.21:", type="build")
    depends_on("cuda@12:", when="+cuda")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=80,90")

    with when("+lu"):
        depends_on("mpi")
        depends_on("hdf5@1.10.3: +mpi")
        depends_on("metis@5: ~int64")
        depends_on("openblas threads=openmp")
        depends_on("suite-sparse")

    with when("+program"):
        depends_on("pkgconfig", type="build")
        depends_on("awk", type="build")
        depends_on("jansson@2.13:")
        depends_on("libdeflate")
        depends_on("netcdf-c +mpi")

    with when("+python"):
        extends("python")
        with default_args(type="run"):
            depends_on("python@3.9:")
            depends_on("py-cffi@1.15:")
            depends_on("py-matplotlib@3.6:")
            depends_on("py-metpy@1.5:")
            depends_on("py-netcdf4@1.6:")
            depends_on("py-numpy@1.24:")
            depends_on("py-scipy@1.10:")
            depends_on("py-tqdm@4.64:")
            depends_on("py-xarray@2023.1:")

    def cmake_args(self):
        arguments = [
            self.define_from_variant("PILEUS_CUDA", "cuda"),
            self.define_from_variant("PILEUS_LU", "lu"),
            self.define("PILEUS_PROGRAM", self.spec.satisfies("+program")),
            self.define("PILEUS_TESTS", False),
        ]
        if self.spec.satisfies("+python"):
            arguments.append(self.define("PILEUS_INSTALL_PYTHONDIR", python_platlib))
        if self.spec.satisfies("+cuda"):
            architectures = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", architectures))
        return arguments
