"""The datasets' coordinates, with the attributes by which MetPy and CF's tools know them."""

from __future__ import annotations

import numpy as np
import xarray as xr

from .._lazy import Array

_FIRST_YEAR, _LAST_YEAR, _STAND_IN_YEAR = "1700", "2200", "2000"  # as Pileus writes its dates
_STANDARD_NAMES = {"x": "projection_x_coordinate", "y": "projection_y_coordinate", "z": "height"}


def place_coordinate(dim: str, metres: Array, long_name: str | None = None) -> xr.Variable:
    axis = dim[0]
    attrs = {"units": "m", "axis": axis.upper(), "standard_name": _STANDARD_NAMES[axis]}
    attrs.update({"long_name": "height", "positive": "up"} if axis == "z" else {"long_name": axis})
    attrs["long_name"] = long_name or attrs["long_name"]
    return xr.Variable([dim] * metres.ndim, metres, attrs)


def stand_in_shift(start: np.datetime64) -> np.timedelta64:
    """What moves a start such as WRF's year 1 into the year 2000, which pandas can hold."""
    year = start.astype("datetime64[Y]")
    if np.datetime64(_FIRST_YEAR) <= year <= np.datetime64(_LAST_YEAR):
        return np.timedelta64(0, "us")
    return np.datetime64(_STAND_IN_YEAR + str(start)[len(str(year)) :], "us") - start


def minutes_coordinate(minutes: Array) -> xr.Variable:
    attrs = {"units": "min", "long_name": "time since the start"}
    return xr.Variable(["time"] * np.ndim(minutes), minutes, attrs)


def clock_coordinates(times: Array, start: np.datetime64) -> dict[str, xr.Variable]:
    dates = np.asarray(times, "datetime64[ns]")
    attrs = {"standard_name": "time", "axis": "T"}
    minutes = (dates.astype("datetime64[us]") - start) / np.timedelta64(60_000_000, "us")
    return {
        "time": xr.Variable(["time"] * dates.ndim, dates, attrs),
        "minutes": minutes_coordinate(minutes),
    }
