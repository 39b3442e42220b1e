"""Contours, and their labels."""

from __future__ import annotations

import math
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Text

from .._history.frames import Array
from .._scenes.scene import Contour, Mesh, Scene
from .scales import number_text, round_step

MOST_CONTOURED_CELLS = 1000  # along a side
MOST_VECTOR_POINTS = 10_000  # contours with more become an image in SVG
MOST_LABELLED_LEVELS = 10
# In points: the least length of a labelled line, and the room that a label needs around it
LEAST_LABELLED, LABEL_ROOM = 40.0, (22.0, 12.0)
LABEL_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 0.4, "alpha": 0.7}


def line_style(contour: Contour) -> dict[str, Any]:
    style = (0, contour.dashes) if contour.dashes else "solid"
    return {"color": contour.colour, "linewidth": contour.width, "linestyle": style}


def draw_contours(
    ax: Axes, scene: Scene, contour: Contour, levels: list[float], size: tuple[float, float]
) -> tuple[LineCollection, list[Text]]:
    """On axes of that size in points."""
    traced = _trace(scene.mesh, scene.outlines[contour], levels)
    lines = [line for level in traced.values() for line in level]
    drawn = LineCollection(lines, label=contour.name, **line_style(contour))
    drawn.set_rasterized(sum(map(len, lines)) > MOST_VECTOR_POINTS)
    ax.add_collection(drawn, autolim=False)
    places = _label_places(ax, traced, size) if contour.spacing == "spanning" else {}
    style: dict[str, Any] = {"size": 6, "ha": "center", "va": "center", "bbox": LABEL_BOX}
    return drawn, [
        ax.text(x, y, number_text(level), color=contour.colour, clip_on=True, **style)
        for level, (x, y) in places.items()
    ]


def _trace(mesh: Mesh, values: Array, levels: list[float]) -> dict[float, Any]:
    if min(values.shape) < 2:
        return {}
    thinned = tuple(slice(None, None, -(-n // MOST_CONTOURED_CELLS)) for n in values.shape)
    y = mesh.y[:, None] if mesh.y.ndim == 1 else mesh.y
    x, y, z = (each[thinned] for each in np.broadcast_arrays(mesh.x, y, values))
    tracer = contourpy.contour_generator(x, y, np.array(z), line_type="Separate")
    return {level: tracer.lines(level) for level in levels}


def _roundest(levels: list[float]) -> list[float]:
    if len(levels) <= MOST_LABELLED_LEVELS:
        return levels
    step = round_step((levels[-1] - levels[0]) / MOST_LABELLED_LEVELS)
    return [level for level in levels if abs(math.remainder(level, step)) < 1e-6 * step]


def _label_places(
    ax: Axes, traced: dict[float, Any], size: tuple[float, float]
) -> dict[float, Array]:
    """On a level's longest line, as far to the left as it is clear of the edges and of others."""
    limits = np.array([ax.get_xlim(), ax.get_ylim()])
    low, scale = limits[:, 0], size / np.ptp(limits, axis=1)
    taken: dict[float, Array] = {}
    for level in _roundest(list(traced)):
        points = (max(traced[level], key=len, default=np.empty((0, 2))) - low) * scale
        is_clear = np.all((points > LABEL_ROOM) & (size - points > LABEL_ROOM), axis=1)
        for other in taken.values():
            is_clear &= np.any(np.abs(points - other) > LABEL_ROOM, axis=1)
        if is_clear.any() and np.hypot(*np.diff(points, axis=0).T).sum() > LEAST_LABELLED:
            taken[level] = points[is_clear][points[is_clear, 0].argmin()]
    return {level: low + point / scale for level, point in taken.items()}
