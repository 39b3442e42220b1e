"""Whole quantities from the parts that the history holds. All are as lazy as their dataset."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import xarray as xr

from ._errors import InputError
from ._lazy import Array, Indices, lazy_variable, part_of
from ._units import BASE_THETA, GRAVITY, factor, magnitude

_FACES = {"U": "x", "V": "y", "W": "z"}
_WINDS = {"U": "x_wind", "V": "y_wind", "W": "upward_air_velocity"}


@dataclass(frozen=True)
class _Term:
    weight: float
    variable: xr.Variable


def _add(
    terms: Sequence[_Term], constant: float, dims: Sequence[Hashable], key: Sequence[Indices]
) -> Array:
    chosen = dict(zip(dims, key))
    dtype = np.result_type(terms[0].variable.dtype, np.float32)
    total = np.zeros([len(indices) for indices in key], dtype)
    for term in terms:
        values = part_of(term.variable, chosen)
        total += values if term.weight == 1 else dtype.type(term.weight) * values
    return total + dtype.type(constant) if constant else total


def _sum(data: xr.Dataset, terms: Sequence[_Term], constant: float = 0.0) -> xr.DataArray:
    """The weighted sum, with the dataset's coordinates."""
    sizes = {dim: size for term in terms for dim, size in term.variable.sizes.items()}
    dtype = np.result_type(terms[0].variable.dtype, np.float32)
    read = partial(_add, terms, constant, list(sizes))
    total = lazy_variable(list(sizes), list(sizes.values()), dtype, read, {})
    if terms[0].variable._in_memory:  # which a later edit would change under the sum
        total.load()
    elif data.chunks:
        total = total.chunk({dim: data.chunks[dim] for dim in sizes if dim in data.chunks})
    return data.assign(sum=total)["sum"]


def _term(data: xr.Dataset, name: str, units: str) -> _Term:
    if not isinstance(data, xr.Dataset):
        raise InputError(
            f"a dataset such as pileus.open gives is needed, not {type(data).__name__}"
        )
    if name not in data:
        raise InputError(
            f"the dataset has no {name}; a run writes it unless history_fields omits it"
        )
    variable = data[name].variable.to_base_variable()[...]  # apart from the edits of a lazy one
    if "units" not in variable.attrs:
        variable = variable.copy(data=getattr(variable.data, "magnitude", variable.data))
    return _Term(factor(data[name], units), variable)


def _named(array: xr.DataArray, name: str, units: str, standard: str, words: str) -> xr.DataArray:
    array.name = name
    array.attrs.update(units=units, standard_name=standard, long_name=words)
    return array


def theta(data: xr.Dataset) -> xr.DataArray:
    """The whole potential temperature in K, which is T + 300."""
    total = _sum(data, [_term(data, "T", "K")], BASE_THETA)
    return _named(total, "theta", "K", "air_potential_temperature", "potential temperature")


def pressure(data: xr.Dataset) -> xr.DataArray:
    """The whole pressure in Pa, which is P + PB."""
    total = _sum(data, [_term(data, "P", "Pa"), _term(data, "PB", "Pa")])
    return _named(total, "pressure", "Pa", "air_pressure", "pressure")


def _lower_faces(data: xr.Dataset, cells: str) -> Indices:
    """For each cell, the index of the face before it. The next face is the one after it."""
    faces = f"{cells}_stag"
    advice = (
        f"select along {cells} from the result of pileus.winds, and not from its argument, or keep "
        f"the {faces} on both sides of each {cells}"
    )
    if "west_east_stag" in data.dims:
        raise InputError("the dataset has WRF's dimensions; open its files with pileus.open")
    if faces not in data.dims or data.sizes[faces] < 2:
        raise InputError(f"the dataset has only one {faces}; {advice}")
    if faces not in data.coords or cells not in data.coords:
        if data.sizes.get(cells, data.sizes[faces] - 1) != data.sizes[faces] - 1:
            raise InputError(f"{cells} and {faces} were not cut together; {advice}")
        return np.arange(data.sizes[faces] - 1)
    edges, centres = data[faces].values, np.atleast_1d(data[cells].values)
    middles = 0.5 * (edges[:-1] + edges[1:])
    order = np.argsort(middles)
    slack = 1e-4 * np.abs(np.diff(edges)).min()
    lower = order[np.searchsorted(middles[order], centres - slack).clip(max=len(order) - 1)]
    if centres.ndim != 1 or not np.all(np.abs(middles[lower] - centres) <= slack):
        raise InputError(f"some cells along {cells} lack their two faces; {advice}")
    return np.asarray(lower)


