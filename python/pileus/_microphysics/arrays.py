"""A scheme on plain arrays with its own names: pileus/microphysics.h."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._context import Context
from .._errors import InputError, ResultError
from .._library import CData, buffer, call, enum_name, ffi, load, text
from .settings import Settings, arrays_of, c_text, listed, refuse_labels

Floats = NDArray[np.float32]

_DERIVED = ("exner", "density")  # in this order, from the pressure, theta and qv

_library = load("pileus")


def _as_floats(name: str, given: Any, copy: bool) -> Floats:
    refuse_labels(name, given)
    if np.ma.is_masked(given):
        raise InputError(f"{name} has masked values; every value must be present")
    array = np.asarray(given)
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} holds {array.dtype}; it must hold real numbers")
    with np.errstate(over="ignore"):  # the library names the infinity
        return np.require(array.astype(np.float32, order="C", copy=copy), requirements="A")


def check_writable(data: Mapping[str, Any], written: list[str]) -> None:
    for name in written:
        array = data[name]
        if not isinstance(array, np.ndarray) or array.dtype.kind != "f":
            raise InputError(f"{name} must be a NumPy array of floats, to be changed in place")
        repeats = any(step == 0 and length > 1 for step, length in zip(array.strides, array.shape))
        if repeats or not array.flags.writeable:
            raise InputError(f"{name} is read-only or broadcast, so it cannot be changed in place")
    for first, second in combinations(data, 2):
        if {first, second} & {*written} and np.shares_memory(data[first], data[second]):
            raise InputError(f"{first} and {second} share memory, so they cannot change in place")


def write_back(results: Mapping[str, Floats], data: MutableMapping[str, Any]) -> Any:
    """Puts the results into the caller's own arrays, and adds those that it lacks."""
    for name, result in results.items():
        if not np.may_share_memory(data.setdefault(name, result), result):
            data[name][...] = result
    return data


