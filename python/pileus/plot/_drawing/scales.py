"""Colour scales, in bands between round numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import BoundaryNorm, Colormap, ListedColormap, to_rgba_array
from matplotlib.ticker import FixedLocator

from .._history.fields import raised
from .._history.frames import Array
from .._history.recipes import Palette

# A band for each 5 dBZ from 5 to 75
RADAR = (
    "#d5e8f2 #a3cbe5 #6aa5d2 #3f8fa8 #4aa96c #93c954 #f4e657 "
    "#f9b53b #f07f29 #db3b23 #a5141f #74103f #b548b0 #e6b3ec"
)
# These darken all the way, so they also read in grey.
RAIN = "#f1f7d0 #c5e6b4 #7fcbb6 #3fa9c1 #2676b4 #2b4397 #2c1259"
AMOUNT = "#fdf2c0 #fbcb74 #f4954e #df5a4b #ad305f #6d1f6b #2b1347"
NEGATIVE = "#dcebf4 #9cc8e2 #549bc9 #2668ab #0b2f66"
POSITIVE = "#fde3d2 #f6ae8b #df6e53 #b5212e #660520"
NO_VALUE = "#bdbdbd"
WHITE = np.ones(4)

COLOURS = 256
MOST_BANDS, BANDS_A_SIGN = 16, 12
MOST_KELVINS = 12.0  # an overshooting top may be 40 K colder than its surroundings
SLACK = 1e-6  # of a step: what rounding may have added to a bound


def round_step(least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return power * next(digit for digit in (1, 2, 5, 10) if least / power - SLACK <= digit)


def number_text(value: float, form: str = ".6g") -> str:
    return format(value + 0.0, form).replace("-", "−")


@dataclass(frozen=True)
class Scale:
    """`colours` has one below the first level, one for each band, and one above the last."""

    levels: Array
    colours: Array
    extend: str = "neither"

    def colormap(self) -> Colormap:
        """It has as many entries as matplotlib's own, so that one of those can take its place."""
        under, *bands, over = map(tuple, self.colours)
        entries = [bands[round(place)] for place in np.linspace(0, len(bands) - 1, COLOURS)]
        return ListedColormap(entries).with_extremes(under=under, over=over, bad=NO_VALUE)

    def norm(self) -> BoundaryNorm:
        return BoundaryNorm(self.levels, COLOURS)

    def ticks(self, most: int) -> Array:
        """Every level, or evenly spaced ones that include zero."""
        return np.array(FixedLocator(list(self.levels), nbins=most).tick_values(0, 0))

    def labels(self, ticks: Array, unit: str) -> tuple[list[str], str]:
        """Of the ticks, and the unit, which takes the power of ten of large or small numbers."""
        size = np.abs(self.levels).max()
        power = 0 if 0.01 <= size < 2e5 else 3 * math.floor(math.log10(size) / 3 + SLACK)
        texts = [number_text(tick / 10.0**power, ".10g") for tick in ticks]
        return texts, f"10{raised(f'e{power}')[1:]} {unit}".strip() if power else unit


def _ramp(stops: str, shares: Array) -> Array:
    colours = to_rgba_array(stops.split())
    places = np.linspace(0, 1, len(colours))
    return np.transpose([np.interp(shares, places, channel) for channel in colours.T])


def covering(low: float, high: float, most: int) -> Array:
    """Even, round levels from below `low` to above `high`."""
    size = max(abs(low), abs(high))
    if size < 1e-30:
        low, high = 0.0, 1.0
    elif high - low < 1e-7 * size:
        low, high = low - 0.05 * size, high + 0.05 * size
    step = round_step((high - low) / most)
    return step * np.arange(math.floor(low / step + SLACK), math.ceil(high / step - SLACK) + 1)


def _signed_levels(low: float, high: float) -> Array:
    reach = max(-low, high)
    step = round_step((reach if reach > 1e-30 else 1.0) / BANDS_A_SIGN)
    return step * np.arange(math.floor(min(low / step, -1)), math.ceil(max(high / step, 1)) + 1)


