"""The fields that pictures know by name: what each is made of, and how it is shown."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from ..._units import BASE_THETA, GRAVITY

# "values" leaves the choice to the field's range, and "warmth" is signed but stops at 12 K.
Palette = Literal["values", "radar", "rain", "signed", "warmth", "difference"]

DIAGNOSTICS = (
    "XVORT YVORT ZVORT TILTING STRETCHING BUOYANCY WB_ADV WB_BUOY WB_PGRAD WB_MIX WB_DAMP WB_NUDGE"
)


@dataclass(frozen=True)
class Recipe:
    """A field is `offset` plus `factor` times the sum of its terms."""

    name: str = ""
    unit: str = ""
    palette: Palette = "values"
    terms: tuple[str, ...] = ()
    factor: float = 1.0
    offset: float = 0.0
    any_term_will_do: bool = False
    by_greatest: bool = False  # a map shows each column's greatest, and not the lowest level


def _condensate(name: str, *terms: str) -> Recipe:
    return Recipe(name, "g kg-1", terms=terms, factor=1e3, any_term_will_do=True, by_greatest=True)


def _rain(name: str, *terms: str) -> Recipe:
    return Recipe(name, "mm", "rain", terms, any_term_will_do=True)


RECIPES = {
    "REFL_10CM": Recipe("Reflectivity", "dBZ", "radar", by_greatest=True),
    "REFD_MAX": Recipe("Greatest reflectivity", "dBZ", "radar"),
    "U": Recipe("Wind along x", "m s-1"),
    "V": Recipe("Wind along y", "m s-1"),
    "W": Recipe("Vertical velocity", "m s-1", by_greatest=True),
    "QVAPOR": Recipe("Water vapour", "g kg-1", factor=1e3),
    "QCLOUD": _condensate("Cloud water"),
    "QRAIN": _condensate("Rain water"),
    "QICE": _condensate("Cloud ice"),
    "QSNOW": _condensate("Snow"),
    "QGRAUP": _condensate("Graupel or hail"),
    "QNRAIN": Recipe("Number of raindrops", "kg-1", by_greatest=True),
    "QNICE": Recipe("Number of ice crystals", "kg-1", by_greatest=True),
    "QNSNOW": Recipe("Number of snowflakes", "kg-1", by_greatest=True),
    "QNGRAUPEL": Recipe("Number of graupel or hail particles", "kg-1", by_greatest=True),
    "RAINNC": _rain("Grid-scale precipitation"),
    "SNOWNC": _rain("Snowfall, as water"),
    "GRAUPELNC": _rain("Graupel or hail on the ground, as water"),
    "W_UP_MAX": Recipe("Updraft swath", "m s-1"),
    "WSPD10MAX": Recipe("Surface wind swath", "m s-1"),
    "UP_HELI_MAX": Recipe("Updraft helicity swath", "m2 s-2"),
    **dict.fromkeys(DIAGNOSTICS.split(), Recipe(palette="signed")),
    "CLOUD": _condensate("Cloud water and ice", "QCLOUD", "QICE"),
    "CONDENSATE": _condensate(
        "Cloud and precipitation", "QCLOUD", "QICE", "QRAIN", "QSNOW", "QGRAUP"
    ),
    "RAIN": _rain("Accumulated precipitation", "RAINNC", "RAINC", "RAINSH"),
    "THETA": Recipe("Potential temperature", "K", terms=("T",), offset=BASE_THETA),
    "THETA_PERT": Recipe("θ perturbation", "K", "warmth", ("T",)),
    "PRESSURE": Recipe("Pressure", "hPa", terms=("P", "PB"), factor=0.01),
    "HEIGHT": Recipe("Height", "km", terms=("PH", "PHB"), factor=0.001 / GRAVITY),
}

# WRF's units for the terms of a field that is drawn in these. A file may state others.
TERM_UNITS = {
    "g kg-1": "kg kg-1",
    "hPa": "Pa",
    "km": "m2 s-2",
    "K": "K",
    "mm": "mm",
    "m s-1": "m s-1",
}
ON_GROUND = ("RAIN", "RAINNC", "SNOWNC", "GRAUPELNC", "W_UP_MAX", "UP_HELI_MAX", "WSPD10MAX")
PRECIPITATION = ("QRAIN", "QSNOW", "QGRAUP")


def recipe_for(key: str) -> Recipe:
    """Any other key is a variable as it is. A recipe with no name takes the file's name and unit."""
    recipe = RECIPES.get(key.upper(), Recipe(terms=(key,)))
    return replace(recipe, terms=recipe.terms or (key.upper(),))
