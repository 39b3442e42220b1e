"""The units that a user's file may state in place of WRF's."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from ._errors import InputError

if TYPE_CHECKING:
    import xarray as xr

# Spellings are without blanks and marks. Degrees Celsius would suggest a temperature, which T is not.
_FACTORS = {
    "K": {1.0: "k kelvin kelvins degk degreek degreesk degreekelvin degreeskelvin"},
    "Pa": {
        1.0: "pa pascal pascals nm-2 n/m2",
        1e2: "hpa hectopascal hectopascals mb mbar millibar millibars",
        1e3: "kpa kilopascal kilopascals",
    },
    "m s-1": {1.0: "ms-1 m/s m/sec meter/second meters/second metre/second"},
    "m2 s-2": {
        1.0: "m2s-2 m2/s2 jkg-1 j/kg meter2/second2 joule/kilogram",
        9.81: "m gpm meter meters metre metres",
        98.1: "dam gpdam",
        9810.0: "km kilometer kilometre",
    },
    "mm": {
        1.0: "mm millimeter millimeters millimetre millimetres kgm-2 kg/m2 kilogram/meter2",
        10.0: "cm centimeter centimetre",
        25.4: "in inch inches",
        1e3: "m meter meters metre metres",
    },
    "kg kg-1": {
        1.0: "kgkg-1 kg/kg gg-1 g/g dimensionless kilogram/kilogram",
        1e-3: "gkg-1 g/kg gram/kilogram",
    },
}


def factor(variable: xr.DataArray, usual: str) -> float:
    """What turns the variable into WRF's usual units, in which it is taken to be if it has none."""
    stated = str(
        variable.attrs.get("units") or getattr(variable.data, "units", "")
    )  # as MetPy's has
    simple = re.sub(r"[\s^*(){}\[\]$_.]", "", stated).lower()
    if simple in ("", "1", "-", "none", "unknown"):
        return 1.0
    for value, spellings in _FACTORS[usual].items():
        if simple in spellings.split():
            return value
    raise InputError(f"{variable.name} is in {stated!r}, which cannot be turned into {usual}")


def magnitude(values: Any, units: str) -> Any:
    """A quantity of MetPy's as numbers in those units. Anything else is left as it is."""
    try:
        return values.m_as(units) if hasattr(values, "m_as") else values
    except (TypeError, ValueError) as error:
        raise InputError(f"{values.units} cannot be turned into {units}") from error
