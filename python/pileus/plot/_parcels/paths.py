"""Which parcels a picture shows, and their paths in its plane, in km."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import xarray as xr

from ..._errors import InputError
from ..._lazy import Array, Indices
from ..._open.header import case_of
from .._history.fields import raised
from .._scenes.view import View

_BLOCK_VALUES = 1 << 22  # of each variable, that are read at once
_SCALED = {"m": (1e-3, "km"), "kg kg-1": (1e3, "g kg-1")}
_SIZES = ("e_we", "e_sn")  # 3 for either makes a case two-dimensional
_NAMES = {"z": "height", "minutes": "time", "theta": "θ", "zvort": "vertical vorticity"}


@dataclass(frozen=True)
class Plane:
    """The names of the variables along the picture's two axes."""

    across: str
    up: str
    view: View

    def places(self, data: xr.Dataset, end: xr.Dataset) -> Array:
        """By parcel, time and axis. `end` has the parcels at the picture's moment."""
        return np.stack([self._along(data, end, name) for name in (self.across, self.up)], -1)

    def _along(self, data: xr.Dataset, end: xr.Dataset, name: str) -> Array:
        if self.view.motion is None or name == "z":
            return _values(data, name) / 1e3
        moved = np.nanmedian(end[f"{name}_ground"].values - end[name].values)
        seconds = 60 * (float(end["minutes"]) - data["minutes"].values)
        drift = self.view.motion["xy".index(name)] * seconds
        return np.asarray(1e-3 * (_values(data, f"{name}_ground") - moved + drift))


@dataclass(frozen=True)
class Paths:
    data: xr.Dataset  # of the parcels that are shown
    places: Array  # by parcel, time and axis
    is_there: Array  # by parcel and time
    is_joined: Array  # whether a line leads from each record to the next
    note: str


def _values(data: xr.Dataset, name: str) -> Array:
    if name not in data.variables:
        raise InputError(f"the parcels have no variable {name}")
    return np.asarray(data.variables[name].transpose("trajectory", "time").values)


def colours_of(data: xr.Dataset, field: str) -> tuple[Array, str]:
    """A variable by parcel and time, and its name for the colour bar."""
    known = [
        str(name)
        for name, variable in data.variables.items()
        if variable.dtype.kind == "f" and {*variable.dims} <= {"trajectory", "time"}
    ]
    aliases = {**{words: name for name, words in _NAMES.items()}, **{n.lower(): n for n in known}}
    name = aliases.get(field.lower(), field)
    if name not in known:
        raise InputError(f"the parcels have no {field}; they have {', '.join(sorted(known))}")
    variable = data.variables[name]
    factor, units = _SCALED.get(variable.attrs.get("units", ""), (1, variable.attrs.get("units")))
    words = _NAMES.get(name, name)
    shape = [data.sizes[dim] if dim in variable.dims else 1 for dim in ("trajectory", "time")]
    values = variable.transpose("trajectory", "time", missing_dims="ignore").values.reshape(shape)
    whole = np.broadcast_to(factor * values, (data.sizes["trajectory"], data.sizes["time"]))
    return whole, f"{words} ({raised(units)})" if units else words


