"""A skew-T with a hodograph, the storm's motion and the sounding's indices."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..._errors import Error, InputError
from ..._open import PathLike
from ..._open import open as open_run
from ..._open.frames import history_in
from ..._open.members import is_study
from .._drawing.panel import wrapped
from .._request import Request
from .._scenes.view import View
from .._style import GREY, figure_of, legend, new_figure, styled
from .report import PARCELS, Report, parcel_cells, report_of, shown, table_of

Parcel = Literal["surface", "mixed_layer", "most_unstable"]
Motion = tuple[float, float]

_SIZE = (8.6, 5.6)  # inches
_TITLE_LETTERS = 42  # in a line
_SKEWED: dict[str, Any] = {"projection": "skewx", "rotation": 40}
_WIND_ROWS = [
    ("Shear, 0–1 km", "shear_1km", 1, "m s⁻¹"),
    ("Shear, 0–6 km", "shear_6km", 1, "m s⁻¹"),
    ("Right mover's SRH, 0–1 km", "srh_1km", 0, "m² s⁻²"),
    ("Right mover's SRH, 0–3 km", "srh_3km", 0, "m² s⁻²"),
    ("Precipitable water", "precipitable_water_mm", 1, "mm"),
]


@dataclass(frozen=True)
class SoundingPicture:
    """`skew` and `hodograph` are MetPy's objects. `report` is that of `pileus sounding`."""

    figure: Figure
    ax: Axes
    skew: Any
    hodograph: Any
    report: Report


@dataclass(frozen=True)
class _Subject:
    report: Report
    parcel: str
    motions: dict[str, Any]
    title: str
    range: Sequence[float] | None


def sounding(
    source: PathLike,
    ax: Axes | None = None,
    *,
    parcel: Parcel = "surface",
    motion: Motion | None = None,
    hodograph: Axes | None = None,
    range: tuple[float, float] | None = None,
    title: str | None = None,
    shear_scale: float | None = None,
    vapour_scale: float | None = None,
) -> SoundingPicture:
    """Draws the skew-T and the hodograph of a sounding's file, a case's folder or a run's.

    `ax` may be the axes of MetPy's SkewT. Any others are hidden, and skewed axes take their place.
    The hodograph is set in its corner, unless `hodograph` gives axes for it. `motion` marks a
    storm's own (u, v) in m/s, and `range` is the temperatures along the bottom, in °C.
    """
    scales = {"shear_scale": shear_scale, "vapour_scale": vapour_scale}
    if ax is None and hodograph is not None:
        raise InputError("axes for the hodograph need axes for the skew-T too")
    if not all(isinstance(given, (Axes, type(None))) for given in (ax, hodograph)):
        raise InputError("ax and hodograph must be matplotlib's axes, such as a SkewT's ax")
    view = View.of("auto", None, {"motion": motion, "range": range, "title": title})
    subject = _subject(source, parcel, view, scales)
    if ax is None:
        return _draw_page(new_figure(_SIZE), subject)
    with styled(ax):
        return _draw_panel(_skewed(ax), hodograph, subject)


def draw(request: Request, figure: Figure) -> None:
    if len(request.inputs) != 1 or len(request.labels or [""]) != 1:
        raise InputError("a skew-T shows one sounding, and takes one label; draw each by itself")
    if request.plain:
        raise InputError("--plain has no meaning for a sounding; leave it out")
    title = request.title or next(iter(request.labels or []), None)
    view = View(motion=request.motion, range=request.range, title=title)
    subject = _subject(request.inputs[0], (request.field or "surface").lower(), view, {})
    figure.set_size_inches(_SIZE)
    _draw_page(figure, subject)


def _subject(
    source: PathLike, parcel: str, view: View, scales: dict[str, float | None]
) -> _Subject:
    if parcel not in PARCELS:
        raise InputError(f"the parcel is {parcel!r}, and must be one of {', '.join(PARCELS)}")
    if not isinstance(source, (str, os.PathLike)):
        raise InputError(f"a sounding's path or a folder is needed, not {type(source).__name__}")
    try:
        import_module("metpy.plots")  # which also registers the skewed axes
    except ImportError as error:
        raise Error(
            f"a skew-T needs MetPy ({error}); install it with: pip install metpy"
        ) from error
    path = Path(source).expanduser()
    if is_study(path):
        raise InputError(
            f"{path} is a study, and a skew-T shows one sounding; name a member's folder"
        )
    report = report_of(path, scales)
    named = {"Right mover": "right_mover", "Left mover": "left_mover", "Mean wind": "mean_wind"}
    motions = {label: report[key] for label, key in named.items() if report[key]}
    motions.update(_grid_motion(path))
    if view.motion is not None:
        motions["Storm"] = view.motion
    whole = path.resolve()
    name = whole.parent.name if whole.name == "input_sounding" else whole.name
    return _Subject(report, parcel, motions, view.title or name, view.range)


def _grid_motion(folder: Path) -> dict[str, Motion]:
    """Of a run's last frame, if its grid moves."""
    history = history_in(folder) if folder.is_dir() else []
    if not history:
        return {}
    with open_run(history[-1]) as data:
        if "FRAME_U" not in data:
            return {}
        last = data.isel(time=-1)
        motion = float(last["FRAME_U"]), float(last["FRAME_V"])
    return {f"Grid at {float(last['minutes']):g} min": motion} if any(motion) else {}


