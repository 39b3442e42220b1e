"""What a history file says of its grid and its times, under the dataset's names."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from .._errors import InputError
from .._lazy import Array
from .files import Stamp, attributes, stamp_of

# In the dataset's order, with the names that a file may have for each.
NAMES = {
    "time": ("Time", "time", "XTIME", "Times"),
    "z": ("bottom_top", "z"),
    "z_stag": ("bottom_top_stag", "z_stag"),
    "y": ("south_north", "y"),
    "y_stag": ("south_north_stag", "y_stag", "Y_STAG"),
    "x": ("west_east", "x"),
    "x_stag": ("west_east_stag", "x_stag", "X_STAG"),
}
OURS = {theirs: ours for ours, names in NAMES.items() for theirs in names}
SPACE = [name for name in NAMES if name != "time"]
NO_TIME = np.datetime64("NaT", "us")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([_T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
STAND_IN_START = np.datetime64("2000-01-01", "us")


@dataclass(frozen=True, eq=False)
class Header:
    path: Path
    stamp: Stamp
    variables: tuple[str, ...]
    sizes: dict[str, int]
    places: dict[str, Array]  # in metres, where they are known
    spacing: tuple[Any, ...]
    case: dict[str, str]  # empty in WRF's files
    start: np.datetime64
    times: Array  # NaT if the file has none

    def has_grid_of(self, other: Header) -> bool:
        sizes, places = self.sizes.keys() & other.sizes, self.places.keys() & other.places
        return self.spacing == other.spacing and (
            all(self.sizes[dim] == other.sizes[dim] for dim in sizes)
            and all(np.array_equal(self.places[dim], other.places[dim]) for dim in places)
        )

    def has_case_of(self, other: Header) -> bool:
        """A later release may add keys."""
        return self.case is other.case or all(
            self.case[key] == other.case[key] for key in self.case.keys() & other.case
        )


def case_of(attrs: Any) -> dict[str, str]:
    """The settings of the run, without those of the time step, which a resume may change."""
    lines = (line.partition(" = ") for line in str(attrs.get("PILEUS_CASE", "")).splitlines())
    return {key: value for key, _, value in lines if "time_step" not in key}


def parse_date(text: object) -> np.datetime64:
    """WRF's form of a date, or else NaT."""
    match = _DATE.match(str(text).strip())
    try:
        return np.datetime64(match[0].replace("_", "T"), "us") if match else NO_TIME
    except ValueError:
        return NO_TIME


def microseconds(minutes: Any) -> Array:
    return np.asarray(np.rint(np.asarray(minutes, float) * 60e6), "timedelta64[us]")


def fraction_of_second(minutes: Any) -> Array:
    """What a date, which has whole seconds, leaves out."""
    return np.asarray(microseconds(minutes) % np.timedelta64(1, "s"))


def _numbers(variable: Any) -> Array:
    return np.asarray(np.ma.filled(np.ma.asarray(variable[...], float), np.nan))


def exact_minutes(file: netCDF4.Dataset) -> Array | None:
    """Pileus's XTIME, which is a double. WRF's is too coarse to add to a date."""
    variable = file.variables.get("XTIME")
    if variable is None or variable.dtype != float or "PILEUS_CASE" not in file.ncattrs():
        return None
    is_minutes = str(attributes(variable).get("units")).startswith("minutes")
    return _numbers(variable).ravel() if is_minutes else None


def _written_dates(file: netCDF4.Dataset) -> Array:
    variable = file.variables["Times"]
    texts = np.asarray(variable[...])
    if texts.dtype == "S1":
        is_time = [OURS.get(dim) == "time" for dim in variable.dimensions]
        rows = texts.T if is_time == [False, True] else texts
        texts = np.array([row.tobytes().decode("latin-1") for row in np.atleast_2d(rows)])
    dates = np.array([parse_date(text) for text in texts.ravel()], "datetime64[us]")
    minutes = exact_minutes(file)
    return dates if minutes is None else dates + fraction_of_second(minutes)