def _rises(data: xr.Dataset, plane: Plane, end: xr.Dataset) -> Array:
    """How far each parcel has come above its first record; NaN if it is not in the picture."""
    count, rises = max(_BLOCK_VALUES // data.sizes["time"], 1), []
    for first in range(0, data.sizes["trajectory"], count):
        block = data.isel(trajectory=slice(first, first + count))
        heights = _values(block, "z")
        start = heights[np.arange(len(heights)), np.isfinite(heights).argmax(axis=1)]
        rises.append(np.fmax.reduce(heights, axis=1) - start)
        if plane.view.window:
            places, (low, high) = plane.places(block, end), np.reshape(plane.view.window, (2, 2)).T
            rises[-1][~((low <= places) & (places <= high)).all(axis=2).any(axis=1)] = np.nan
    return np.concatenate(rises)


def _choose(rises: Array, count: int | None) -> tuple[Indices, str]:
    """Evenly among those that rise half as far as any, since the very highest are neighbours."""
    ranked = np.argsort(-rises, kind="stable")[: np.isfinite(rises).sum()]
    total = len(ranked)
    if count is None or total <= count:
        return ranked, f"{total:,} parcel{'s' * (total != 1)}"
    least = 100 * np.floor(rises[ranked[0]] / 200)
    risen = int((rises >= least).sum())
    if risen <= count:
        return ranked[:count], f"The {count:,} of {total:,} parcels that rise most"
    chosen = ranked[np.linspace(0, risen - 1, count).round().astype(int)]
    which = f"the {risen:,} parcels that rise {least / 1e3:g} km" if least else f"{total:,} parcels"
    return chosen, f"{count:,} of {which}" + " or more" * bool(least)


def _wraps(data: xr.Dataset, axis: str) -> Array | bool:
    """Where a parcel crossed a periodic side, and so is far from where its wind took it."""
    case = case_of(data.attrs)
    if case.get(f"periodic_{axis}") != ".true.":
        return False
    cells, wind = ("e_we", "u") if axis == "x" else ("e_sn", "v")
    length = (int(case[cells]) - 1) * float(case[f"d{axis}"])
    if not {f"{axis}_ground", wind} <= data.variables.keys():
        return np.asarray(np.abs(np.diff(_values(data, axis))) > length / 2)
    speeds = _values(data, wind)
    carried = 30 * np.diff(data["minutes"].values) * (speeds[:, 1:] + speeds[:, :-1])
    return np.asarray(np.abs(np.diff(_values(data, f"{axis}_ground")) - carried) > length / 2)


def _frame_words(plane: Plane, data: xr.Dataset) -> str:
    if plane.view.motion is not None:
        return ", relative to ({:g}, {:g}) m s⁻¹".format(*plane.view.motion)
    if plane.across.endswith("_ground"):
        return ", over the ground"
    pairs = [(axis, f"{axis}_ground") for axis in "xy" if f"{axis}_ground" in data.variables]
    moves = any(np.any(np.abs(_values(data, a) - _values(data, b)) > 0) for a, b in pairs)
    return ", on the moving grid" * moves


def _last_record(data: xr.Dataset) -> xr.Dataset:
    """Of those in which any parcel is in the domain."""
    for time in reversed(range(data.sizes["time"])):
        if np.isfinite(data["z"].isel(time=time).values).any():
            return data.isel(time=time)
    return data.isel(time=0)


def paths_in(data: xr.Dataset, plane: Plane, until: float | None, count: int | None) -> Paths:
    """Up to that minute."""
    if until is not None:
        data = data.isel(time=data["minutes"].values < until + 1 / 120)
    rises = np.array([])
    if data.sizes["time"] and data.sizes["trajectory"]:
        end = _last_record(data) if plane.view.motion else data
        rises = _rises(data, plane, end)
    if not np.isfinite(rises).any():
        where = "in the window" if plane.view.window else "in the domain"
        when = "" if until is None else f" by {until:g} minutes"
        raise InputError(f"no parcel has been {where}{when}")
    chosen, note = _choose(rises, count)
    shown = data.isel(trajectory=np.sort(chosen))
    places = plane.places(shown, end)
    is_there = np.asarray(np.isfinite(places).all(axis=2))
    is_joined = is_there[:, 1:] & is_there[:, :-1]
    for axis in {plane.across[0], plane.up[0]} - {"z"}:
        is_joined &= np.logical_not(_wraps(shown, axis))
    first, last = data["minutes"].values[is_there.any(axis=0)][[0, -1]]
    span = f"{first:.4g}\N{EN DASH}{last:.4g} min" if last > first else f"at {last:.4g} min"
    note += ", projected" * (plane.up == "z" and "3" not in map(case_of(data.attrs).get, _SIZES))
    return Paths(shown, places, is_there, is_joined, f"{note}\n{span}{_frame_words(plane, shown)}")
