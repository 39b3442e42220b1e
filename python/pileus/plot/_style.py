"""The look that all pictures share. It never changes the user's rcParams."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import offset_copy

from ._text import literal, texts_of

SIZE = (6.0, 4.4)  # inches
DPI = 200
GREY = "#555555"
GRID: dict[str, Any] = {"color": "#dddddd", "linewidth": 0.5}
# Okabe and Ito's, which the colour-blind can tell apart
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]

STYLE: dict[Any, Any] = {
    "text.usetex": False,
    "font.family": "DejaVu Sans",  # it comes with matplotlib, and has Greek and superscripts
    "font.size": 9,
    "figure.titlesize": 10.5,
    "figure.titleweight": "bold",
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titlepad": 5,
    "axes.labelsize": 9,
    "axes.linewidth": 0.7,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.width": 0.7,
    "ytick.major.width": 0.7,
    "grid.color": GRID["color"],
    "grid.linewidth": GRID["linewidth"],
    "lines.linewidth": 1.3,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.columnspacing": 1.5,
    "legend.handletextpad": 0.5,
}


def new_figure(size: tuple[float, float] = SIZE) -> Figure:
    """A figure of pyplot's, which a notebook shows."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def new_axes(figure: Figure) -> Axes:
    """Axes that fill the figure, in the common look."""
    with styled(figure):
        return figure.add_subplot()


def bare_figure(size: tuple[float, float] = SIZE, dpi: float = DPI) -> Figure:
    """A figure for a file, which needs neither pyplot nor a display."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    figure = Figure(figsize=size, dpi=dpi, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def figure_of(owner: Axes | Figure) -> Figure:
    """The whole figure, even of axes in a subfigure."""
    figure: Any = owner.figure
    whole: Figure = figure.figure
    return whole


@contextmanager
def styled(owner: Axes | Figure) -> Iterator[None]:
    """What is drawn within has the common look, and its text is literal from the end on.

    The figure's earlier text is the user's own, and may be mathtext.
    """
    figure = figure_of(owner)
    earlier = {text: text.get_text() for text in texts_of(figure)}
    with matplotlib.rc_context(STYLE):
        yield
        for text in texts_of(figure):
            if text.get_text() != earlier.get(text, ""):
                literal(text)
        for ax in figure.axes:  # ticks are made late, in the look of the first
            ax.xaxis.get_major_ticks(1)
            ax.yaxis.get_major_ticks(1)


def legend(
    owner: Axes | Figure, handles: Sequence[Artist], labels: Sequence[str], **options: Any
) -> Legend:
    """A legend that also shows the labels that begin with an underscore."""
    key = owner.legend(handles, ["-"] * len(labels), **options)
    for text, label in zip(key.get_texts(), labels):
        text.set_text(label)
        literal(text)
    return key


def legend_below(
    ax: Axes, handles: Sequence[Artist], labels: Sequence[str], inches: float | None = None
) -> Legend:
    """A legend under the x axis's label, in as many columns as fit that width, or the axes'."""
    inches = inches or ax.get_position(original=True).width * figure_of(ax).get_figwidth()
    columns = legend_columns(labels, 72 * inches)
    return legend(
        ax,
        handles,
        labels,
        ncols=columns,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=offset_copy(ax.transAxes, figure_of(ax), y=-35, units="points"),
        borderaxespad=0,
        borderpad=0,
    )


def legend_columns(labels: Sequence[str], points: float) -> int:
    """The most columns of a legend that fit in that width."""
    widths = np.array([32 + 4.6 * len(label) for label in labels])
    for columns in range(len(labels), 1, -1):
        if sum(column.max() for column in np.array_split(widths, columns)) <= points:
            return math.ceil(len(labels) / math.ceil(len(labels) / columns))
    return 1
