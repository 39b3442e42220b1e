"""The colour bar, and the legend of the contours and the arrows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.legend_handler import HandlerPatch
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrow, Patch

from .._style import figure_of
from .._text import wrapped
from .contours import line_style
from .panel import ARROW_COLOUR, ARROW_WIDTH, RELIEF_STYLE, titled
from .scales import NO_VALUE, number_text, round_step
from .shared_scales import ARROW_SPACING, SharedScales

BAR_WIDTH, BAR_GAP = 12.0, 10.0  # points


def draw_colour_bar(
    shading: ScalarMappable,
    axes: Sequence[Axes],
    scales: SharedScales,
    name: str,
    size: Sequence[float],
) -> Colorbar:
    """Beside axes that together have that size in points."""
    width, height = size
    bar = figure_of(axes[0]).colorbar(
        shading,
        ax=axes[0] if len(axes) == 1 else list(axes),
        extend=scales.colour.extend,
        aspect=height / BAR_WIDTH,
        pad=BAR_GAP / width,
    )
    ticks = scales.colour.ticks(max(int(height / 10.5), 4))
    labels, unit = scales.colour.labels(ticks, scales.example.unit)
    bar.set_ticks(list(ticks), labels=labels)
    bar.minorticks_off()
    label = titled(name, unit and unit.replace(" ", "\N{NO-BREAK SPACE}"))
    bar.set_label(wrapped(label, height / 4.4).replace("\N{NO-BREAK SPACE}", " "))
    return bar


def legend_entries(scales: SharedScales) -> tuple[list[Artist], list[str], dict[Any, Any]]:
    """The handles, their labels, and the handler that draws the arrow at its true length."""
    scene, handlers = scales.example, {}
    entries: list[tuple[Artist, str]] = []
    if scene.is_curve and scales.relief[0] < scales.relief[1]:
        label = "ground, from {:.0f} to {:.0f} m".format(*scales.relief)
        return [Patch(**RELIEF_STYLE)], [label], {}
    if scene.is_curve:
        return [], [], {}
    if remark := _why_blank(scales):
        bands = scales.colour.colours[scales.colour.levels.searchsorted(scales.values[0], "right")]
        entries.append((Patch(facecolor=tuple(bands), edgecolor=NO_VALUE, linewidth=0.5), remark))
    if scales.has_gaps:
        reason = "beyond the grid's track" if scene.frame.is_ground else "below ground, or missing"
        entries.append((Patch(color=NO_VALUE, linewidth=0), reason))
    for contour, levels in scales.contours.items():
        label = f"{contour.name} {', '.join(map(number_text, levels))} {contour.unit}"
        if contour.spacing == "spanning" and len(levels) > 1:
            label = f"{contour.name}, every {number_text(levels[1] - levels[0])} {contour.unit}"
        entries.append((Line2D([], [], **line_style(contour)), label))
    if scales.wind:
        speed = round_step(0.45 * ARROW_SPACING / scales.arrow_scale)
        arrow = Patch(color=ARROW_COLOUR, linewidth=0)
        handlers[arrow] = _arrow_of(speed * scales.arrow_scale)
        entries.append((arrow, f"{scales.wind}, {speed:g} m s⁻¹"))
    return [handle for handle, _ in entries], [label for _, label in entries], handlers


def _why_blank(scales: SharedScales) -> str:
    (low, high), faintest, unit = scales.values, scales.colour.levels[0], scales.example.unit
    if low == high:
        return " ".join(filter(None, [number_text(low), unit, "everywhere"]))
    if low < high < faintest:
        return " ".join(filter(None, ["below", number_text(faintest), unit, "everywhere"]))
    return ""


def _arrow_of(points: float) -> HandlerPatch:
    def arrow(width: float, height: float, **_: object) -> FancyArrow:
        head: dict[str, Any] = {"head_width": 4.5 * ARROW_WIDTH, "head_length": 6.5 * ARROW_WIDTH}
        start = ((width - points) / 2, height / 2)
        return FancyArrow(*start, points, 0, width=ARROW_WIDTH, length_includes_head=True, **head)

    return HandlerPatch(arrow)
