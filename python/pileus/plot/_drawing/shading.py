"""The artist that shades a field."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.transforms import IdentityTransform
from PIL import Image

from .._history.frames import Array
from .._scenes.scene import Mesh
from .scales import Scale

SMOOTHED_PIXELS = 1_500_000  # up to these, four samples to a pixel smooth the bands' edges


class Shading(AxesImage):
    """An image of values on any mesh, interpolated to the pixels whenever it is drawn.

    So its cost, and its size in SVG, do not grow with the grid. `get_array` gives the values.
    """

    def __init__(self, ax: Axes, mesh: Mesh, values: Array, scale: Scale) -> None:
        super().__init__(
            ax,
            cmap=scale.colormap(),
            norm=scale.norm(),
            origin="lower",
            extent=(*mesh.limits[0], *mesh.limits[1]),
            interpolation="bilinear",
        )
        self._mesh, self._ax = mesh, ax
        self.set_data(values)

    def make_image(self, renderer: Any, magnification: float = 1.0, unsampled: bool = False) -> Any:
        shown = np.array([self._ax.get_xbound(), self._ax.get_ybound()])
        limits = np.array(self._mesh.limits)
        corners = np.clip(limits, shown[:, :1], shown[:, 1:]).T
        places = self._ax.transData.transform(corners)
        width, height = np.rint(magnification * np.ptp(places, axis=0)).astype(int)
        if not (width and height):
            return None, 0, 0, None
        left, bottom = np.rint(magnification * places.min(axis=0)) / magnification
        return self._colours(places, width, height), left, bottom, IdentityTransform()

    def _colours(self, corners: Array, width: int, height: int) -> Array:
        samples = 2 if width * height <= SMOOTHED_PIXELS else 1
        low, high = np.sort(corners, axis=0)
        places = []
        for axis, count in enumerate([samples * width, samples * height]):
            diagonal = low + (high - low) * ((np.arange(count) + 0.5) / count)[:, None]
            places.append(self._ax.transData.inverted().transform(diagonal)[:, axis])
        cells = np.ma.filled(1.0 * np.ma.asarray(self.get_array()), np.nan)
        values = self._mesh.sample(cells, places[0], places[1])
        image = Image.fromarray(self._banded(values)).reduce(samples)
        return np.array(image)

    def _banded(self, values: Array) -> Array:
        """As to_rgba, which is several times slower for bands."""
        levels = getattr(self.norm, "boundaries", None)
        if levels is None:
            return np.asarray(self.to_rgba(np.ma.masked_invalid(values), bytes=True))
        examples = np.ma.masked_invalid([levels[0] - np.ptp(levels), *levels, np.nan])
        colours = np.rint(255 * self.to_rgba(examples)).astype(np.uint8).view(np.uint32).ravel()
        bands = np.zeros(values.shape, np.uint16)
        for level in levels.astype(values.dtype):
            bands += values >= level
        bands[np.isnan(values)] = len(levels) + 1
        return np.asarray(colours.take(bands)[..., None].view(np.uint8))
