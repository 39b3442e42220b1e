"""The skew-T of a sounding, on MetPy's SkewT."""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator
from metpy.plots import SkewT
from metpy.units import units

from .._style import GREY
from .report import PARCELS, Report, Sounding, Table, table_of

RED, GREEN, ORANGE, BLUE = "#c9281e", "#00875f", "#f0a030", "#3d8fd1"
_TOP_HPA, _BOTTOM_HPA = 100.0, 1050.0
_BARBS = 26  # at most, evenly up the chart
_HEIGHTS_KM = (0, 1, 3, 6, 9, 12, 15)


def draw_skew(ax: Axes, sounding: Sounding) -> Any:
    """Gives MetPy's SkewT."""
    skew = SkewT(SimpleNamespace(add_subplot=lambda *_, **__: ax))  # it can only ask for new axes
    levels = table_of(sounding.report["levels"])
    _draw_chart(skew, levels, sounding.range)
    _draw_air(skew, levels)
    _draw_parcel(skew, sounding.report, sounding.parcel)
    _draw_barbs(skew, levels)
    ax.set_title("Barbs in knots", loc="right", color=GREY, size=7)
    return skew


def _pressure_at(levels: Table, heights: Any) -> Any:
    return np.exp(np.interp(heights, levels["height_m"], np.log(levels["pressure_hpa"])))


def _fit_temperatures(ax: Axes, levels: Table) -> None:
    """Slides the chart so that the lower air lies right of the middle, and clear of the barbs."""
    is_low = levels["pressure_hpa"] >= 0.6 * levels["pressure_hpa"][0]
    points = np.column_stack([levels["temperature_c"], levels["pressure_hpa"]])[is_low]
    across = (ax.transData - ax.transAxes).transform(points)[:, 0].max()
    left, right = ax.get_xlim()
    degrees = 5 * round((across - np.clip(across, 0.65, 0.78)) * (right - left) / 5)
    ax.set_xlim(left + degrees, right + degrees)


def _draw_chart(skew: Any, levels: Table, temperatures: Sequence[float] | None) -> None:
    ax = skew.ax
    bottom = max(_BOTTOM_HPA, 1.02 * levels["pressure_hpa"][0])
    ax.set_ylim(bottom, _TOP_HPA)
    ax.set_xlim(temperatures or (-35, 50))
    if not temperatures:
        _fit_temperatures(ax, levels)
    ax.yaxis.set_major_locator(FixedLocator([1000, 850, 700, 500, 400, 300, 200, 150, 100]))
    ax.tick_params(axis="y", which="minor", left=False)
    ax.grid(color="#d4d4d4", linewidth=0.5)
    thin = {"linewidths": 0.5, "linestyles": "solid", "alpha": 1, "zorder": 0.6}
    skew.plot_dry_adiabats(np.arange(-60, 200, 10) * units.degC, colors="#ecd9c6", **thin)
    skew.plot_moist_adiabats(np.arange(-20, 41, 5) * units.degC, colors="#cfe0ee", **thin)
    skew.plot_mixing_lines(colors="#a9cdb4", **{**thin, "linestyles": "dotted", "linewidths": 0.7})
    ax.axvline(0, color="#8fa8c0", linewidth=0.7, zorder=0.7)
    ax.set_xlabel("Temperature (°C)")
    ax.set_ylabel("Pressure (hPa)")


def _draw_air(skew: Any, levels: Table) -> None:
    pressure = levels["pressure_hpa"]
    skew.plot(pressure, levels["temperature_c"], color=RED, lw=1.7, label="Temperature", zorder=3)
    skew.plot(pressure, levels["dew_point_c"], color=GREEN, lw=1.7, label="Dew point", zorder=3)
    virtual = levels["virtual_temperature_c"]
    skew.plot(pressure, virtual, color=RED, lw=0.7, ls=(0, (3, 2)), label="Virtual temperature")
    for km in _HEIGHTS_KM:
        at = _pressure_at(levels, 1e3 * km)
        if 1e3 * km <= levels["height_m"][-1] and at > 1.05 * _TOP_HPA:
            _mark(skew.ax, at, (0.0, 0.015), f"{km} km", GREY)


def _mark(ax: Axes, pressure: float, span: tuple[float, float], words: str, colour: str) -> None:
    along = ax.get_yaxis_transform()
    ax.plot(span, [pressure] * 2, color=colour, lw=0.8, transform=along, scalex=False, scaley=False)
    ax.text(span[1] + 0.006, pressure, words, color=colour, size=7, va="center", transform=along)


def _draw_barbs(skew: Any, levels: Table) -> None:
    known = np.isfinite(levels["u"])
    if not known.any():
        return
    rising = -np.log(levels["pressure_hpa"][known])
    step = np.log(_BOTTOM_HPA / _TOP_HPA) / _BARBS
    places = np.arange(rising[0], min(rising[-1], -np.log(1.03 * _TOP_HPA)) + 1e-9, step)
    u, v = (np.interp(places, rising, levels[name][known]) * units("m/s") for name in "uv")
    style = {"length": 5.5, "linewidth": 0.6, "sizes": {"emptybarb": 0.1}}
    skew.plot_barbs(np.exp(-places), u, v, xloc=0.94, plot_units=units.knot, **style)


def _between(ascent: Table, low: float, high: float) -> list[Any]:
    """The pressure, and the virtual temperatures of the air and the parcel, within two heights."""
    heights = ascent["height_m"]
    within = np.concatenate([[low], heights[(heights > low) & (heights < high)], [high]])
    parcel = np.interp(within, heights, ascent["virtual_temperature_c"])
    excess = np.interp(within, heights, ascent["excess_k"])
    return [_pressure_at(ascent, within), parcel - excess, parcel]


def _draw_parcel(skew: Any, report: Report, parcel: str) -> None:
    """By virtual temperature, so that the shaded areas are the CAPE and the CIN of the report."""
    if report["ascents"][parcel] is None:
        return
    ascent, indices = table_of(report["ascents"][parcel]), report[parcel]
    path = ascent["pressure_hpa"], ascent["virtual_temperature_c"]
    skew.plot(*path, color="black", lw=1.0, label=f"{PARCELS[parcel]} parcel (virtual)", zorder=3)
    if indices["lfc_m"] is not None:
        free = _between(ascent, indices["lfc_m"], indices["el_m"] or ascent["height_m"][-1])
        skew.shade_cape(*free, facecolor=ORANGE, alpha=0.35, lw=0, label="CAPE")
    if indices["cin"]:
        held = _between(ascent, indices["origin_m"], indices["lfc_m"])
        skew.shade_cin(*held, facecolor=BLUE, alpha=0.55, lw=0, label="CIN")
    _mark_levels(skew.ax, ascent, indices)


def _mark_levels(ax: Axes, ascent: Table, indices: Report) -> None:
    """Beside the parcel's path. Levels that are too close to tell apart share a mark."""
    marks: list[tuple[float, list[str]]] = []
    for name in ("lcl", "lfc", "el"):
        height = indices[f"{name}_m"]
        if height is not None and marks and height - marks[-1][0] < 350:
            marks[-1][1].append(name.upper())
        elif height is not None:
            marks.append((height, [name.upper()]))
    for height, names in marks:
        pressure, around, parcel = (values[0] for values in _between(ascent, height, height))
        ax.annotate(
            ", ".join(names),
            (max(around, parcel), pressure),
            (14, 0),
            textcoords="offset points",
            size=7,
            va="center",
            arrowprops={"arrowstyle": "-", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 2},
        )
