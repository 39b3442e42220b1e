"""A scheme on a dataset with WRF's variables: pileus/wrf.h."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import xarray

from .._context import Context
from .._errors import InputError
from .._library import CData, call, ffi, load, text
from .settings import Settings, c_text, listed
from .source import Source

PARAMETERS = "PILEUS_PARAMETERS"  # the attribute that lists those that were not the defaults

# They describe the stored values, which the results replace.
_OF_STORED_VALUES = {"_FillValue", "_Unsigned", "missing_value", "scale_factor", "add_offset"}
_OF_STORED_VALUES |= {"valid_range", "valid_min", "valid_max", "actual_range"}

_TIME, _Z, _Y, _X = "PILEUS_WRF_TIME", "PILEUS_WRF_Z", "PILEUS_WRF_Y", "PILEUS_WRF_X"


@dataclass
class Outcome:
    """What the steps make of a dataset."""

    results: dict[str, xarray.Variable] = field(default_factory=dict)  # as (time, z, y, x)
    outdated: list[Hashable] = field(default_factory=list)
    attributes: dict[str, object] = field(default_factory=dict)
    title: str = ""
    notices: list[str] = field(default_factory=list)


def _axis_of(dimension: Hashable) -> str:
    axis = load("pileus_storm").pileus_wrf_axis_named(c_text(dimension))
    return str(ffi.string(ffi.cast("pileus_wrf_axis", axis)))


def _dimensions(dataset: xarray.Dataset) -> dict[str, Hashable]:
    """The fields' dimensions by their axes, in the order of the vapour's."""
    names = [name for name in ("QVAPOR", "T", "T_2", "THM", "THM_2") if name in dataset.variables]
    dimensions: dict[str, Hashable] = {}
    for dimension in (d for name in names for d in dataset.variables[name].dims):
        axis = _axis_of(dimension)
        if axis not in (_TIME, _Z, _Y, _X) and dataset.sizes[dimension] != 1:
            raise InputError(
                f"the fields have the dimension {dimension!r}, which is none of time, z, y and x "
                f"or of WRF's names for them; select one index of it, or rename it"
            )
        dimensions.setdefault(axis if axis in (_TIME, _Z, _Y, _X) else str(dimension), dimension)
    return dimensions


def _as_its_own_file(dataset: xarray.Dataset) -> xarray.Dataset:
    """A study's member has its varied keys as coordinates, and NaN for other schemes' fields."""
    keys = {str(n).upper(): c.values for n, c in dataset.coords.items() if c.ndim == 0}
    if "MP_PHYSICS" in keys:
        fields = [name for name in dataset if name in _wrf_names()]
        dataset = dataset.drop_vars([name for name in fields if dataset[name].isnull().all()])
    return dataset.assign_attrs({**keys, **dataset.attrs})


@cache
def _wrf_names() -> set[str]:
    library = load("pileus")
    return {
        text(array.wrf_name)
        for scheme in listed(library.pileus_scheme_at, "pileus_scheme_info")
        for array in listed(library.pileus_scheme_array, "pileus_array_info", scheme.name)
    }


@contextmanager
def _state_at(time: int, source: Source, settings: Settings, context: Context) -> Iterator[CData]:
    library = load("pileus_storm")
    step, _held = settings.to_c()
    request = ffi.new(
        "pileus_wrf_request *", [step[0], time, bool(settings.diagnostics), bool(settings.rates)]
    )
    made = ffi.new("pileus_wrf_state **")
    try:
        source.call(library.pileus_wrf_create, context.pointer, source.pointer, request, made)
        yield made[0]
    finally:
        library.pileus_wrf_destroy(made[0])


def _record(info: CData, settings: Settings) -> dict[str, object]:
    """The global attributes of the command's output."""
    attributes: dict[str, object] = {"MP_PHYSICS": np.int32(info.scheme.mp_physics)}
    if info.scheme.hail_key:
        attributes[text(info.scheme.hail_key).upper()] = np.int32(info.hail)
    if text(info.parameters):
        attributes[PARAMETERS] = text(info.parameters)
    attributes["PILEUS_DT"] = np.float32(settings.dt)
    attributes["PILEUS_STEPS"] = np.int32(settings.steps)
    attributes["PILEUS_CONSERVE"] = np.int32(settings.conserve)
    return attributes