def _skewed(ax: Axes) -> Axes:
    if ax.name == "skewx":
        return ax
    ax.set_axis_off()
    place = ax.get_subplotspec()
    figure: Any = ax.figure
    skewed: Axes = (
        figure.add_subplot(place, **_SKEWED) if place else ax.inset_axes((0, 0, 1, 1), **_SKEWED)
    )
    return skewed


def _draw_skew(ax: Axes, subject: _Subject) -> Any:
    from .skew import draw_air, draw_barbs, draw_chart, draw_parcel, skew_on

    skew, levels = skew_on(ax), table_of(subject.report["levels"])
    draw_chart(skew, levels, subject.range)
    draw_air(skew, levels)
    label = f"{PARCELS[subject.parcel]} parcel (virtual)"
    draw_parcel(skew, subject.report, subject.parcel, label)
    draw_barbs(skew, levels)
    ax.set_title("Barbs in knots", loc="right", color=GREY, size=7)
    return skew


def _draw_winds(ax: Axes, subject: _Subject) -> tuple[Any, list[Any]]:
    from .hodograph import draw_hodograph

    return draw_hodograph(ax, table_of(subject.report["levels"]), subject.motions)


def _draw_page(figure: Figure, subject: _Subject) -> SoundingPicture:
    figure.set_layout_engine("none")
    with styled(figure):
        title = wrapped(subject.title, _TITLE_LETTERS)
        height = max(0.8 - 0.032 * title.count("\n"), 0.5)
        ax = figure.add_axes((0.07, 0.145, 0.53, height), **_SKEWED)
        skew = _draw_skew(ax, subject)
        ax.set_aspect("auto")
        ax.set_title(title, size=10.5, weight="bold")
        key = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.085), "ncols": 3, "fontsize": 7}
        handles, labels = ax.get_legend_handles_labels()
        legend(ax, handles, labels, **key)
        side = figure.add_axes((0.675, 0.475, 0.306, 0.47))
        hodograph, handles = _draw_winds(side, subject)
        side.set_title("Hodograph")
        side.set_xlabel("u (m s⁻¹)", labelpad=2)
        side.set_ylabel("v (m s⁻¹)", labelpad=0)
        below = {"loc": "upper center", "bbox_to_anchor": (0.44, -0.15), "handlelength": 1.2}
        labels = [str(handle.get_label()) for handle in handles]
        legend(side, handles, labels, ncols=3, fontsize=7, columnspacing=1, **below)
        _draw_table(figure.add_axes((0.63, 0.02, 0.351, 0.28)), subject)
    return SoundingPicture(figure, ax, skew, hodograph, subject.report)


def _draw_table(ax: Axes, subject: _Subject) -> None:
    ax.set_axis_off()
    ax.set_ylim(10, 0)
    report = subject.report

    def row(y: float, name: str, cells: list[str], **style: Any) -> None:
        ax.text(0, y, name, size=7, va="center", **style)
        for x, cell in zip((0.44, 0.57, 0.71, 0.85, 1.0), cells):
            ax.text(x, y, cell, size=7, va="center", ha="right", **style)

    row(0.4, "Parcel", ["CAPE", "CIN", "LCL", "LFC", "EL"])
    row(1.2, "", ["J kg⁻¹", "J kg⁻¹", "m", "m", "m"], color=GREY)
    for y, (parcel, name) in enumerate(PARCELS.items()):
        weight = "bold" if parcel == subject.parcel else "normal"
        row(2.3 + 0.9 * y, name, parcel_cells(report[parcel]), weight=weight)
    for y, (name, key, decimals, units) in enumerate(_WIND_ROWS):
        row(5.4 + 0.9 * y, name, ["", "", "", shown(report[key], decimals)])
        ax.text(0.87, 5.4 + 0.9 * y, units, size=7, va="center", color=GREY)
    for rule in (1.75, 4.75):
        ax.axhline(rule, color=GREY, linewidth=0.5)


def _draw_panel(ax: Axes, side: Axes | None, subject: _Subject) -> SoundingPicture:
    """All within the user's axes, so with only the chief indices."""
    skew, report = _draw_skew(ax, subject), subject.report
    ax.set_title(wrapped(subject.title, _TITLE_LETTERS))
    if side is None:
        side = ax.inset_axes((0.52, 0.67, 0.32, 0.32))
        side.tick_params(labelsize=6, direction="in", length=2, pad=1.5)
    else:
        side.set_xlabel("u (m s⁻¹)")
        side.set_ylabel("v (m s⁻¹)")
    hodograph, _ = _draw_winds(side, subject)
    cape, cin, *_ = parcel_cells(report[subject.parcel])
    rows = [
        ("CAPE", cape, "J kg⁻¹"),
        ("CIN", cin, "J kg⁻¹"),
        ("0–6 km shear", shown(report["shear_6km"], 1), "m s⁻¹"),
        ("0–3 km SRH", shown(report["srh_3km"]), "m² s⁻²"),
    ]
    lines = [" ".join(row) for row in rows if row[1] != shown(None)]
    words = "\n".join([f"{PARCELS[subject.parcel]} parcel", *lines])
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    ax.text(0.12, 0.03, words, size=7, transform=ax.transAxes, bbox=box, zorder=1.9)
    return SoundingPicture(figure_of(ax), ax, skew, hodograph, report)
