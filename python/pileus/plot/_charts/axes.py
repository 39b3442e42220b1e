"""What charts share: round axes, headings, and curves of any length."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, ScalarFormatter
from matplotlib.transforms import offset_copy
from numpy.typing import NDArray

from ..._tables import Values
from .._style import figure_of
from .._text import wrapped

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def round_ticks(most: int) -> MaxNLocator:
    """Ticks at multiples of 1, 2 or 5, with at most that many steps."""
    return MaxNLocator(most, steps=[1, 2, 5, 10])


def round_limits(low: float, high: float, most: int) -> tuple[float, float]:
    """The ticks that enclose the values."""
    size = max(abs(low), abs(high))
    if not 1e-100 < size < math.inf:
        return 0.0, 1.0
    if high - low < 1e-9 * size:
        low, high = low - 0.05 * size, high + 0.05 * size
    ticks = np.asarray(round_ticks(most).tick_values(low, high))
    slack = 1e-6 * (ticks[1] - ticks[0])
    return float(ticks[ticks <= low + slack][-1]), float(ticks[ticks >= high - slack][0])


def caption(axis: Axis, name: str, unit: str) -> str:
    """The name and unit. The power of ten of very large or small ticks moves into the unit."""
    size = float(np.abs(axis.get_view_interval()).max())
    power = 0 if 0.01 <= size < 2e5 else 3 * math.floor(math.log10(size) / 3 + 1e-6)
    formatter = ScalarFormatter(useOffset=False, useMathText=False)
    formatter.set_scientific(power != 0)
    formatter.set_powerlimits((power, power))
    axis.set_major_formatter(formatter)
    axis.get_offset_text().set_visible(False)
    if power:
        unit = f"10{str(power).translate(_RAISED)} {unit}".strip()
    return f"{name} ({unit})" if unit else name


def set_heading(ax: Axes, title: str, above_caption: bool) -> None:
    """A bold line over the axes, and over their own title if they have one."""
    rise = offset_copy(ax.transAxes, figure_of(ax), y=20 if above_caption else 6, units="points")
    ax.text(0, 1, wrapped(str(title), 64), transform=rise, size=10.5, weight="bold", va="baseline")


def visible_rows(x: Values, y: Values, columns: int) -> NDArray[np.intp]:
    """The rows that decide a curve's look on that many columns of pixels.

    They are the first, last, least and greatest in each column, so that no spike is lost (Jugel
    and others, 2014).
    """
    span = np.ptp(x) or 1.0
    column = np.floor((x - x.min()) / span * columns)
    begins = np.diff(column, prepend=-1.0) != 0
    firsts, visit = np.flatnonzero(begins), np.cumsum(begins) - 1
    rows = [firsts, np.append(firsts[1:], len(x)) - 1]
    for extreme in (np.fmin, np.fmax):
        hits = np.flatnonzero(y == extreme.reduceat(y, firsts)[visit])
        rows.append(hits[np.diff(visit[hits], prepend=-1) != 0])
    return np.unique(np.concatenate(rows))
