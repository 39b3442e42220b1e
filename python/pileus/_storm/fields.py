"""The shapes of a storm's fields, and of the values and boxes that are given for them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import InputError
from .._library import CData, ffi, text
from .._units import magnitude
from .handle import Box, Values

Columns = tuple[slice, slice]  # along y and x


@dataclass(frozen=True)
class Field:
    """A field of a storm. Its dimensions are named as in pileus.open."""

    name: str
    units: str
    description: str
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    writable: bool


def describe(field: CData, grid: CData) -> Field:
    """From a pileus_storm_field and a pileus_storm_grid."""
    axes = "yx" if field.is_by_column else "zyx"
    shape = tuple(getattr(field, f"n{axis}") for axis in axes)
    dims = [f"{a}_stag" if n > getattr(grid, f"n{a}") else a for a, n in zip(axes, shape)]
    words = text(field.name), text(field.units), text(field.description)
    return Field(*words, tuple(dims), shape, not field.is_read_only)


def _by_names(values: Any, dims: tuple[str, ...]) -> Any:
    """The data of a DataArray, in the field's order if it has the field's dimensions."""
    variable = values.variable.squeeze([dim for dim, size in values.sizes.items() if size == 1])
    return variable.set_dims(dims).data if set(variable.dims) <= set(dims) else values.data


def fitted(field: Field, values: ArrayLike, shape: tuple[int, ...]) -> Values:
    """One number, or an array with each of the dimensions in full or of length 1."""
    name = field.name
    data = _by_names(values, field.dims) if hasattr(values, "variable") else values
    try:
        array = np.asanyarray(magnitude(data, field.units))
        array = array.astype(np.float32, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} takes an array of real numbers: {error}") from None
    fits = array.ndim == len(shape) and all(n in (1, full) for n, full in zip(array.shape, shape))
    if array.ndim and not fits:
        raise InputError(f"{name} has the shape {shape}, and the values have {array.shape}")
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        raise InputError(f"some of the values for {name} are masked")
    return np.broadcast_to(array, shape)


def axes_of(grid: CData) -> dict[str, NDArray[np.float64]]:
    """The centres and the faces in metres, by the names of the dimensions."""
    axes = {}
    for axis in "xyz":
        faces = np.array(ffi.unpack(getattr(grid, f"{axis}_faces"), getattr(grid, f"n{axis}") + 1))
        axes[f"{axis}_stag"], axes[axis] = faces, (faces[:-1] + faces[1:]) / 2
    for values in axes.values():
        values.flags.writeable = False
    return axes


def terrain_of(terrain: CData, grid: CData) -> Values:
    """From a pileus_storm_terrain, as (y, x)."""
    heights = np.zeros((grid.ny, grid.nx), np.float32)
    if terrain.height:
        ffi.memmove(heights, terrain.height, heights.nbytes)
    heights.flags.writeable = False
    return heights


def heights_at(faces: NDArray[np.float64], dims: tuple[str, ...]) -> NDArray[np.float64]:
    """From those of the columns' faces. A side of a cell has the mean of the columns beside it."""
    heights = faces
    for axis, dim in enumerate(dims):
        if dim in ("x_stag", "y_stag"):
            heights = np.pad(heights, [(int(other == axis),) * 2 for other in range(3)], "edge")
        if dim in ("x_stag", "y_stag", "z"):
            heights = (np.delete(heights, 0, axis) + np.delete(heights, -1, axis)) / 2
    return heights


def box_of(field: Field, columns: Columns | None) -> tuple[Box, tuple[int, ...]]:
    """The library's box of those columns, and the shape of their values."""
    parts = (slice(None), slice(None)) if columns is None else columns
    is_pair = isinstance(parts, tuple) and len(parts) == 2
    if not is_pair or not all(isinstance(p, slice) and p.step in (None, 1) for p in parts):
        raise InputError(f"box is {columns!r}, and must be two slices with no step, along y and x")
    y, x = (range(length)[part] for length, part in zip(field.shape[-2:], parts))
    return (x.start, y.start, len(x), len(y)), (*field.shape[:-2], len(y), len(x))
