"""A sounding as a whole page with its table, or within a user's axes."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._style import GREY, legend, styled
from .._text import wrapped
from .hodograph import draw_hodograph
from .report import PARCELS, Sounding, parcel_cells, shown
from .skew import draw_skew

_TITLE_LETTERS = 42  # in a line
_SKEWED: dict[str, Any] = {"projection": "skewx", "rotation": 40}
_WIND_ROWS = [
    ("Shear, 0–1 km", "shear_1km", 1, "m s⁻¹"),
    ("Shear, 0–6 km", "shear_6km", 1, "m s⁻¹"),
    ("Right mover's SRH, 0–1 km", "srh_1km", 0, "m² s⁻²"),
    ("Right mover's SRH, 0–3 km", "srh_3km", 0, "m² s⁻²"),
    ("Precipitable water", "precipitable_water_mm", 1, "mm"),
]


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


def draw_page(figure: Figure, sounding: Sounding) -> tuple[Any, Any]:
    """Gives MetPy's SkewT and Hodograph."""
    figure.set_layout_engine("none")
    with styled(figure):
        title = wrapped(sounding.title, _TITLE_LETTERS)
        height = max(0.8 - 0.032 * title.count("\n"), 0.5)
        ax = figure.add_axes((0.07, 0.145, 0.53, height), **_SKEWED)
        skew = draw_skew(ax, sounding)
        ax.set_aspect("auto")
        ax.set_title(title, size=10.5, weight="bold")
        key = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.085), "ncols": 3, "fontsize": 7}
        handles, labels = ax.get_legend_handles_labels()
        legend(ax, handles, labels, **key)
        side = figure.add_axes((0.675, 0.475, 0.306, 0.47))
        hodograph, marks = draw_hodograph(side, sounding)
        side.set_title("Hodograph")
        side.set_xlabel("u (m s⁻¹)", labelpad=2)
        side.set_ylabel("v (m s⁻¹)", labelpad=0)
        below = {"loc": "upper center", "bbox_to_anchor": (0.44, -0.15), "handlelength": 1.2}
        labels = [str(mark.get_label()) for mark in marks]
        legend(side, marks, labels, ncols=3, fontsize=7, columnspacing=1, **below)
        _draw_table(figure.add_axes((0.63, 0.02, 0.351, 0.28)), sounding)
    return skew, hodograph


def _draw_table(ax: Axes, sounding: Sounding) -> None:
    ax.set_axis_off()
    ax.set_ylim(10, 0)
    report = sounding.report

    def row(y: float, name: str, cells: list[str], **style: Any) -> None:
        ax.text(0, y, name, size=7, va="center", **style)
        for x, cell in zip((0.44, 0.57, 0.71, 0.85, 1.0), cells):
            ax.text(x, y, cell, size=7, va="center", ha="right", **style)

    row(0.4, "Parcel", ["CAPE", "CIN", "LCL", "LFC", "EL"])
    row(1.2, "", ["J kg⁻¹", "J kg⁻¹", "m", "m", "m"], color=GREY)
    for y, (parcel, name) in enumerate(PARCELS.items()):
        weight = "bold" if parcel == sounding.parcel else "normal"
        row(2.3 + 0.9 * y, name, parcel_cells(report[parcel]), weight=weight)
    for y, (name, key, decimals, units) in enumerate(_WIND_ROWS):
        row(5.4 + 0.9 * y, name, ["", "", "", shown(report[key], decimals)])
        ax.text(0.87, 5.4 + 0.9 * y, units, size=7, va="center", color=GREY)
    for rule in (1.75, 4.75):
        ax.axhline(rule, color=GREY, linewidth=0.5)


def draw_panel(ax: Axes, side: Axes | None, sounding: Sounding) -> tuple[Any, Any]:
    """All within the user's axes, so with only the chief indices."""
    skew, report = draw_skew(_skewed(ax), sounding), sounding.report
    ax = skew.ax
    ax.set_title(wrapped(sounding.title, _TITLE_LETTERS))
    if side is None:
        side = ax.inset_axes((0.52, 0.67, 0.32, 0.32))
        side.tick_params(labelsize=6, direction="in", length=2, pad=1.5)
    else:
        side.set_xlabel("u (m s⁻¹)")
        side.set_ylabel("v (m s⁻¹)")
    hodograph, _ = draw_hodograph(side, sounding)
    cape, cin, *_ = parcel_cells(report[sounding.parcel])
    rows = [
        ("CAPE", cape, "J kg⁻¹"),
        ("CIN", cin, "J kg⁻¹"),
        ("0–6 km shear", shown(report["shear_6km"], 1), "m s⁻¹"),
        ("0–3 km SRH", shown(report["srh_3km"]), "m² s⁻²"),
    ]
    lines = [" ".join(row) for row in rows if row[1] != shown(None)]
    words = "\n".join([f"{PARCELS[sounding.parcel]} parcel", *lines])
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    ax.text(0.12, 0.03, words, size=7, transform=ax.transAxes, bbox=box, zorder=1.9)
    return skew, hodograph
