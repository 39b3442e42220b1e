"""Panels on a figure, with their colour bar and legend."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any, Union

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend

from ..._errors import InputError
from .._history.frames import Array
from .._scenes.scene import Scene
from .._scenes.selection import Selection
from .._style import figure_of, legend, legend_columns, new_figure, styled
from .key import draw_colour_bar, legend_entries
from .look import Look
from .panel import Panel, wrapped
from .shading import Shading

# The user's axes, or a figure to lay out, or None for a new one
Target = Union[Axes, Sequence[Axes], Array, Figure, None]

# In points: the room of a lone panel, its least size, and the room of all panels
MAP_ROOM, SECTION_ROOM, CURVE_ROOM = (380.0, 290.0), (400.0, 260.0), (380.0, 190.0)
LEAST_MAP, LEAST_SECTION = (110.0, 110.0), (110.0, 160.0)
PAGE_ROOM = (640.0, 640.0)


class Picture:
    """What was drawn, from which you can go on with matplotlib. The axes are in km.

    `figure`, `colorbar` and `legend` are matplotlib's. Each of the `panels` has its `ax`,
    `shading`, `contours` and `arrows`, and the shaded `values` as a DataArray. `ax`, `shading` and
    `values` are also here, for the first panel.
    """

    def __init__(
        self, subject: Selection, look: Look, scenes: list[Scene | None], on: Target
    ) -> None:
        self.colorbar: Colorbar | None = None
        self.legend: Legend | None = None
        self._subject, self._look = subject, look
        if on is None or isinstance(on, Figure):
            self.figure = on or new_figure()
            with styled(self.figure):
                size = self._draw_page(scenes)
            self._fit(size)  # which measures text, and so must follow its being made literal
        else:
            axes = _enough_axes(on, len(scenes))
            self.figure = figure_of(axes[0])
            with styled(self.figure):
                self._draw_on(axes, scenes)

    @property
    def ax(self) -> Axes:
        return self.panels[0].ax

    @property
    def axes(self) -> list[Axes]:
        return [panel.ax for panel in self.panels]

    @property
    def shading(self) -> Shading | None:
        return self.panels[0].shading

    @property
    def values(self) -> xr.DataArray | None:
        return self.panels[0].values

    def __repr__(self) -> str:
        return f"<Picture: {self._look.example.caption}>"

    def show(self, scenes: Sequence[Scene | None]) -> None:
        """Puts other scenes in the same panels."""
        with styled(self.figure):
            for panel, scene in zip(self.panels, scenes):
                panel.show(scene)

    def _draw_page(self, scenes: list[Scene | None]) -> tuple[float, float]:
        rows, columns = self._subject.shape
        size = _panel_size(self._look, rows, columns)
        grid = self.figure.add_gridspec(rows, columns, wspace=0, hspace=0)
        axes = [self.figure.add_subplot(grid[index]) for index in range(len(scenes))]
        labels: Sequence[str | None] = self._subject.labels or [None]
        self.panels = [Panel(ax, self._look, size, label) for ax, label in zip(axes, labels)]
        for index, ax in enumerate(axes):
            if index % columns:
                ax.set(ylabel="")
                ax.tick_params(labelleft=False)
            if index + columns < len(axes):
                ax.set(xlabel="")
                ax.tick_params(labelbottom=False)
        self.show(scenes)
        width = columns * size[0]
        self._draw_colour_bar((width, rows * size[1]))
        if self._subject.view.title:
            title = wrapped(self._subject.view.title, (width + 90) / 6.8)
            self.figure.suptitle(title)
        self._draw_legend(self.figure, width + 50, loc="lower left", borderaxespad=0)
        return size

    def _draw_on(self, axes: list[Axes], scenes: list[Scene | None]) -> None:
        title, labels = self._subject.view.title, self._subject.labels
        if title and len(axes) > 1:
            self.figure.suptitle(title)
        self.panels = []
        for ax, label in zip(
            axes, labels if len(axes) > 1 else [title or next(iter(labels), None)]
        ):
            if not self._look.example.is_section and _is_to_scale(self._look):
                ax.set(xlim=self._look.x_limits, ylim=self._look.y_limits, aspect="equal")
            self.panels.append(Panel(ax, self._look, _points(ax), label))
        self.show(scenes)
        width, height = _points(axes[0])
        corners = np.round([ax.get_position(original=True).p0 for ax in axes], 3)
        for ax, (is_left, is_lowest) in zip(axes, corners == corners.min(axis=0)):
            ax.yaxis.label.set_visible(is_left)
            ax.xaxis.label.set_visible(is_lowest)
        columns, rows = (len(set(places)) for places in corners.T)
        self._draw_colour_bar((columns * width, rows * height))
        inside = {"frameon": True, "framealpha": 0.85, "edgecolor": "none", "fontsize": 7}
        corner = "upper right" if self._look.example.is_section else "lower left"
        self._draw_legend(axes[0], 0, loc=corner, **inside)

    def _draw_colour_bar(self, size: tuple[float, float]) -> None:
        shadings = [panel.shading for panel in self.panels if panel.shading]
        if shadings and self._subject.view.colorbar:
            scene = self._look.example
            has_caption = not self._subject.labels or scene.is_section or scene.frame.is_ground
            name = scene.name if has_caption else scene.caption
            shading: ScalarMappable = shadings[0]
            self.colorbar = draw_colour_bar(shading, self.axes, self._look, name, size)

    def _draw_legend(self, owner: Axes | Figure, points: float, **options: Any) -> None:
        handles, labels, handlers = legend_entries(self._look)
        if handles:
            columns = legend_columns(labels, points)
            self.legend = legend(
                owner, handles, labels, ncols=columns, handler_map=handlers, **options
            )

    def _fit(self, size: tuple[float, float]) -> None:
        """Sizes the figure so that its layout gives each panel that many points."""
        figure, counts = self.figure, np.array(self._subject.shape[::-1])
        engine = ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.05)
        figure.set_layout_engine(engine)
        figure.set_size_inches((counts * np.add(size, (10, 45)) + (90, 30)) / 72)
        engine.execute(figure)
        left = self.ax.bbox.x0 / figure.dpi
        panels = figure.get_size_inches() + counts * np.subtract(size, _points(self.ax)) / 72
        key = np.zeros(2)
        if self.legend:
            key = np.divide(self.legend.get_window_extent().size, figure.dpi) + (0.1, 0.06)
            left = np.clip(panels[0] - key[0], 0.05, left)
            self.legend.set_bbox_to_anchor((left, 0.04), figure.dpi_scale_trans)
        width, height = max(panels[0], key[0]), panels[1] + key[1]
        figure.set_size_inches(width, height)
        engine.set(rect=(0, key[1] / height, panels[0] / width, panels[1] / height))
        engine.execute(figure)
        if _is_to_scale(self._look):
            for ax in self.axes:
                ax.set_aspect("equal")


def _points(ax: Axes) -> tuple[float, float]:
    ax.apply_aspect()
    width, height = np.divide(ax.bbox.size, figure_of(ax).dpi / 72)
    return width, height


def _enough_axes(given: Any, count: int) -> list[Axes]:
    axes = list(np.ravel(np.array(given, object)))
    if len(axes) < count or not all(isinstance(ax, Axes) for ax in axes):
        raise InputError(f"ax must be matplotlib's axes, one for each of {count} panels")
    return axes[:count]


def _true_size(look: Look) -> Array:
    """Of a lone panel, in points."""
    lengths = np.ptp([look.x_limits, look.y_limits], axis=1)
    room = SECTION_ROOM if look.example.is_section else MAP_ROOM
    return np.asarray(lengths * np.min(room / lengths))


def _lone_size(look: Look) -> Array:
    """True to scale, unless that would be too thin to read."""
    if look.example.is_curve:
        return np.array(CURVE_ROOM)
    return np.maximum(_true_size(look), LEAST_SECTION if look.example.is_section else LEAST_MAP)


def _is_to_scale(look: Look) -> bool:
    return not look.example.is_curve and np.array_equal(_lone_size(look), _true_size(look))


def _panel_size(look: Look, rows: int, columns: int) -> tuple[float, float]:
    size = _lone_size(look)
    most = 1.0 if rows * columns == 1 else 0.8
    width, height = size * np.clip(np.min(PAGE_ROOM / (size * (columns, rows))), 0.5, most)
    return width, height


def draw(subject: Selection, on: Target) -> Picture:
    """The still picture."""
    with closing(subject):
        scenes = subject.scenes(subject.moments[-1])
    return Picture(subject, Look(filter(None, scenes), subject.view.range), scenes, on)
