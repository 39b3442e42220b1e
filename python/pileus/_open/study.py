"""The datasets of a study's members as one, with a dimension for each varied key."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from .._errors import Notice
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


def _labels(data: xr.Dataset, dim: Hashable) -> Array:
    """A dimension without a coordinate counts from 0."""
    return data["minutes" if dim == "time" else dim].values


def _join_axes(
    datasets: Mapping[Place, xr.Dataset]
) -> tuple[dict[Hashable, Array], dict[Place, dict[Hashable, Indices]]]:
    """The points that any member has, and where each member has them."""
    labels: dict[Hashable, list[Array]] = {}
    for data in datasets.values():
        for dim in data.dims:
            labels.setdefault(dim, []).append(_labels(data, dim))
    axes = {dim: np.unique(np.concatenate(each)) for dim, each in labels.items()}
    own: dict[Place, dict[Hashable, Indices]] = {place: {} for place in datasets}
    for place, data in datasets.items():
        for dim in data.dims:
            indices = own[place][dim] = np.full(len(axes[dim]), -1)
            indices[np.searchsorted(axes[dim], _labels(data, dim))] = np.arange(data.sizes[dim])
    return axes, own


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
        warnings.warn(message + ", ..." * (len(lacking) > 5), Notice, stacklevel=2)
    first, *rest = datasets.values()
    if "SIMULATION_START_DATE" in first.attrs and any(
        not np.array_equal(data[dim], first[dim]) for data in rest for dim in "xyz"
    ):
        message = "the members' grids differ, so each is NaN at the points that only others have"
        warnings.warn(f"{message}; open a member's folder for its own grid", Notice, stacklevel=2)


def _close_all(datasets: Sequence[xr.Dataset]) -> None:
    for data in datasets:
        data.close()


def join(listed: Sequence[Member], by_folder: Mapping[Path, xr.Dataset]) -> xr.Dataset:
    """Members are matched by their minutes and their places, and are NaN where they have none."""
    _tell_of_gaps(listed, by_folder)
    keys = {key: list(dict.fromkeys(m.values[key] for m in listed)) for key in listed[0].values}
    placed = {tuple(keys[key].index(m.values[key]) for key in keys): m for m in listed}
    datasets = {place: by_folder[m.folder] for place, m in placed.items() if m.folder in by_folder}
    axes, own = _join_axes(datasets)
    coordinates = _axis_coordinates(list(datasets.values()), axes)
    parts: dict[Hashable, dict[Place, _Part]] = {}
    for place, data in datasets.items():
        for name in data.variables.keys() - coordinates.keys():
            parts.setdefault(name, {})[place] = _Part(data.variables[name], own[place])
    order = dict.fromkeys(name for data in datasets.values() for name in data.variables)
    variables = {name: _stacked(parts[name], keys, axes) for name in order if name in parts}
    for name in ("status", "folder"):
        texts = np.full([len(values) for values in keys.values()], "", object)
        for place, member in placed.items():
            texts[place] = str(getattr(member, name))
        coordinates[name] = xr.Variable(list(keys), texts.astype(str))
    first, *rest = datasets.values()
    attrs = {
        name: value
        for name, value in first.attrs.items()
        if all(np.array_equal(data.attrs.get(name, ()), value) for data in rest)
    }
    study = xr.Dataset(variables, {**keys, **coordinates}, attrs)
    study = study.set_coords([name for name in first.coords if name in variables])
    study.set_close(partial(_close_all, list(datasets.values())))
    return study
