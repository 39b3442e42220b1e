"""A scheme on a dataset with WRF's variables: pileus/wrf.h."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray

from .._context import Context
from .._errors import InputError
from .._library import CData, buffer, call, enum_name, ffi, load, text
from .arrays import check_writable, write_back
from .settings import Settings, arrays_of, c_text, listed, refuse_labels
from .source import described

PARAMETERS = "PILEUS_PARAMETERS"  # the attribute that lists those that were not the defaults

# They describe the stored values, which the results replace.
_OF_STORED_VALUES = {"_FillValue", "_Unsigned", "missing_value", "scale_factor", "add_offset"}
_OF_STORED_VALUES |= {"valid_range", "valid_min", "valid_max", "actual_range"}

_AXES = ("other", "time", "z", "y", "x")  # in the order of a result's values

_library = load("pileus_storm")


@dataclass
class Outcome:
    """What the steps make of a dataset."""

    results: dict[str, xarray.Variable] = field(default_factory=dict)
    outdated: list[Hashable] = field(default_factory=list)
    attributes: dict[str, object] = field(default_factory=dict)
    title: str = ""


def _axis_named(dimension: Hashable) -> str:
    return enum_name("pileus_wrf_axis", _library.pileus_wrf_axis_named(c_text(dimension))).lower()


def _axes_of(dataset: xarray.Dataset) -> dict[Hashable, str]:
    """The axis of each of the fields' dimensions, in the order of the vapour's.

    Columns and times are independent, so any other dimension may stand in for one that is absent.
    """
    names = [name for name in ("QVAPOR", "T", "T_2", "THM", "THM_2") if name in dataset.variables]
    axes = {d: _axis_named(d) for name in names for d in dataset.variables[name].dims}
    absent = [axis for axis in ("time", "y", "x") if axis not in axes.values()]
    of_a_study = dataset["folder"].dims if "folder" in dataset.coords else ()  # schemes may differ
    for dimension, axis in axes.items():
        if axis == "other" and dataset.sizes[dimension] != 1:
            if not absent or dimension in of_a_study:
                raise InputError(
                    f"the fields have the dimension {dimension!r}, which is none of time, z, y and "
                    "x or of WRF's names for them; select one index of it, or rename it"
                )
            axes[dimension] = absent.pop()
    return axes


def _as_its_own_file(dataset: xarray.Dataset) -> xarray.Dataset:
    """A study's member has its varied keys as coordinates, and NaN for other schemes' fields."""
    keys = {str(n).upper(): c.values for n, c in dataset.coords.items() if c.ndim == 0}
    if "MP_PHYSICS" in keys:
        schemes = listed(load("pileus").pileus_scheme_at, "pileus_scheme_info")
        names = {text(array.wrf_name) for s in schemes for array in arrays_of(text(s.name))}
        dataset = dataset.drop_vars(
            [n for n in dataset if n in names and dataset[n].isnull().all()]
        )
    return dataset.assign_attrs({**keys, **dataset.attrs})


@contextmanager
def _state_at(time: int, source: CData, settings: Settings, context: Context) -> Iterator[CData]:
    chosen, _held = settings.to_c()
    request = ffi.new(
        "pileus_wrf_request *", [chosen[0], time, bool(settings.diagnostics), bool(settings.rates)]
    )
    made = ffi.new("pileus_wrf_state **")
    try:
        call(_library.pileus_wrf_create, context.pointer, source, request, made)
        yield made[0]
    finally:
        _library.pileus_wrf_destroy(made[0])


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


def _unfilled(result: CData, dataset: xarray.Dataset, axes: dict[Hashable, str]) -> xarray.Variable:
    """With its dimensions in the library's order."""
    dimensions = [d for d in axes if not (result.by_column and axes[d] == "z")]
    dimensions.sort(key=lambda dimension: _AXES.index(axes[dimension]))
    attributes = {"description": text(result.description), "units": text(result.units)}
    if result.to:
        attributes.update({"from": text(getattr(result, "from")), "to": text(result.to)})
    values = np.empty([dataset.sizes[d] for d in dimensions], np.int32 if result.is_count else "f")
    return xarray.Variable(dimensions, values, attributes)


def _read_result(state: CData, index: int, values: np.ndarray[Any, Any]) -> None:
    floats = values.view(np.float32)
    call(_library.pileus_wrf_read_result, state, index, buffer(floats))
    if values.dtype != np.float32:
        values[...] = np.rint(floats)


