"""Time series of one run or several, a quantity to each panel."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..._errors import InputError, Notice
from .._request import Request, counted
from .._style import COLOURS, GRID, figure_of, legend_below, legend_columns, new_figure, styled
from .axes import caption, round_limits, round_ticks, set_heading, visible_rows
from .quantities import Quantity
from .sources import Inputs, Source, open_sources

# In order of interest
USUAL = ["w_max_ms", "w_min_ms", "rain_total_kg", "rain_max_mm", "thp_min_lowest_K"]
USUAL += ["cloud_top_m", "qr_max_kgkg", "thp_min_K", "u_max_ms"]
USUAL_PANELS = 6
DASHES = ["-", (0, (3.1, 1.5)), (0, (1, 1.3)), (0, (4.6, 1.3, 1, 1.3))]
PENS = len(COLOURS) * len(DASHES)

Panel = dict[int, Quantity]  # by the number of its source


@dataclass(frozen=True)
class Chart:
    """What a picture of series shows."""

    panels: list[Panel]
    labels: list[str]
    range: tuple[float, float] | None
    title: str | None

    def __post_init__(self) -> None:
        if self.range is not None and len(self.panels) > 1:
            raise InputError("--range is for one quantity; name it with --field")


def series(
    data: Inputs,
    field: str | Sequence[str] | None = None,
    *,
    labels: Sequence[str] | None = None,
    range: tuple[float, float] | None = None,
    title: str | None = None,
    ax: Axes | Sequence[Axes] | None = None,
) -> Any:
    """Draws time series, and gives the axes: one, or a list if there are several quantities.

    `data` is a run's or a study's folder, a table, history, or a list of these. `field` names
    columns of stats.csv or variables, and `ax` has axes for each. A very long curve keeps only the
    extremes within each pixel's width.
    """
    axes: list[Axes] = [] if ax is None else list(np.ravel(np.array(ax, dtype=object)))
    sources = open_sources(data)
    panels = _choose_panels(sources, field, len(axes) or USUAL_PANELS)
    if 0 < len(axes) < len(panels):
        raise InputError(f"{len(panels)} quantities need as many axes, and ax has {len(axes)}")
    chart = Chart(panels, _labels(sources, labels), range, title)
    axes = axes[: len(panels)] or _add_axes(new_figure(), chart)
    _draw_chart(chart, axes)
    return axes[0] if len(axes) == 1 else axes


def draw(request: Request, figure: Figure) -> None:
    """The picture of `pileus plot --kind series`."""
    sources = open_sources(request.inputs, request.progress)
    labels = _labels(sources, request.labels)
    panels = _choose_panels(sources, request.field, USUAL_PANELS)
    chart = Chart(panels, labels, request.range, request.title)
    _draw_chart(chart, _add_axes(figure, chart))


def _labels(sources: list[Source], given: Sequence[str] | None) -> list[str]:
    return [source.label for source in sources] if given is None else counted(given, len(sources))


def _read_panels(sources: list[Source], keys: Sequence[str]) -> list[Panel]:
    found = [source.read(keys) for source in sources]
    return [
        {s: own[key] for s, own in enumerate(found) if key in own and own[key].has_values()}
        for key in keys
    ]


def _choose_panels(
    sources: list[Source], field: str | Sequence[str] | None, most: int
) -> list[Panel]:
    if not field:
        return _usual_panels(sources)[:most]
    keys = [key.strip() for key in (field.split(",") if isinstance(field, str) else field)]
    panels = _read_panels(sources, keys)
    for key, panel in zip(keys, panels):
        if not panel:
            raise _lack(sources, key)
        if len(panel) < len(sources):
            warnings.warn(f"only {len(panel)} of the {len(sources)} inputs have {key}", Notice, 3)
    return panels


def _usual_panels(sources: list[Source]) -> list[Panel]:
    """The usual quantities that all the sources have; failing any, the first one's own."""
    panels = [
        panel
        for panel in _read_panels(sources, USUAL)
        if len(panel) == len(sources) and any(curve.is_telling() for curve in panel.values())
    ]
    panels = panels or [panel for panel in _read_panels(sources, sources[0].keys or USUAL) if panel]
    if not panels:
        raise _lack(sources, "the usual quantities")
    return panels


def _lack(sources: list[Source], key: str) -> InputError:
    first = sources[0]
    others = ", nor has any other input" if len(sources) > 1 else ""
    return InputError(f"{first.name} has no values of {key}{others}; {first.offer()}")