def _unfilled(result: CData, info: CData, times: int) -> xarray.Variable:
    sizes = {_TIME: times, _Z: info.nz, _Y: info.ny, _X: info.nx}
    if result.by_column:
        del sizes[_Z]
    attributes = {"description": text(result.description), "units": text(result.units)}
    if result.to:
        attributes.update({"from": text(getattr(result, "from")), "to": text(result.to)})
    values = np.empty(tuple(sizes.values()), np.int32 if result.is_count else np.float32)
    return xarray.Variable(tuple(sizes), values, attributes)


def _read_result(source: Source, state: CData, index: int, values: np.ndarray[Any, Any]) -> None:
    floats = values.view(np.float32)
    read = load("pileus_storm").pileus_wrf_read_result
    source.call(read, state, index, ffi.from_buffer("float[]", floats))
    if values.dtype != np.float32:
        values[...] = np.rint(floats)


def step(
    dataset: xarray.Dataset,
    settings: Settings,
    context: Context,
    is_wanted: Callable[[str], bool] = lambda name: True,
) -> Outcome:
    """Steps each time of the dataset by itself."""
    dimensions, own = _dimensions(dataset), _as_its_own_file(dataset)
    library, source, outcome = load("pileus_storm"), Source(own), Outcome()
    times = dataset.sizes[dimensions[_TIME]] if _TIME in dimensions else 1
    for time in range(max(times, 1)):  # the library refuses a dataset with none
        with _state_at(time, source, settings, context) as state:
            info = library.pileus_wrf_get_info(state)
            for steps in settings.rounds(info.nx * info.ny * info.nz):
                call(library.pileus_wrf_advance, state, steps)
            results = listed(library.pileus_wrf_result_at, "pileus_wrf_result", state)
            for index, result in enumerate(results):
                if is_wanted(name := text(result.name)):
                    if time == 0:
                        outcome.results[name] = _unfilled(result, info, times)
                    _read_result(source, state, index, outcome.results[name].data[time])
            outcome.outdated = [
                name
                for name in dataset
                if name not in own or not library.pileus_wrf_keeps(state, c_text(name))
            ]
            outcome.attributes, outcome.title = _record(info, settings), text(info.scheme.title)
    outcome.results = {n: _laid_out(v, dimensions) for n, v in outcome.results.items()}
    outcome.notices = list(dict.fromkeys(source.notices))
    return outcome


def _laid_out(result: xarray.Variable, dimensions: dict[str, Hashable]) -> xarray.Variable:
    """A view with the dataset's own dimensions."""
    axes = [axis for axis in dimensions if axis != _Z or _Z in result.dims]
    present = result.isel({axis: 0 for axis in result.dims if axis not in axes})
    values = present.transpose(*(axis for axis in axes if axis in present.dims)).data
    added = tuple(place for place, axis in enumerate(axes) if axis not in present.dims)
    names = [dimensions[axis] for axis in axes]
    return xarray.Variable(names, np.expand_dims(values, added), result.attrs)


def apply(outcome: Outcome, dataset: xarray.Dataset) -> None:
    """Gives the dataset the results in place of its variables, whose arrays stay as they are."""
    for name, result in outcome.results.items():
        if name in dataset.variables and "to" not in result.attrs:  # a rate may be another's
            own = {k: v for k, v in dataset[name].attrs.items() if k not in _OF_STORED_VALUES}
            result.attrs = {**result.attrs, **own, "units": result.attrs["units"]}
    for outdated in outcome.outdated:
        if outdated not in outcome.results:
            del dataset[outdated]
    dataset.update(outcome.results)
    kept = {name: value for name, value in dataset.attrs.items() if name != PARAMETERS}
    dataset.attrs = {**kept, **outcome.attributes}
