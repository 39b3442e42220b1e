"""The heights of a dataset's levels, and of its points where the levels follow the ground."""

from __future__ import annotations

import numpy as np
import xarray as xr

from .._derived import true_heights
from .._errors import InputError
from .axes import place_coordinate

TERRAIN_VERSION = 4  # of Pileus's history
NOMINAL = "nominal height of the level"
_TRUE = ("terrain", "height", "height_stag")
_MEAN_COLUMNS = 256  # along each side of the domain's middle


def _sample(data: xr.Dataset, *names: str) -> xr.Dataset:
    """The middle of the first frame, of those variables that the dataset has."""
    first = {dim: max(data.sizes.get(dim, 0) - _MEAN_COLUMNS, 0) // 2 for dim in "xy"}
    middle = {dim: slice(index, index + _MEAN_COLUMNS) for dim, index in first.items()}
    part = data[[name for name in names if name in data]]
    return part.isel({"time": 0, **middle}, missing_dims="ignore").astype(float)


def _heights(data: xr.Dataset, dim: str) -> xr.Variable | None:
    """A file without them, or with nonsense for them, still opens."""
    try:
        return true_heights(data, dim)
    except InputError:
        return None


def with_mean_heights(data: xr.Dataset) -> xr.Dataset:
    """For a file that does not state its levels' heights."""
    heights = _heights(_sample(data, "PH", "PHB"), "z_stag")
    if heights is None:
        return data
    faces = np.round(heights.mean([dim for dim in heights.dims if dim != "z_stag"]).values, 2)
    if not np.isfinite(faces).all():
        return data
    levels = {"z_stag": faces}
    if data.sizes.get("z") == len(faces) - 1:
        levels["z"] = 0.5 * (faces[:-1] + faces[1:])
    name = None if "PILEUS_HISTORY_VERSION" in data.attrs else "mean height of the level"
    return data.assign_coords({dim: place_coordinate(dim, z, name) for dim, z in levels.items()})


def has_terrain(data: xr.Dataset) -> bool:
    """Any real case of WRF's counts, and an idealised one that has a hill."""
    if "PILEUS_HISTORY_VERSION" in data.attrs:
        return bool(np.array_equal(data.attrs["PILEUS_HISTORY_VERSION"], TERRAIN_VERSION))
    if "terrain" in data.variables or not np.array_equal(data.attrs.get("MAP_PROJ", 0), 0):
        return True
    return "HGT" in data and bool(np.ptp(_sample(data, "HGT")["HGT"].values) > 0)


def with_true_heights(data: xr.Dataset) -> xr.Dataset:
    """They are as lazy as the fields. Pileus's are the same at all times, but WRF's levels move."""
    is_steady = "PILEUS_HISTORY_VERSION" in data.attrs
    source = data.isel(time=0, missing_dims="ignore", drop=True) if is_steady else data
    found = source.variables.get("HGT"), _heights(source, "z"), _heights(source, "z_stag")
    true = {name: variable for name, variable in zip(_TRUE, found) if variable is not None}
    for dim in ("z", "z_stag"):
        if is_steady and dim in data.coords:
            true[dim] = place_coordinate(dim, data[dim].values, NOMINAL)
    return data.set_coords([name for name in _TRUE if name in data]).assign_coords(true)
