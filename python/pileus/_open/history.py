"""History files as one lazy dataset."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr

from .._errors import InputError
from .._lazy import Array, Indices, lazy_variable, read_block
from .axes import clock_coordinates, place_coordinate, stand_in_shift
from .files import attributes, close, forget, opened, stamp_of
from .frames import Frame, frames_of, survey
from .header import NAMES, NO_TIME, OURS, SPACE, Header, read_header
from .heights import has_terrain, with_mean_heights, with_true_heights

_RESTART_NAMES = {f"{name}_2": name for name in ("U", "V", "W", "T", "THM", "PH", "MU", "TKE")}
_DECODED = {"_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"}
_NOT_KEPT = _DECODED | {"coordinates", "FieldType", "MemoryOrder"}
_MOTION = {
    "FRAME_U": ("m s-1", "x velocity of the grid"),
    "FRAME_V": ("m s-1", "y velocity of the grid"),
    "FRAME_X": ("m", "distance that the grid has moved east"),
    "FRAME_Y": ("m", "distance that the grid has moved north"),
}


@dataclass(frozen=True)
class _Field:
    name: str
    dims: tuple[str, ...]
    dtype: np.dtype[Any]


def _find(file: netCDF4.Dataset, name: str) -> Any:
    names = [name, *(theirs for theirs, ours in _RESTART_NAMES.items() if ours == name)]
    return next((file.variables[each] for each in names if each in file.variables), None)


def _steady_motion(file: netCDF4.Dataset, name: str, frame: Frame) -> float:
    """Files from before the grid could change its velocity have only the attributes."""
    speed = getattr(file, "PILEUS_FRAME_U" if name in ("FRAME_U", "FRAME_X") else "PILEUS_FRAME_V")
    seconds = (frame.time - frame.header.start) / np.timedelta64(1, "s")
    return float(speed) * (float(seconds) if name in ("FRAME_X", "FRAME_Y") else 1.0)


class _History:
    """Reads the frames, and checks that each file still holds what it was taken to hold."""

    def __init__(self, frames: list[Frame]) -> None:
        self.frames = frames
        self._headers: dict[Path, Header] = {}

    def read(self, field: _Field, key: Sequence[Indices]) -> Array:
        chosen = dict(zip(field.dims, key))
        times = chosen.pop("time", [-1])
        if len(times) == 1:
            block = self._read_frame(field, self.frames[times[0]], chosen)
            return block[np.newaxis] if "time" in field.dims else block
        values = np.empty([len(indices) for indices in key], field.dtype)
        for place, time in enumerate(times):
            values[place] = self._read_frame(field, self.frames[time], chosen)
        return values

    def _file_of(self, frame: Frame) -> Header:
        """A run with several frames to a file moves each into the file before it, when that fills."""
        if frame.header.path.exists() or frame.header.case.get("frames_per_outfile", "1") == "1":
            return frame.header
        earlier = (each.header for each in reversed(self.frames) if each.time < frame.time)
        return next((header for header in earlier if header.path.exists()), frame.header)

    def _index_in(self, file: netCDF4.Dataset, was: Header, frame: Frame) -> int:
        """A file may have gained frames. Any other change may be that of another run."""
        now = self._headers.get(was.path)
        if now is None or now.stamp != stamp_of(was.path):
            now = self._headers[was.path] = read_header(was.path, file)
        times, is_unchanged = now.times.astype(str).tolist(), now.stamp == was.stamp
        if is_unchanged and times != was.times.astype(str).tolist():
            raise InputError(f"{was.path} holds other times than its name says; rename it")
        is_same_run = now.has_grid_of(was) and now.has_case_of(was)
        if is_unchanged and is_same_run and was is frame.header:
            return frame.index
        if is_same_run and len(times) > len(was.times) and str(frame.time) in times:
            return int(times.index(str(frame.time)))
        raise InputError(f"{frame.header.path} has changed since it was opened; open the run again")

    def _read_frame(self, field: _Field, frame: Frame, chosen: dict[str, Indices]) -> Array:
        shape, header = [len(indices) for indices in chosen.values()], self._file_of(frame)
        with opened(header.path) as file:
            key = {"time": np.array([self._index_in(file, header, frame)]), **chosen}
            variable = _find(file, field.name)
            if variable is None:
                is_motion = field.name in _MOTION and "PILEUS_FRAME_U" in file.ncattrs()
                return np.full(
                    shape, _steady_motion(file, field.name, frame) if is_motion else np.nan
                )
            dims = [OURS.get(dim, dim) for dim in variable.dimensions]
            if {*dims, "time"} != key.keys():
                raise InputError(f"{field.name} has other dimensions in {header.path}")
            block = read_block(variable, [key[dim] for dim in dims])
        if field.dtype.kind == "f":
            block = np.ma.filled(block.astype(field.dtype, copy=False), np.nan)
        order = [dims.index(dim) for dim in key if dim in dims]
        return np.asarray(block).transpose(order).reshape(shape)


def _dims_of(variable: Any, adds_time: bool) -> tuple[str, ...]:
    dims = {OURS.get(dim, dim): None for dim in variable.dimensions}
    others = [dim for dim in dims if dim not in NAMES]
    time = ["time"] if adds_time or "time" in dims else []
    return (*time, *others, *(dim for dim in SPACE if dim in dims))


def _described(attrs: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in attrs.items() if name not in _NOT_KEPT}
    units = str(kept.get("units", "")).strip()
    kept["units"] = "1" if units in ("", "-") else units
    if str(kept.get("description", "")).strip():
        kept.setdefault("long_name", kept.pop("description").strip())
    return kept


def _variable(history: _History, name: str, stored: Any, is_everywhere: bool) -> xr.Variable:
    file, attrs = stored.group(), attributes(stored)
    has_time = any(OURS.get(dim) == "time" and len(size) for dim, size in file.dimensions.items())
    dims = _dims_of(stored, adds_time=not has_time)
    ours = [OURS.get(dim, dim) for dim in stored.dimensions]
    sizes = {**dict(zip(ours, stored.shape)), "time": len(history.frames)}
    dtype = stored.dtype.newbyteorder("=")
    if attrs.keys() & _DECODED or not is_everywhere:
        dtype = np.result_type(dtype, np.float32)
    read = partial(history.read, _Field(name, dims, dtype))
    variable = lazy_variable(dims, [sizes[dim] for dim in dims], dtype, read, _described(attrs))
    if isinstance(stored.chunking(), list):
        variable.encoding["preferred_chunks"] = dict(zip(ours, stored.chunking()))
    return variable


def _variables(history: _History, headers: list[Header]) -> dict[str, xr.Variable]:
    """Those of any file. They are NaN in the frames that lack them."""
    variables: dict[str, xr.Variable] = {}
    kinds = {header.variables: header for header in headers}
    for header in reversed(kinds.values()):
        with opened(header.path) as file:
            for theirs, stored in file.variables.items():
                name = _RESTART_NAMES.get(theirs, theirs)
                name = theirs if name in file.variables else name
                is_field = theirs not in OURS and theirs != "minutes" and name not in variables
                if is_field and np.dtype(stored.dtype).kind in "fiu":
                    is_everywhere = all(theirs in names for names in kinds)
                    variables[name] = _variable(history, name, stored, is_everywhere)
    return variables


def _motion(history: _History) -> dict[str, xr.Variable]:
    variables = {}
    for name, (units, words) in _MOTION.items():
        read = partial(history.read, _Field(name, ("time",), np.dtype(float)))
        attrs = {"units": units, "long_name": words}
        variables[name] = lazy_variable(["time"], [len(history.frames)], float, read, attrs)
    return variables


def open_history(paths: Sequence[Path]) -> xr.Dataset:
    frames = frames_of(survey(paths))
    history, headers = _History(frames), [frame.header for frame in frames]
    with opened(headers[-1].path) as file:
        attrs = {name: value for name, value in attributes(file).items() if name != "coordinates"}
    variables = _variables(history, headers)
    if "PILEUS_FRAME_U" in attrs:
        variables.update(_motion(history))
    places = {dim: metres for header in headers for dim, metres in header.places.items()}
    coordinates = {dim: place_coordinate(dim, places[dim]) for dim in SPACE if dim in places}
    data = xr.Dataset(variables, coordinates, attrs)
    if not places.keys() & {"z", "z_stag"}:
        data = with_mean_heights(data)
    if has_terrain(data):
        data = with_true_heights(data)
    times = np.array([frame.time for frame in frames])
    if not np.isnat(times[0]):
        start = next((h.start for h in headers if not np.isnat(h.start)), NO_TIME)
        start = times[0] if np.isnat(start) else start
        shift = stand_in_shift(start)
        data = data.assign_coords(clock_coordinates(times + shift, start + shift))
        stated = np.datetime_as_string(start + shift, "s").replace("T", "_")
        data.attrs["SIMULATION_START_DATE"] = stated
    data.set_close(partial(close, list(paths)))
    weakref.finalize(history, forget, list(paths))
    return data
