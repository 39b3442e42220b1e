"""A map or a section as numbers, ready to be drawn: a field, with contours and wind over it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import xarray as xr

from ..._errors import InputError, warn
from .._history.cuts import extremes
from .._history.fields import Field, exists
from .._history.frames import Array, Frame
from .._history.recipes import Palette

Span = tuple[float, float]


@dataclass(frozen=True)
class Mesh:
    """The cells' centres in km. A section has a column of heights in `y` for each x."""

    names: tuple[str, str]
    x: Array
    y: Array
    limits: tuple[Span, Span]
    ground: Array | None = None

    def sample(self, values: Array, xs: Array, ys: Array) -> Array:
        """The values [y, x] at other places: linear between the centres, and constant outside."""
        across = np.interp(xs, self.x, np.arange(len(self.x)))
        if self.y.ndim == 1:
            up = np.interp(ys, self.y, np.arange(len(self.y)))
            return _between(_between(values, across, 1), up, 0)
        columns = zip(_between(self.y, across, 1).T, _between(values, across, 1).T)
        return np.transpose([np.interp(ys, *column).astype(values.dtype) for column in columns])

    def extremes(self, values: Array) -> Span:
        """Of the values that bear on what is shown."""
        if self.y.ndim == 1:
            return extremes(values)
        bottom, top = self.limits[1]
        is_shown = np.ones(values.shape, bool)
        is_shown[:-1] &= self.y[1:] > bottom
        is_shown[1:] &= self.y[:-1] < top
        return extremes(values[is_shown])


def _between(values: Array, places: Array, axis: int) -> Array:
    """At fractional indices along one axis. A gap takes up its own cell, and no more."""
    first = places.astype(int)
    share = np.expand_dims((places - first).astype(np.float32), 1 - axis)
    mixed, above = values.take(first, axis), values.take(first + 1, axis, mode="clip")
    above -= mixed
    above *= share
    mixed += above
    gaps = np.isnan(mixed)
    if gaps.any():
        np.copyto(mixed, values.take(np.rint(places).astype(int), axis), where=gaps)
    return mixed


@dataclass(frozen=True)
class Contour:
    """Contours at a few multiples of `step`, which may be negative.

    With the spacing "spanning", up to `most` of them span the values, and some are labelled.
    """

    name: str
    unit: str
    step: float
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    spacing: Literal["single", "even", "doubling", "spanning"] = "even"
    most: int = 4


@dataclass(frozen=True)
class Wind:
    """In the picture's plane."""

    u: Array
    v: Array
    name: str
    note: str = ""


@dataclass
class Scene:
    """`place` says where the cut is, and `fixed` gives the same as coordinates."""

    frame: Frame
    mesh: Mesh
    values: Array
    name: str
    unit: str
    palette: Palette
    caption: str
    place: str = ""
    fixed: dict[str, float] = field(default_factory=dict)
    outlines: dict[Contour, Array] = field(default_factory=dict)
    wind: Wind | None = None
    relief: Array | None = None  # the ground under a curve, in metres

    @property
    def is_section(self) -> bool:
        return self.mesh.ground is not None

    @property
    def is_curve(self) -> bool:
        """The map of a two-dimensional case is one."""
        return not self.is_section and self.frame.is_two_dimensional

    def outline(self, contour: Contour, values: Array | None) -> None:
        if values is not None:
            self.outlines[contour] = values

    def as_data_array(self) -> xr.DataArray:
        across, up = self.mesh.names
        rows = "level" if self.is_section else up
        places = {
            across: (across, self.mesh.x),
            up: ((rows, across)[: self.mesh.y.ndim], self.mesh.y),
        }
        coords = {name: (*place, {"units": "km"}) for name, place in places.items()}
        attrs = {"long_name": self.name, "units": self.unit}
        shown = xr.DataArray(self.values, coords, (rows, across), attrs=attrs)
        return shown.assign_coords({"minutes": self.frame.minutes, **self.fixed})


def overlay(frame: Frame, key: str, cut: Callable[[Field], Array]) -> Array | None:
    """Another field's cut. The picture goes on without one that is absent or unreadable."""
    if not exists(frame, key):
        return None
    try:
        other = Field(frame, key)
        if other.levels != frame.cells("z"):
            raise InputError("it has no levels")
        return cut(other)
    except InputError as error:
        warn(f"{key} is not drawn: {error}")
        return None
