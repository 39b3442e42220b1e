"""Maps of a field, as arrays [y, x] with NaN for what is missing, and the heights of its levels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np

from ..._errors import InputError
from .fields import Box, Field, find
from .frames import Array, Frame, faces_around


def _by_tiles(field: Field, box: Box | None, of_tile: Callable[[Box], Array]) -> Array:
    box = box or Box.whole(field.frame)
    values = np.empty(box.shape, field.dtype)
    for tile in field.tiles(box):
        part = [slice(t.start - b.start, t.stop - b.start) for t, b in zip(tile, box)]
        values[part[0], part[1]] = of_tile(tile)
    return values


def greatest(field: Field, box: Box | None = None) -> Array:
    return _by_tiles(field, box, lambda tile: reduce(np.fmax, field.planes(tile)))


def lowest(field: Field, box: Box | None = None) -> Array:
    return _by_tiles(field, box, lambda tile: field.read(tile, slice(0, 1))[0])


def extremes(values: Array) -> tuple[float, float]:
    """Of the values that are there. With none, they are infinite and the wrong way round."""
    low = np.fmin.reduce(values, axis=None, initial=np.inf)
    return float(low), float(np.fmax.reduce(values, axis=None, initial=-np.inf))


def face_heights(frame: Frame, tile: Box) -> Iterator[Array]:
    """In km above the sea, from the ground up."""
    known = frame.data.variables
    if not (find(frame, "PH") or find(frame, "PHB")) and ("z_stag" in known or "z" in known):
        has_faces = "z_stag" in known and known["z_stag"].size == frame.cells("z") + 1
        faces = known["z_stag"].values if has_faces else faces_around(known["z"].values)
        return (np.full(tile.shape, face / 1000, np.float32) for face in faces)
    heights = Field(frame, "HEIGHT")
    if not heights.is_on_faces:
        raise InputError(f"{frame.name}: PH and PHB must have the dimension bottom_top_stag")
    return heights.planes(tile, keep_faces=True)


def at_height(field: Field, height: float, box: Box | None = None) -> Array:
    """Linear between the layers' middles, and constant from the outer ones to the ground and top."""
    if field.levels == 1:
        raise InputError(f"{field.frame.name}: {field.key} has no levels; leave out --height")
    reached: list[float] = []
    values = _by_tiles(field, box, lambda tile: _interpolate(field, height, tile, reached))
    low, high = extremes(np.array(reached))
    if np.float32(height) > high:
        raise InputError(
            f"--height {height:g} km is above the top of {field.frame.name}, at {high:.4g} km"
        )
    if np.float32(height) < low:
        raise InputError(
            f"--height {height:g} km is below all the ground in {field.frame.name}, which starts "
            f"at {low:.4g} km"
        )
    return values


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def _interpolate(field: Field, height: float, tile: Box, reached: list[float]) -> Array:
    """Adds the least and the greatest height that it met to `reached`."""
    faces = face_heights(field.frame, tile)
    floor = ground = below = next(faces)
    result = np.full(tile.shape, np.nan, field.dtype)
    under = None
    for values, ceiling in zip(field.planes(tile), faces):
        middle = (floor + ceiling) / 2
        under = values if under is None else under
        between = under + (values - under) * (height - below) / (middle - below)
        np.copyto(result, between, where=(below <= height) & (height <= middle))
        np.copyto(result, values, where=(middle <= height) & (height <= ceiling))
        floor, below, under = ceiling, middle, values
        if not np.any(height > middle):
            break
    reached += [np.fmin.reduce(ground, axis=None), np.fmax.reduce(floor, axis=None)]
    return result