def _at_centres(data: xr.Dataset, term: _Term, cells: str) -> list[_Term]:
    lower = _lower_faces(data, cells)
    along = data[cells].dims if cells in data.coords else (cells,)
    terms = []
    for indices in (lower, lower + 1):
        side = term.variable.isel({f"{cells}_stag": indices if along else indices[0]})
        if along and along[0] in side.dims:  # points, as of a slanting section
            raise InputError(f"select points along {along[0]} from the result of pileus.winds")
        side.dims = tuple(along[0] if dim == f"{cells}_stag" else dim for dim in side.dims)
        terms.append(_Term(0.5 * term.weight, side))
    return terms


def true_heights(data: xr.Dataset, dim: str) -> xr.Variable:
    """In metres above the sea, at the cells' centres for "z", and at their faces for "z_stag"."""
    parts = [_term(data, name, "m2 s-2") for name in ("PHB", "PH")]
    if any("z_stag" not in part.variable.dims for part in parts):
        raise InputError("PH and PHB must have the dimension z_stag")
    terms = [_Term(part.weight / GRAVITY, part.variable) for part in parts]
    if dim == "z":
        terms = [side for term in terms for side in _at_centres(data, term, dim)]
    heights = _sum(data, terms).variable
    heights.attrs.update(units="m", long_name="height above the sea")
    return heights


def winds(
    data: xr.Dataset, relative_to: Literal["ground", "grid"] | tuple[float, float] = "ground"
) -> xr.Dataset:
    """u, v and w at the cells' centres, in m/s, each the mean of its two faces.

    They are relative to the ground, as the history's are, even if the grid moves. "grid" takes
    off the grid's velocity in each frame, and a pair (u, v) takes off a storm's own motion.
    """
    is_named = isinstance(relative_to, str) and relative_to in ("ground", "grid")
    motion = np.zeros(2) if is_named else _velocity(relative_to)
    frame = f"the {relative_to}" if is_named else f"a motion of ({motion[0]:g}, {motion[1]:g}) m/s"
    result = {}
    for (name, standard), speed in zip(_WINDS.items(), [*motion, 0.0]):
        terms = _at_centres(data, _term(data, name, "m s-1"), _FACES[name])
        if name != "W" and frame == "the grid":
            terms += _grid_velocity(data, name)
        words = "vertical wind" if name == "W" else f"{_FACES[name]} wind relative to {frame}"
        total = _named(_sum(data, terms, -speed), name.lower(), "m s-1", standard, words)
        result[name.lower()] = total.variable
    faces = [f"{cells}_stag" for cells in _FACES.values()]
    return data.assign(result)[list(result)].drop_vars(faces, errors="ignore")


def _velocity(pair: Any) -> Array:
    parts = pair if np.iterable(pair) else []
    motion = np.array([magnitude(part, "m/s") for part in parts])
    if motion.shape != (2,) or motion.dtype.kind not in "fiu" or not np.isfinite(motion).all():
        raise InputError(f"relative_to is {pair!r}, not 'ground', 'grid' or (u, v) in m/s")
    return motion


def _grid_velocity(data: xr.Dataset, name: str) -> list[_Term]:
    """WRF's grid stands still."""
    if f"FRAME_{name}" not in data and "PILEUS_HISTORY_VERSION" not in data.attrs:
        return []
    return [_Term(-1.0, _term(data, f"FRAME_{name}", "m s-1").variable)]
