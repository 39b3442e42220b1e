"""What both ways of stepping a scheme share: its settings, and what the library says it has."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._errors import InputError
from .._library import CData, ffi, load

_MOST_STEPS = 10**9
_CELL_STEPS_IN_A_CALL = 2**25  # about a second's work, after which Ctrl-C is heard


def c_text(string: object) -> CData:
    """A C string. A NUL is spelled out, as it would cut the text short."""
    spelled = str(string).replace("\0", "\\0")
    return ffi.new("char[]", spelled.encode(errors="backslashreplace"))


def listed(function: CData, kind: str, *arguments: object) -> Iterator[CData]:
    """The structs that function(*arguments, index, struct) fills in, until it gives false."""
    for index in count():
        entry = ffi.new(f"{kind} *")
        if not function(*arguments, index, entry):
            return
        yield entry


def arrays_of(scheme: str) -> Iterator[CData]:
    """There are none for a scheme that does not exist."""
    return listed(load("pileus").pileus_scheme_array, "pileus_array_info", c_text(scheme))


def refuse_labels(name: str, given: object) -> None:
    """For what is taken as a plain array."""
    if hasattr(given, "dims") or hasattr(given, "magnitude"):
        raise InputError(
            f"{name} has named dimensions or units, which would be ignored; give a plain array "
            "in SI units with the levels first, or a dataset with WRF's variables"
        )


def number(name: str, given: Any) -> float:
    """It may be an array's or a DataArray's only value."""
    value = (
        np.asarray(given)[()] if isinstance(given, np.ndarray) or hasattr(given, "dims") else given
    )
    if not isinstance(value, Real) or isinstance(value, np.timedelta64):
        raise InputError(f"{name} is {given!r}; it must be a number")
    return float(value)


@dataclass(frozen=True)
class Settings:
    """The arguments of pileus.microphysics. None leaves a choice to the data."""

    dt: float
    steps: int = 0
    scheme: str | None = None
    hail: bool | None = None
    conserve: bool = True
    diagnostics: bool = False
    rates: bool = False
    parameters: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.steps, Integral) or not 0 <= self.steps <= _MOST_STEPS:
            raise InputError(f"steps is {self.steps!r}; it must be a whole number, 0 to 10**9")
        for name in ("hail", "conserve", "diagnostics", "rates"):
            if getattr(self, name) not in (True, False, None if name == "hail" else False):
                raise InputError(f"{name} is {getattr(self, name)!r}; it must be True or False")

    def to_c(self) -> tuple[CData, object]:
        """A pileus_microphysics_settings, and what must be held while it is used."""
        library = load("pileus")
        scheme = ffi.NULL if self.scheme is None else c_text(self.scheme)
        pairs = [(c_text(name.lower()), value) for name, value in self.parameters.items()]
        parameters = ffi.new("pileus_parameter[]", pairs)
        settings = ffi.new("pileus_microphysics_settings *")
        settings.scheme, settings.dt = scheme, self.dt
        settings.no_conserve = not self.conserve
        if self.hail is not None:
            settings.hail = library.PILEUS_HAIL_ON if self.hail else library.PILEUS_HAIL_OFF
        settings.parameters, settings.parameter_count = parameters, len(pairs)
        return settings, (scheme, pairs, parameters)

    def rounds(self, cells: int) -> Iterator[int]:
        """The steps, as several calls take them."""
        most = max(_CELL_STEPS_IN_A_CALL // max(cells, 1), 1)
        return (min(most, int(self.steps) - done) for done in range(0, self.steps, most))
