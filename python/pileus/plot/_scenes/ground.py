"""Rain and swaths on the ground, over which the grid may have moved."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np
import xarray as xr

from ..._errors import InputError, Notice
from .._history.cuts import lowest
from .._history.fields import Field, exists
from .._history.frames import Array, Axis, Frame, History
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
        warnings.warn(message, Caution, stacklevel=2)
    if moves and frame.number("PILEUS_HISTORY_VERSION") == 1:
        warnings.warn(f"the rain and swaths of {name} {wrong}", Caution, stacklevel=2)
    elif moves and not is_whole:
        message = (
            f"this frame of {name} has only the ground under the moving grid; for the whole track, "
            "draw the run's folder with no --minutes or --time, or use --kind tracks"
        )
        warnings.warn(message, Notice, stacklevel=2)


class Track:
    """What ground.nc held at an earlier frame, as far as the frames up to it show.

    Totals only grow and a swath is a greatest value, so each is the greatest of all those frames.
    """

    def __init__(self, history: History, keys: Sequence[str]) -> None:
        last = history.frame(-1)
        self._history, self._keys = history, [keys[0], *(k for k in keys[1:] if exists(last, k))]
        self._shifts = [_shifts(history, name) for name in ("FRAME_X", "FRAME_Y")]
        self._x, self._y = map(_swept, (last.x, last.y), self._shifts)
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
        coords: dict[str, object] = {f"{a.name}_stag": 1000 * a.faces for a in (self._x, self._y)}
        coords.update({name: data[name].variable for name in ("time", "minutes") if name in data})
        attrs = {**data.attrs, "PILEUS_GROUND_VERSION": GROUND_VERSION, "BUCKET_MM": 0}
        return Frame(xr.Dataset(terms, coords, attrs), self._history.name)

    def _gather(self, index: int) -> None:
        frame = self._history.frame(index)
        xs, ys = (
            axis.centres - shifts[index] for axis, shifts in zip((self._x, self._y), self._shifts)
        )
        across, up = ((axis.faces[0], axis.faces[-1]) for axis in (frame.x, frame.y))
        mesh = Mesh(("x", "y"), frame.x.centres, frame.y.centres, (across, up))
        for key in self._keys:
            values = mesh.sample(lowest(Field(frame, key)), xs, ys)
            values[:, (xs < across[0]) | (xs > across[1])] = np.nan
            values[(ys < up[0]) | (ys > up[1])] = np.nan
            self._gathered[key] = np.fmax(self._gathered.get(key, values), values)


def _shifts(history: History, name: str) -> Array:
    """How far the grid has moved at each frame, in km."""
    moved: Array = np.broadcast_to(history.data.variables.get(name, 0.0), len(history))
    return np.nan_to_num(moved / 1000)


def _swept(axis: Axis, shifts: Array) -> Axis:
    """All the ground that has been under the grid, in cells as wide as its finest."""
    if not shifts.any():
        return axis
    width = np.diff(axis.faces).min()
    low, high = (axis.faces[[0, -1]] + (shifts.min(), shifts.max())) / width
    if not max(-low, high) < LONGEST_TRACK:
        raise InputError(
            f"the grid cannot have moved {np.abs(shifts).max():g} km along {axis.name}"
        )
    return Axis(axis.name, width * np.arange(np.floor(low + 1e-6), np.ceil(high - 1e-6) + 1))
