"""A scheme on plain arrays with its own names: pileus/microphysics.h."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._context import Context
from .._errors import InputError, ResultError
from .._library import CData, call, ffi, load, text
from .settings import Settings, c_text, listed, refuse_labels

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class _Field:
    role: str  # FIXED, ADVANCED, TOTAL, OUTPUT or RATE
    by_column: bool
    is_number: bool


def _fields_of(scheme: str) -> dict[str, _Field]:
    """It is empty for a scheme that does not exist, which the first call then refuses."""
    return {
        text(info.name): _Field(
            ffi.string(ffi.cast("pileus_array_role", info.role)).rpartition("_")[2],
            info.by_column,
            bool(info.mass),
        )
        for info in listed(load("pileus").pileus_scheme_array, "pileus_array_info", c_text(scheme))
    }


def _as_floats(name: str, given: Any, copy: bool) -> Floats:
    refuse_labels(name, given)
    if np.ma.is_masked(given):
        raise InputError(f"{name} has masked values; every value must be present")
    array = np.asarray(given)
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} holds {array.dtype}; it must hold real numbers")
    with np.errstate(over="ignore"):  # the library names the infinity
        return np.require(array.astype(np.float32, order="C", copy=copy), requirements="A")


def _check_writable(data: Mapping[str, Any], written: list[str]) -> None:
    for name in written:
        array = data[name]
        if not isinstance(array, np.ndarray) or array.dtype.kind != "f":
            raise InputError(f"{name} must be a NumPy array of floats, to be changed in place")
        if not array.flags.writeable or _repeats(array):
            raise InputError(f"{name} is read-only or broadcast, so it cannot be changed in place")
    for first, second in combinations(data, 2):
        if {first, second} & {*written} and np.shares_memory(data[first], data[second]):
            raise InputError(f"{first} and {second} share memory, so they cannot change in place")


def _repeats(array: NDArray[Any]) -> bool:
    return any(stride == 0 and length > 1 for stride, length in zip(array.strides, array.shape))


class _Columns:
    """Arrays of one grid, as the library takes them."""

    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        if not 1 <= len(shape) <= 3 or max(shape) >= 2**31:
            raise InputError(
                f"theta has the shape {shape}; it must be (z, y, x), (z, x) or (z,), with fewer "
                "than 2**31 cells along each"
            )
        self.shape, self.settings = shape, settings
        self.fields = _fields_of(str(settings.scheme))
        self.arrays: dict[str, Floats] = {}

    def shape_of(self, name: str) -> tuple[int, ...]:
        return self.shape[1:] if self.fields[name].by_column else self.shape

    def take(self, name: str, array: Floats) -> None:
        if array.shape != self.shape_of(name):
            raise InputError(
                f"{name} has the shape {array.shape}, and must have {self.shape_of(name)}, as "
                f"theta has {self.shape}"
            )
        self.arrays[name] = array

    def add(self, name: str) -> None:
        self.arrays[name] = np.zeros(self.shape_of(name), np.float32)

    def call(self, function: CData, before: list[object], after: list[object]) -> None:
        """Calls function(*before, grid, fields, settings, *after)."""
        nz, ny, nx = self.shape[:1] + (1,) * (3 - len(self.shape)) + self.shape[1:]
        grid = ffi.new("pileus_grid *", load("pileus").pileus_grid_netcdf(nx, ny, nz, 0))
        pairs = [(c_text(n), ffi.from_buffer("float[]", a)) for n, a in self.arrays.items()]
        arrays = ffi.new("pileus_array[]", pairs)
        fields = ffi.new("pileus_microphysics_fields *", [arrays, len(pairs)])
        settings, _held = self.settings.to_c()
        call(function, *before, grid, fields, settings, *after)

    def check(self) -> None:
        self.call(load("pileus").pileus_microphysics_check, [], [])

    def complete(self) -> list[str]:
        """Adds what a step needs and what is asked for. Gives the notices."""
        lacking = {n: field for n, field in self.fields.items() if n not in self.arrays}
        masses = [n for n, f in lacking.items() if f.role == "ADVANCED" and not f.is_number]
        numbers = [name for name, field in lacking.items() if field.is_number]
        for name, field in lacking.items():
            is_asked = self.settings.rates if field.role == "RATE" else self.settings.diagnostics
            if field.role in ("FIXED", "ADVANCED") or field.by_column or is_asked:
                self.add(name)
        for name in ["exner", "density", *numbers]:
            if name in lacking:
                self.call(load("pileus").pileus_microphysics_supply, [], [c_text(name)])
        notices = [
            (masses, "starting from zero"),
            (numbers, "these numbers of particles are made from the masses"),
        ]
        return [f"there is no {', '.join(names)}; {what}" for names, what in notices if names]

    def advance(self, context: Context) -> None:
        library, made = load("pileus"), ffi.new("pileus_microphysics_state **")
        try:
            self.call(library.pileus_microphysics_state_create, [context.pointer], [made])
            for steps in self.settings.rounds(self.arrays["theta"].size):
                call(library.pileus_microphysics_state_advance, made[0], steps)
            call(library.pileus_microphysics_state_fetch, made[0])
        finally:
            library.pileus_microphysics_state_destroy(made[0])
        if self.settings.steps == 0:
            self.call(library.pileus_microphysics_diagnose, [context.pointer], [])

    def finish(self) -> None:
        """Checks the results, and turns what each process has moved into its mean rate."""
        seconds = float(np.float32(self.settings.dt)) * max(self.settings.steps, 1)
        for name, array in self.arrays.items():
            if self.fields[name].role == "RATE":
                np.divide(array, seconds, out=array, dtype=np.float64, casting="same_kind")
            elif self.fields[name].role != "FIXED" and not np.isfinite(array).all():
                raise ResultError(f"the steps left NaN or an infinity in {name}")


def _start(data: Mapping[str, Any], settings: Settings, inplace: bool) -> _Columns:
    missing = [name for name in ("theta", "qv", "pressure", "thickness") if name not in data]
    if missing:
        raise InputError(f"there is no {', '.join(missing)}, which the microphysics needs")
    if settings.scheme is None:
        first = next(listed(load("pileus").pileus_scheme_at, "pileus_scheme_info"))
        settings = replace(settings, scheme=text(first.name))
    columns = _Columns(np.shape(data["theta"]), settings)
    unknown = {name: np.empty(0, np.float32) for name in data if name not in columns.fields}
    if unknown:  # the library says what is wrong with the name, or with the scheme's
        columns.arrays = unknown
        columns.check()
    for name, given in data.items():
        role = columns.fields[name].role
        if role != "RATE":  # those are of earlier steps
            columns.take(name, _as_floats(name, given, copy=role != "FIXED" and not inplace))
    return columns


def step(
    data: Mapping[str, Any], settings: Settings, context: Context, inplace: bool
) -> tuple[dict[str, Any], list[str]]:
    """All the arrays after the steps, and the notices."""
    columns = _start(data, settings, inplace)
    given = list(columns.arrays)
    written = [name for name in given if columns.fields[name].role != "FIXED"]
    if inplace:
        _check_writable(data, written)
    columns.check()
    notices = columns.complete()
    if not {"exner", "density"} <= {*data}:
        columns.check()
    columns.advance(context)
    columns.finish()
    after: dict[str, Any] = dict(columns.arrays)
    for name in given if inplace else []:
        if name in written and not np.may_share_memory(data[name], after[name]):
            data[name][...] = after[name]
        after[name] = data[name]
    return after, notices