def advance(
    dataset: xarray.Dataset, settings: Settings, context: Context, only: str | None = None
) -> Outcome:
    """Steps each time of the dataset by itself. `only` names the one result that is wanted."""
    axes, own, outcome = _axes_of(dataset), _as_its_own_file(dataset), Outcome()
    times = next((dataset.sizes[d] for d, axis in axes.items() if axis == "time"), 1)
    stand_ins = {d: axis for d, axis in axes.items() if _axis_named(d) != axis}
    with described(own, stand_ins, context.notices) as source:
        for time in range(max(times, 1)):  # the library refuses a dataset with none
            with _state_at(time, source, settings, context) as state:
                info = _library.pileus_wrf_get_info(state)
                for steps in settings.rounds(info.nx * info.ny * info.nz):
                    call(_library.pileus_wrf_advance, state, steps)
                results = listed(_library.pileus_wrf_result_at, "pileus_wrf_result", state)
                for index, result in enumerate(results):
                    if only in (None, name := text(result.name)):
                        if time == 0:
                            outcome.results[name] = _unfilled(result, dataset, axes)
                        values = outcome.results[name].data.reshape(times, -1)[time]
                        _read_result(state, index, values)
                kept = [n for n in own.variables if _library.pileus_wrf_keeps(state, c_text(n))]
                outcome.attributes, outcome.title = _record(info, settings), text(info.scheme.title)
    outcome.outdated = [n for n in dataset.variables if n not in kept and n not in outcome.results]
    for name, variable in outcome.results.items():
        outcome.results[name] = variable.transpose(*axes, missing_dims="ignore")
    return outcome


def step(
    dataset: xarray.Dataset, settings: Settings, context: Context, inplace: bool
) -> xarray.Dataset:
    """The results take the place of the dataset's variables, whose arrays stay as they are."""
    outcome = advance(dataset, settings, context)
    if dataset.attrs.get(PARAMETERS) and not settings.parameters:
        context.notices.append(
            f"the dataset was made with {dataset.attrs[PARAMETERS]}; these steps take the "
            "defaults, as no parameter is given"
        )
    after = dataset if inplace else dataset.copy()
    for name, result in outcome.results.items():
        if name in after.variables and "to" not in result.attrs:  # a rate may be another's
            own = {k: v for k, v in after[name].attrs.items() if k not in _OF_STORED_VALUES}
            result.attrs = {**result.attrs, **own, "units": result.attrs["units"]}
    for outdated in outcome.outdated:
        del after[outdated]
    after.update(outcome.results)
    kept = {name: value for name, value in after.attrs.items() if name != PARAMETERS}
    after.attrs = {**kept, **outcome.attributes}
    return after


def _dataset_of(arrays: Mapping[str, Any]) -> xarray.Dataset:
    """WRF's variables in WRF's order of axes, with the dimensions that their shapes imply."""
    shape = np.shape(arrays["QVAPOR"])
    if not 1 <= len(shape) <= 4:
        raise InputError(f"QVAPOR has the shape {shape}; it must be (time, z, y, x) or a part")
    axes = [["z"], ["z", "x"], ["z", "y", "x"], ["time", "z", "y", "x"]][len(shape) - 1]
    sizes = {**dict(zip(axes, shape)), "z_stag": shape[axes.index("z")] + 1}
    faces, surface = [a + "_stag" if a == "z" else a for a in axes], [a for a in axes if a != "z"]
    known = {tuple(sizes[axis] for axis in names): names for names in (axes, faces, surface)}
    variables = {}
    for name, given in arrays.items():
        refuse_labels(name, given)
        unknown = [f"{name}_{axis}" for axis in range(np.ndim(given))]
        variables[name] = (known.get(np.shape(given), unknown), given)
    return xarray.Dataset(variables)


def step_arrays(data: Any, settings: Settings, context: Context, inplace: bool) -> Any:
    """On a dict of WRF's variables."""
    dataset = _dataset_of(data)
    outcome = advance(dataset, settings, context)
    results = {name: variable.values for name, variable in outcome.results.items()}
    if not inplace:
        kept = dataset.drop_vars(outcome.outdated).variables
        return {**{name: variable.values for name, variable in kept.items()}, **results}
    check_writable(data, [name for name in results if name in data])
    for name in outcome.outdated:
        del data[name]
    return write_back(results, data)
