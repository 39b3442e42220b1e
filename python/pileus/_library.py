"""The C libraries, declared from their own public headers.

cffi releases the GIL for the length of each call.
"""

from __future__ import annotations

import os
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

import cffi

from . import _errors

# The build puts the program, the libraries, their headers and the cases here, or links to them.
NATIVE = Path(__file__).parent / "_native"

CData = Any  # cffi's objects have no static types

_HEADERS = ["status", "message", "context", "grid", "microphysics", "sparse", "lu_rates", "lu"]
_HEADERS += ["storm", "wrf"]
_NOT_FOR_CFFI = re.compile(r"^#(?!define \w+ \d+$).*|PILEUS_API", re.MULTILINE)

ffi = cffi.FFI()
ffi.cdef("typedef struct opaque *MPI_Comm; typedef int MPI_Fint;")  # only MPI_Fint is passed
ffi.cdef("enum { omp_pause_soft = 1 }; int omp_pause_resource_all(int kind);")
ffi.cdef(
    _NOT_FOR_CFFI.sub(
        "", "".join((NATIVE / "include" / f"{name}.h").read_text("utf-8") for name in _HEADERS)
    )
)


@cache
def load(name: str) -> CData:
    """The library pileus, pileus_lu or pileus_storm."""
    path = (NATIVE / f"lib{name}.so").resolve()  # it finds the others beside it
    # OpenMP's threads, and the handlers that HDF5 gives to MPI, outlive the interpreter's modules.
    library = ffi.dlopen(str(path), ffi.RTLD_NOW | ffi.RTLD_NODELETE)
    # A child would wait for ever for OpenMP's idle threads, which a fork does not copy.
    os.register_at_fork(before=partial(library.omp_pause_resource_all, library.omp_pause_soft))
    return library


_EXCEPTIONS: dict[str, type[_errors.Error]] = {
    "PILEUS_ERROR_INPUT": _errors.InputError,
    "PILEUS_ERROR_MEMORY": _errors.HostMemoryError,
    "PILEUS_ERROR_NO_DEVICE": _errors.NoDeviceError,
    "PILEUS_ERROR_DEVICE": _errors.DeviceError,
    "PILEUS_ERROR_WRITE": _errors.WriteError,
    "PILEUS_ERROR_RESULT": _errors.ResultError,
    "PILEUS_ERROR_SINGULAR": _errors.SingularError,
}


def text(string: CData) -> str:
    """A C string, which is empty if it is NULL."""
    return ffi.string(string).decode(errors="replace") if string else ""


def enum_name(kind: str, code: int) -> str:
    """The last word of an enumerator's name."""
    return str(ffi.string(ffi.cast(kind, code))).rpartition("_")[2]


def buffer(array: Any) -> CData:
    """A pointer into a contiguous array of NumPy's, which it keeps alive."""
    kinds = {"int32": "int32_t", "int64": "int64_t", "float32": "float", "float64": "double"}
    return ffi.from_buffer(f"{kinds[array.dtype.name]}[]", array)


def call(function: CData, *arguments: object) -> bool:
    """Calls a function that ends with a pileus_error, and raises its failure.

    The result is false if a storm was asked to stop.
    """
    error = ffi.new("pileus_error *")
    status = ffi.string(ffi.cast("pileus_status", function(*arguments, error)))
    if status in _EXCEPTIONS:
        raise _EXCEPTIONS[status](text(error.message))
    return bool(status == "PILEUS_OK")
