"""The units that a user's file may state in place of WRF's."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ._errors import InputError

if TYPE_CHECKING:
    import xarray as xr

GRAVITY = 9.81  # m s-2, as in WRF
BASE_THETA = 300.0  # K, which WRF takes off T


def factor(variable: xr.DataArray, usual: str) -> float:
    """What turns the variable into WRF's usual units, in which it is taken to be if it has none."""
    # MetPy keeps the units with the values, which are read only if there is no attribute.
    stated = str(variable.attrs.get("units") or getattr(variable.data, "units", ""))
    if stated in ("", "1", usual):  # pileus.open gives "1" to a variable that has none
        return 1.0
    from ._library import load  # so that most pictures do not wait for it

    spelled = stated.encode(errors="replace")
    value: float = load("pileus_storm").pileus_wrf_units_factor(spelled, usual.encode())
    if math.isnan(value):
        raise InputError(f"{variable.name} is in {stated!r}, which cannot be turned into {usual}")
    return value


def magnitude(values: Any, units: str) -> Any:
    """A quantity of MetPy's as numbers in those units. Anything else is left as it is."""
    try:
        return values.m_as(units) if hasattr(values, "m_as") else values
    except (TypeError, ValueError) as error:
        raise InputError(f"{values.units} cannot be turned into {units}") from error
