"""A run's history, and one frame of it."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Union

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ..._errors import InputError
from ..._open import open as open_dataset

Array = NDArray[Any]
PathName = Union[str, "os.PathLike[str]"]
Source = Union[PathName, Sequence[PathName], xr.Dataset, xr.DataArray]

DIMENSIONS = ("z", "y", "x", "z_stag", "y_stag", "x_stag")
MOST_COLUMNS, MOST_LEVELS = 2**29, 100_000
SECOND = 1 / 60  # in minutes


@dataclass(frozen=True)
class Axis:
    """The cells along x or y."""

    name: str
    faces: Array  # km

    @cached_property
    def centres(self) -> Array:
        return midway(self.faces)

    def __len__(self) -> int:
        return len(self.faces) - 1

    def cells_within(self, span: Sequence[float] | None) -> slice:
        """The cells between which the values in that span are interpolated."""
        low, high = overlap(span, self.faces[0], self.faces[-1], self.name)
        first = int(np.searchsorted(self.centres, low, "right")) - 1
        return slice(max(first, 0), min(int(np.searchsorted(self.centres, high)) + 1, len(self)))


def midway(faces: Array) -> Array:
    return np.asarray((faces[:-1] + faces[1:]) / 2)


def faces_around(centres: Array) -> Array:
    inner = midway(centres)
    return np.concatenate([2 * centres[:1] - inner[:1], inner, 2 * centres[-1:] - inner[-1:]])


def overlap(
    span: Sequence[float] | None, low: float, high: float, name: str
) -> tuple[float, float]:
    """The part of the domain that one pair of a window shows."""
    if span is None:
        return float(low), float(high)
    if span[1] <= low or span[0] >= high:
        raise InputError(
            f"--window is outside the domain, in which {name} runs from {low:g} to {high:g} km"
        )
    return float(max(low, span[0])), float(min(high, span[1]))


class Frame:
    """The fields at one time. Nothing is read until it is needed."""

    def __init__(self, data: xr.Dataset, name: str) -> None:
        self.data, self.name = data, name
        self.minutes = self.number("minutes", math.nan)
        self.is_idealised = self.number("MAP_PROJ") == 0
        self.is_array = self.number("PILEUS_ARRAY") > 0  # a user's DataArray
        self.is_ground = self.number("PILEUS_GROUND_VERSION") > 0
        self.has_terrain = "terrain" in data.coords

    def number(self, name: str, default: float = 0.0) -> float:
        """A variable or an attribute that is one number."""
        value = np.ravel(self.data.variables.get(name, self.data.attrs.get(name, default)))
        return float(value[0]) if value.size == 1 and value.dtype.kind in "iuf" else default

    def cells(self, dimension: str) -> int:
        sizes = self.data.sizes
        return sizes.get(dimension, sizes.get(f"{dimension}_stag", 2) - 1)

    @cached_property
    def x(self) -> Axis:
        return self._axis("x")

    @cached_property
    def y(self) -> Axis:
        return self._axis("y")

    @property
    def is_two_dimensional(self) -> bool:
        return min(self.cells("x"), self.cells("y")) <= 2

    @property
    def long_axis(self) -> str:
        return "y" if self.cells("x") <= 2 < self.cells("y") else "x"

    @property
    def time(self) -> str:
        """As a picture's heading gives it."""
        date = self.data.variables.get("time")
        if not self.is_idealised and date is not None and date.dtype.kind == "M":
            text = str(date.values.astype("datetime64[s]")).replace("T", " ")
            return f"{text.removesuffix(':00')} UTC"
        if not math.isfinite(self.minutes):
            return ""
        seconds = round(60 * self.minutes, 1)
        text = f"t = {seconds:.10g} s" if seconds % 60 else f"t = {seconds / 60:.0f} min"
        return f"up to {text}" if self.is_ground else text

    def _axis(self, name: str) -> Axis:
        faces, centres = self._faces(name), np.ravel(self.data.variables.get(name, 0))
        if not all(
            np.all(abs(own) < 1e12) and np.all(np.diff(own) > 0) for own in (faces, centres)
        ):
            raise InputError(f"{self.name}: the places of the cells along {name} must rise")
        return Axis(name, faces.astype(float) / 1000)

    def _faces(self, name: str) -> Array:
        known, cells = self.data.variables, self.cells(name)
        centres = np.ravel(known[name]) if name in known else None
        if f"{name}_bounds" in known and known[f"{name}_bounds"].shape == (cells, 2):
            bounds = known[f"{name}_bounds"].values
            return np.append(bounds[:, 0], bounds[-1, 1])
        if f"{name}_stag" in known and known[f"{name}_stag"].shape == (cells + 1,):
            return known[f"{name}_stag"].values
        if centres is not None and len(centres) > 1:
            return faces_around(centres)
        attribute = f"D{name.upper()}"
        spacing = self.number(attribute, 1.0 if cells == 1 else 0.0)
        if not spacing > 0:
            raise InputError(
                f"{self.name} has no attribute {attribute}, the grid's spacing in metres; add it, "
                f"as in ncatted -a {attribute},global,o,f,1000"
            )
        return spacing * np.arange(cells + 1) + (0 if centres is None else centres[0] - spacing / 2)


def _rising(data: xr.Dataset) -> xr.Dataset:
    """Turns back each axis that the user has reversed."""
    falling = [name for name, index in data.indexes.items() if not index.is_monotonic_increasing]
    return data.isel({name: slice(None, None, -1) for name in falling if name in DIMENSIONS})


def _with_own_faces(data: xr.Dataset) -> xr.Dataset:
    """Where only the cells were cut, as by `sel(x=...)`, cuts the faces to match."""
    for cells, faces in ((axis, f"{axis}_stag") for axis in "xyz"):
        if cells in data.coords and faces in data.indexes:
            above = np.searchsorted(data[faces].values, np.ravel(data[cells]))
            is_cut = 0 < len(above) < data.sizes[faces] - 1
            if is_cut and above[0] > 0 and np.all(np.diff(above) == 1):
                data = data.isel({faces: slice(above[0] - 1, above[-1] + 1)})
    return data


class History:
    """The frames of one run."""

    def __init__(self, data: xr.Dataset, name: str) -> None:
        self.data, self.name = _with_own_faces(_rising(data)), name
        if "west_east" in data.dims:
            raise InputError(f"{name} has WRF's dimensions; open it with pileus.open")
        if len(self) == 0:
            raise InputError(f"{name} has no frames")
        self.minutes: Array = np.broadcast_to(data.variables.get("minutes", np.nan), len(self))
        whole = Frame(self.data, name)
        nx, ny, nz = (whole.cells(dimension) for dimension in "xyz")
        if not (0 < nx * ny <= MOST_COLUMNS and 0 < nz <= MOST_LEVELS):
            raise InputError(
                f"{name} has {nx} x {ny} x {nz} cells; the limits are 2^29 columns and "
                f"{MOST_LEVELS} levels, and at least one of each"
            )

    @classmethod
    def of(cls, source: Source) -> History:
        if isinstance(source, xr.DataArray):
            name = str(source.name).upper() if source.name in source.coords else source.name
            source = source.to_dataset(name=name or "field").assign_attrs(PILEUS_ARRAY=1)
        data = source if isinstance(source, xr.Dataset) else open_dataset(source)
        return cls(data, str(data.encoding.get("source", "the dataset")))

    def __len__(self) -> int:
        return self.data.sizes.get("time", 1)

    def frame(self, index: int) -> Frame:
        return Frame(self.data.isel(time=index, missing_dims="ignore"), self.name)
