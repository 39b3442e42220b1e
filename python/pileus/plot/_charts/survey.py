"""Statistics from history, with a value for each frame, under the names of stats.csv."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import xarray as xr

from ..._errors import InputError
from .._history.cuts import lowest
from .._history.fields import Box, Field, exists, find, raised
from .._history.frames import Array, Frame, History, Source
from .._request import Progress
from .quantities import Quantity


def _extreme(field: Field, choose: np.ufunc) -> float:
    """Of w on its own faces, as in a run's statistics."""
    tiles = field.tiles(Box.whole(field.frame))
    planes = (plane for tile in tiles for plane in field.planes(tile, field.is_on_faces))
    return float(choose.reduce([choose.reduce(plane, axis=None) for plane in planes]))


_greatest = partial(_extreme, choose=np.fmax)
_least = partial(_extreme, choose=np.fmin)


def _least_on_lowest(field: Field) -> float:
    return float(np.fmin.reduce(lowest(field), axis=None))


def _over_the_ground(field: Field, mean: bool) -> float:
    """The lowest level's values times their cells' areas in km², or their mean."""
    values, frame = lowest(field), field.frame
    areas = np.outer(np.diff(frame.y.faces), np.diff(frame.x.faces))[~np.isnan(values)]
    total = float(values[~np.isnan(values)] @ areas) if areas.size else np.nan
    return total / areas.sum() if mean else total


@dataclass(frozen=True)
class Statistic:
    """How a column of stats.csv follows from a field."""

    field: str
    summary: Callable[[Field], float] = _greatest
    factor: float = 1.0  # from the field's unit to the column's


STATISTICS = {
    "w_max_ms": Statistic("W"),
    "w_min_ms": Statistic("W", _least),
    "thp_max_k": Statistic("THETA_PERT"),
    "thp_min_k": Statistic("THETA_PERT", _least),
    "thp_min_lowest_k": Statistic("THETA_PERT", _least_on_lowest),
    "rain_max_mm": Statistic("RAIN"),
    "rain_mean_mm": Statistic("RAIN", partial(_over_the_ground, mean=True)),
    "rain_total_kg": Statistic("RAIN", partial(_over_the_ground, mean=False), 1e6),  # mm km²
    "refl_max_dbz": Statistic("REFL_10CM"),
    "qc_max_kgkg": Statistic("QCLOUD", factor=1e-3),
    "qr_max_kgkg": Statistic("QRAIN", factor=1e-3),
    "qi_max_kgkg": Statistic("QICE", factor=1e-3),
    "qs_max_kgkg": Statistic("QSNOW", factor=1e-3),
    "qg_max_kgkg": Statistic("QGRAUP", factor=1e-3),
}


def survey(source: Source, keys: Sequence[str], progress: Progress) -> dict[str, Quantity]:
    """Those of the quantities that the frames allow. A field's name gives its greatest value."""
    history = History.of(source)
    minutes, first = history.minutes.astype(float), history.frame(0)
    if np.isnan(minutes).any():
        raise InputError(f"{history.name} has neither Times nor XTIME, which a time series needs")
    found, wanted = {}, []
    for key in dict.fromkeys(keys):
        name = find(first, key)
        if name and set(history.data[name].dims) <= {"time"}:  # it is a series already
            found[key] = _of_variable(history.data[name], minutes)
        elif _allows(first, key):
            found[key] = _blank(first, key, minutes)
            wanted.append(key)
    for row in range(len(history) if wanted else 0):
        progress(row, len(history))
        frame = history.frame(row)
        for key in wanted:
            how = _statistic(key)
            found[key].values[row] = how.factor * how.summary(Field(frame, how.field))
    return found


def _of_variable(variable: xr.DataArray, minutes: Array) -> Quantity:
    quantity = Quantity.of_column(str(variable.name), minutes, np.ravel(variable).astype(float))
    unit = str(variable.attrs.get("units", "1"))
    return quantity if unit == "1" else replace(quantity, unit=raised(unit))


def _statistic(key: str) -> Statistic:
    return STATISTICS.get(key.lower(), Statistic(key))


def _allows(frame: Frame, key: str) -> bool:
    needs_base = key.lower().startswith("thp_")  # a real case has none
    return exists(frame, _statistic(key).field) and (frame.is_idealised or not needs_base)


def _blank(frame: Frame, key: str, minutes: Array) -> Quantity:
    quantity = Quantity.of_column(key, minutes, np.full(len(minutes), np.nan))
    if key.lower() in STATISTICS:
        return quantity
    field = Field(frame, key)
    return replace(quantity, name=f"{field.name}, maximum", unit=field.unit)
