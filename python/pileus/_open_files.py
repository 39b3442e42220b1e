"""NetCDF files, of which only a few are open at once."""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK

from ._errors import InputError

MOST_OPEN = 32
_LATEST_VERSIONS = {
    "PILEUS_HISTORY_VERSION": 3,
    "PILEUS_GROUND_VERSION": 1,
    "PILEUS_PARCELS_VERSION": 1,
    "PILEUS_FORMAT_VERSION": 1,
}

Stamp = tuple[int, int, int]
_open: OrderedDict[Path, tuple[Stamp, netCDF4.Dataset]] = OrderedDict()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the libraries' failures into one that names the file."""
    try:
        yield
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from error


def stamp_of(path: Path) -> Stamp:
    """What changes when a file is replaced or edited."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def attributes(owner: Any) -> dict[str, Any]:
    """Those of a file or a variable."""
    return {name: owner.getncattr(name) for name in owner.ncattrs()}


def _least_bytes(file: netCDF4.Dataset) -> int:
    """Of a file in the classic format: its names, attributes and values, without padding."""
    total = 0
    for owner in [file, *file.variables.values()]:
        for name, value in attributes(owner).items():
            total += 12 + len(name) + (len(value) if isinstance(value, str) else value.nbytes)
    for name, variable in file.variables.items():
        total += 28 + len(name) + int(np.prod(variable.shape)) * variable.dtype.itemsize
    return total


def _check(path: Path, file: netCDF4.Dataset) -> None:
    # The library would give zeros for the part that is missing.
    if file.disk_format == "NETCDF3" and path.stat().st_size < _least_bytes(file):
        raise InputError(f"{path} is cut short; copy it again, or wait until it is written")
    found: Mapping[str, Any] = attributes(file)
    if any(float(found.get(name, 0)) > latest for name, latest in _LATEST_VERSIONS.items()):
        raise InputError(f"{path} has a later version of the format; open it with a newer Pileus")


def _close(path: Path) -> None:
    if path in _open:
        _open.pop(path)[1].close()


@contextmanager
def opened(path: Path) -> Iterator[netCDF4.Dataset]:
    """The file as it is on the disk, under xarray's own lock, as NetCDF is not thread-safe."""
    with NETCDF4_PYTHON_LOCK, reading(path):
        stamp = stamp_of(path)
        if path not in _open or _open[path][0] != stamp:
            _close(path)
            if len(_open) == MOST_OPEN:
                _close(next(iter(_open)))
            file = netCDF4.Dataset(os.fspath(path))
            try:
                _check(path, file)
            except Exception:
                file.close()
                raise
            file.set_auto_chartostring(False)
            _open[path] = stamp, file
        _open.move_to_end(path)
        yield _open[path][1]


def close(paths: Iterable[Path]) -> None:
    """They open again if they are read."""
    with NETCDF4_PYTHON_LOCK:
        for path in paths:
            _close(path)


os.register_at_fork(after_in_child=_open.clear)  # the two would share each file's position
