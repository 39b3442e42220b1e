"""Rain and swaths on the ground, over which the grid may have moved."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import xarray as xr

from ..._errors import InputError, warn
from ..._open.header import case_of
from .._history.cuts import lowest
from .._history.fields import Field, exists
from .._history.frames import Array, Axis, Frame, History, midway
from .._history.recipes import recipe_for
from .._request import Caution
from .scene import Mesh

GROUND_VERSION = 1
LONGEST_TRACK = 1e7  # cells


def explain_ground(frame: Frame, is_whole: bool) -> None:
    """Says so if the frame's rain and swaths are not all of those on the ground."""
    name, moves = frame.name, frame.number("FRAME_X") != 0 or frame.number("FRAME_Y") != 0
    wrong = "moved with the grid, and so are not those on the ground; run the case again for those"
    if frame.number("PILEUS_GROUND_VERSION") > GROUND_VERSION:
        raise InputError(f"{name} has a later version of the format; draw it with a newer Pileus")
    if (until := frame.number("PILEUS_MOVED_UNTIL")) > 0:
        message = f"the rain and swaths of the first {until:g} minutes of {name} {wrong}"
        warn(message, Caution)
    if moves and frame.number("PILEUS_HISTORY_VERSION") == 1:
        warn(f"the rain and swaths of {name} {wrong}", Caution)
    elif moves and not is_whole:
        message = (
            f"this frame of {name} has only the ground under the moving grid; for the whole track, "
            "draw the run's folder with no --minutes or --time, or use --kind tracks"
        )
        warn(message)


class Track:
    """What ground.nc held at an earlier frame, as far as the frames up to it show.

    Totals only grow and a swath is a greatest value, so each is the greatest of all those frames.
    """

    def __init__(self, history: History, keys: Sequence[str], until: int) -> None:
        last = history.frame(until)
        self._history, self._keys = history, [keys[0], *(k for k in keys[1:] if exists(last, k))]
        self._x, self._y = (_GroundAxis(history, axis, until) for axis in (last.x, last.y))
        self._gathered: dict[str, Array] = {}
        self._count = 0

    def frame(self, index: int) -> Frame:
        """Going from one frame to the next reads only that one."""
        if index + 1 < self._count:
            self._gathered, self._count = {}, 0
        for earlier in range(self._count, index + 1):
            self._gather(earlier)
        self._count = index + 1
        data = self._history.frame(index).data
        terms = {recipe_for(key).terms[0]: (("y", "x"), own) for key, own in self._gathered.items()}
        coords: dict[str, object] = {"x_stag": 1000 * self._x.faces, "y_stag": 1000 * self._y.faces}
        coords.update({name: data[name].variable for name in ("time", "minutes") if name in data})
        if "terrain" in data.coords:  # over which a grid stands still
            coords["terrain"] = data["terrain"].variable
        attrs = {**data.attrs, "PILEUS_GROUND_VERSION": GROUND_VERSION, "BUCKET_MM": 0}
        return Frame(xr.Dataset(terms, coords, attrs), self._history.name)

    def _gather(self, index: int) -> None:
        frame = self._history.frame(index)
        xs, ys = self._x.on_grid(index), self._y.on_grid(index)
        across, up = ((axis.faces[0], axis.faces[-1]) for axis in (frame.x, frame.y))
        mesh = Mesh(("x", "y"), frame.x.centres, frame.y.centres, (across, up))
        for key in self._keys:
            values = mesh.sample(lowest(Field(frame, key)), xs, ys)
            values[:, (xs < across[0]) | (xs > across[1])] = np.nan
            values[(ys < up[0]) | (ys > up[1])] = np.nan
            self._gathered[key] = np.fmax(self._gathered.get(key, values), values)


class _GroundAxis:
    """The ground that the grid has covered along one axis, in cells as wide as its finest."""

    def __init__(self, history: History, axis: Axis, until: int) -> None:
        moved = history.data.variables.get(f"FRAME_{axis.name.upper()}", 0.0)
        self._shifts = np.nan_to_num(np.broadcast_to(moved, len(history))[: until + 1]) / 1000
        is_periodic = case_of(history.data.attrs).get(f"periodic_{axis.name}") == ".true."
        self._wraps = is_periodic or len(axis) <= 2
        self.faces = axis.faces
        if self._shifts.any() and not self._wraps:
            width = np.diff(axis.faces).min()
            low, high = (axis.faces[[0, -1]] + (self._shifts.min(), self._shifts.max())) / width
            if not max(-low, high) < LONGEST_TRACK:
                raise InputError(f"the grid cannot have moved {abs(self._shifts).max():g} km")
            self.faces = width * np.arange(np.floor(low + 1e-6), np.ceil(high - 1e-6) + 1)

    def on_grid(self, index: int) -> Array:
        """Where the cells' centres lie on the grid at that frame, in km."""
        places: Array = midway(self.faces) - self._shifts[index]
        if self._wraps:
            places = self.faces[0] + (places - self.faces[0]) % np.ptp(self.faces)
        return places