def _amount_levels(low: float, high: float) -> Array:
    """Values that start from nothing leave the picture white where there is next to none."""
    levels = covering(0.0 if abs(low) < 0.02 * high else low, high, MOST_BANDS)
    if levels[0] == 0:
        levels[0] = 0.1 * levels[1]
    return levels


def _rain_levels(most: float) -> Array:
    """Three decades, with closer levels in the highest."""
    split = round_step(0.1 * most)
    decades = 10.0 ** (math.floor(math.log10(split)) + np.arange(-2, 3))
    coarse = np.outer(decades, [1, 2, 5]).ravel()
    fine = np.outer(decades, [1, 1.5, 2, 3, 4, 5, 7.5]).ravel()
    levels = np.append(
        coarse[(coarse > 0.0099 * split) & (coarse < 1.01 * split)], fine[fine > 1.01 * split]
    )
    return levels[: np.searchsorted(levels, (1 - SLACK) * most) + 1]


def _signed_colours(levels: Array, is_extended: bool) -> Array:
    """Equal sizes get equal depths of colour, even where one sign reaches further."""
    step = levels[1] - levels[0]
    middles = np.append(levels - step / 2, levels[-1] + step / 2)
    steps = np.floor(np.abs(middles) / step)
    shares = (steps - 1) / max(np.abs(levels).max() / step + is_extended - 2, 1)
    colours = np.where(middles[:, None] < 0, _ramp(NEGATIVE, shares), _ramp(POSITIVE, shares))
    return np.where(steps[:, None] == 0, WHITE, colours)


def _darkening(stops: str, levels: Array, has_pointed_end: bool) -> Array:
    shares = np.arange(len(levels)) / max(len(levels) - 2 + has_pointed_end, 1)
    return np.vstack([WHITE, _ramp(stops, shares)])


def _fitting(palette: Palette, low: float, high: float) -> str:
    if palette != "values" and not (palette == "rain" and low < 0 and high <= 0):
        return palette
    near_zero = 0.02 * (high - low)
    if low < 0 and high < -near_zero:
        return "negative"
    return "signed" if low < 0 and -low > near_zero else "amount"


def _usual_levels(kind: str, low: float, high: float) -> Array:
    if kind == "radar":
        return np.arange(5.0, 76.0, 5.0)
    if kind == "rain":
        return _rain_levels(max(high, 0.1))
    if kind == "amount":
        return _amount_levels(low, high)
    if kind == "negative":
        return covering(low, high, MOST_BANDS)
    if kind == "warmth":
        low, high = np.clip([low, high], -MOST_KELVINS, MOST_KELVINS)
    if kind == "difference":
        low, high = min(low, -high), max(high, -low)
    return _signed_levels(low, high)


def choose_scale(
    palette: Palette, values: Sequence[float], wanted: Sequence[float] | None = None
) -> Scale:
    """For values between two extremes. A wanted range gives the first and last levels."""
    low, high = wanted or (values if values[0] <= values[1] else (0.0, 0.0))
    kind = _fitting(palette, low, high)
    is_signed = kind in ("signed", "warmth", "difference")
    most = 2 * BANDS_A_SIGN if is_signed else MOST_BANDS
    levels = covering(low, high, most) if wanted else _usual_levels(kind, low, high)
    slack = SLACK * (levels[1] - levels[0])
    first, last = wanted or levels[[0, -1]]
    below = bool(values[0] < first - slack) and (bool(wanted) or is_signed)
    above = bool(values[1] > last + slack)
    if is_signed:
        colours = _signed_colours(levels, below or above)
    elif kind == "negative":
        colours = _darkening(NEGATIVE, levels, below)[::-1]
    else:
        stops = {"radar": RADAR, "rain": RAIN, "amount": AMOUNT}[kind]
        # The same echo has the same colour in every picture.
        colours = _darkening(stops, levels, above and (kind != "radar" or bool(wanted)))
    if not above:  # the last level itself belongs to the last band
        colours[-1] = colours[-2]
    if values[0] >= first - slack:
        colours[0] = colours[1]
    levels[[0, -1]] = first, last
    return Scale(levels, colours, ["neither", "min", "max", "both"][below + 2 * above])
