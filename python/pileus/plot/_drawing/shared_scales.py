"""What all panels and all frames of a picture share: limits, colours, contours and arrows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..._errors import InputError
from .._history.cuts import extremes
from .._scenes.scene import Contour, Scene, Span
from .scales import choose_scale, round_step

ARROW_SPACING = 16.0  # points


def _joined(a: Span, b: Span) -> Span:
    return min(a[0], b[0]), max(a[1], b[1])


class SharedScales:
    """Chosen in one pass over the scenes, of which it keeps only the last."""

    def __init__(self, scenes: Iterable[Scene], wanted: Sequence[float] | None) -> None:
        self.values = self.x_limits = self.y_limits = self.relief = (math.inf, -math.inf)
        self.wanted, self.has_gaps = wanted, False
        self._spans: dict[Contour, Span] = {}
        self.arrow_scale = math.inf  # points for each m/s
        self.wind = ""
        self.example: Scene
        for number, scene in enumerate(scenes):
            if number and scene.is_curve != self.example.is_curve:
                raise InputError(
                    "the map of a two-dimensional case is a curve, and cannot share a picture with "
                    "other maps; use --kind section"
                )
            self._add(scene)
            self.example = scene
        self.colour = choose_scale(self.example.palette, self.values, wanted)
        self.contours = {
            contour: levels
            for contour, span in self._spans.items()
            if (levels := _levels(contour, *span))
        }

    def _add(self, scene: Scene) -> None:
        mesh = scene.mesh
        self.values = _joined(self.values, mesh.extremes(scene.values))
        self.x_limits = _joined(self.x_limits, mesh.limits[0])
        self.y_limits = _joined(self.y_limits, mesh.limits[1])
        self.has_gaps = self.has_gaps or bool(np.isnan(scene.values).any())
        for contour, values in scene.outlines.items():
            span = mesh.extremes(values)
            self._spans[contour] = _joined(self._spans.get(contour, span), span)
        if scene.relief is not None:
            self.relief = _joined(self.relief, extremes(scene.relief))
        if scene.wind:
            speed = np.nan_to_num(np.hypot(scene.wind.u, scene.wind.v))
            fastest = mesh.extremes(speed)[1]
            if fastest >= 0.1:
                # A usual arrow fills most of its room, unless the longest would pass two others.
                room = min(0.7 / float(speed.mean(dtype=float)), 2.2 / fastest)
                self.arrow_scale = min(self.arrow_scale, ARROW_SPACING * room)
                self.wind = scene.wind.name


def _levels(contour: Contour, low: float, high: float) -> list[float]:
    if contour.spacing == "spanning" and low < high:
        step = max(round_step((high - low) / contour.most), contour.step)
        return [n * step for n in range(math.floor(low / step) + 1, math.ceil(high / step))]
    reach = high if contour.step > 0 else -low
    if contour.spacing == "spanning" or reach <= abs(contour.step):
        return []
    if contour.spacing == "single":
        return [contour.step]
    if contour.spacing == "doubling":
        powers = range(math.ceil(math.log2(reach / contour.step)))
        return [contour.step * 2**power for power in powers[-contour.most :]]
    step = max(round_step(reach / (contour.most + 1)), abs(contour.step))
    return [math.copysign(n * step, contour.step) for n in range(1, math.ceil(reach / step))]