def _add_axes(figure: Figure, chart: Chart) -> list[Axes]:
    """Lays out the page in inches, which is far quicker than matplotlib's own layout."""
    count = len(chart.panels)
    columns = 2 if count > 3 else 1
    rows = math.ceil(count / columns)
    width, height = 2.8 if columns == 2 else 5.0, 2.8 if count == 1 else 1.6
    left, right, top, across, down = 0.8, 0.2, 0.55, 0.6, 0.4
    page_width = left + columns * (width + across) - across + right
    keys = chart.labels[:PENS]
    bottom = 0.6 + 0.18 * math.ceil(len(keys) / legend_columns(keys, 72 * (page_width - 1)))
    page_height = bottom + rows * (height + down) - down + top
    figure.set_layout_engine(None)
    figure.set_size_inches(page_width, page_height)
    grid = figure.add_gridspec(
        rows,
        columns,
        left=left / page_width,
        right=1 - right / page_width,
        bottom=bottom / page_height,
        top=1 - top / page_height,
        wspace=across / width,
        hspace=down / height,
    )
    with styled(figure):
        axes = [figure.add_subplot(grid[p]) for p in range(count)]
    for ax in axes[:-columns]:
        ax.tick_params(labelbottom=False)
    return axes


def _pen(source: int, count: int) -> dict[str, Any]:
    if count > PENS:  # too many to tell apart, so they shade from the first to the last
        return {"color": matplotlib.colormaps["viridis"](0.9 * source / count), "linewidth": 0.7}
    return {"color": COLOURS[source % len(COLOURS)], "linestyle": DASHES[source % len(DASHES)]}


def _draw_curve(ax: Axes, quantity: Quantity, minutes: float, pen: dict[str, Any]) -> Line2D:
    x, y = quantity.minutes / minutes, quantity.values
    columns = max(500, round(ax.bbox.width))
    if len(x) > 4 * columns:
        rows = visible_rows(x, y, columns)
        x, y, pen = x[rows], y[rows], pen | {"linestyle": "-"}  # a dash's gap could hide a spike
    known = np.pad(~np.isnan(y), 1)
    lone = known[1:-1] & ~known[:-2] & ~known[2:]
    dots = {"marker": "o", "markersize": 2.5, "markevery": lone} if lone.any() else {}
    return ax.plot(x, y, **pen, **dots)[0]


def _draw_chart(chart: Chart, axes: list[Axes]) -> None:
    latest = max(curve.minutes.max() for panel in chart.panels for curve in panel.values())
    earlier = [line for line in axes[0].lines if not str(line.get_label()).startswith("_child")]
    in_hours = axes[-1].get_xlabel().endswith("h)") if earlier else latest > 600
    handles: dict[int, Line2D] = {}
    with styled(axes[0]):
        for ax, panel in zip(axes, chart.panels):
            for source, quantity in panel.items():
                pen = _pen(len(earlier) + source, len(earlier) + len(chart.labels))
                # The first is on top, and all are over the frame, along which a curve may run.
                pen |= {"label": chart.labels[source], "zorder": 2.5 + 0.4 / (1 + source)}
                handles[source] = _draw_curve(ax, quantity, 60 if in_hours else 1, pen)
        _scale_time(axes, "h" if in_hours else "min")
        for index, ax in enumerate(axes):
            _scale_values(ax, chart, index)
        if chart.title:
            set_heading(axes[0], chart.title, above_caption=len(axes) > 1)
        _add_legend(axes, earlier + [handles[source] for source in sorted(handles)])


def _scale_time(axes: list[Axes], unit: str) -> None:
    low, high = min(ax.dataLim.x0 for ax in axes), max(ax.dataLim.x1 for ax in axes)
    for ax in axes:
        is_span = high - low > 1e-9 * abs(high)
        ax.set_xlim((low, high) if is_span else round_limits(low, high, 6), auto=None)
        ax.xaxis.set_major_locator(round_ticks(max(5, round(2.2 * _inches(ax)))))
        text = caption(ax.xaxis, "Time", unit)
        if ax.xaxis.get_major_ticks(1)[0].label1.get_visible():
            ax.set_xlabel(text)


def _inches(ax: Axes) -> float:
    return float(ax.bbox.width / figure_of(ax).dpi)


def _scale_values(ax: Axes, chart: Chart, index: int) -> None:
    """Among several panels, each has a letter and its name above it."""
    quantity = next(iter(chart.panels[index].values()))
    ax.set_ylim(chart.range or round_limits(ax.dataLim.y0, ax.dataLim.y1, 6), auto=None)
    ax.yaxis.set_major_locator(round_ticks(6))
    ax.grid(True, **GRID)
    text = caption(ax.yaxis, quantity.name, quantity.unit)
    if len(chart.panels) > 1:
        ax.set_title(f"({ascii_lowercase[index % 26]}) {text}", y=1)
    else:
        ax.set_ylabel(text)


def _add_legend(axes: list[Axes], lines: list[Line2D]) -> None:
    if len(lines) > PENS:
        lines = [lines[round(place)] for place in np.linspace(0, len(lines) - 1, 6)]
    corner = min(axes, key=lambda ax: (ax.bbox.y0, ax.bbox.x0))
    width = (max(ax.bbox.x1 for ax in axes) - corner.bbox.x0) / figure_of(corner).dpi
    legend_below(corner, lines, [str(line.get_label()) for line in lines], inches=width)
