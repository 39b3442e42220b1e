"""Quantities in time, and the names and units that the keys of their columns stand for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..._tables import Values

UNITS = {
    "ms": "m s⁻¹",
    "k": "K",
    "kg": "kg",
    "kgkg": "kg kg⁻¹",
    "mm": "mm",
    "m": "m",
    "km": "km",
    "s": "s",
    "min": "min",
    "dbz": "dBZ",
    "km2": "km²",
    "s1": "s⁻¹",
    "m2s2": "m² s⁻²",
}

NAMES = {
    "w_max": "Strongest updraft",
    "w_min": "Strongest downdraft",
    "u_max": "Greatest u",
    "u_min": "Least u",
    "v_max": "Greatest v",
    "v_min": "Least v",
    "thp_min": "Coldest θ′",
    "thp_max": "Warmest θ′",
    "thp_min_lowest": "Coldest θ′ on the lowest level",
    "rain_total": "Rain on the ground",
    "rain_mean": "Mean accumulated rain",
    "rain_max": "Greatest accumulated rain",
    "cloud_top": "Cloud top",
    "uh_max": "Greatest updraft helicity",
    "zvort_max_lowest": "Greatest vorticity on the lowest level",
    "cold_pool_area": "Area of the cold pool",
    "cold_pool_depth_mean": "Mean depth of the cold pool",
    "cold_pool_depth_max": "Greatest depth of the cold pool",
    "refl_max": "Greatest reflectivity",
    "qv_mass": "Mass of vapour",
    "qc_mass": "Mass of cloud water",
    "qr_mass": "Mass of rain water",
    "qi_mass": "Mass of cloud ice",
    "qs_mass": "Mass of snow",
    "qg_mass": "Mass of graupel or hail",
    "qc_max": "Most cloud water",
    "qr_max": "Most rain water",
    "qi_max": "Most cloud ice",
    "qs_max": "Most snow",
    "qg_max": "Most graupel or hail",
}


@dataclass(frozen=True)
class Quantity:
    """One run's values of one thing. A NaN is a gap."""

    name: str
    unit: str
    minutes: Values
    values: Values

    @classmethod
    def of_column(cls, key: str, minutes: Values, values: Values) -> Quantity:
        """Its name and unit come from a key such as w_max_ms."""
        stem, _, ending = key.rpartition("_")
        if key.lower() in NAMES or not stem or ending.lower() not in UNITS:
            stem, ending = key, ""
        return cls(NAMES.get(stem.lower(), stem), UNITS.get(ending.lower(), ""), minutes, values)

    def has_values(self) -> bool:
        """Whether it is more than gaps."""
        return not np.isnan(self.values).all()

    def is_zero(self) -> bool:
        """Whether it is only zeros and gaps."""
        return not (np.abs(self.values) > 0).any()