def _counted_dates(variable: Any, start: np.datetime64) -> Array:
    attrs, counts = attributes(variable), _numbers(variable).ravel()
    units = str(attrs.get("units", "")).strip()
    if " since " in units and np.isfinite(counts).all():
        dates: Any = netCDF4.num2date(counts, units, attrs.get("calendar", "proleptic_gregorian"))
        return np.array([parse_date(date.isoformat()) for date in dates])
    if variable.name == "XTIME" and units in ("", "min", "minutes"):
        return (STAND_IN_START if np.isnat(start) else start) + microseconds(counts)
    return np.full(len(counts), NO_TIME)


def _times(file: netCDF4.Dataset, count: int, start: np.datetime64) -> Array:
    for name in ("Times", "Time", "time", "XTIME"):
        variable = file.variables.get(name)
        if variable is not None:
            is_text = name == "Times" and np.dtype(variable.dtype).kind in "SU"
            times = _written_dates(file) if is_text else _counted_dates(variable, start)
            if len(times) == count and not np.isnat(times).any():
                return times
    return np.full(count, NO_TIME)


def _start(file: netCDF4.Dataset, stated: np.datetime64, times: Array) -> np.datetime64:
    """The start that the file states, or else the one from which its XTIME counts."""
    if not np.isnat(stated) or "XTIME" not in file.variables:
        return stated
    since = str(attributes(file["XTIME"]).get("units", "")).partition(" since ")[2]
    minutes = _numbers(file["XTIME"]).ravel()[0]
    return parse_date(since) if since else np.datetime64(times[0] - microseconds(minutes), "us")


def _stated_places(file: netCDF4.Dataset) -> dict[str, Array]:
    places: dict[str, Array] = {}
    for name, variable in file.variables.items():
        dim = OURS.get(name)
        is_new = dim in SPACE and dim not in places
        if dim and is_new and [OURS.get(along) for along in variable.dimensions] in ([], [dim]):
            metres = {"m": 1.0, "km": 1e3}.get(str(attributes(variable).get("units")).strip())
            if metres:
                places[dim] = metres * _numbers(variable)
    return places


def _places(file: netCDF4.Dataset, sizes: dict[str, int]) -> dict[str, Array]:
    """Of the horizontal axes. Centres and faces that were cut apart cannot place each other."""
    places, attrs = _stated_places(file), attributes(file)
    for cells, faces, name in (("x", "x_stag", "DX"), ("y", "y_stag", "DY")):
        count = sizes.get(cells, sizes.get(faces, 1) - 1)
        spacing = attrs.get(name)
        if count and not places.keys() & {cells, faces} and isinstance(spacing, np.number):
            even = float(str(spacing)) * np.arange(count + 1)  # the decimal that a float stands for
            if spacing > 0:
                places[cells] = 0.5 * (even[:-1] + even[1:])
            if spacing > 0 and sizes.get(faces, count + 1) == count + 1:
                places[faces] = even
        elif cells not in places and np.size(places.get(faces, ())) == count + 1 > 1:
            places[cells] = 0.5 * (places[faces][:-1] + places[faces][1:])
    return places


def read_header(path: Path, file: netCDF4.Dataset) -> Header:
    # Only the variables' dimensions count, as xarray may leave an empty Time that none has.
    used = {dim for variable in file.variables.values() for dim in variable.dimensions}
    sizes = {OURS[dim]: len(file.dimensions[dim]) for dim in used if dim in OURS}
    count, attrs = sizes.pop("time", 1), attributes(file)
    if not sizes and "SIMULATION_START_DATE" not in attrs:
        raise InputError(f"{path} is no history file: it has no dimension such as west_east")
    if count == 0:
        raise InputError(f"{path} holds no time at all")
    start = parse_date(attrs.get("SIMULATION_START_DATE"))
    times = _times(file, count, start)
    return Header(
        path,
        stamp_of(path),
        tuple(file.variables),
        sizes,
        _places(file, sizes),
        tuple(str(attrs.get(name)) for name in ("DX", "DY", "GRID_ID")),
        case_of(attrs),
        _start(file, start, times),
        times,
    )
