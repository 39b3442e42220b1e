"""Maps of a field, as arrays [y, x] with NaN for what is missing, and the heights of its levels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np

from ..._errors import InputError, warn
from ..._open.heights import NOMINAL
from .fields import Box, Field, find, read_coordinate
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


def terrain(frame: Frame, box: Box) -> Array | None:
    """In metres above the sea, if the frame has any."""
    return read_coordinate(frame, "terrain", box)[0] if frame.has_terrain else None


def face_heights(frame: Frame, tile: Box) -> Iterator[Array]:
    """In km above the sea, from the ground up."""
    known = frame.data.coords.keys() & {"z_stag", "z"}
    if known and not (find(frame, "PH") or find(frame, "PHB")):
        return (np.full(tile.shape, face / 1000, np.float32) for face in _stated_faces(frame, tile))
    heights = Field(frame, "HEIGHT")
    if not heights.is_on_faces:
        raise InputError(f"{frame.name}: PH and PHB must have the dimension bottom_top_stag")
    return heights.planes(tile, keep_faces=True)


def _stated_faces(frame: Frame, tile: Box) -> Array:
    """From the coordinates, which are all that a DataArray has."""
    known, cells = frame.data.coords, frame.cells("z")
    has_faces = "z_stag" in known and known["z_stag"].size == cells + 1
    if has_faces and "height_stag" in known:
        return read_coordinate(frame, "height_stag", tile)
    if "height" in known and "z" in known["height"].dims:
        return faces_around(read_coordinate(frame, "height", tile))
    levels = known["z_stag" if has_faces else "z"]
    if levels.attrs.get("long_name") == NOMINAL:
        warn(
            f"{frame.name} has lost its true heights, so its levels are drawn as if the ground "
            "were flat; take winds from pileus.winds, and keep the coordinate height"
        )
    return levels.values if has_faces else faces_around(levels.values)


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
