"""What a storm or a study is asked to be: pileus_storm_options."""

from __future__ import annotations

import operator
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, SupportsIndex, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import CASES
from .._context import Device, device_code
from .._errors import InputError
from .._library import CData, ffi
from . import calls
from .namelist import scalar, setting

StrPath = Union[str, "os.PathLike[str]"]
_ROWS = ("south_north", "y", "lat", "latitude")
_COLUMNS = ("west_east", "x", "lon", "longitude")


def amount(name: str, value: object) -> float:
    """A finite number that is 0 or more."""
    value = scalar(value)
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < 1e300:
        raise InputError(f"{name} is {value!r}, and must be a number that is 0 or more")
    return float(value)


def count(name: str, value: SupportsIndex) -> int:
    """A whole number that fits C's int, and is 0 or more."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not 0 <= int(value) < 2**31:
        raise InputError(f"{name} is {value!r}, and must be a whole number from 0 to {2**31 - 1}")
    return operator.index(value)


def c_text(words: StrPath) -> CData:
    """A C string, which lasts as long as the result."""
    if not isinstance(words, (str, bytes, os.PathLike)):
        raise InputError(f"{words!r} is neither a text nor a path")
    encoded = os.fsencode(words)
    if b"\0" in encoded:
        raise InputError(f"{words!r} holds a null character")
    return ffi.new("char[]", encoded)


def c_list(texts: Iterable[str], keep: list[CData]) -> CData:
    """A list of C strings that ends with NULL, and lasts as long as `keep`."""
    strings = [c_text(text) for text in texts]
    keep += [strings, ffi.new("char *[]", [*strings, ffi.NULL])]
    return keep[-1]


def _expanded(path: StrPath) -> str:
    """With ~ as a shell would have it, and as pileus.open does."""
    return os.path.expanduser(os.fsdecode(ffi.string(c_text(path))))


def _find_case(case: str) -> StrPath:
    """NAME or input/NAME is the package's own case, if nothing here has that path."""
    path = Path(case)
    shipped = CASES / path.name
    is_name = path.parent in (Path(), Path("input"))
    if os.path.lexists(path) or not is_name or not os.path.isfile(shipped / "namelist.input"):
        return case
    calls.LOG.info("There is no %s here, so the case is %s", path, shipped)
    return shipped


def _in_map_order(terrain: Any) -> Any:
    """A DataArray with y and x last, and both rising."""
    rows = [dim for dim in terrain.dims if str(dim).lower() in _ROWS]
    columns = [dim for dim in terrain.dims if str(dim).lower() in _COLUMNS]
    others = [dim for dim in terrain.dims if dim not in rows + columns]
    plane = rows + (columns or others[-1:])
    terrain = terrain.transpose(..., *plane)
    return terrain.sortby([dim for dim in terrain.dims[-2:] if dim in terrain.coords])


def _heights(terrain: Any) -> NDArray[np.float32]:
    """As (y, x), with NaN where they are masked."""
    units = str(getattr(terrain, "units", "") or "m")
    if not re.match(r"(m|gpm|met(er|re)s?)(\s|$)", units, re.IGNORECASE):
        raise InputError(f"terrain has the units {units!r}; give it in metres")
    if hasattr(terrain, "coords"):
        terrain = _in_map_order(terrain)
    try:  # a variable of netCDF4 gives its mask only when it is indexed
        given = np.ma.asarray(terrain[...] if hasattr(terrain, "dimensions") else terrain)
    except (TypeError, ValueError):
        given = np.ma.asarray(None)
    if given.dtype.kind not in "iuf" or given.ndim == 0:
        raise InputError("terrain must be an array of heights in metres; terrain_file takes a path")
    if any(length != 1 for length in given.shape[:-2]) or given.size == 0:
        raise InputError(f"terrain has the shape {given.shape}, and must be (y, x) or one row")
    with np.errstate(over="ignore"):
        heights = np.ma.filled(given.astype(np.float32), np.nan)
    return np.ascontiguousarray(heights.reshape(-1, given.shape[-1]))


@dataclass(frozen=True)
class Options:
    """The arguments of that name of Storm and run."""

    case: StrPath | None
    output: StrPath | None
    minutes: float | None
    resume: bool
    overwrite: bool
    from_: StrPath | None
    at: float | None
    device: Device
    threads: int
    balance: bool
    terrain: ArrayLike | None
    keys: Mapping[str, object]

    def folder(self) -> Path | None:
        """The output folder, by a path that a change of the working folder leaves true."""
        if self.output is None:
            return None
        if not _expanded(self.output):
            raise InputError("the output folder's name is empty")
        return Path(_expanded(self.output)).absolute()

    def to_c(self, keep: list[CData]) -> CData:
        """The struct, which lasts as long as `keep`."""
        if (self.from_ is None) != (self.at is None):
            raise InputError("from_ and at go together; give both")
        options = ffi.new("pileus_storm_options *")
        case = None if self.case is None else _find_case(_expanded(self.case))
        original = None if self.from_ is None else _expanded(self.from_)
        for member, path in ("case_folder", case), ("output", self.folder()), ("from", original):
            if path is not None:
                keep.append(c_text(path))
                setattr(options, member, keep[-1])
        given = [setting(key, value) for key, value in self.keys.items() if value is not None]
        options.overrides = c_list(given, keep)
        if self.minutes is not None:
            options.minutes = amount("minutes", self.minutes)
            options.ends_at_start = options.minutes == 0
        if self.at is not None:
            options.at_minutes = amount("at", self.at)
        for name in "resume", "overwrite", "balance":
            if getattr(self, name) not in (True, False):
                raise InputError(f"{name} is {getattr(self, name)!r}, and must be True or False")
        options.resume, options.overwrite = bool(self.resume), bool(self.overwrite)
        options.keeps_split = not self.balance
        options.device, options.threads = device_code(self.device), count("threads", self.threads)
        if self.terrain is not None:
            if self.keys.get("terrain_file") is not None:
                raise InputError("terrain and terrain_file both give the ground; leave one out")
            heights = _heights(self.terrain)
            keep.append(ffi.from_buffer("float[]", heights))
            options.terrain = keep[-1]
            options.terrain_ny, options.terrain_nx = heights.shape
        options.listener, options.should_stop = calls.listener, calls.should_stop
        return options
