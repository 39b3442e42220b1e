"""Paths as coloured lines, with a dot where each ends."""

from __future__ import annotations

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, LinearSegmentedColormap, ListedColormap, Normalize

from ..._lazy import Array
from .._drawing.key import BAR_WIDTH
from .._style import figure_of
from .paths import Paths, Plane, colours_of

_MOST_THICK = 300  # paths; more are drawn thin, and become an image in SVG
_RISING = ListedColormap(matplotlib.colormaps["plasma"](np.linspace(0.03, 0.92, 256)))
# Dark at zero, since a white line would not show
_SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#19c3ee", "#1f5fe0", "#4a3d52", "#e0202a", "#ffab1a"]
)


def _scale(values: Array, plane: Plane) -> tuple[Colormap, Normalize]:
    finite, wanted = values[np.isfinite(values)], plane.view.range
    low, high = wanted or ((finite.min(), finite.max()) if finite.size else (0, 1))
    if not wanted and min(-low, high) > 0.05 * (high - low):
        low, high = -max(-low, high), max(-low, high)
    if low == -high != 0:
        return _SIGNED, Normalize(low, high)
    return _RISING, Normalize(low, high if high > low else low + 1)


def draw_paths(
    ax: Axes, paths: Paths, plane: Plane, field: str
) -> tuple[LineCollection, Colorbar | None]:
    """Axes that already show something keep their limits."""
    values, name = colours_of(paths.data, field)
    places, is_there = paths.places, paths.is_there
    is_few, is_blank = len(places) <= _MOST_THICK, not ax.has_data() and ax.get_autoscale_on()
    limits = ax.get_xlim(), ax.get_ylim()
    cmap, norm = _scale(values[is_there], plane)
    style: dict[str, Any] = {"cmap": cmap, "norm": norm, "zorder": 3, "rasterized": not is_few}
    segments: Any = np.stack([places[:, :-1], places[:, 1:]], axis=2)[paths.is_joined]
    lines = LineCollection(segments, linewidths=1 if is_few else 0.3, capstyle="round", **style)
    lines.set_array((0.5 * (values[:, :-1] + values[:, 1:]))[paths.is_joined])
    ax.add_collection(lines, autolim=False)
    last = np.arange(len(places)), is_there.shape[1] - 1 - is_there[:, ::-1].argmax(axis=1)
    style.update(s=9 if is_few else 1, edgecolors="black", linewidths=0.4 * is_few)
    ax.scatter(places[last][:, 0], places[last][:, 1], c=values[last], **style)
    if is_blank:
        _frame(ax, places[is_there], plane)
    else:
        ax.set(xlim=limits[0], ylim=limits[1])
    if plane.view.window:
        ax.set(xlim=plane.view.window[:2], ylim=plane.view.window[2:])
    return lines, _draw_bar(ax, lines, values[is_there], name) if plane.view.colorbar else None


def _frame(ax: Axes, places: Array, plane: Plane) -> None:
    ax.update_datalim(places)
    ax.autoscale_view()
    ax.set(xlabel=f"{plane.across[0]} (km)", ylabel=f"{plane.up[0]} (km)")
    if plane.up != "z":
        ax.set_aspect("equal", "box" if plane.view.window else "datalim")


def _draw_bar(ax: Axes, lines: LineCollection, values: Array, name: str) -> Colorbar:
    below, above = (values < lines.norm.vmin).any(), (values > lines.norm.vmax).any()
    extend = ("neither", "min", "max", "both")[below + 2 * above]
    figure = figure_of(ax)
    points = 72 * ax.get_position().height * figure.get_figheight()
    bar = figure.colorbar(lines, ax=ax, extend=extend, aspect=points / BAR_WIDTH, pad=0.02)
    bar.set_label(f"Parcels' {name}")
    return bar
