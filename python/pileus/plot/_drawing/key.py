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
from .look import ARROW_SPACING, Look
from .panel import ARROW_COLOUR, ARROW_WIDTH, line_style, titled, wrapped
from .scales import NO_VALUE, number_text, round_step

BAR_WIDTH, BAR_GAP = 12.0, 10.0  # points


def draw_colour_bar(
    shading: ScalarMappable, axes: Sequence[Axes], look: Look, name: str, size: Sequence[float]
) -> Colorbar:
    """Beside axes that together have that size in points."""
    width, height = size
    bar = figure_of(axes[0]).colorbar(
        shading,
        ax=axes[0] if len(axes) == 1 else list(axes),
        extend=look.scale.extend,
        aspect=height / BAR_WIDTH,
        pad=BAR_GAP / width,
    )
    ticks = look.scale.ticks(max(int(height / 10.5), 4))
    labels, unit = look.scale.labels(ticks, look.example.unit)
    bar.set_ticks(list(ticks), labels=labels)
    bar.minorticks_off()
    label = titled(name, unit and unit.replace(" ", "\N{NO-BREAK SPACE}"))
    bar.set_label(wrapped(label, height / 4.4).replace("\N{NO-BREAK SPACE}", " "))
    return bar


def legend_entries(look: Look) -> tuple[list[Artist], list[str], dict[Any, Any]]:
    """The handles, their labels, and the handler that draws the arrow at its true length."""
    scene, handlers = look.example, {}
    entries: list[tuple[Artist, str]] = []
    if scene.is_curve:
        return [], [], {}
    if remark := _why_blank(look):
        bands = look.scale.colours[look.scale.levels.searchsorted(look.values[0], "right")]
        entries.append((Patch(facecolor=tuple(bands), edgecolor=NO_VALUE, linewidth=0.5), remark))
    if look.has_gaps:
        reason = "never under the grid" if scene.frame.is_ground else "below ground, or missing"
        entries.append((Patch(color=NO_VALUE, linewidth=0), reason))
    for pen, levels in look.contours.items():
        label = f"{pen.name} {', '.join(map(number_text, levels))} {pen.unit}"
        entries.append((Line2D([], [], **line_style(pen)), label))
    if look.wind:
        speed = round_step(0.45 * ARROW_SPACING / look.arrow_scale)
        arrow = Patch(color=ARROW_COLOUR, linewidth=0)
        handlers[arrow] = _arrow_of(speed * look.arrow_scale)
        entries.append((arrow, f"{look.wind}, {speed:g} m s⁻¹"))
    return [handle for handle, _ in entries], [label for _, label in entries], handlers


def _why_blank(look: Look) -> str:
    (low, high), faintest, unit = look.values, look.scale.levels[0], look.example.unit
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
