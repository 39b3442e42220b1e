"""stats.csv as a dataset."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import xarray as xr

from .._tables import Table
from .axes import clock_coordinates, minutes_coordinate, stand_in_shift
from .files import close
from .frames import header_of, history_in
from .header import NO_TIME, microseconds

# By the last word of a column's name.
_UNITS = {"ms": "m s-1", "kgkg": "kg kg-1", "m2s2": "m2 s-2", "s1": "s-1", "km2": "km2"}
_UNITS.update({unit: unit for unit in ("K", "km", "m", "mm", "kg")})


def _units(column: str) -> str:
    if column.startswith("divergence_"):
        return "kg m-3 s-1"
    return _UNITS.get(column.rpartition("_")[2], "1")


def open_stats(path: Path) -> xr.Dataset:
    table = Table(path)
    minutes, columns = table.read(table.keys)
    data = xr.Dataset({k: ("time", values, {"units": _units(k)}) for k, values in columns.items()})
    history = history_in(path.parent)
    start = header_of(history[0]).start if history else NO_TIME
    close(history[:1])
    if np.isnat(start):
        return data.assign_coords(minutes=minutes_coordinate(minutes))
    start += stand_in_shift(start)
    return data.assign_coords(clock_coordinates(start + microseconds(minutes), start))
