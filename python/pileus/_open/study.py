"""The datasets of a study's members as one, with a dimension for each varied key."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from .._errors import warn
from .._lazy import Array, Indices, lazy_variable, part_of
from .members import Member, Value

Place = tuple[int, ...]  # of a member, along the varied keys

_WHOLE = ("finished", "unknown")


@dataclass(frozen=True)
class _Part:
    """A member's variable. `own` gives its index for each of the study's points, or else -1."""

    variable: xr.Variable
    own: Mapping[Hashable, Indices]


def _read(
    parts: Mapping[Place, _Part], dims: Sequence[Hashable], blank: Array, key: Sequence[Indices]
) -> Array:
    count = len(key) - len(dims)
    values = np.full([len(indices) for indices in key], blank)
    for at in np.ndindex(values.shape[:count]):
        part = parts.get(tuple(int(key[axis][index]) for axis, index in enumerate(at)))
        if part is None:
            continue
        own = {dim: part.own[dim][indices] for dim, indices in zip(dims, key[count:])}
        there = [np.flatnonzero(indices >= 0) for indices in own.values()]
        if all(map(len, there)):
            block = part_of(part.variable, {dim: own[dim][t] for dim, t in zip(dims, there)})
            values[(*at, *np.ix_(*there))] = block
    return values


def _labels(data: xr.Dataset) -> dict[Hashable, Array]:
    """Of each dimension. One without a coordinate counts from 0."""
    return {dim: data["minutes" if dim == "time" else dim].values for dim in data.dims}


def _joined_axes(datasets: Iterable[xr.Dataset]) -> dict[Hashable, Array]:
    """The points that any member has."""
    axes: dict[Hashable, Array] = {}
    for data in datasets:
        for dim, labels in _labels(data).items():
            axes[dim] = np.union1d(axes.get(dim, labels), labels)
    return axes


def _indices(labels: Array, axis: Array) -> Indices:
    indices = np.full(len(axis), -1)
    indices[np.searchsorted(axis, labels)] = np.arange(len(labels))
    return indices


def _axis_coordinates(
    datasets: Sequence[xr.Dataset], axes: Mapping[Hashable, Array]
) -> dict[Hashable, xr.Variable]:
    coordinates: dict[Hashable, xr.Variable] = {}
    for data in reversed(datasets):
        for dim in data.dims:
            name = "minutes" if dim == "time" else dim
            if name in data.coords:
                coordinates[name] = xr.Variable([dim], axes[dim], data[name].attrs)
        if "time" in data.dims and "time" in data.coords:
            since = np.rint((axes["time"] - data["minutes"].values[0]) * 60e6)
            times = data["time"].values[0] + since.astype("timedelta64[us]")
            coordinates["time"] = xr.Variable(["time"], times, data["time"].attrs)
    return coordinates


def _stacked(
    parts: Mapping[Place, _Part], keys: Mapping[str, list[Value]], axes: Mapping[Hashable, Array]
) -> xr.Variable:
    first = max((part.variable for part in parts.values()), key=lambda variable: variable.ndim)
    dtype = first.dtype if first.dtype.kind == "M" else np.result_type(first.dtype, np.float32)
    shape = [*map(len, keys.values()), *(len(axes[dim]) for dim in first.dims)]
    read = partial(_read, parts, first.dims, np.array("NaT" if dtype.kind == "M" else "nan", dtype))
    return lazy_variable([*keys, *first.dims], shape, dtype, read, first.attrs)


def _tell_of_gaps(listed: Sequence[Member], datasets: Mapping[Path, xr.Dataset]) -> None:
    lacking = [m for m in listed if m.status not in _WHOLE or m.folder not in datasets]
    if lacking:
        states = ["no such output" if m.status in _WHOLE else m.status for m in lacking]
        names = ", ".join(f"{m.folder.name} ({state})" for m, state in zip(lacking[:5], states))
        message = f"{len(lacking)} of {len(listed)} members are not whole, and end in NaN: {names}"
        warn(message + ", ..." * (len(lacking) > 5))
    first, *rest = datasets.values()
    if "SIMULATION_START_DATE" in first.attrs and any(
        not np.array_equal(data[dim], first[dim]) for data in rest for dim in "xyz"
    ):
        message = "the members' grids differ, so each is NaN at the points that only others have"
        warn(f"{message}; open a member's folder for its own grid")


def _close_all(datasets: Sequence[xr.Dataset]) -> None:
    for data in datasets:
        data.close()


def join(listed: Sequence[Member], by_folder: Mapping[Path, xr.Dataset]) -> xr.Dataset:
    """Members are matched by their minutes and their places, and are NaN where they have none."""
    _tell_of_gaps(listed, by_folder)
    keys = {key: list(dict.fromkeys(m.values[key] for m in listed)) for key in listed[0].values}
    shape = tuple(map(len, keys.values()))
    placed = zip(np.ndindex(shape), listed)  # the last key changes fastest
    datasets = {place: by_folder[m.folder] for place, m in placed if m.folder in by_folder}
    axes = _joined_axes(datasets.values())
    coordinates = _axis_coordinates(list(datasets.values()), axes)
    parts: dict[Hashable, dict[Place, _Part]] = {}
    for place, data in datasets.items():
        own = {dim: _indices(labels, axes[dim]) for dim, labels in _labels(data).items()}
        for name, variable in data.variables.items():
            if name not in coordinates:
                parts.setdefault(name, {})[place] = _Part(variable, own)
    variables = {name: _stacked(each, keys, axes) for name, each in parts.items()}
    for name in ("status", "folder"):
        texts = np.array([str(getattr(member, name)) for member in listed])
        coordinates[name] = xr.Variable(list(keys), texts.reshape(shape))
    first, *rest = datasets.values()
    attrs = {
        name: value
        for name, value in first.attrs.items()
        if all(np.array_equal(data.attrs.get(name, ()), value) for data in rest)
    }
    study = xr.Dataset(variables, {**keys, **coordinates}, attrs)
    study = study.set_coords(
        [n for n in variables if any(n in d.coords for d in datasets.values())]
    )
    study.set_close(partial(_close_all, list(datasets.values())))
    return study
