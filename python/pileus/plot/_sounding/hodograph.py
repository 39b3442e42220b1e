"""The hodograph of a sounding with the storms' motions, on MetPy's Hodograph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MultipleLocator
from metpy.plots import Hodograph

from .report import Sounding, Table, table_of

# From and to in km, as forecasters divide it.
LAYERS = {(0, 1): "#cc3fa0", (1, 3): "#d55e00", (3, 6): "#009e73", (6, 9): "#0072b2"}
_MARKS: dict[str, dict[str, Any]] = {
    "Right mover": {"marker": "o", "markerfacecolor": "black"},
    "Left mover": {"marker": "o", "markerfacecolor": "white"},
    "Mean wind": {"marker": "s", "markerfacecolor": "#bbbbbb", "markersize": 4},
    "Storm": {"marker": "*", "markerfacecolor": "#f0c020", "markersize": 9},
    "Grid": {"marker": "x", "markeredgewidth": 1.2},
}
_TAGS = {"Right mover": "RM", "Left mover": "LM"}


def _winds(levels: Table, low: float, high: float) -> Any:
    """u and v between two heights in metres, with both ends, as far as they are known."""
    known = np.isfinite(levels["u"])
    heights = levels["height_m"][known]
    if not known.any() or heights[-1] < low:
        return np.empty((2, 0))
    high = min(high, heights[-1])
    within = np.concatenate([[low], heights[(heights > low) & (heights < high)], [high]])
    return np.array([np.interp(within, heights, levels[name][known]) for name in "uv"])


def _fit(hodograph: Any, points: Any) -> None:
    """A square around the points and the origin."""
    low, high = points.min(axis=1, initial=0), points.max(axis=1, initial=0)
    middle, half = (low + high) / 2, max(0.6 * (high - low).max(), 10)
    step = 5 if half < 15 else 10 * np.ceil(half / 40)
    hodograph.max_range = np.hypot(*(np.abs(middle) + half))
    hodograph.add_grid(step, color="#d4d4d4", linestyle="solid", linewidth=0.5)
    ax = hodograph.ax
    ax.set_xlim(middle[0] - half, middle[0] + half)
    ax.set_ylim(middle[1] - half, middle[1] + half)
    ax.xaxis.set_major_locator(MultipleLocator(step))
    ax.yaxis.set_major_locator(MultipleLocator(step))


def _tag(ax: Axes, words: str, place: Sequence[float], offset: tuple[int, int]) -> None:
    at = (place[0], place[1])
    tag = ax.annotate(words, at, offset, textcoords="offset points", ha="center", va="center")
    tag.set(size=7, path_effects=[withStroke(linewidth=2, foreground="white")])


def _number_heights(ax: Axes, levels: Table) -> None:
    """In km. A wind that has hardly changed keeps only its lower number."""
    near = 0.06 * np.ptp(ax.get_xlim())
    taken: list[Any] = []
    for km in sorted({km for layer in LAYERS for km in layer}):
        wind = _winds(levels, 1e3 * km, 1e3 * km)[:, :1].ravel()
        if len(wind) and all(np.hypot(*(wind - other)) > near for other in taken):
            taken.append(wind)
            ax.plot(*wind, "o", color="black", markersize=2, zorder=4)
            _tag(ax, str(km), wind, (-4, 6))


def draw_hodograph(ax: Axes, sounding: Sounding) -> tuple[Any, list[Line2D]]:
    """Gives MetPy's Hodograph, and the lines and marks for a legend."""
    hodograph, handles = Hodograph(ax), []
    levels, motions = table_of(sounding.report["levels"]), sounding.motions
    top = 1e3 * max(high for _, high in LAYERS)
    _fit(hodograph, np.column_stack([_winds(levels, 0, top), *motions.values()]))
    for (low, high), colour in LAYERS.items():
        u, v = _winds(levels, 1e3 * low, 1e3 * high)
        if len(u):
            style = {"color": colour, "linewidth": 2, "solid_capstyle": "round"}
            handles += hodograph.plot(u, v, label=f"{low}\N{EN DASH}{high} km", **style)
    _number_heights(ax, levels)
    for label, motion in motions.items():
        style = {"color": "black", "markersize": 5, "markeredgewidth": 0.7, "zorder": 5}
        marks = _MARKS[label.partition(" at ")[0]]
        handles += ax.plot(*motion, linestyle="none", label=label, **{**style, **marks})
        if label in _TAGS:
            _tag(ax, _TAGS[label], motion, (12, 0))
    if not np.isfinite(levels["u"]).any():
        ax.text(0.5, 0.75, "No winds", ha="center", transform=ax.transAxes)
    return hodograph, handles
