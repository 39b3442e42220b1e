"""One scene on one axes."""

from __future__ import annotations

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.quiver import Quiver
from matplotlib.ticker import MaxNLocator

from .._scenes.scene import Mesh, Scene, Wind
from .._style import COLOURS
from .._text import wrapped
from .contours import draw_contours
from .scales import NO_VALUE
from .shading import Shading
from .shared_scales import ARROW_SPACING, SharedScales

GROUND_COLOUR, ARROW_COLOUR = "#8a7a68", "#404040"
ARROW_WIDTH = 0.5  # points
RELIEF_STYLE: dict[str, Any] = {"color": GROUND_COLOUR, "alpha": 0.35, "linewidth": 0}
RELIEF_SHARE = 0.2  # of the axes' height
LETTER = 4.9  # points across, in a heading


def titled(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


class Panel:
    """`shading`, `contours` and `arrows` are matplotlib's artists, and `values` what is shaded."""

    def __init__(
        self, ax: Axes, scales: SharedScales, size: tuple[float, float], label: str | None
    ) -> None:
        self.ax, self._scales, self._size, self._label = ax, scales, size, label
        self.shading: Shading | None = None
        self.contours: list[LineCollection] = []
        self.arrows: Quiver | None = None
        self._artists: list[Artist] = []
        self._scene: Scene | None = None

    def set_up(self, scene: Scene) -> None:
        """Gives the axes their limits and labels, for scenes like this one."""
        ax, scales = self.ax, self._scales
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        across, up = (titled(name, "km") for name in scene.mesh.names)
        ax.set(xlim=scales.x_limits, xlabel=across)
        if not scene.is_curve:
            ax.set(ylim=scales.y_limits, ylabel=up)
            return
        ax.set(ylabel=titled(scene.name, scene.unit))
        ax.grid(True)
        if scales.wanted:
            ax.set_ylim(*scales.wanted)
        elif scales.values[0] <= scales.values[1]:
            ax.update_datalim(np.transpose([scales.x_limits, scales.values]))
            ax.autoscale_view(scalex=False)
            ax.set_autoscaley_on(False)

    @property
    def values(self) -> xr.DataArray | None:
        return self._scene.as_data_array() if self._scene else None

    def show(self, scene: Scene | None) -> None:
        """Replaces the last scene, and leaves what the user has added."""
        for artist in self._artists:
            artist.remove()
        self._artists, self._scene = [], scene
        self._write_heading(scene)
        if scene is None:
            self._write_note("no output")
        elif scene.is_curve:
            self._draw_curve(scene)
        else:
            self._draw_layers(scene)

    def _write_heading(self, scene: Scene | None) -> None:
        left, time = self._label or "", scene.frame.time if scene else ""
        if scene and self._label is None:
            left = scene.caption
        elif scene and scene.place:
            left = f"{left}\n{scene.place}"
        letters = self._size[0] / LETTER
        left = wrapped(left, letters)
        # The last frame's time is the longest, so an animation's heading never moves.
        if len(left.split("\n")[-1]) + len(self._scales.example.frame.time) + 2 > letters and time:
            left += "\n"
        self.ax.set_title(left, loc="left", y=1)
        self.ax.set_title(time, loc="right", y=1)

    def _write_note(self, note: str) -> None:
        text = self.ax.annotate(
            wrapped(note, self._size[0] / 4.2),
            (0, 1),
            xycoords="axes fraction",
            xytext=(4, -4),
            textcoords="offset points",
            va="top",
            fontsize=7.5,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1.5, "alpha": 0.9},
            zorder=4,
        )
        self._artists.append(text)

    def _draw_curve(self, scene: Scene) -> None:
        ax, x = self.ax, scene.mesh.x
        self._artists += ax.plot(x, scene.values[0], color=COLOURS[0])
        if scene.relief is not None:
            tops = np.interp(scene.relief, self._scales.relief, (0, RELIEF_SHARE))
            place = ax.get_xaxis_transform()
            self._artists.append(ax.fill_between(x, tops, transform=place, **RELIEF_STYLE))

    def _draw_layers(self, scene: Scene) -> None:
        ax, mesh = self.ax, scene.mesh
        self.shading = Shading(ax, mesh, scene.values, self._scales.colour)
        self._artists.append(ax.add_image(self.shading))
        limits = self._scales.x_limits, self._scales.y_limits
        if not np.allclose(mesh.limits, limits, rtol=0.05 * scene.is_section):  # WRF's top moves
            ax.set_facecolor(NO_VALUE)  # another panel reaches further
        self.arrows = None
        if scene.wind and self._scales.wind:
            self.arrows = self._draw_arrows(mesh, scene.wind)
            self._artists.append(self.arrows)
        if scene.wind and scene.wind.note:
            self._write_note(scene.wind.note)
        self.contours = []
        for contour, levels in self._scales.contours.items():
            if contour in scene.outlines:
                lines, labels = draw_contours(ax, scene, contour, levels, self._size)
                self.contours.append(lines)
                self._artists += [lines, *labels]
        if mesh.ground is not None and mesh.ground.max() > self._scales.y_limits[0]:
            xs = np.linspace(*mesh.limits[0], 2000)
            tops, bottom = np.interp(xs, mesh.x, mesh.ground), self._scales.y_limits[0]
            hills = ax.fill_between(xs, tops, bottom, where=tops > bottom, interpolate=True)
            hills.set(color=GROUND_COLOUR, linewidth=0, zorder=2)
            self._artists.append(hills)

    def _draw_arrows(self, mesh: Mesh, wind: Wind) -> Quiver:
        places = []
        limits = (self._scales.x_limits, self._scales.y_limits)
        for points, (low, high), (first, last) in zip(self._size, limits, mesh.limits):
            count = max(int(points / ARROW_SPACING), 1)
            every = low + (high - low) * (np.arange(count) + 0.5) / count
            places.append(every[(first <= every) & (every <= last)])
        xs, ys = places
        u, v = (np.ma.masked_invalid(mesh.sample(part, xs, ys)) for part in (wind.u, wind.v))
        return self.ax.quiver(
            *np.meshgrid(xs, ys),
            u,
            v,
            angles="xy",  # along the flow, even where the heights are stretched
            pivot="middle",
            units="inches",
            scale_units="inches",
            scale=72 / self._scales.arrow_scale,
            width=ARROW_WIDTH / 72,
            headwidth=4.5,
            headlength=6.5,
            headaxislength=6,
            minshaft=1.3,
            minlength=0,
            color=ARROW_COLOUR,
        )
