"""A field in a vertical plane along x or y."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import numpy as np

from ..._errors import InputError
from .._history.cuts import face_heights, greatest, terrain
from .._history.fields import Box, Field, exists
from .._history.frames import Array, Axis, Frame, midway, overlap
from .motion import storm_motion
from .scene import Contour, Mesh, Scene, Wind, overlay
from .view import View

CLOUD_EDGE = Contour("cloud edge,", "g kg⁻¹", 0.01, "#707070", 1.3, spacing="single")
UPDRAFT = Contour("w =", "m s⁻¹", 1.0, "black", 0.6)
DOWNDRAFT = Contour("w =", "m s⁻¹", -1.0, "black", 0.6, (2.5, 2.5))
ISENTROPES = Contour("θ", "K", 0.1, "#303030", 0.45, spacing="spanning", most=25)


def _axes(frame: Frame, view: View) -> tuple[Axis, Axis]:
    """Along the section, and across it."""
    return (frame.x, frame.y) if view.along == "x" else (frame.y, frame.x)


def _box(along: Axis, view: View, rows: slice) -> Box:
    cells = along.cells_within(view.span(0))
    return Box(rows, cells) if along.name == "x" else Box(cells, rows)


def choose_place(frames: Iterable[Frame], key: str, view: View) -> float:
    """Through the strongest updraft; failing that the field's greatest value, or the middle."""
    peaks = [_peak(frame, key, view) for frame in frames]
    return max(peaks, key=lambda peak: peak[0])[1]


def _peak(frame: Frame, key: str, view: View) -> tuple[tuple[int, float], float]:
    """Its rank and its place. Where there is any updraft, the field's own peak is of no account."""
    along, across = _axes(frame, view)
    for priority, name in ((2, "W"), (1, key)):
        if len(across) > 2 and exists(frame, name):
            values = greatest(Field(frame, name), _box(along, view, slice(0, len(across))))
            rows = np.fmax.reduce(values, axis=1 if along.name == "x" else 0, initial=-np.inf)
            if rows.max() > np.fmin.reduce(values, axis=None):
                return (priority, rows.max()), float(across.centres[rows.argmax()])
    return (0, 0.0), float(across.centres[len(across) // 2])


def section_scene(field: Field, view: View) -> Scene:
    """The view has its direction and its place."""
    frame = field.frame
    if field.levels == 1:
        raise InputError(
            f"{frame.name}: {field.key} has no levels to make a section of; use --kind map"
        )
    along, across = _axes(frame, view)
    row = _row_at(across, view.at or 0.0)
    box = _box(along, view, slice(row, row + 1))
    cut = partial(_cut, box=box)
    place = f"{across.name} = {across.centres[row]:.6g} km" if len(across) > 2 else ""
    caption = f"{field.name} at {place}" if place else field.name
    mesh, palette = _mesh(frame, along, box, view), field.recipe.palette
    scene = Scene(frame, mesh, cut(field), field.name, field.unit, palette, caption, place)
    scene.fixed[across.name] = across.centres[row]
    if view.relative:
        motion, note = storm_motion(frame, view)
        axis = "xy".index(along.name)
        u, w = cut(Field(frame, "UV"[axis])) - float(motion[axis]), cut(Field(frame, "W"))
        scene.wind = Wind(u, w, "storm-relative wind", note)
    if not view.plain:
        scene.outline(CLOUD_EDGE, overlay(frame, "CLOUD", cut))
    if not view.plain and frame.has_terrain and field.key in ("U", "V", "W"):
        scene.outline(ISENTROPES, overlay(frame, "THETA", cut))  # along which steady air flows
    elif not view.plain and field.key != "W":
        rising = overlay(frame, "W", cut)
        scene.outline(UPDRAFT, rising)
        scene.outline(DOWNDRAFT, rising)
    return scene


def _row_at(across: Axis, at: float) -> int:
    low, high = across.faces[[0, -1]]
    if not low <= at <= high:
        raise InputError(
            f"--at {at:g} km is outside the domain, in which {across.name} runs from {low:g} to "
            f"{high:g} km"
        )
    return min(int(np.searchsorted(across.faces, at, "right")), len(across)) - 1


def _cut(field: Field, box: Box) -> Array:
    return field.read(box).reshape(field.levels, -1)


def _mesh(frame: Frame, along: Axis, box: Box, view: View) -> Mesh:
    faces = np.array([plane.ravel() for plane in face_heights(frame, box)])
    for level, column in np.argwhere(~(faces[1:] > faces[:-1]))[:1]:
        raise InputError(
            f"{frame.name}: the height, from PH + PHB, goes from {faces[level, column]:g} to "
            f"{faces[level + 1, column]:g} km across layer {level}; it must rise"
        )
    metres = terrain(frame, box)
    ground = faces[0] if metres is None else metres.ravel() / 1000
    # The top is the lowest of the columns' tops, which differ in WRF.
    bottom, top = (round(float(face.min()), 5) for face in faces[[0, -1]])
    if metres is not None and 0 < bottom < 0.02 * top:  # so that the axis starts at the sea
        bottom = 0.0
    heights = overlap(view.span(1), bottom, top, "z")
    length = overlap(view.span(0), along.faces[0], along.faces[-1], along.name)
    centres = along.centres[box.x if along.name == "x" else box.y]
    return Mesh((along.name, "z"), centres, midway(faces), (length, heights), ground)
