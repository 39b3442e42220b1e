"""NetCDF files, of which only a few are open at once."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import netCDF4
import numpy as np
from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK

from .._errors import InputError

MOST_OPEN = 32
_MOST_BYTES = 1 << 27  # of the other open files, each of which keeps chunks that were read
_LATEST_VERSIONS = {
    "PILEUS_HISTORY_VERSION": 4,
    "PILEUS_GROUND_VERSION": 1,
    "PILEUS_PARCELS_VERSION": 2,
    "PILEUS_FORMAT_VERSION": 1,
}


class Stamp(NamedTuple):
    """What changes when a file is replaced or edited."""

    size: int
    changed: int


_open: dict[Path, tuple[Stamp, netCDF4.Dataset]] = {}  # the last to be used is last


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the libraries' failures into one that names the file."""
    try:
        yield
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError, AttributeError) as error:  # a damaged attribute
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from error


def stamp_of(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(status.st_size, status.st_mtime_ns)


def attributes(owner: Any) -> dict[str, Any]:
    """Those of a file or a variable."""
    return {name: owner.getncattr(name) for name in owner.ncattrs()}


def _counted_bytes(value: Any) -> int:
    """A name or an attribute's values in the classic format: their count, and whole words."""
    return 4 + 4 * math.ceil(
        (len(value) if isinstance(value, str) else np.asarray(value).nbytes) / 4
    )


def _least_bytes(file: netCDF4.Dataset) -> int:
    """Of a file in the classic format, with the narrowest offsets and no gaps."""
    total = 32 + sum(4 + _counted_bytes(name) for name in file.dimensions)
    for owner in [file, *file.variables.values()]:
        for name, value in attributes(owner).items():
            total += 4 + _counted_bytes(name) + _counted_bytes(value)
    for name, variable in file.variables.items():
        total += 24 + _counted_bytes(name) + 4 * variable.ndim
        total += math.prod(variable.shape) * variable.dtype.itemsize
    return total


def _check(path: Path, file: netCDF4.Dataset) -> None:
    # The library would give zeros for the part that is missing.
    if file.disk_format == "NETCDF3" and path.stat().st_size < _least_bytes(file):
        raise InputError(f"{path} is cut short; copy it again, or wait until it is written")
    found = attributes(file)
    if any(float(found.get(name, 0)) > latest for name, latest in _LATEST_VERSIONS.items()):
        raise InputError(f"{path} has a later version of the format; open it with a newer Pileus")


def _make_room() -> None:
    held = [(path, stamp.size) for path, (stamp, _) in _open.copy().items()]
    while len(held) >= MOST_OPEN or sum(size for _, size in held) > _MOST_BYTES:
        if oldest := _open.pop(held.pop(0)[0], None):
            oldest[1].close()


@contextmanager
def opened(path: Path) -> Iterator[netCDF4.Dataset]:
    """The file as it is on the disk, under xarray's own lock, as NetCDF is not thread-safe."""
    with NETCDF4_PYTHON_LOCK, reading(path):
        stamp, (was, file) = stamp_of(path), _open.pop(path, (None, None))
        if file is None or was != stamp:
            if file is not None:
                file.close()
            _make_room()
            file = netCDF4.Dataset(os.fspath(path), keepweakref=True)
            _check(path, file)
            file.set_auto_chartostring(False)
        _open[path] = stamp, file
        yield file


def forget(paths: Iterable[Path]) -> None:
    """Each closes with its last reference. This takes no lock, and so serves a finaliser."""
    for path in paths:
        _open.pop(path, None)


def close(paths: Iterable[Path]) -> None:
    """They open again if they are read."""
    with NETCDF4_PYTHON_LOCK:
        for path in paths:
            if held := _open.pop(path, None):
                held[1].close()


os.register_at_fork(after_in_child=_open.clear)  # the two would share each file's position