class _Columns:
    """Arrays of one grid, as the library takes them."""

    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        if not 1 <= len(shape) <= 3 or max(shape) >= 2**31:
            raise InputError(
                f"theta has the shape {shape}; it must be (z, y, x), (z, x) or (z,), with fewer "
                "than 2**31 cells along each"
            )
        self.shape, self.settings = shape, settings
        self.info = {text(info.name): info for info in arrays_of(str(settings.scheme))}
        self.roles = {n: enum_name("pileus_array_role", i.role) for n, i in self.info.items()}
        self.arrays: dict[str, Floats] = {}

    def shape_of(self, name: str) -> tuple[int, ...]:
        return self.shape[1:] if self.info[name].by_column else self.shape

    def call(self, function: CData, before: list[object], after: list[object]) -> None:
        """Calls function(*before, grid, fields, settings, *after)."""
        nz, ny, nx = self.shape[:1] + (1,) * (3 - len(self.shape)) + self.shape[1:]
        grid = ffi.new("pileus_grid *", _library.pileus_grid_netcdf(nx, ny, nz, 0))
        pairs = [(c_text(name), buffer(array)) for name, array in self.arrays.items()]
        arrays = ffi.new("pileus_array[]", pairs)
        fields = ffi.new("pileus_microphysics_fields *", [arrays, len(pairs)])
        settings, _held = self.settings.to_c()
        call(function, *before, grid, fields, settings, *after)

    def check(self) -> None:
        self.call(_library.pileus_microphysics_check, [], [])

    def take(self, data: Mapping[str, Any], inplace: bool) -> None:
        self.arrays = {name: np.empty(0, np.float32) for name in data if name not in self.info}
        self.check()  # the library says what is wrong with those names, or with the settings
        for name, given in data.items():
            if self.roles[name] == "RATE":  # those are of earlier steps
                continue
            array = _as_floats(name, given, copy=self.roles[name] != "FIXED" and not inplace)
            if array.shape != self.shape_of(name):
                raise InputError(
                    f"{name} has the shape {array.shape}, and must have {self.shape_of(name)}, as "
                    f"theta has {self.shape}"
                )
            self.arrays[name] = array
        self.check()

    def complete(self, notices: list[str]) -> None:
        """Adds what a step needs and what is asked for."""
        lacking = {name: role for name, role in self.roles.items() if name not in self.arrays}
        numbers = [name for name in lacking if self.info[name].mass]
        masses = [n for n, role in lacking.items() if role == "ADVANCED" and n not in numbers]
        for name, role in lacking.items():
            is_asked = self.settings.rates if role == "RATE" else self.settings.diagnostics
            if role in ("FIXED", "ADVANCED") or self.info[name].by_column or is_asked:
                self.arrays[name] = np.zeros(self.shape_of(name), np.float32)
        for name in [*_DERIVED, *numbers]:
            if name in lacking:
                self.call(_library.pileus_microphysics_supply, [], [c_text(name)])
        if lacking.keys() & _DERIVED:
            self.check()
        if masses:
            notices.append(f"there is no {', '.join(masses)}; starting from zero")
        if numbers:
            notices.append(f"there is no {', '.join(numbers)}; they are made from the masses")

    def notice_imbalance(self, notices: list[str]) -> None:
        """As the command does. Pressures in hPa, or layers in km, are each possible values."""
        first = (slice(None),) + (slice(1),) * (len(self.shape) - 1)
        p, density, dz = (
            self.arrays[n][first].ravel() for n in ("pressure", "density", "thickness")
        )
        layers = 9.81 * density * dz
        fall, weight = -np.diff(p).sum(), (layers[1:] + layers[:-1]).sum() / 2
        if fall > 0 and not weight / 3 <= fall <= 3 * weight:
            notices.append(
                f"the pressure falls by {fall:.4g} Pa up the first column, whose air weighs "
                f"{weight:.4g} Pa; see that pressure is in Pa and thickness in m"
            )

    def advance(self, context: Context) -> None:
        made = ffi.new("pileus_microphysics_state **")
        try:
            self.call(_library.pileus_microphysics_state_create, [context.pointer], [made])
            for steps in self.settings.rounds(self.arrays["theta"].size):
                call(_library.pileus_microphysics_state_advance, made[0], steps)
            call(_library.pileus_microphysics_state_fetch, made[0])
        finally:
            _library.pileus_microphysics_state_destroy(made[0])
        if self.settings.steps == 0:
            self.call(_library.pileus_microphysics_diagnose, [context.pointer], [])

    def results(self) -> dict[str, Floats]:
        """Checks them, and turns what each process has moved into its mean rate."""
        seconds = float(np.float32(self.settings.dt)) * max(self.settings.steps, 1)
        results = {n: array for n, array in self.arrays.items() if self.roles[n] != "FIXED"}
        for name, array in results.items():
            if self.roles[name] == "RATE":
                np.divide(array, seconds, out=array, dtype=np.float64, casting="same_kind")
            elif not np.isfinite(array).all():
                raise ResultError(f"the steps left NaN or an infinity in {name}")
        return results


def step(data: Any, settings: Settings, context: Context, inplace: bool) -> Any:
    """What was derived is left out of the result, as it would not follow a later edit of that."""
    missing = [name for name in ("theta", "qv", "pressure", "thickness") if name not in data]
    if missing:
        raise InputError(f"there is no {', '.join(missing)}, which the microphysics needs")
    if settings.scheme is None:
        first = next(listed(_library.pileus_scheme_at, "pileus_scheme_info"))
        settings = replace(settings, scheme=text(first.name))
    columns = _Columns(np.shape(data["theta"]), settings)
    columns.take(data, inplace)
    given = dict(columns.arrays)
    if inplace:
        check_writable(data, [name for name in given if columns.roles[name] != "FIXED"])
    columns.complete(context.notices)
    columns.notice_imbalance(context.notices)
    columns.advance(context)
    results = columns.results()
    if not inplace:
        return {**given, **results}
    for rate in data.keys() - given.keys():
        del data[rate]
    return write_back(results, data)
