"""Time series of one run or several, a quantity to each panel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..._errors import InputError, warn
from .._request import Request, no_progress, numbers
from .._style import COLOURS, GRID, figure_of, legend_below, legend_columns, new_figure, styled
from .axes import caption, round_limits, round_ticks, set_heading, visible_rows
from .quantities import Quantity
from .sources import Run, open_runs

if TYPE_CHECKING:
    from .._history.runs import Sources

# In order of interest
USUAL = ["w_max_ms", "w_min_ms", "rain_total_kg", "rain_max_mm", "thp_min_lowest_K"]
USUAL += ["cloud_top_m", "qr_max_kgkg", "thp_min_K", "u_max_ms"]
USUAL_PANELS = 6
DASHES = ["-", (0, (3.1, 1.5)), (0, (1, 1.3)), (0, (4.6, 1.3, 1, 1.3))]
PENS = len(COLOURS) * len(DASHES)

Panel = dict[int, Quantity]  # by the number of its run


def series(
    data: Sources,
    field: str | Sequence[str] | None = None,
    *,
    labels: Sequence[str] | None = None,
    range: tuple[float, float] | None = None,
    title: str | None = None,
    ax: Axes | Sequence[Axes] | None = None,
) -> Any:
    """Draws time series, and gives the axes: one, or a list if there are several quantities.

    `data` is a run's or a study's folder, a table, history, a dataset, or a list or dictionary of
    these. `field` names columns of stats.csv or variables, and `ax` has axes for each. A very long
    curve keeps only the extremes within each pixel's width.
    """
    axes: list[Axes] = [] if ax is None else list(np.ravel(np.array(ax, dtype=object)))
    if isinstance(data, dict):
        data, labels = list(data.values()), labels or list(map(str, data))
    runs = open_runs(data, labels, no_progress)
    panels = (
        _named_panels(runs, field) if field else _usual_panels(runs)[: len(axes) or USUAL_PANELS]
    )
    if 0 < len(axes) < len(panels):
        raise InputError(f"{len(panels)} quantities need as many axes, and ax has {len(axes)}")
    limits = _limits(range, panels)
    axes = axes[: len(panels)] or _add_axes(new_figure(), len(panels), runs)
    _draw_chart(axes, panels, runs, limits, title)
    return axes[0] if len(axes) == 1 else axes


def draw(request: Request, figure: Figure) -> None:
    """The picture of `pileus plot --kind series`."""
    runs, field = open_runs(request.inputs, request.labels, request.progress), request.field
    panels = _named_panels(runs, field) if field else _usual_panels(runs)[:USUAL_PANELS]
    limits = _limits(request.range, panels)
    _draw_chart(_add_axes(figure, len(panels), runs), panels, runs, limits, request.title)


def _limits(range: Sequence[float] | None, panels: list[Panel]) -> Any:
    if range is not None and len(panels) > 1:
        raise InputError("--range is for one quantity; name it with --field")
    return None if range is None else numbers("range", range)


def _read_panels(runs: list[Run], keys: Sequence[str]) -> list[Panel]:
    found = [run.read(keys) for run in runs] if keys else []
    return [
        {r: own[key] for r, own in enumerate(found) if key in own and own[key].has_values()}
        for key in keys
    ]


def _named_panels(runs: list[Run], field: str | Sequence[str]) -> list[Panel]:
    keys = [key.strip() for key in (field.split(",") if isinstance(field, str) else field)]
    panels = _read_panels(runs, keys)
    for key, panel in zip(keys, panels):
        if not panel:
            raise _lack(runs, key)
        if len(panel) < len(runs):
            warn(f"only {len(panel)} of the {len(runs)} inputs have {key}")
    return panels


def _usual_panels(runs: list[Run]) -> list[Panel]:
    """The usual quantities that all the runs have; failing any, the first one's own."""
    listed = [{key.lower() for key in run.keys} for run in runs if run.keys]
    keys = [key for key in USUAL if all(key.lower() in own for own in listed)]
    panels = [
        panel
        for panel in _read_panels(runs, keys)
        if len(panel) == len(runs) and not all(curve.is_zero() for curve in panel.values())
    ]
    panels = panels or [own for own in _read_panels(runs, runs[0].keys or USUAL) if own]
    if not panels:
        raise _lack(runs, "the usual quantities")
    return panels


