"""Charts of the reports of the benchmarks, of tuning, and of `bench compare`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ..._tables import Values
from .._request import Request
from .._style import COLOURS, GREY, GRID, legend_below, new_axes, new_figure, styled
from .._text import literal
from .axes import round_limits, round_ticks, set_heading
from .reports import Bar, Chart, read_reports

GROUP_GAP = 0.6  # in rows
ROW_INCHES = 0.195
HATCHES = ["", "////", "....", "xxxx"]  # for when the colours have all been used


def bench(
    reports: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    labels: Sequence[str] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draws the JSON reports of `pileus bench` or `pileus tune`, and gives the axes."""
    paths = [reports] if isinstance(reports, (str, os.PathLike)) else reports
    chart = read_reports([Path(os.path.expanduser(path)) for path in paths], labels)
    ax = ax or new_axes(new_figure((7.0, 1.3 + ROW_INCHES * _height(chart))))
    _draw_chart(chart, ax, title)
    return ax


def draw(request: Request, figure: Figure) -> None:
    """The picture of `pileus plot --kind bench`. The page grows to hold its labels."""
    chart = read_reports(request.inputs, request.labels)
    figure.set_layout_engine(None)
    figure.set_size_inches(4.2, ROW_INCHES * _height(chart))
    with styled(figure):
        _draw_chart(chart, figure.add_axes((0, 0, 1, 1)), request.title)


def _height(chart: Chart) -> float:
    return len(chart.bars) + GROUP_GAP * (len(chart.groups) + 1)


def _time_unit(microseconds: float) -> tuple[str, float]:
    return ("s", 1e6) if microseconds >= 1e6 else ("ms", 1e3) if microseconds >= 1e3 else ("µs", 1)


def _short(value: float) -> str:
    return f"{value:.0f}" if 999.5 <= value < 1e6 else f"{value:.3g}"


def _remark(chart: Chart, bar: Bar, first: Bar) -> str:
    """A ratio; or a time, with its speed against the first of its group."""
    value = bar.values[0]
    if chart.are_ratios:
        return _short(value) + (" (too few steps)" if bar.is_doubtful else "")
    unit, size = _time_unit(value)
    speed = "" if bar is first else f", {_short(first.values[0] / value)}× the speed"
    return f"{_short(value / size)} {unit}{speed}"


def _draw_chart(chart: Chart, ax: Axes, title: str | None) -> None:
    unit, size = ("", 1.0) if chart.are_ratios else _time_unit(max(b.values[0] for b in chart.bars))
    names = list(dict.fromkeys(bar.series for bar in chart.bars))
    keys = {
        name: Patch(facecolor=COLOURS[n % len(COLOURS)], hatch=HATCHES[n // len(COLOURS) % 4])
        for n, name in enumerate(names)
    }
    with styled(ax):
        as_dots = _scale_axis(ax, chart, size) or chart.are_ratios
        y, middles, beside = GROUP_GAP, [], ax.get_yaxis_transform()
        for group in chart.groups.values():
            middles.append(y + len(group) / 2)
            for row, bar in enumerate(group):
                place, remark = y + row + 0.5, _remark(chart, bar, group[0])
                _draw_bar(
                    ax,
                    bar.values / size,
                    place,
                    keys[bar.series],
                    as_dots,
                )
                ax.text(1.02, place, remark, transform=beside, va="center_baseline", size=8)
            y += len(group) + GROUP_GAP
        ax.set_ylim(y, 0)
        ax.set_yticks(middles, list(chart.groups), size=9)
        ax.tick_params(axis="y", length=0, pad=6)
        for label in ax.get_yticklabels():
            literal(label)
        if chart.are_ratios:
            ax.axvline(1, color=GREY, linewidth=0.9, linestyle="--", zorder=1)
            ax.set_xlabel("B's time over A's, with its 95% interval")
        else:
            ax.set_xlabel(f"Median time, with quartiles ({unit})")
        ax.set_title(chart.caption, y=1)
        if title:
            set_heading(ax, title, above_caption=bool(chart.caption))
        legend_below(ax, list(keys.values()), names)


def _scale_axis(ax: Axes, chart: Chart, size: float) -> bool:
    """Gives whether it is logarithmic, as it is if over a quarter of the bars would be slivers."""
    values = np.array([bar.values for bar in chart.bars]) / size
    low, high = values.min(), values.max()
    if chart.are_ratios:
        low, high = min(low, 1), max(high, 1)
    slivers = np.mean(values[:, 0] < 0.005 * high)
    ax.grid(True, axis="x", **GRID)
    ax.set_axisbelow(True)
    if high > 10 * low if chart.are_ratios else slivers > 0.25:
        ax.set_xscale("log")
        ax.set_xlim(low / 1.6, high * 1.6)
        ax.xaxis.set_major_locator(LogLocator(subs=[1] if high > 400 * low else [1, 2, 5]))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        return True
    margin = 0.05 * (high - low) + 0.01
    ends = (max(low - margin, 0), high + margin) if chart.are_ratios else (0, high)
    ax.set_xlim(round_limits(*ends, 7))
    ax.xaxis.set_major_locator(round_ticks(7))
    return False


def _draw_bar(ax: Axes, values: Values, y: float, key: Patch, as_dot: bool) -> None:
    if as_dot:
        ax.scatter(values[0], y, 50, color=key.get_facecolor(), hatch=key.get_hatch(), lw=0)
    else:
        ax.barh(y, values[0], 0.72, color=key.get_facecolor(), hatch=key.get_hatch())
    ax.plot(values[1:], [y, y], "k|-", linewidth=0.7, markersize=4, markeredgewidth=0.7)
