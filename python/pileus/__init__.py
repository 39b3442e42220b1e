"""Pileus simulates thunderstorms on CPUs and GPUs. docs/python.md is this package's manual."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ._errors import (
    DeviceError,
    Error,
    HostMemoryError,
    InputError,
    NoDeviceError,
    Notice,
    ResultError,
    SingularError,
    WriteError,
)

if TYPE_CHECKING:
    from . import plot
    from ._derived import pressure, theta, winds
    from ._microphysics import microphysics
    from ._open import open
    from ._splu import LU, splu
    from ._storm.run import Run, run
    from ._storm.storm import Storm

CASES = Path(__file__).parent / "_native" / "input"  # a folder for each case that comes with Pileus

# A name's module is imported at its first use, so that the solver does not wait for xarray, nor a
# picture for MPI.
_MODULES = {
    "LU": "._splu",
    "Run": "._storm.run",
    "Storm": "._storm.storm",
    "microphysics": "._microphysics",
    "open": "._open",
    "plot": ".plot",
    "pressure": "._derived",
    "run": "._storm.run",
    "splu": "._splu",
    "theta": "._derived",
    "winds": "._derived",
}

__all__ = [
    "CASES",
    "DeviceError",
    "Error",
    "HostMemoryError",
    "InputError",
    "LU",
    "NoDeviceError",
    "Notice",
    "ResultError",
    "Run",
    "SingularError",
    "Storm",
    "WriteError",
    "microphysics",
    "open",
    "plot",
    "pressure",
    "run",
    "splu",
    "theta",
    "winds",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'pileus' has no attribute {name!r}")
    module = import_module(_MODULES[name], __name__)
    return module if name == "plot" else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
