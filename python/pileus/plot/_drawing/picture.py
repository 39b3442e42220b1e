"""Panels on a figure, with their colour bar and legend."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from itertools import chain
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
from .._text import wrapped
from .key import draw_colour_bar, legend_entries
from .panel import Panel
from .shading import Shading
from .shared_scales import SharedScales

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

    def __init__(self, selection: Selection, on: Target) -> None:
        self.colorbar: Colorbar | None = None
        self.legend: Legend | None = None
        self._selection = selection
        with closing(selection):
            scenes = selection.scenes(-1)
            earlier = (s for frame in range(len(selection) - 1) for s in selection.scenes(frame))
            self._scales = SharedScales(filter(None, chain(earlier, scenes)), selection.view.range)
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
        return f"<Picture: {self._scales.example.caption}>"

    def _show(self, scenes: Sequence[Scene | None]) -> None:
        """Puts other scenes in the same panels."""
        with styled(self.figure):
            for panel, scene in zip(self.panels, scenes):
                panel.show(scene)

    def _draw_panels(self, panels: list[Panel], scenes: list[Scene | None]) -> None:
        self.panels = panels
        for panel, scene in zip(panels, scenes):
            panel.set_up(scene or self._scales.example)
            panel.show(scene)

    def _draw_page(self, scenes: list[Scene | None]) -> tuple[float, float]:
        rows, columns = self._selection.shape
        size = _panel_size(self._scales, rows, columns)
        grid = self.figure.add_gridspec(rows, columns, wspace=0, hspace=0)
        axes = [self.figure.add_subplot(grid[index]) for index in range(len(scenes))]
        labels: Sequence[str | None] = self._selection.labels or [None]
        panels = [Panel(ax, self._scales, size, label) for ax, label in zip(axes, labels)]
        self._draw_panels(panels, scenes)
        for index, ax in enumerate(axes):
            if index % columns:
                ax.set(ylabel="")
                ax.tick_params(labelleft=False)
            if index + columns < len(axes):
                ax.set(xlabel="")
                ax.tick_params(labelbottom=False)
        width = columns * size[0]
        self._draw_colour_bar((width, rows * size[1]))
        if self._selection.view.title:
            title = wrapped(self._selection.view.title, (width + 90) / 6.8)
            self.figure.suptitle(title)
        self._draw_legend(self.figure, width + 50, loc="lower left", borderaxespad=0)
        return size

    def _draw_on(self, axes: list[Axes], scenes: list[Scene | None]) -> None:
        title, scales = self._selection.view.title, self._scales
        labels: Sequence[str | None] = self._selection.labels or [None]
        if title and len(axes) == 1:
            labels = [title]
        elif title:
            (axes[0].figure or self.figure).suptitle(title)  # which may be a subfigure
        if not scales.example.is_section and _is_to_scale(scales):
            for ax in axes:
                ax.set(xlim=scales.x_limits, ylim=scales.y_limits, aspect="equal")
        panels = [Panel(ax, scales, _points(ax), label) for ax, label in zip(axes, labels)]
        self._draw_panels(panels, scenes)
        width, height = _points(axes[0])
        corners = np.round([ax.get_position(original=True).p0 for ax in axes], 3)
        for ax, (is_left, is_lowest) in zip(axes, corners == corners.min(axis=0)):
            ax.yaxis.label.set_visible(is_left)
            ax.xaxis.label.set_visible(is_lowest)
        columns, rows = (len(set(places)) for places in corners.T)
        self._draw_colour_bar((columns * width, rows * height))
        inside = {"frameon": True, "framealpha": 0.85, "edgecolor": "none", "fontsize": 7}
        corner = "upper right" if self._scales.example.is_section else "lower left"
        self._draw_legend(axes[0], 0, loc=corner, **inside)

    def _draw_colour_bar(self, size: tuple[float, float]) -> None:
        shadings = [panel.shading for panel in self.panels if panel.shading]
        if shadings and self._selection.view.colorbar:
            scene = self._scales.example
            has_caption = not self._selection.labels or scene.is_section or scene.frame.is_ground
            name = scene.name if has_caption else scene.caption
            shading: ScalarMappable = shadings[0]
            self.colorbar = draw_colour_bar(shading, self.axes, self._scales, name, size)

    def _draw_legend(self, owner: Axes | Figure, points: float, **options: Any) -> None:
        handles, labels, handlers = legend_entries(self._scales)
        if handles:
            columns = legend_columns(labels, points)
            self.legend = legend(
                owner, handles, labels, ncols=columns, handler_map=handlers, **options
            )
            self.legend.set_in_layout(owner is self.figure)  # or small axes would shrink for it

    def _fit(self, size: tuple[float, float]) -> None:
        """Sizes the figure so that its layout gives each panel that many points."""
        figure, counts = self.figure, np.array(self._selection.shape[::-1])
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
        if _is_to_scale(self._scales):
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


def _true_size(scales: SharedScales) -> Array:
    """Of a lone panel, in points."""
    lengths = np.ptp([scales.x_limits, scales.y_limits], axis=1)
    room = SECTION_ROOM if scales.example.is_section else MAP_ROOM
    return np.asarray(lengths * np.min(room / lengths))


def _lone_size(scales: SharedScales) -> Array:
    """True to scale, unless that would be too thin to read."""
    if scales.example.is_curve:
        return np.array(CURVE_ROOM)
    return np.maximum(_true_size(scales), LEAST_SECTION if scales.example.is_section else LEAST_MAP)


def _is_to_scale(scales: SharedScales) -> bool:
    return not scales.example.is_curve and np.array_equal(_lone_size(scales), _true_size(scales))


def _panel_size(scales: SharedScales, rows: int, columns: int) -> tuple[float, float]:
    size = _lone_size(scales)
    most = 1.0 if rows * columns == 1 else 0.8
    width, height = size * np.clip(np.min(PAGE_ROOM / (size * (columns, rows))), 0.5, most)
    return width, height