def _lack(runs: list[Run], key: str) -> InputError:
    first = runs[0]
    others = ", nor has any other input" if len(runs) > 1 else ""
    offer = "--field takes a variable, such as QRAIN, or an extreme of one, such as w_max_ms"
    if first.table:
        offer = f"its columns are {', '.join(first.keys[:50])}"
    return InputError(f"{first.name} has no values of {key}{others}; {offer}")


def _add_axes(figure: Figure, count: int, runs: list[Run]) -> list[Axes]:
    """Lays out the page in inches, which is far quicker than matplotlib's own layout."""
    columns = 2 if count > 3 else 1
    rows = math.ceil(count / columns)
    width, height = 2.8 if columns == 2 else 5.0, 2.8 if count == 1 else 1.6
    left, right, top, across, down = 0.8, 0.2, 0.55, 0.6, 0.4
    page_width = left + columns * (width + across) - across + right
    keys = [run.label for run in runs[:PENS]]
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


def _pen(run: int, count: int) -> dict[str, Any]:
    if count > PENS:  # too many to tell apart, so they shade from the first to the last
        return {"color": matplotlib.colormaps["viridis"](0.9 * run / count), "linewidth": 0.7}
    return {"color": COLOURS[run % len(COLOURS)], "linestyle": DASHES[run % len(DASHES)]}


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


def _draw_chart(
    axes: list[Axes], panels: list[Panel], runs: list[Run], limits: Any, title: str | None
) -> None:
    latest = max(curve.minutes.max() for panel in panels for curve in panel.values())
    earlier = [line for line in axes[0].lines if not str(line.get_label()).startswith("_child")]
    in_hours = axes[-1].get_xlabel().endswith("h)") if earlier else latest > 600
    handles: dict[int, Line2D] = {}
    with styled(axes[0]):
        for index, (ax, panel) in enumerate(zip(axes, panels)):
            for run, quantity in panel.items():
                pen = _pen(len(earlier) + run, len(earlier) + len(runs))
                # The first is on top, and all are over the frame, along which a curve may run.
                pen |= {"label": runs[run].label, "zorder": 2.5 + 0.4 / (1 + run)}
                handles[run] = _draw_curve(ax, quantity, 60 if in_hours else 1, pen)
            ax.set_ylim(limits or round_limits(ax.dataLim.y0, ax.dataLim.y1, 6), auto=None)
            ax.yaxis.set_major_locator(round_ticks(6))
            ax.grid(True, **GRID)
            first = panel[min(panel)]
            text = caption(ax.yaxis, first.name, first.unit)
            if len(axes) > 1:
                ax.set_title(f"({ascii_lowercase[index % 26]}) {text}", y=1)
            else:
                ax.set_ylabel(text)
        _scale_time(axes, "h" if in_hours else "min")
        if title:
            set_heading(axes[0], title, above_caption=len(axes) > 1)
        _add_legend(axes, earlier + [handles[run] for run in sorted(handles)])


def _scale_time(axes: list[Axes], unit: str) -> None:
    low, high = min(ax.dataLim.x0 for ax in axes), max(ax.dataLim.x1 for ax in axes)
    for ax in axes:
        is_span = high - low > 1e-9 * abs(high)
        ax.set_xlim((low, high) if is_span else round_limits(low, high, 6), auto=None)
        inches = ax.bbox.width / figure_of(ax).dpi
        ax.xaxis.set_major_locator(round_ticks(max(5, round(2.2 * inches))))
        text = caption(ax.xaxis, "Time", unit)
        if ax.xaxis.get_major_ticks(1)[0].label1.get_visible():
            ax.set_xlabel(text)


def _add_legend(axes: list[Axes], lines: list[Line2D]) -> None:
    if len(lines) > PENS:
        lines = [lines[round(place)] for place in np.linspace(0, len(lines) - 1, 6)]
    corner = min(axes, key=lambda ax: (ax.bbox.y0, ax.bbox.x0))
    width = (max(ax.bbox.x1 for ax in axes) - corner.bbox.x0) / figure_of(corner).dpi
    legend_below(corner, lines, [str(line.get_label()) for line in lines], inches=width)
